#include "costmodel/shapes.h"

#include "ast/node.h"
#include "costmodel/op_counts.h"
#include "loopir/lift/sizes.h"
#include "loopir/lift/windows.h"

#include <math.h>

/* A smaller guess is that of a margin or an offset. */
enum { LEAST_EXTENT = 100, USUAL_WINDOW = 3 };

static Bits guessed_extents(const Nest *nest) {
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

/* The other extents grow until the work is worth a fast path, and the guessed strides follow. */
static const Parameter *with_thin(Arena *arena, const CostWeights *weights, const Region *region,
                                  Bits extents, int thin) {
  Region changed = *region;
  Parameter *parameters = COPY_ARRAY(arena, Parameter, region->parameters, region->parameter_count);
  double other = ceil(pow(weights->thin_instances / weights->thin_extent, 1.0 / (bits_count(extents) - 1)));
  FOR_EACH_BIT (p, extents) {
    parameters[p].estimate = p == thin ? weights->thin_extent : fmax(other, parameters[p].estimate);
    parameters[p].is_guess = false;
  }
  changed.parameters = parameters;
  return sizes_estimate(arena, &changed);
}

/* The guessed sides of the heaviest statement's window. */
static Bits guessed_windows(const Nest *nest) {
  const Region *region = nest_region(nest);
  Bits windows =
      window_parameters(region, &region->statements[body_heaviest(nest->body, nest->root->statements)]);
  FOR_EACH_BIT (p, windows)
    if (!region->parameters[p].is_guess || region->parameters[p].estimate <= USUAL_WINDOW) windows &= ~bit(p);
  return windows;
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
  FOR_EACH_BIT (p, bits_count(extents) > 1 && !windows ? extents : 0)
    if (shapes.count < MAX_THIN_SHAPES)
      shapes.parameters[shapes.count++] = with_thin(arena, weights, shapes.region, extents, p);
  return shapes;
}

typedef struct {
  const ThinShapes *shapes;
  const CostWeights *weights;
  const Body *body;
  int index;
} Request;

static const void *estimate_again(Arena *arena, void *context) {
  const Request *request = context;
  const Region *region = request->body->region;
  const Parameter *thin = request->shapes->parameters[request->index];
  /* The copy shares the body's cache, which must hold the counts at the body's own sizes. */
  op_counts_of(request->body, request->weights);
  Body *body = COPY(arena, Body, request->body);
  for (int p = 0; p < region->parameter_count; p++)
    for (int q = 0; q < request->shapes->region->parameter_count; q++)
      if (node_equal(region->parameters[p].value.expression, thin[q].value.expression))
        body->estimates[p] = thin[q].estimate;
  for (int s = 0; s < region->statement_count; s++)
    body->shapes[s] = domain_estimate(arena, &region->statements[s].domain, body->estimates);
  return body;
}

const Body *body_at_shape(const ThinShapes *shapes, const CostWeights *weights, const Body *body, int index) {
  return body_cached(body, hash_mix(hash_string("thin shape"), (uint64_t)index), estimate_again,
                     &(Request){shapes, weights, body, index});
}
