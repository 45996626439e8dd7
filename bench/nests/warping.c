/* Dynamic time warping. */
void work(int n, int m, float *cost, const float *p, const float *q) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      float step = cost[(i - 1) * m + j] < cost[i * m + j - 1] ? cost[(i - 1) * m + j] : cost[i * m + j - 1];
      cost[i * m + j] = step + (p[i] - q[j]) * (p[i] - q[j]);
    }
}

void call(void **a) { work(1300, 1200, a[0], a[1], a[2]); }
