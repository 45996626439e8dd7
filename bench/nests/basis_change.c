/* A product that walks down the columns of one operand. */
void work(int n, int m, int p, double *out, const double *coefficients, const double *basis) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      out[i * m + j] = 0;
      for (int k = 0; k < p; k++) out[i * m + j] += coefficients[i * p + k] * basis[k * m + j];
    }
}

void call(void **a) { work(120, 840, 650, a[0], a[1], a[2]); }
