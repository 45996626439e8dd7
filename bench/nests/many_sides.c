/* Forward substitution with a unit triangle, for many right-hand sides. */
void work(int n, int sides, double *x, const double *lower) {
  for (int i = 1; i < n; i++)
    for (int k = 0; k < i; k++)
      for (int s = 0; s < sides; s++) x[i * sides + s] -= 0.001 * lower[i * n + k] * x[k * sides + s];
}
void call(void **a) { work(650, 730, a[0], a[1]); }
