/* What the examples share: repeatable data, a clock, and a checksum of the results. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double *random_doubles(size_t count) {
  static unsigned long long state = 1;
  double *values = malloc(count * sizeof *values);
  if (!values) abort();
  for (size_t k = 0; k < count; k++) {
    state = state * 6364136223846793005U + 1;
    values[k] = (double)(state >> 40) / (1 << 24);
  }
  return values;
}

static inline double seconds_now(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Prints the seconds since `start` on standard error, and a checksum of every bit on standard output. */
static inline void report(double start, const double *values, size_t count) {
  fprintf(stderr, "%.4f\n", seconds_now() - start);
  const unsigned char *bytes = (const unsigned char *)values;
  unsigned long long hash = 0;
  for (size_t k = 0; k < count * sizeof *values; k++)
    hash = (hash ^ bytes[k]) * 1099511628211U + (hash >> 40);
  printf("checksum %016llx\n", hash);
}
