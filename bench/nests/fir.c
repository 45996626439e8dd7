/* A long filter over a signal. */
void work(int samples, int taps, float *out, const float *in, const float *h) {
  for (int s = 0; s < samples; s++) {
    float sum = 0;
    for (int t = 0; t < taps; t++) sum += h[t] * in[s + t];
    out[s] = sum;
  }
}

void call(void **a) { work(120000, 63, a[0], a[1], a[2]); }
