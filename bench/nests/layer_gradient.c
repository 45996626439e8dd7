/* The gradient of such weights, summed over the batch. */
void work(int batch, int outputs, int inputs, float *dw, const float *dy, const float *x) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++)
      for (int i = 0; i < inputs; i++) dw[o * inputs + i] += dy[b * outputs + o] * x[b * inputs + i];
}

void call(void **a) { work(400, 600, 700, a[0], a[1], a[2]); }
