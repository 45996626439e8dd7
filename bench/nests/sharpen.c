/* A 3x3 filter with given weights. */
void work(int height, int width, float *out, const float *in, const float *w) {
  for (int y = 0; y < height - 2; y++)
    for (int x = 0; x < width - 2; x++) {
      float sum = 0;
      for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++) sum += w[3 * v + u] * in[(y + v) * width + x + u];
      out[y * width + x] = sum;
    }
}

void call(void **a) { work(900, 1300, a[0], a[1], a[2]); }
