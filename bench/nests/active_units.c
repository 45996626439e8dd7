/* A layer's input gradient, to which only the units that fired add their weights. */
void work(int batch, int units, int inputs, float *gradient, const float *error, const float *weights) {
  for (int b = 0; b < batch; b++)
    for (int u = 0; u < units; u++) {
      float share = error[b * units + u];
      if (share == 0) continue;
      for (int i = 0; i < inputs; i++) gradient[b * inputs + i] += share * weights[u * inputs + i];
    }
}

void call(void **a) { work(200, 500, 900, a[0], a[1], a[2]); }
