/* The product of two matrices as a textbook writes it, on plain pointers that might overlap. */
#include "example.h"

#ifndef SIZE
#define SIZE 1000
#endif

void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i * n + j] = 0;
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

int main(void) {
  size_t count = (size_t)SIZE * SIZE;
  double *a = random_doubles(count), *b = random_doubles(count), *c = random_doubles(count);
  double start = seconds_now();
  multiply(SIZE, a, b, c);
  report(start, c, count);
  free(a);
  free(b);
  free(c);
  return 0;
}
