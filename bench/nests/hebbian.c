/* An outer product added to weights, which then answer a probe. */
void work(int n, int m, double *w, double *answer, const double *pre, const double *post,
          const double *probe) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) w[i * m + j] = 0.99 * w[i * m + j] + post[i] * pre[j];
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) answer[j] += probe[i] * w[i * m + j];
}

void call(void **a) { work(1700, 1800, a[0], a[1], a[2], a[3], a[4]); }
