/* A query against every row of a table. */
void work(int rows, int width, float *score, const float *table, const float *query) {
  for (int r = 0; r < rows; r++) {
    float dot = 0;
    for (int c = 0; c < width; c++) dot += table[r * width + c] * query[c];
    score[r] = dot;
  }
}

void call(void **a) { work(900, 560, a[0], a[1], a[2]); }
