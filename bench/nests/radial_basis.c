/* A table of Gaussians. */
#include <math.h>

void work(int n, int m, double *k, const double *x, const double *centre) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) k[i * m + j] = exp(-(x[i] - centre[j]) * (x[i] - centre[j]));
}

void call(void **a) { work(600, 700, a[0], a[1], a[2]); }
