/* Horner's rule at many points. */
void work(int points, int degree, double *value, const double *x, const double *c) {
  for (int p = 0; p < points; p++) {
    double v = 0;
    for (int d = 0; d < degree; d++) v = v * 0.1 * x[p] + c[d];
    value[p] = v;
  }
}

void call(void **a) { work(40000, 40, a[0], a[1], a[2]); }
