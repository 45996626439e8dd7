/* Integer arithmetic that C lacks. */
#ifndef LOOPGP_BASE_INTEGER_H
#define LOOPGP_BASE_INTEGER_H

#include <stdint.h>
#include <stdlib.h>

static inline int64_t greatest_common_divisor(int64_t a, int64_t b) {
  while (b) {
    int64_t remainder = a % b;
    a = b;
    b = remainder;
  }
  return llabs(a);
}

static inline int64_t floor_quotient(int64_t dividend, int64_t positive_divisor) {
  return dividend / positive_divisor - (dividend % positive_divisor < 0);
}

#endif
