#include "loopir/analysis/order.h"

#include "loopir/tree.h"

#include <isl/constraint.h>

Axes axes_of(const FlatNest *flat, const Plan *plan, int statement) {
  const Place *place = &flat->places[statement];
  Axes axes = {0};
  for (int d = 0; d < place->depth; d++) {
    int loop = place->loops[d];
    if (plan->loops[loop].threads == THREADS_WAVEFRONT) axes.items[axes.count++] = (Axis){AXIS_WAVE, loop};
    axes.items[axes.count++] = (Axis){AXIS_LOOP, loop};
  }
  FOR_EACH_BIT (d, place->jams) axes.items[axes.count++] = (Axis){AXIS_POINT, place->loops[d]};
  return axes;
}

int axes_find(const Axes *axes, AxisKind kind, int loop) {
  for (int a = 0; a < axes->count; a++)
    if (axes->items[a].kind == kind && axes->items[a].loop == loop) return a;
  return -1;
}

/* Requires 0 <= value - stride * (dimension `at`) < stride. */
static isl_basic_set *confine(isl_basic_set *set, isl_aff *value, int at, int stride) {
  isl_aff *offset = isl_aff_set_coefficient_si(value, isl_dim_in, at, -stride);
  isl_aff *room = isl_aff_add_constant_si(isl_aff_neg(isl_aff_copy(offset)), stride - 1);
  set = isl_basic_set_add_constraint(set, isl_inequality_from_aff(offset));
  return isl_basic_set_add_constraint(set, isl_inequality_from_aff(room));
}

isl_basic_map *order_of(isl_ctx *context, const FlatNest *flat, const Axes *axes, int statement) {
  const Domain *domain = &flat->region->statements[statement].domain;
  isl_basic_set *set = sets_domain(context, flat->region->parameter_count, domain);
  set = isl_basic_set_add_dims(set, isl_dim_set, (unsigned)axes->count);
  isl_space *space = isl_basic_set_get_space(set);
  for (int a = 0; a < axes->count; a++) {
    Axis axis = axes->items[a];
    const Tree *loop = flat->loops[axis.loop].tree;
    int at = domain->depth + a;
    isl_aff *value = sets_affine(space, axis.kind == AXIS_WAVE ? &(Affine){0} : tree_row(loop, statement));
    for (int next = 1; axis.kind == AXIS_WAVE && next <= 2; next++)
      value = isl_aff_set_coefficient_si(value, isl_dim_in, at + next, 1);
    set = confine(set, value, at, axis.kind == AXIS_LOOP ? tree_stride(loop) : 1);
  }
  isl_space_free(space);
  return isl_basic_map_move_dims(isl_basic_map_from_range(set), isl_dim_in, 0, isl_dim_out, 0,
                                 (unsigned)domain->depth);
}
