/* How an array lies in memory, and which of its bytes a region may touch. */
#ifndef LOOPGP_EMIT_GUARD_ARRAY_EXTENT_H
#define LOOPGP_EMIT_GUARD_ARRAY_EXTENT_H

#include "emit/guard/extremes.h"

typedef struct {
  const Domain *domain;
  const Access *access;
  const Statement *statement;
} Use;

typedef struct {
  const Array *array;
  LIST(Use) uses;
  bool is_written;
  int first; /* the outermost dimension within one block of memory */
  /* The array's own, but negated in the `flipped` dimensions, whose subscripts then count as negated. */
  Polynomial strides[MAX_DIMENSIONS];
  Bits flipped;
  Polynomial element; /* the most bytes that one access moves from where its subscripts point */
} ArrayExtent;

ArrayExtent array_extent_of(Builder *builder, int array);
/* The end of the subscript that lies at higher addresses if `sign` is positive, else at lower; or NULL. */
const Affine *extent_subscript(const ArrayExtent *extent, const Use *use, int dimension, int sign);
Ceiling extent_ceiling(Builder *builder, const ArrayExtent *extent, const Use *use, int dimension, int sign);
/* The peaks of one dimension over all uses. */
Peaks extent_peaks(Builder *builder, const ArrayExtent *extent, int dimension, int sign);
/* The parameters in its strides and subscripts. */
Bits extent_parameters(const ArrayExtent *extent);
/* The same without the uses whose subscripts have one of these parameters. */
ArrayExtent extent_without(Builder *builder, const ArrayExtent *extent, Bits parameters);
/* A step that holds a typed dimension must be positive. */
void require_typed_strides(Builder *builder, const ArrayExtent *extent);
/* That, and no stride is negative. */
void require_forward_strides(Builder *builder, const ArrayExtent *extent);

/* touched_bytes.c */

/* Whether the subscripts limit the touched bytes on this side. */
bool extent_has_limit(const ArrayExtent *extent, int sign);
/* The offset from the base (or from a row) of the first byte touched if `sign` is negative, else of the one
   after the last. The strides must be known to go forward. */
const Node *extent_end(Builder *builder, const ArrayExtent *extent, int sign);

/* polynomials.c */

bool polynomial_is_constant(const Polynomial *polynomial, int64_t *value);
bool polynomial_to_linear(const Polynomial *polynomial, Linear *linear);
/* Finds `steps` and a positive `unit` such that unit * dividend = steps * divisor. */
bool polynomial_ratio(const Polynomial *dividend, const Polynomial *divisor, Linear *steps, int64_t *unit);

#endif
