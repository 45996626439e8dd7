/* The product of two matrices. */
#include "family.h"

enum { N = 1000 };

void in_place(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i * n + j] = 0;
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

void scalar_sum(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void typed_by_rows(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) c[i][j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
  }
}

void by_columns(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

void outer_products(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n * n; i++) c[i] = 0;
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) {
      double factor = a[i * n + k];
      for (int j = 0; j < n; j++) c[i * n + j] += factor * b[k * n + j];
    }
}

static double dot(int n, const double *x, const double *y, int stride) {
  double sum = 0;
  for (int k = 0; k < n; k++) sum += x[k] * y[k * stride];
  return sum;
}

void with_dot(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = dot(n, &a[i * n], &b[j], n);
}

int main(void) {
  size_t count = (size_t)N * N;
  double *a = random_doubles(count), *b = random_doubles(count), *c = random_doubles(count);
  for (int round = 0; round < ROUNDS; round++) {
    WAY(c, count, in_place, N, a, b, c);
    WAY(c, count, scalar_sum, N, a, b, c);
    WAY(c, count, typed_by_rows, N, (void *)a, (void *)b, (void *)c);
    WAY(c, count, by_columns, N, (void *)a, (void *)b, (void *)c);
    WAY(c, count, outer_products, N, a, b, c);
    WAY(c, count, with_dot, N, a, b, c);
  }
  free(a);
  free(b);
  free(c);
  return 0;
}
