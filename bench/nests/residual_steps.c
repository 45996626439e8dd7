/* A cheap update between ordered sums over the same arrays. */
void work(int steps, int n, int m, double *x, double *norm, const double *g) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) norm[t] += 1e-9 * x[i * m + j] * g[i * m + j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) x[i * m + j] = 0.5 * x[i * m + j] + 1e-3 * norm[t] * g[i * m + j];
  }
}

void call(void **a) { work(40, 220, 230, a[0], a[1], a[2]); }
