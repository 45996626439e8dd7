// loopgp begin helpers
#line 1
#ifndef loopgp_helper
#line 1
#ifdef __GNUC__
#line 1
#define loopgp_helper static __inline__ __attribute__((__unused__))
#line 1
#else
#line 1
#define loopgp_helper static
#line 1
#endif
#line 1
#endif
#line 1
#ifndef loopgp_range
#line 1
#ifdef __UINTPTR_TYPE__
#line 1
typedef __UINTPTR_TYPE__ loopgp_address;
#line 1
#else
#line 1
#include <stddef.h>
#line 1
typedef size_t loopgp_address;
#line 1
#endif
#line 1
typedef struct { loopgp_address begin, end; int is_written; } loopgp_range;
#line 1
#define loopgp_range loopgp_range
#line 1
#endif
#line 1
#ifndef loopgp_note
#line 1
/* An address moved by some bytes, but not past either end of memory. */
#line 1
loopgp_helper loopgp_address loopgp_move(loopgp_address base, double bytes) {
#line 1
  const loopgp_address top = (loopgp_address)-1;
#line 1
  const double reach = sizeof top > 4 ? 1e15 : (double)top;
#line 1
  if (bytes < 0) return -bytes < reach && (loopgp_address)-bytes < base ? base - (loopgp_address)-bytes : 0;
#line 1
  return bytes < reach && (loopgp_address)bytes < top - base ? base + (loopgp_address)bytes : top;
#line 1
}
#line 1
loopgp_helper void loopgp_fill(loopgp_range *range, int is_written, loopgp_address base, double from, double to) {
#line 1
  range->begin = loopgp_move(base, from);
#line 1
  range->end = loopgp_move(base, to);
#line 1
  range->is_written = is_written;
#line 1
}
#line 1
#define loopgp_note(range, is_written, base, from, to) loopgp_fill(range, is_written, (loopgp_address)(base), from, to)
#line 1
#endif
#line 1
#ifndef loopgp_apart
#line 1
loopgp_helper int loopgp_avoids(const loopgp_range *ranges, int last) {
#line 1
  int k;
#line 1
  for (k = 0; k < last; k++)
#line 1
    if (ranges[k].begin < ranges[last].end && ranges[last].begin < ranges[k].end) return 0;
#line 1
  return 1;
#line 1
}
#line 1
/* Puts the bytes [from, to) of base in ranges[k], and tells whether they avoid all earlier ranges. */
#line 1
#define loopgp_apart(ranges, k, base, from, to) (loopgp_note(ranges + k, 0, base, from, to), loopgp_avoids(ranges, k))
#line 1
#endif
#line 1
/* loopgp end */void blend(int n, double *out, const double *in) {
  // loopgp begin: L1
#line 2
  {
#line 2
    loopgp_range ranges[2];
#line 2
    if (n > 0 &&
        loopgp_apart(ranges, 0, out, 0, 8.0 * n) &&
        loopgp_apart(ranges, 1, in, 0, 8.0 * n)) {
#line 2
#pragma omp parallel for simd schedule(static)
#line 2
      for (int i = 0; i < n; i++) {
#line 2
        out[i] = (out[i] + in[i]) / 3;
#line 2
      }
#line 2
    } else {
      // loopgp original
#line 2
      for (int i = 0; i < n; i++)
        out[i] = (out[i] + in[i]) / 3;
    }
  }
#line 3
  /* loopgp end */ /* in place */
}

void product(double a[restrict 96][96], double b[restrict 96][96], double c[restrict 96][96]) {
  for (int i = 0; i < 96; i++)
    for (int j = 0; j < 96; j++)
      for (int k = 0; k < 96; k++) c[i][j] += a[i][k] * b[k][j];
}
