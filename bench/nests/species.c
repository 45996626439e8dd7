/* A difference across cells that hold six species each. */
void work(int rows, int columns, double rate[][210][6], const double c[][210][6]) {
  for (int r = 1; r < rows - 1; r++)
    for (int k = 1; k < columns - 1; k++)
      for (int s = 0; s < 6; s++)
        rate[r][k][s] = (c[r - 1][k][s] + c[r + 1][k][s] - 2 * c[r][k][s]) / (1 + c[r][k][s]);
}

void call(void **a) { work(200, 210, a[0], a[1]); }
