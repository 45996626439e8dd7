/* Sums down the columns of a table. */
void work(int rows, int width, float *mean, const float *table) {
  for (int c = 0; c < width; c++) {
    float sum = 0;
    for (int r = 0; r < rows; r++) sum += table[r * width + c];
    mean[c] = sum / (float)rows;
  }
}

void call(void **a) { work(1200, 1100, a[0], a[1]); }
