/* What generated kernels may use. */
#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#ifndef SIZE
#define SIZE 9
#endif
#ifndef OFFSET
#define OFFSET 0
#endif
#ifndef STEP
#define STEP 1
#endif
#ifndef FLAG
#define FLAG 0
#endif
#ifndef REAL
#define REAL double
#endif
#define IS_VERBOSE (LEVEL > 2)
#ifdef DEBUG
#define CHECKED
#define LOG(...) KEEP(__VA_ARGS__)
#else
#define LOG(...)
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define INDEX(row, column, pitch) ((row) * (pitch) + (column))
#define FOR(type, counter, low, high) for (type counter = (low); counter < (high); counter++)
#define HALF(x) (0.5 * (x))
#define SCRAMBLE(x) ((x) ^ 0x55u)

static inline long flat_index(long row, long column, long pitch) { return row * pitch + column; }
static inline double blend(double x, double weight) { return x < 0 ? weight * x : x - weight; }
static inline unsigned mix(unsigned x, unsigned by) { return x ^ (x >> by); }

/* From harness.c. A kept value becomes part of the result. */
extern int fast_path_ran;
void forget_errno(void); /* which a team of the kernel's own may or may not change */
void keep_integer(unsigned long long value);
void keep_number(double _Complex value);
void *make_rows(void *base, long count, long pitch_bytes, int is_shuffled);
void *make_records(void **table, long count); /* of two pointers, the second from the table */
const long *make_offsets(long count, long pitch, int is_shuffled);
#define KEEP(x)                                                                                              \
  _Generic((x),                                                                                              \
      float: keep_number,                                                                                    \
      double: keep_number,                                                                                   \
      double _Complex: keep_number,                                                                          \
      default: keep_integer)(x)
