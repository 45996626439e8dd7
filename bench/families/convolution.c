/* A square filter over an image that is wider and higher than the result by size - 1. */
#include "family.h"

enum { N = 1500, SIZE = 11, M = N + SIZE - 1 };

void in_place(int n, int m, int size, const double *image, const double *filter, double *out) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      out[y * n + x] = 0;
      for (int v = 0; v < size; v++)
        for (int u = 0; u < size; u++) out[y * n + x] += filter[v * size + u] * image[(y + v) * m + x + u];
    }
}

void scalar_sum(int n, int m, int size, const double *image, const double *filter, double *out) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      double sum = 0;
      for (int v = 0; v < size; v++)
        for (int u = 0; u < size; u++) sum += filter[v * size + u] * image[(y + v) * m + x + u];
      out[y * n + x] = sum;
    }
}

void by_columns(int n, int m, int size, double image[m][m], double filter[size][size], double out[n][n]) {
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++) {
      double sum = 0;
      for (int v = 0; v < size; v++)
        for (int u = 0; u < size; u++) sum += filter[v][u] * image[y + v][x + u];
      out[y][x] = sum;
    }
}

void taps_outside(int n, int m, int size, double image[m][m], double filter[size][size], double out[n][n]) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) out[y][x] = 0;
  for (int v = 0; v < size; v++)
    for (int u = 0; u < size; u++)
      for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) out[y][x] += filter[v][u] * image[y + v][x + u];
}

void row_pointers(int n, int m, int size, const double *image, const double *filter, double *out) {
  for (int y = 0; y < n; y++) {
    double *row = out + y * n;
    for (int x = 0; x < n; x++) row[x] = 0;
    for (int v = 0; v < size; v++) {
      const double *line = image + (y + v) * m;
      for (int u = 0; u < size; u++)
        for (int x = 0; x < n; x++) row[x] += filter[v * size + u] * line[x + u];
    }
  }
}

static double window(int m, int size, const double *corner, const double *filter) {
  double sum = 0;
  for (int v = 0; v < size; v++)
    for (int u = 0; u < size; u++) sum += filter[v * size + u] * corner[v * m + u];
  return sum;
}

void with_window(int n, int m, int size, const double *image, const double *filter, double *out) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) out[y * n + x] = window(m, size, &image[y * m + x], filter);
}

int main(void) {
  size_t count = (size_t)N * N;
  double *image = random_doubles((size_t)M * M), *filter = random_doubles((size_t)SIZE * SIZE),
         *out = random_doubles(count);
  for (int round = 0; round < ROUNDS; round++) {
    WAY(out, count, in_place, N, M, SIZE, image, filter, out);
    WAY(out, count, scalar_sum, N, M, SIZE, image, filter, out);
    WAY(out, count, by_columns, N, M, SIZE, (void *)image, (void *)filter, (void *)out);
    WAY(out, count, taps_outside, N, M, SIZE, (void *)image, (void *)filter, (void *)out);
    WAY(out, count, row_pointers, N, M, SIZE, image, filter, out);
    WAY(out, count, with_window, N, M, SIZE, image, filter, out);
  }
  free(image);
  free(filter);
  free(out);
  return 0;
}
