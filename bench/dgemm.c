/* A textbook product beside a BLAS, each at its best of nine calls:
   loopgp cc gcc -O3 -march=native -ffp-contract=fast bench/dgemm.c -lopenblas && ./a.out */
#include "../examples/example.h"

#include <cblas.h>

enum { SIZE = 1000, CALLS = 9 };

void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

static double best_seconds(int with_blas, const double *a, const double *b, double *c) {
  double best = 1e9;
  for (int call = 0; call < CALLS; call++) {
    double start = seconds_now();
    if (with_blas)
      cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIZE, SIZE, SIZE, 1, a, SIZE, b, SIZE, 0, c,
                  SIZE);
    else
      multiply(SIZE, a, b, c);
    double seconds = seconds_now() - start;
    if (seconds < best) best = seconds;
  }
  return best;
}

int main(void) {
  size_t count = (size_t)SIZE * SIZE;
  double *a = random_doubles(count), *b = random_doubles(count), *c = random_doubles(count);
  double loops = best_seconds(0, a, b, c), blas = best_seconds(1, a, b, c);
  printf("loops %.4f s, dgemm %.4f s: %.0f%% of its speed\n", loops, blas, 100 * blas / loops);
  free(a);
  free(b);
  free(c);
  return 0;
}
