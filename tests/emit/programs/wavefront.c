/* options: --apply "L1 Skew(1) Jam(16) Tile(32,64)" */
void relax(int n, int m, double u[n][m]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) u[i][j] = (u[i - 1][j] + u[i][j - 1]) / 3; /* in place */
}
