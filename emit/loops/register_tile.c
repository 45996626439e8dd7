/* The code for full blocks (unroll-and-jam): jammed loops become copies of the statements, or the lanes of
   one loop of fixed length, and the values that they share are held in locals, which the compiler keeps in
   registers. Copies that differ only in their rows stay a loop, which the compiler unrolls. */
#include "emit/loops/slots.h"

#include <string.h>

/* In place of a copy's number: whichever the loop over the rows has reached. */
enum { EACH_ROW = -1 };

static Sum row_variable(const Tile *tile) {
  return counted_variable(tile->e, tile->row_name, tile->copy_count);
}

void tile_enter_copy(const Tile *tile, int copy) {
  Emitter *e = tile->e;
  const Axes *axes = &e->axes[tile->leader];
  FOR_EACH_BIT (d, tile->blocks->kernel.jams) {
    int loop = e->flat->places[tile->leader].loops[d];
    Sum offset = tile->lane;
    if (bits_has(tile->copied, d))
      offset = copy == EACH_ROW ? row_variable(tile) : sum_constant(tile_copy_offset(tile, copy, d));
    Sum first = sum_scale(e->arena, tile_jam(tile, d), e->values[axes_find(axes, AXIS_LOOP, loop)]);
    e->values[axes_find(axes, AXIS_POINT, loop)] = sum_add(e->arena, first, 1, offset);
  }
}

/* For what all lanes share. Its text may still name their counter, in terms that cancel. */
static void enter_first_lane(const Tile *tile, int copy) {
  Tile first = *tile;
  first.lane = sum_constant(0);
  tile_enter_copy(&first, copy);
}

static bool is_array(const Slot *slot) { return slot->holding == HELD_THROUGHOUT && slot->has_lanes; }

static bool has_rows(const Tile *tile, const Slot *slot) {
  return tile->row_name && (slot->reference->varies & tile->copied);
}

static const char *stem_of(const Tile *tile, const Slot *slot) {
  return array_stem(tile->e, slot->reference->access->array, "value");
}

static void name_slots(Tile *tile) {
  Emitter *e = tile->e;
  for (int i = 0; i < tile->slots.count; i++) {
    Slot *slot = &tile->slots.items[i];
    /* The first row's slot stands for all, and the compiler shares the loads among them. */
    if (tile->row_name && (slot->holding != HELD_THROUGHOUT || slot->copy)) slot->holding = HELD_NOWHERE;
    if (!slot->holding) continue;
    int number = 0;
    for (const Slot *other = tile->slots.items; other < slot; other++)
      number += other->holding && !strcmp(stem_of(tile, slot), stem_of(tile, other));
    const char *suffix = tile->row_name && !number ? "held" : arena_format(e->arena, "%d", number);
    slot->name = variable_name(e, arena_format(e->arena, "%s_%s", stem_of(tile, slot), suffix));
  }
}

static const Node *slot_variable(const Tile *tile, const Slot *slot) {
  return build_name(tile->e->arena, slot->reference->access->type, slot->name);
}

static const Node *slot_node(const Tile *tile, const Slot *slot) {
  Emitter *e = tile->e;
  const Node *node = slot_variable(tile, slot);
  if (has_rows(tile, slot)) node = build_index(e->arena, node->type, node, index_name(e, tile->row_name));
  return is_array(slot) ? build_index(e->arena, node->type, node, index_name(e, tile->lane_name)) : node;
}

static const Node *memory_node(const Tile *tile, const Slot *slot) {
  (slot->has_lanes ? tile_enter_copy : enter_first_lane)(tile, has_rows(tile, slot) ? EACH_ROW : slot->copy);
  const Node *packed = packed_node(tile->e, tile->blocks, slot->reference);
  return packed ? packed : access_node(tile->e, slot->reference->statement, slot->reference->access);
}

static void declare_slot(const Tile *tile, const Slot *slot) {
  Emitter *e = tile->e;
  const char *type = slot->reference->access->type->canonical;
  const Node *variable = slot_variable(tile, slot);
  if (is_array(slot)) {
    const char *rows = has_rows(tile, slot) ? arena_format(e->arena, "[%d]", tile->copy_count) : "";
    put_declaration(e, type, arena_format(e->arena, "%s%s[%d]", slot->name, rows, tile->lane_count), variable,
                    NULL);
  } else if (!slot->needs_load) {
    put_declaration(e, type, slot->name, variable, build_int(e->arena, 0));
  } else {
    put_declaration(e, slot->is_written ? type : arena_format(e->arena, "const %s", type), slot->name,
                    variable, memory_node(tile, slot));
  }
}

static void declare_slots(const Tile *tile, Holding holding) {
  for (int i = 0; i < tile->slots.count; i++)
    if (tile->slots.items[i].holding == holding) declare_slot(tile, &tile->slots.items[i]);
}

static void store_slots(const Tile *tile, Holding holding) {
  for (int i = 0; i < tile->slots.count; i++) {
    const Slot *slot = &tile->slots.items[i];
    if (slot->holding == holding && slot->is_written && !is_array(slot))
      put_assignment(tile->e, memory_node(tile, slot), slot_node(tile, slot));
  }
}

/* With `omp simd` on these loops, gcc keeps the arrays in memory throughout. */
static const Node *array_moves(const Tile *tile, bool is_store, bool of_rows) {
  Emitter *e = tile->e;
  Nodes outer = scope_open(e);
  for (int i = 0; i < tile->slots.count; i++) {
    const Slot *slot = &tile->slots.items[i];
    if (!is_array(slot) || has_rows(tile, slot) != of_rows ||
        !(is_store ? slot->is_written : slot->needs_load))
      continue;
    const Node *memory = memory_node(tile, slot), *local = slot_node(tile, slot);
    put_assignment(e, is_store ? memory : local, is_store ? local : memory);
  }
  const Node *moves = scope_close(e, (Nodes){0});
  put_counted_loop(e, (Directive){0}, tile->lane_name, tile->lane_count, moves);
  return scope_close(e, outer);
}

static void move_arrays(const Tile *tile, bool is_store) {
  if (tile->lane_count) put(tile->e, array_moves(tile, is_store, false));
  if (tile->row_name)
    put_counted_loop(tile->e, (Directive){0}, tile->row_name, tile->copy_count,
                     array_moves(tile, is_store, true));
}

static void emit_copy(const Tile *tile, int copy) {
  Emitter *e = tile->e;
  tile_enter_copy(tile, copy);
  Nodes outer = scope_open(e);
  declare_local(e, tile->blocks->kernel.statements);
  Replacements *replacements = NEW_ARRAY(e->scratch, Replacements, e->region->statement_count);
  for (int i = 0; i < tile->references.count; i++) {
    const Reference *reference = &tile->references.items[i];
    if (!reference_is_plain(reference)) continue;
    const Slot *slot = slot_held(tile, i, copy == EACH_ROW ? 0 : copy);
    const Node *node = slot ? slot_node(tile, slot) : packed_node(e, tile->blocks, reference);
    if (node)
      PUSH(e->scratch, replacements[reference->statement], (Replacement){reference->access->node, node});
  }
  emit_instances(e, tile->blocks->kernel.statements, replacements, copy != EACH_ROW && tile->copy_count > 1);
  put(e, scope_close(e, outer));
}

static const Node *all_lanes(const Tile *tile) {
  Emitter *e = tile->e;
  Nodes outer = scope_open(e);
  declare_slots(tile, HELD_FOR_LANE);
  if (tile->row_name) emit_copy(tile, EACH_ROW);
  for (int copy = 0; !tile->row_name && copy < tile->copy_count && !e->has_failed; copy++)
    emit_copy(tile, copy);
  store_slots(tile, HELD_FOR_LANE);
  if (tile->lane_count) {
    const Node *lane = scope_close(e, (Nodes){0});
    put_counted_loop(e, lanes_directive(e, tile->blocks->kernel.statements, tile->lane_count),
                     tile->lane_name, tile->lane_count, lane);
  }
  return scope_close(e, outer);
}

/* With AVX-512, gcc 12 vectorizes such a sum by adding +0 for each term that is skipped, which loses a -0. */
static bool holds_conditional_sum(const Tile *tile) {
  for (int i = 0; i < tile->slots.count; i++) {
    const Slot *slot = &tile->slots.items[i];
    const Access *access = slot->reference->access;
    if (slot->holding == HELD_THROUGHOUT && slot->is_written && !access->is_certain &&
        access->type->kind == TYPE_FLOAT)
      return true;
  }
  return false;
}

static const Node *one_step(const Tile *tile) {
  Emitter *e = tile->e;
  Nodes outer = scope_open(e);
  declare_slots(tile, HELD_FOR_STEP);
  if ((tile->lane_count && tile->blocks->kernel.inner >= 0) || holds_conditional_sum(tile)) put_keep_loop(e);
  if (tile->row_name)
    put_counted_loop(e, (Directive){.macro = code_helper(e->code, HELPER_UNROLL)}, tile->row_name,
                     tile->copy_count, all_lanes(tile));
  else
    put(e, all_lanes(tile));
  return scope_close(e, outer);
}

static int inner_position(const Tile *tile) {
  const Emitter *e = tile->e;
  int loop = e->flat->places[tile->leader].loops[tile->blocks->kernel.inner];
  return axes_find(&e->axes[tile->leader], AXIS_LOOP, loop);
}

static Sum variable_between(Emitter *e, const char *name, Sum first, Sum last) {
  return sum_value(e->arena, index_name(e, name),
                   magnitude_either(sum_magnitude(first), sum_magnitude(last)));
}

static const Node *tile_test(const Tile *tile) {
  enter_first_lane(tile, 0);
  return test_node(tile->e, tile->leader);
}

/* Where no step passes the test, the original touches nothing that the tile holds. So this moves `first` on
   to a step that does, and returns the condition that there is one. */
static const Node *skip_failing_steps(const Tile *tile, Sum *first, Sum last, int sign, const char *stem) {
  Emitter *e = tile->e;
  LoopControl control =
      loop_control(e, variable_name(e, arena_format(e->arena, "%s_first", stem)), *first, last, sign, 1);
  const Node *variable = index_name(e, control.name);
  put_declaration(e, e->index_type->canonical, control.name, variable, control.first);
  *first = variable_between(e, control.name, *first, sum_offset(last, sign));
  Sum *value = &e->values[inner_position(tile)], saved = *value;
  *value = sum_scale(e->arena, sign, *first);
  const Node *is_left = build_binary(e->arena, control.comparison, variable, control.bound);
  const Node *fails = build_and(e->arena, is_left, build_unary(e->arena, OP_NOT, tile_test(tile)));
  const Node *next = build_unary(e->arena, sign > 0 ? OP_POST_INCREMENT : OP_POST_DECREMENT, variable);
  put(e, node_new(e->arena, NODE_WHILE, NULL, (const Node *[]){fails, build_statement(e->arena, next)}, 2));
  *value = saved;
  return is_left;
}

static void emit_inner_loop(const Tile *tile, Sum first, Sum last, bool is_downward, const char *name) {
  Emitter *e = tile->e;
  const Kernel *kernel = &tile->blocks->kernel;
  int sign = is_downward ? -1 : 1, position = inner_position(tile);
  Sum saved = e->values[position];
  e->values[position] = sum_scale(e->arena, sign, variable_between(e, name, first, last));
  Nodes outer = scope_open(e);
  const Node *body = one_step(tile);
  if (tile->test_place == TEST_EACH_STEP)
    put_if(e, tile_test(tile), body, NULL);
  else
    for (int k = 0; k < body->kid_count; k++) put(e, body->kids[k]);
  if (!is_downward)
    put_prefetches(tile, sum_add(e->arena, e->values[position], -1, first),
                   sum_offset(sum_add(e->arena, last, -1, first), 1));
  const Node *step = scope_close(e, outer);
  e->values[position] = saved;
  Directive directive = tile->blocks->lanes == kernel->inner
                            ? simd_directive(e, kernel->statements, NULL, true)
                            : (Directive){0};
  put_loop(e, directive, loop_control(e, name, first, last, sign, 1), step);
}

/* `taken` may be NULL. */
static const char *offset_name(const Tile *tile, int depth, const char *taken) {
  Emitter *e = tile->e;
  const char *counter = counter_name(e, e->flat->places[tile->leader].loops[depth]);
  const char *name = variable_name(e, arena_format(e->arena, "%s_lane", counter));
  return name != taken ? name : variable_name(e, arena_format(e->arena, "%s_row", counter));
}

void emit_full_blocks(Emitter *e, const FullBlocks *blocks, Sum first, Sum last, bool is_downward,
                      const char *name) {
  const Kernel *kernel = &blocks->kernel;
  Tile tile = {e, blocks, kernel->leader, .copy_count = 1, .copied = kernel->jams};
  if (blocks->lanes >= 0 && blocks->lanes != kernel->inner) {
    tile.copied &= ~bit(blocks->lanes);
    tile.lane_count = tile_jam(&tile, blocks->lanes);
    tile.lane_name = offset_name(&tile, blocks->lanes, NULL);
    tile.lane = counted_variable(e, tile.lane_name, tile.lane_count);
  }
  FOR_EACH_BIT (d, tile.copied) tile.copy_count *= tile_jam(&tile, d);
  tile.test_place = kernel_test_place(kernel, &conditions_of(e->flat->body)[kernel->leader],
                                      &e->bases[kernel->leader], blocks->lanes);
  slots_plan(&tile);
  if (slots_form_rows(&tile)) tile.row_name = offset_name(&tile, bits_first(tile.copied), tile.lane_name);
  name_slots(&tile);
  const Node *passes = tile.test_place == TEST_ONCE ? tile_test(&tile) : NULL;
  if (tile.test_place == TEST_EACH_STEP)
    passes = skip_failing_steps(&tile, &first, last, is_downward ? -1 : 1, name);
  Nodes outer = scope_open(e);
  e->tested = tile.test_place ? kernel->statements : 0;
  e->is_in_blocks = true;
  declare_slots(&tile, HELD_THROUGHOUT);
  move_arrays(&tile, false);
  if (kernel->inner >= 0)
    emit_inner_loop(&tile, first, last, is_downward, name);
  else
    put(e, one_step(&tile));
  move_arrays(&tile, true);
  store_slots(&tile, HELD_THROUGHOUT);
  e->is_in_blocks = false;
  e->tested = 0;
  const Node *code = scope_close(e, outer);
  if (passes)
    put_if(e, passes, code, NULL);
  else
    for (int k = 0; k < code->kid_count; k++) put(e, code->kids[k]);
}
