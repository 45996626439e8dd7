/* A vertical filter that accumulates in its output. */
void work(int height, int width, double *out, const double *in, const double *w) {
  for (int y = 0; y < height - 4; y++)
    for (int x = 0; x < width; x++)
      for (int t = 0; t < 5; t++) out[y * width + x] += w[t] * in[(y + t) * width + x];
}

void call(void **a) { work(600, 700, a[0], a[1], a[2]); }
