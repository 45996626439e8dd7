/* Bottleneck capacities through one more hop. */
void work(int n, int m, int *best, const int *first, const int *second) {
  for (int v = 0; v < m; v++)
    for (int s = 0; s < n; s++)
      for (int t = 0; t < n; t++) {
        int through = first[s * m + v] < second[v * n + t] ? first[s * m + v] : second[v * n + t];
        best[s * n + t] = best[s * n + t] > through ? best[s * n + t] : through;
      }
}

void call(void **a) { work(900, 110, a[0], a[1], a[2]); }
