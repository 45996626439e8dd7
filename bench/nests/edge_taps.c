/* A filter along each trace that repeats its first sample. */
void work(int traces, int samples, int taps, double *out, const double *in, const double *h) {
  for (int r = 0; r < traces; r++)
    for (int s = 0; s < samples; s++) {
      double sum = 0;
      for (int t = 0; t < taps; t++) sum += h[t] * in[r * samples + (s - t < 0 ? 0 : s - t)];
      out[r * samples + s] = sum;
    }
}
void call(void **a) { work(300, 2500, 17, a[0], a[1], a[2]); }
