/* A product of small depth. */
void work(int n, int m, int rank, float *out, const float *u, const float *v) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < rank; k++)
      for (int j = 0; j < m; j++) out[i * m + j] += u[i * rank + k] * v[k * m + j];
}

void call(void **a) { work(1100, 1000, 12, a[0], a[1], a[2]); }
