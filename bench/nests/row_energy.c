/* The weighted energy of each row of a large table. */
void work(int rows, int width, double *energy, const double *table, const double *weight) {
  for (int r = 0; r < rows; r++) {
    double sum = 0;
    for (int c = 0; c < width; c++) sum += weight[c] * table[r * width + c] * table[r * width + c];
    energy[r] = sum;
  }
}

void call(void **a) { work(2100, 1900, a[0], a[1], a[2]); }
