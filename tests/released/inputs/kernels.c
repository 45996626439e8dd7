void blend(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++)
    out[i] = (out[i] + in[i]) / 3; /* in place */
}

void product(double a[restrict 96][96], double b[restrict 96][96], double c[restrict 96][96]) {
  for (int i = 0; i < 96; i++)
    for (int j = 0; j < 96; j++)
      for (int k = 0; k < 96; k++) c[i][j] += a[i][k] * b[k][j];
}
