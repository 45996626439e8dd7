/* The trailing block of a frontal matrix, in a larger array. */
void work(int rows, int columns, int rank, int pitch, double *block, const double *left, const double *top) {
  for (int r = 0; r < rows; r++)
    for (int k = 0; k < rank; k++)
      for (int c = 0; c < columns; c++) block[r * pitch + c] -= left[r * pitch + k] * top[k * pitch + c];
}

void call(void **a) { work(400, 900, 700, 1030, a[0], a[1], a[2]); }
