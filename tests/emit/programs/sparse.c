/* options: --apply "L1" */
struct matrix {
  int rows;
  const int *start, *column;
  const double *value;
};

void apply(const struct matrix *a, const double *x, double *y) {
  const int rows = a->rows;
  for (int r = 0; r < rows; r++) {
    double sum = 0;
    for (int e = a->start[r]; e < a->start[r + 1]; e++) sum += a->value[e] * x[a->column[e]];
    y[r] = sum;
  }
}
