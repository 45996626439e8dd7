/* Compares the run-time's additions with a plain loop, in bits and exception flags. Prints the differences.
 */
#include "emit/runtime/loopgp_runtime.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST = 3000, KINDS = 9 };

static double uniform(unsigned long long *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (double)(*state >> 11) * 0x1p-53;
}

/* `unit` is the last place of a sum between 1 and 2. */
static double term(int kind, double unit, unsigned long long *state) {
  double x = uniform(state);
  switch (kind) {
  case 0: return x * 1e-3;
  case 1: return (x - 0.5) * 1e-3;
  case 2: return floor(x * 8) * unit / 2;                    /* ties */
  case 3: return x < 0.002 ? unit / 2 : floor(x * 9) * unit; /* a few ties among exact terms */
  case 4: return floor(x * 9) * unit;                        /* nothing is inexact */
  case 5: return x < 0.001 ? 1 : -x * 1e-4;
  case 6: return x < 0.0005 ? INFINITY : x < 0.001 ? -INFINITY : x * 1e-4;
  case 7: return x < 0.5 ? 0.0 : -0.0;
  default: return x * unit / 8;
  }
}

#define COMPARE(T, add_up, unit, scale)                                                                      \
  do {                                                                                                       \
    static T terms[MOST];                                                                                    \
    for (int k = 0; k < count; k++) terms[k] = (T)(term(kind, unit, &state) * (scale));                      \
    volatile T first = (T)(start * (scale)), plain = first, fast;                                            \
    fesetround(mode);                                                                                        \
    feclearexcept(FE_ALL_EXCEPT);                                                                            \
    for (int k = 0; k < count; k++) plain = plain + terms[k];                                                \
    int flags = fetestexcept(FE_ALL_EXCEPT);                                                                 \
    feclearexcept(FE_ALL_EXCEPT);                                                                            \
    fast = add_up(first, terms, count);                                                                      \
    int same_flags = flags == fetestexcept(FE_ALL_EXCEPT);                                                   \
    T a = plain, b = fast;                                                                                   \
    fesetround(FE_TONEAREST);                                                                                \
    if (!same_flags || memcmp(&a, &b, sizeof a) != 0) printf("%d: %a, not %a\n", run, (double)b, (double)a); \
  } while (0)

int main(void) {
  static const int MODES[] = {FE_TONEAREST, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  static const double STARTS[] = {1.5, -1.5, 1, -1, 1.999, 1.0001, 0, -0.0, 1.25 + 0x1p-23, 1.25 + 0x1p-52,
                                  77};
  unsigned long long state = 1;
  for (int run = 0; run < 6000; run++) {
    int kind = run % KINDS, mode = MODES[run % 5], count = (int)(uniform(&state) * MOST), range = run % 7;
    double start = STARTS[run % 11];
    COMPARE(double, loopgp_add_up, DBL_EPSILON, range == 0 ? 0x1p-970 : range == 1 ? 0x1p1023 : 1);
    COMPARE(float, loopgp_add_upf, FLT_EPSILON, range == 0 ? 0x1p-103 : range == 1 ? 0x1p127 : 1);
  }
  puts("done");
  return 0;
}
