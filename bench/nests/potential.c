/* The potential of charges at the points of a grid. */
#include <math.h>

void work(int points, int charges, double *phi, const double *px, const double *py, const double *qx,
          const double *qy, const double *q) {
  for (int p = 0; p < points; p++) {
    double sum = 0;
    for (int c = 0; c < charges; c++) {
      double dx = px[p] - qx[c], dy = py[p] - qy[c];
      sum += q[c] / sqrt(dx * dx + dy * dy + 0.01);
    }
    phi[p] = sum;
  }
}

void call(void **a) { work(1500, 1000, a[0], a[1], a[2], a[3], a[4], a[5]); }
