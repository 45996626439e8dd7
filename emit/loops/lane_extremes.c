#include "emit/loops/lane_extremes.h"

Reductions lane_reductions(Emitter *e, Bits statements, int loop) {
  Reductions reductions;
  find_lane_reductions(e->flat, statements, e->flat->loops[loop].depth, &reductions);
  for (Reduction *r = reductions.items; r < reductions.items + reductions.count; r++)
    for (int t = 0; r->is_extreme && t < e->tables.count; t++) {
      if (e->tables.items[t].array != r->array) continue;
      r->variable = build_name(e->arena, r->element, e->table_names[t])->var;
      r->array = -1;
    }
  return reductions;
}

/* OpenMP's maximum may drop a NaN or a -0 that was there before, and clang's starts from the least finite
 * number.
 */
Nodes lane_extremes_open(Emitter *e, int loop) {
  Arena *arena = e->arena;
  const LaidLoop *laid = &e->flat->loops[loop];
  Nodes mends = {0};
  if (!e->plan->loops[loop].is_simd || !laid->carries || laid->tree->jam) return mends;
  Reductions reductions = lane_reductions(e, laid->tree->statements, loop);
  for (const Reduction *r = reductions.items; r < reductions.items + reductions.count; r++) {
    if (!r->is_extreme) continue;
    const Node *now = reduction_variable(e, laid->tree->statements, r);
    const char *name = variable_name(e, arena_format(arena, "%s_before", r->variable->name));
    const Node *before = build_name(arena, r->element, name);
    put_declaration(e, arena_format(arena, "const %s", r->element->canonical), name, before, now);
    const Node *is_exceeded = build_and(arena, build_binary(arena, OP_GT, now, before),
                                        build_binary(arena, OP_GE, now, build_int(arena, 0)));
    PUSH(arena, mends,
         build_if(arena, build_unary(arena, OP_NOT, is_exceeded),
                  build_statement(arena, build_assign(arena, OP_NONE, now, before)), NULL));
  }
  return mends;
}
