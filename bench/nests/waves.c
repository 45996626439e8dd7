/* A leapfrog scheme in two dimensions. */
void work(int steps, int n, int m, float *now, float *before, const float *speed) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        before[i * m + j] =
            now[i * m + j] * 0.5f - before[i * m + j] * 0.125f +
            speed[i * m + j] * 0.01f *
                (now[(i - 1) * m + j] + now[(i + 1) * m + j] + now[i * m + j - 1] + now[i * m + j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        now[i * m + j] = before[i * m + j] * 0.5f - now[i * m + j] * 0.125f +
                         0.2f * (before[(i - 1) * m + j] + before[(i + 1) * m + j] + before[i * m + j - 1] +
                                 before[i * m + j + 1]);
  }
}

void call(void **a) { work(20, 900, 1000, a[0], a[1], a[2]); }
