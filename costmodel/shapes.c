#include "costmodel/shapes.h"

#include "ast/node.h"
#include "costmodel/op_counts.h"
#include "loopir/lift/sizes.h"
#include "loopir/lift/windows.h"

#include <math.h>

/* A smaller guess is that of a margin or an offset. */
enum { LEAST_EXTENT = 100, USUAL_WINDOW = 3 };

Bits guessed_extents(const Nest *nest) {
  const Region *region = nest_region(nest);
  const Domain *domain = &region->statements[body_heaviest(nest->body, nest->root->statements)].domain;
  Bits extents = 0;
  for (const Affine *c = domain->constraints; c < domain->constraints + domain->constraint_count; c++)
    FOR_EACH_BIT (p, affine_counters(c) ? affine_parameters(c) : 0)
      if (region->parameters[p].is_guess && c->parameter[p] > 0 &&
          region->parameters[p].estimate >= LEAST_EXTENT)
        extents |= bit(p);
  for (int i = 0; i < region->inspection_count; i++) extents &= ~bit(region->inspections[i].parameter);
  return extents;
}

Bits guessed_windows(const Nest *nest) {
  const Region *region = nest_region(nest);
  Bits windows =
      window_parameters(region, &region->statements[body_heaviest(nest->body, nest->root->statements)]);
  FOR_EACH_BIT (p, windows)
    if (!region->parameters[p].is_guess || region->parameters[p].estimate <= USUAL_WINDOW) windows &= ~bit(p);
  return windows;
}

const Parameter *sizes_with_small(Arena *arena, const Nest *nest, Bits small, const double *values,
                                  double least) {
  Region changed = *nest_region(nest);
  Parameter *parameters = COPY_ARRAY(arena, Parameter, changed.parameters, changed.parameter_count);
  Bits others = guessed_extents(nest) & ~small;
  double other = ceil(pow(least, 1.0 / fmax(1, bits_count(others))));
  FOR_EACH_BIT (p, small | others)
    parameters[p] = (Parameter){parameters[p].value,
                                bits_has(small, p) ? values[p] : fmax(other, parameters[p].estimate)};
  changed.parameters = parameters;
  return sizes_estimate(arena, &changed);
}

static const Parameter *with_usual_window(Arena *arena, const Region *region, Bits windows) {
  Region changed = *region;
  Parameter *parameters = COPY_ARRAY(arena, Parameter, region->parameters, region->parameter_count);
  FOR_EACH_BIT (p, windows) parameters[p] = (Parameter){parameters[p].value, USUAL_WINDOW};
  changed.parameters = parameters;
  return sizes_estimate(arena, &changed);
}

ThinShapes thin_shapes_of(Arena *arena, const CostWeights *weights, const Nest *original) {
  ThinShapes shapes = {nest_region(original)};
  Bits extents = guessed_extents(original);
  Bits windows = guessed_windows(original);
  if (windows) shapes.parameters[shapes.count++] = with_usual_window(arena, shapes.region, windows);
  FOR_EACH_BIT (p, bits_count(extents) > 1 && !windows ? extents : 0) {
    double values[MAX_PARAMETERS] = {0};
    values[p] = weights->thin_extent;
    if (shapes.count < MAX_THIN_SHAPES)
      shapes.parameters[shapes.count++] =
          sizes_with_small(arena, original, bit(p), values, weights->thin_instances / weights->thin_extent);
  }
  return shapes;
}

const Body *body_at_sizes(Arena *arena, const CostWeights *weights, const Body *body, const Region *region,
                          const Parameter *parameters) {
  const Region *own = body->region;
  /* The cache must hold the counts at the body's own sizes. */
  op_counts_of(body, weights);
  Body *copy = COPY(arena, Body, body);
  for (int p = 0; p < own->parameter_count; p++)
    for (int q = 0; q < region->parameter_count; q++)
      if (node_equal(own->parameters[p].value.expression, parameters[q].value.expression))
        copy->estimates[p] = parameters[q].estimate;
  for (int s = 0; s < own->statement_count; s++)
    copy->shapes[s] = domain_estimate(arena, &own->statements[s].domain, copy->estimates);
  return copy;
}

typedef struct {
  const ThinShapes *shapes;
  const CostWeights *weights;
  const Body *body;
  int index;
} Request;

static const void *estimate_again(Arena *arena, void *context) {
  const Request *request = context;
  return body_at_sizes(arena, request->weights, request->body, request->shapes->region,
                       request->shapes->parameters[request->index]);
}

const Body *body_at_shape(const ThinShapes *shapes, const CostWeights *weights, const Body *body, int index) {
  return body_cached(body, hash_mix(hash_string("thin shape"), (uint64_t)index), estimate_again,
                     &(Request){shapes, weights, body, index});
}
