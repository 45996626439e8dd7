/* options: --apply "L1 Interchange Jam(24)" */
void transpose(int n, int m, double **to, double **from) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) to[j][i] = from[i][j] / 3;
}
