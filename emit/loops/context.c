/* Sets and pins while the loops are written. */
#include "ast/node.h"
#include "emit/loops/emitter.h"

void emitter_fail(Emitter *e, const char *text) {
  if (!e->has_failed) refuse(e->arena, e->why, REASON_UNSUPPORTED, e->region->span, "%s", text);
  e->has_failed = true;
}

static void free_set(void *set) { isl_set_free(set); }

isl_set *kept(Emitter *e, isl_set *set) {
  if (!set) emitter_fail(e, "the new loops' bounds are too intricate to derive");
  arena_defer(e->scratch, free_set, set);
  return set;
}

static isl_set *into_parameters(Emitter *e, isl_set *set, int first_position, int count) {
  for (int d = 0; d < count; d++)
    set = isl_set_set_dim_name(set, isl_dim_set, (unsigned)d,
                               arena_format(e->scratch, "c%d", first_position + d));
  return isl_set_move_dims(set, isl_dim_param, (unsigned)isl_set_dim(set, isl_dim_param), isl_dim_set, 0,
                           (unsigned)count);
}

isl_set *axis_values(Emitter *e, isl_set *space, int position) {
  int inner = isl_set_dim(space, isl_dim_set) - position - 1;
  isl_set *set =
      isl_set_project_out(isl_set_copy(space), isl_dim_set, (unsigned)position + 1, (unsigned)inner);
  return kept(e, into_parameters(e, set, 0, position));
}

isl_set *as_condition(Emitter *e, isl_set *values, int position) {
  return kept(e, isl_set_params(
                     into_parameters(e, isl_set_copy(values), position, isl_set_dim(values, isl_dim_set))));
}

isl_set *both(Emitter *e, isl_set *a, isl_set *b) {
  if (isl_set_is_params(b) == isl_bool_true)
    return kept(e, isl_set_intersect_params(isl_set_copy(a), isl_set_copy(b)));
  return kept(e, isl_set_intersect(isl_set_copy(a), isl_set_copy(b)));
}

bool implies(isl_set *a, isl_set *b) { return isl_set_is_subset(a, b) == isl_bool_true; }

void add_pin(Emitter *e, const Node *pin) {
  Nodes *pins = &e->result->needs.pins;
  for (int i = 0; i < pins->count; i++)
    if (node_equal(pins->items[i], pin)) return;
  PUSH(e->arena, *pins, pin);
}
