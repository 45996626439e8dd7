/* Times the ways of one family, which all compute the same bits. */
#include "../../examples/example.h"

#include <string.h>

enum { ROUNDS = 5 };

/* Prints a way's name, its seconds and a checksum of its result. */
static inline void report_way(const char *name, double start, const double *values, size_t count) {
  double seconds = seconds_now() - start;
  unsigned long long hash = 0;
  for (size_t k = 0; k < count; k++) {
    unsigned long long bits;
    memcpy(&bits, &values[k], sizeof bits);
    hash = (hash ^ bits) * 1099511628211U + (hash >> 40);
  }
  printf("%s %.6f %016llx\n", name, seconds, hash);
}

/* The call is direct, so that its sizes are as visible as in a user's program. */
#define WAY(result, count, function, ...)                                                                    \
  do {                                                                                                       \
    double start = seconds_now();                                                                            \
    function(__VA_ARGS__);                                                                                   \
    report_way(#function, start, result, count);                                                             \
  } while (0)
