/* Squared distances between two sets of vectors. */
void work(int n, int m, int width, float *d, const float *p, const float *q) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      d[i * m + j] = 0;
      for (int k = 0; k < width; k++)
        d[i * m + j] += (p[i * width + k] - q[j * width + k]) * (p[i * width + k] - q[j * width + k]);
    }
}

void call(void **a) { work(500, 450, 48, a[0], a[1], a[2]); }
