/* A recursive filter along each channel. */
void work(int channels, int samples, float *out, const float *in) {
  for (int c = 0; c < channels; c++)
    for (int s = 1; s < samples; s++)
      out[c * samples + s] = 0.9f * out[c * samples + s - 1] + 0.1f * in[c * samples + s];
}

void call(void **a) { work(300, 4000, a[0], a[1]); }
