/* Partial accumulators, which keep the copies of an unrolled body from waiting for each other. */
#include "emit/loops/emitter.h"

static const Node *first_value(Arena *arena, const Reduction *reduction, const Node *total) {
  switch (reduction->update) {
  case UPDATE_ADD:
    return reduction->element->kind == TYPE_FLOAT ? build_real(arena, -0.0, "-0.0") : build_int(arena, 0);
  case UPDATE_XOR: return build_int(arena, 0);
  case UPDATE_MULTIPLY: return build_int(arena, 1);
  default: return total;
  }
}

Partials partials_open(Emitter *e, Bits statements, const Reductions *reductions, int count) {
  Partials partials = {.reductions = reductions, .count = count, .first_table = e->tables.count};
  for (int r = 0; r < reductions->count; r++) {
    const Reduction *reduction = &reductions->items[r];
    const Node *total = partials.parts[r][0] = reduction_variable(e, statements, reduction);
    for (int p = 1; p < count; p++) {
      const char *name = variable_name(e, arena_format(e->arena, "%s_part%d", total->var->name, p));
      partials.parts[r][p] = build_name(e->arena, reduction->element, name);
      put_declaration(e, reduction->element->canonical, name, partials.parts[r][p],
                      first_value(e->arena, reduction, total));
    }
  }
  return partials;
}

void partials_select(Emitter *e, const Partials *partials, int copy) {
  e->tables.count = partials->first_table;
  for (int r = 0; r < partials->reductions->count && copy % partials->count; r++) {
    e->table_names[e->tables.count] = partials->parts[r][copy % partials->count]->var->name;
    e->tables.items[e->tables.count++] = partials->reductions->items[r];
  }
}

void partials_close(Emitter *e, const Partials *partials) {
  partials_select(e, partials, 0);
  for (int r = 0; r < partials->reductions->count; r++)
    for (int p = 1; p < partials->count; p++) {
      Update update = partials->reductions->items[r].update;
      const Node *total = partials->parts[r][0], *part = partials->parts[r][p];
      const Node *merge = build_statement(e->arena, build_assign(e->arena, update_op(update), total, part));
      const Node *is_better = build_binary(e->arena, update == UPDATE_MIN ? OP_LT : OP_GT, part, total);
      put_if(e, update_op(update) ? NULL : is_better, merge, NULL);
    }
}
