/* A scaled transpose. */
void work(int rows, int columns, double *to, const double *from) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) to[c * rows + r] = 2 * from[r * columns + c];
}

void call(void **a) { work(1024, 1500, a[0], a[1]); }
