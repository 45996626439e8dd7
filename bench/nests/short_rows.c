/* Many rows of a few elements. */
void work(int rows, int width, double *y, const double *x, const double *scale) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < width; c++) y[r * width + c] += scale[r] * x[r * width + c];
}

void call(void **a) { work(30000, 13, a[0], a[1], a[2]); }
