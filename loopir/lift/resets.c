#include "loopir/lift/resets.h"

#include "ast/flow/liveness.h"
#include "ast/flow/resets.h"
#include "ast/node.h"
#include "ast/print.h"
#include "loopir/lift/webs.h"

static void insert_reset(RegionEdit *edit, const SourceLoop *loop, int array, const Node *value) {
  Arena *arena = edit->arena;
  const Var *variable = edit->region.arrays[array].variable;
  Access store = {array,
                  .writes = true,
                  .is_certain = true,
                  .type = variable->type,
                  .node = node_var(arena, variable),
                  .cause = value};
  int first = bits_first(loop_statements(&edit->region, loop));
  Statement reset = {loop,
                     loop->domain,
                     node_assignment(arena, store.node, value),
                     .accesses = COPY(arena, Access, &store),
                     .access_count = 1,
                     .where = edit->statements[first].where,
                     .stays_on_thread = edit->statements[first].stays_on_thread};
  PUSH(arena, edit->insertions, (Insertion){{first, false}, reset});
}

static void repeat_resets_of(RegionEdit *edit, int array) {
  const Region *region = &edit->region;
  const Var *variable = region->arrays[array].variable;
  Bits users = array_users(region, array);
  /* Inner loops first, since a reset there serves those around them too. */
  for (int l = region->loop_count - 1; l >= 0 && edit_has_room(edit, 1); l--) {
    const SourceLoop *loop = region->loops[l];
    Bits inside = loop_statements(region, loop);
    if (!(users & inside) || !flow_passage(loop->node->kids[loop->node->kid_count - 1], variable).is_read)
      continue;
    const Node *value = flow_value_at_each_start(region->unit, region->function, loop->node, variable);
    if (!value || !node_print(edit->arena, region->unit, value)) continue;
    insert_reset(edit, loop, array, value);
    users &= ~inside;
  }
}

void repeat_resets(RegionEdit *edit) {
  const Region *region = &edit->region;
  for (int a = 0; a < region->array_count; a++) {
    const Array *array = &region->arrays[a];
    if (array->kind == ARRAY_VARIABLE && array->is_unaliased && !array->dimension_count &&
        array_is_written(region, a))
      repeat_resets_of(edit, a);
  }
  edit_settle(edit);
}
