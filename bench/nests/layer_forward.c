/* A batch through a fully connected layer, whose weights are stored by output. */
void work(int batch, int outputs, int inputs, float *y, const float *x, const float *w, const float *bias) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      float sum = bias[o];
      for (int i = 0; i < inputs; i++) sum += x[b * inputs + i] * w[o * inputs + i];
      y[b * outputs + o] = sum;
    }
}

void call(void **a) { work(192, 520, 300, a[0], a[1], a[2], a[3]); }
