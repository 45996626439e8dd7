/* The best time of a BLAS on one matrix product, to set loopgp's beside: cc bench/dgemm.c -lopenblas; a.out M
 * N K */
#include "../examples/example.h"

#include <cblas.h>

int main(int argc, char **argv) {
  if (argc != 4) {
    fputs("usage: dgemm ROWS COLUMNS DEPTH\n", stderr);
    return 2;
  }
  int m = (int)strtol(argv[1], NULL, 10), n = (int)strtol(argv[2], NULL, 10),
      k = (int)strtol(argv[3], NULL, 10);
  double *a = random_doubles((size_t)m * k), *b = random_doubles((size_t)k * n),
         *c = random_doubles((size_t)m * n);
  double best = 1e9;
  for (int run = 0; run < 9; run++) {
    double start = seconds_now();
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, c, n);
    double seconds = seconds_now() - start;
    if (seconds < best) best = seconds;
  }
  printf("%.4f\n", best);
  free(a);
  free(b);
  free(c);
  return 0;
}
