/* Other sizes that a nest may meet, where its own are only guessed. In each, one extent is thin. */
#ifndef LOOPGP_COSTMODEL_SHAPES_H
#define LOOPGP_COSTMODEL_SHAPES_H

#include "costmodel/tuning.h"
#include "loopir/analysis/body.h"

enum { MAX_THIN_SHAPES = 3 };

typedef struct {
  const Region *region;
  int count;
  const Parameter *parameters[MAX_THIN_SHAPES]; /* the region's, with other estimates */
} ThinShapes;

/* The guessed parameters that are long extents of the heaviest statement, and those that size its window. */
Bits guessed_extents(const Nest *nest);
Bits guessed_windows(const Nest *nest);
/* The nest's parameters, where the `small` ones have these values. The other extents grow until their
   product is `least`. */
const Parameter *sizes_with_small(Arena *arena, const Nest *nest, Bits small, const double *values,
                                  double least);
/* `body` with the estimates of `parameters`, which stand for those of `region`. It shares the body's cache.
 */
const Body *body_at_sizes(Arena *arena, const CostWeights *weights, const Body *body, const Region *region,
                          const Parameter *parameters);

/* None unless two or more extents of the heaviest statement are guessed, or its window. */
ThinShapes thin_shapes_of(Arena *arena, const CostWeights *weights, const Nest *original);
/* `body`, which comes from that nest by any steps, with the estimates of one shape. It lasts as long as
 * `body`. */
const Body *body_at_shape(const ThinShapes *shapes, const CostWeights *weights, const Body *body, int index);

#endif
