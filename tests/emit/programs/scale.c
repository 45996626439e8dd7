/* options: --apply "L1" */
void divide(int n, double *y, const double *x) {
  for (int i = 0; i < n; i++) y[i] /= x[i];
}
