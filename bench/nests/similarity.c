/* The dot product of each pair of rows, above the diagonal. */
void work(int rows, int width, double *pair, const double *row) {
  for (int r = 0; r < rows; r++)
    for (int s = r + 1; s < rows; s++) {
      double dot = 0;
      for (int c = 0; c < width; c++) dot += row[r * width + c] * row[s * width + c];
      pair[r * rows + s] = dot;
    }
}

void call(void **a) { work(850, 620, a[0], a[1]); }
