/* A fixed-point filter of eight taps, whose inner loop is short and calls a function. */
static int scaled(int sample, int weight) { return sample * weight >> 4; }

void filter(int n, const int *samples, const int *weights, int *out) {
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int k = 0; k < 8; k++) sum += scaled(samples[i + k], weights[k]);
    out[i] = sum;
  }
}
