/* Loops that stay as they are, each for a reason that `loopgp analyze` gives, and one that does not. */
#include "example.h"

#ifndef SIZE
#define SIZE 2000
#endif

void running_total(int n, double *values) {
  for (int i = 1; i < n; i++) values[i] += values[i - 1];
}

double total(int n, const double *values) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += values[i];
  return sum;
}

int first_above(int n, const double *values, double limit) {
  for (int i = 0; i < n; i++)
    if (values[i] > limit) return i;
  return n;
}

void column_totals(int rows, int columns, const double *table, double *totals) {
  for (int column = 0; column < columns; column++) {
    totals[column] = 0;
    for (int row = 0; row < rows; row++) totals[column] += table[row * columns + column];
  }
}

int main(void) {
  double *table = random_doubles((size_t)SIZE * SIZE), *totals = random_doubles(SIZE);
  double start = seconds_now();
  column_totals(SIZE, SIZE, table, totals);
  running_total(SIZE * SIZE, table);
  totals[0] += total(SIZE * SIZE, table) + first_above(SIZE, totals, SIZE);
  report(start, totals, SIZE);
  free(table);
  free(totals);
  return 0;
}
