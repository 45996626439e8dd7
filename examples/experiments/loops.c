/* Small nests, each of which needs other steps to get shorter under --model steps. */
enum { N = 100 };

double a[N][N], b[N][N], c[N][N], x[N], y[N], z[N];

/* A recurrence holds back two statements that are independent of it. */
void decay(void) {
  for (int i = 1; i < N; i++) {
    x[i] = 0.9 * x[i - 1] + z[i];
    y[i] = z[i] * z[i];
    a[0][i] = z[i] + 1;
  }
}

/* Three parallel loops pay for starting three times. */
void blend(void) {
  for (int i = 0; i < N; i++) x[i] = 2 * z[i];
  for (int i = 0; i < N; i++) y[i] = x[i] + z[i];
  for (int i = 0; i < N; i++) z[i] = x[i] * y[i];
}

/* The parallel loop starts once for each row. */
void column_sums(void) {
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] += a[i - 1][j];
}

/* One recurrence runs down the columns, and the other along the rows. */
void crossed_sweeps(void) {
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++) {
      a[i][j] = a[i - 1][j] + c[i][j];
      b[i][j] = b[i][j - 1] * c[i][j];
    }
}

/* Nothing can be gained. */
void smooth_in_place(void) {
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++) a[i][j] = (a[i - 1][j] + a[i][j - 1]) / 2;
}
