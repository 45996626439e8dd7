/* Comparing two images of memory by the types that they hold. */
#ifndef LOOPGP_TARGET_HARNESS_RUNTIME_COMPARE_H
#define LOOPGP_TARGET_HARNESS_RUNTIME_COMPARE_H

#include "tables.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 240, STATUS_NO_MEMORY = 90 };

extern void omp_set_num_threads(int count) __attribute__((weak));

typedef struct {
  const char *name;
  int shape;
  long start, length; /* `start` is the offset of the first byte from element zero */
} Extent;

/* The scalar that holds a byte; `shape` is NULL for padding. */
typedef struct {
  const Shape *shape;
  long at;
} Scalar;

static inline void use_threads(int count) {
  if (omp_set_num_threads) omp_set_num_threads(count);
}

static inline char *copy_of(const char *bytes, long length) {
  char *copy = malloc((size_t)length + 1);
  if (!copy) _Exit(STATUS_NO_MEMORY);
  return length ? memcpy(copy, bytes, (size_t)length) : copy;
}

static inline long round_down(long value, long unit) { return value - (value % unit + unit) % unit; }

static inline Scalar scalar_at(const Shape *shape, long offset) {
  long start = round_down(offset, shape->bytes);
  if (shape->kind != SHAPE_PARTS) return (Scalar){shape, start};
  for (const Part *part = shape->parts; part < shape->parts + shape->part_count; part++) {
    const Shape *inner = &loopgp_tables.shapes[part->shape];
    long within = offset - start - part->offset;
    if (within < 0 || within >= part->count * inner->bytes) continue;
    Scalar scalar = scalar_at(inner, within);
    if (scalar.shape) return (Scalar){scalar.shape, start + part->offset + scalar.at};
  }
  return (Scalar){NULL, offset};
}

/* Moves `*from` past the next scalar whose bytes differ, and returns it with `at` as an index into the
   images. A scalar that the extent cuts comes as single bytes. */
static inline Scalar next_difference(const Extent *extent, const char *a, const char *b, long *from) {
  static const Shape byte = {.kind = SHAPE_BYTES, .bytes = 1};
  enum { STRIDE = 512 };
  while (*from < extent->length) {
    long at = *from;
    if (at % STRIDE == 0 && at + STRIDE <= extent->length && !memcmp(a + at, b + at, STRIDE)) {
      *from += STRIDE;
      continue;
    }
    ++*from;
    if (a[at] == b[at]) continue;
    Scalar scalar = scalar_at(&loopgp_tables.shapes[extent->shape], extent->start + at);
    if (!scalar.shape) continue;
    scalar.at -= extent->start;
    if (scalar.at < 0 || scalar.at + scalar.shape->bytes > extent->length) return (Scalar){&byte, at};
    *from = scalar.at + scalar.shape->bytes;
    return scalar;
  }
  return (Scalar){NULL, 0};
}

typedef union {
  float single;
  double twice;
  long double widest;
  int8_t i8;
  int16_t i16;
  int32_t i32;
  int64_t i64;
} Value;

static inline long double load_float(const char *at, long bytes) {
  Value value;
  memcpy(&value, at, (size_t)bytes);
  return bytes == sizeof(float) ? value.single : bytes == sizeof(double) ? value.twice : value.widest;
}

static inline long long load_integer(const char *at, long bytes) {
  Value value;
  memcpy(&value, at, (size_t)bytes);
  return bytes == 1 ? value.i8 : bytes == 2 ? value.i16 : bytes == 4 ? value.i32 : value.i64;
}

/* Not by bytes, since a NaN's may differ and a long double has padding. */
static inline int floats_agree(const char *a, const char *b, long bytes, int is_tolerant) {
  long double x = load_float(a, bytes), y = load_float(b, bytes);
  if (__builtin_isnan(x) || __builtin_isnan(y)) return __builtin_isnan(x) && __builtin_isnan(y);
  if (!is_tolerant) return x == y && !__builtin_signbit(x) == !__builtin_signbit(y);
  long double scale = __builtin_fabsl(x) > 1 && __builtin_isfinite(x) ? __builtin_fabsl(x) : 1;
  return x == y ||
         __builtin_fabsl(x - y) <= scale * (bytes == sizeof(float) ? FLOAT_TOLERANCE : DOUBLE_TOLERANCE);
}

/* Returns 0 after describing the first difference in `message`. */
static inline int images_agree(const Extent *extent, const char *expected, const char *found, int is_tolerant,
                               char *message) {
  long from = 0;
  for (Scalar scalar; (scalar = next_difference(extent, expected, found, &from)).shape;) {
    const char *right = expected + scalar.at, *wrong = found + scalar.at;
    long bytes = scalar.shape->bytes, offset = extent->start + scalar.at;
    if (scalar.shape->kind != SHAPE_FLOAT) {
      (void)snprintf(message, MESSAGE_BYTES, "'%s' holds %lld instead of %lld at byte %ld", extent->name,
                     load_integer(wrong, bytes), load_integer(right, bytes), offset);
      return 0;
    }
    if (floats_agree(right, wrong, bytes, is_tolerant)) continue;
    (void)snprintf(message, MESSAGE_BYTES, "'%s' holds %.17Lg instead of %.17Lg at byte %ld", extent->name,
                   load_float(wrong, bytes), load_float(right, bytes), offset);
    return 0;
  }
  return 1;
}

/* A run that leaves nothing but NaNs and infinities would agree with almost any other. */
static inline int has_telling_change(const Extent *extent, const char *before, const char *after) {
  long from = 0;
  for (Scalar scalar; (scalar = next_difference(extent, before, after, &from)).shape;)
    if (scalar.shape->kind != SHAPE_FLOAT ||
        __builtin_isfinite(load_float(after + scalar.at, scalar.shape->bytes)))
      return 1;
  return 0;
}

#endif
