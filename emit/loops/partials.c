/* Partial accumulators, which keep the copies of an unrolled body from waiting for each other. */
#include "emit/loops/emitter.h"

static const char *first_value(const Reduction *reduction, const char *total) {
  switch (reduction->update) {
  case UPDATE_ADD: return reduction->element->kind == TYPE_FLOAT ? "-0.0" : "0";
  case UPDATE_XOR: return "0";
  case UPDATE_MULTIPLY: return "1";
  default: return total;
  }
}

Partials partials_open(Emitter *e, Bits statements, const Reductions *reductions, int count) {
  Partials partials = {.reductions = reductions, .count = count, .first_table = e->tables.count};
  for (int r = 0; r < reductions->count; r++) {
    const Reduction *reduction = &reductions->items[r];
    const char *total = partials.names[r][0] = reduction_name(e, statements, reduction);
    for (int p = 1; p < count; p++) {
      partials.names[r][p] = variable_name(e, arena_format(e->arena, "%s_part%d", total, p));
      code_line(e->code, "%s %s = %s;", reduction->element->canonical, partials.names[r][p],
                first_value(reduction, total));
    }
  }
  return partials;
}

void partials_select(Emitter *e, const Partials *partials, int copy) {
  e->tables.count = partials->first_table;
  for (int r = 0; r < partials->reductions->count && copy % partials->count; r++) {
    e->table_names[e->tables.count] = partials->names[r][copy % partials->count];
    e->tables.items[e->tables.count++] = partials->reductions->items[r];
  }
}

void partials_close(Emitter *e, const Partials *partials) {
  partials_select(e, partials, 0);
  for (int r = 0; r < partials->reductions->count; r++)
    for (int p = 1; p < partials->count; p++) {
      Update update = partials->reductions->items[r].update;
      const char *total = partials->names[r][0], *part = partials->names[r][p];
      if (update == UPDATE_MIN || update == UPDATE_MAX)
        code_line(e->code, "if (%s %c %s) %s = %s;", part, update == UPDATE_MIN ? '<' : '>', total, total,
                  part);
      else
        code_line(e->code, "%s %s= %s;", total, update_sign(update), part);
    }
}
