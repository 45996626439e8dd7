/* Heat spreads over a plate, back and forth between two grids. */
#include "family.h"

enum { N = 1500, STEPS = 64 };

void flat(int n, int steps, double *a, double *b) {
  for (int t = 0; t < steps; t += 2) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = 0.25 * (a[(i - 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1] + a[(i + 1) * n + j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i * n + j] = 0.25 * (b[(i - 1) * n + j] + b[i * n + j - 1] + b[i * n + j + 1] + b[(i + 1) * n + j]);
  }
}

void typed(int n, int steps, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps / 2; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.25 * (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.25 * (b[i - 1][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j]);
  }
}

void by_columns(int n, int steps, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps / 2; t++) {
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        b[i][j] = 0.25 * (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]);
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        a[i][j] = 0.25 * (b[i - 1][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j]);
  }
}

void swapping(int n, int steps, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = 0.25 * (a[(i - 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1] + a[(i + 1) * n + j]);
    double *old = a;
    a = b;
    b = old;
  }
}

static double mean(int n, const double *grid, int i, int j) {
  double sum = grid[(i - 1) * n + j];
  sum += grid[i * n + j - 1];
  sum += grid[i * n + j + 1];
  sum += grid[(i + 1) * n + j];
  return 0.25 * sum;
}

void with_mean(int n, int steps, double *a, double *b) {
  for (int t = 0; t < steps / 2; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) b[i * n + j] = mean(n, a, i, j);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i * n + j] = mean(n, b, i, j);
  }
}

static void sweep(int n, const double *from, double *to) {
  for (int i = 1; i < n - 1; i++) {
    const double *above = from + (i - 1) * n, *row = from + i * n, *below = from + (i + 1) * n;
    for (int j = 1; j < n - 1; j++) to[i * n + j] = 0.25 * (above[j] + row[j - 1] + row[j + 1] + below[j]);
  }
}

void with_sweep(int n, int steps, double *a, double *b) {
  for (int t = 0; t < steps / 2; t++) {
    sweep(n, a, b);
    sweep(n, b, a);
  }
}

#define FROM_START(...)                                                                                      \
  do {                                                                                                       \
    memcpy(a, first, count * sizeof *a);                                                                     \
    memcpy(b, first, count * sizeof *b);                                                                     \
    WAY(a, count, __VA_ARGS__);                                                                              \
  } while (0)

int main(void) {
  size_t count = (size_t)N * N;
  double *first = random_doubles(count), *a = random_doubles(count), *b = random_doubles(count);
  for (int round = 0; round < ROUNDS; round++) {
    FROM_START(flat, N, STEPS, a, b);
    FROM_START(typed, N, STEPS, (void *)a, (void *)b);
    FROM_START(by_columns, N, STEPS, (void *)a, (void *)b);
    FROM_START(swapping, N, STEPS, a, b);
    FROM_START(with_mean, N, STEPS, a, b);
    FROM_START(with_sweep, N, STEPS, a, b);
  }
  free(first);
  free(a);
  free(b);
  return 0;
}
