/* options: --apply "L1 Tile(192,384,192) Distribute Post Down Interchange Up Interchange(2) Down Down Down Jam(4) Pack Interchange Jam(8)" */
void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i * n + j] = 0;
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}
