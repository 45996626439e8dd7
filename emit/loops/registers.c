/* The code for full blocks: jammed loops become copies of the statements, or the lanes of one loop of fixed
   length, and the values that they share are held in locals, which the compiler keeps in registers. */
#include "emit/loops/emitter.h"

#include <string.h>

/* One place in memory, as one or more copies of the statements see it. */
typedef struct {
  const Reference *reference;
  int copy, uses;
  uint64_t key;
  Holding holding;
  bool has_lanes, is_written, is_surely_written, is_surely_touched, needs_load;
  const char *name;
} Slot;

typedef struct {
  Emitter *e;
  const FullBlocks *blocks;
  int leader, copy_count;
  int lane_count; /* 0 unless a jammed loop gives the lanes */
  Bits copied;    /* the depths of the other jammed loops */
  const char *lane_name;
  Sum lane;
  LIST(Reference) references;
  bool *may_hold; /* by reference */
  LIST(Slot) slots;
} Block;

static int jam_at(const Block *b, int depth) { return flat_tree(b->e->flat, b->leader, depth)->jam; }

/* Copies are numbered in the order in which they run. */
static int copy_offset(const Block *b, int copy, int depth) {
  FOR_EACH_BIT (d, b->copied & ~bits_below(depth + 1)) copy /= jam_at(b, d);
  return copy % jam_at(b, depth);
}

static void enter_copy(const Block *b, int copy) {
  Emitter *e = b->e;
  const Axes *axes = &e->axes[b->leader];
  FOR_EACH_BIT (d, b->blocks->kernel.jams) {
    int loop = e->flat->places[b->leader].loops[d];
    Sum offset = bits_has(b->copied, d) ? sum_constant(copy_offset(b, copy, d)) : b->lane;
    Sum first = sum_scale(e->arena, jam_at(b, d), e->values[axes_find(axes, AXIS_LOOP, loop)]);
    e->values[axes_find(axes, AXIS_POINT, loop)] = sum_add(e->arena, first, 1, offset);
  }
}

static bool lies_under(const Node *node, const Node *outer) {
  for (int k = 0; outer && k < outer->kid_count; k++)
    if (outer->kids[k] && (outer->kids[k] == node || lies_under(node, outer->kids[k]))) return true;
  return false;
}

/* A load such as `*n` in `a[*n - i]` goes wherever its element goes, and needs no local of its own. */
static bool is_in_plain_subscript(const Block *b, const Reference *inner) {
  for (int i = 0; i < b->references.count && !inner->access->writes; i++) {
    const Reference *outer = &b->references.items[i];
    if (outer->statement == inner->statement && reference_is_plain(outer) &&
        lies_under(inner->access->node, outer->access->node))
      return true;
  }
  return false;
}

static void collect_references(Block *b) {
  Emitter *e = b->e;
  FOR_EACH_IN_ORDER (s, e->flat, b->blocks->kernel.statements)
    for (int a = 0; a < e->region->statements[s].access_count; a++) {
      const Access *access = &e->region->statements[s].accesses[a];
      const Array *array = &e->region->arrays[access->array];
      const Temporary *temporary = temporary_of(e, s, access->array);
      bool is_register = temporary ? temporary->housing.is_local || !temporary->buffer
                                   : array->is_unaliased && !array->dimension_count;
      if (!is_register)
        PUSH(e->arena, b->references,
             reference_new(e->arena, e->flat, &e->bases[s], s, access,
                           temporary ? temporary->housing.open : 0));
    }
}

/* References of one family meet only where their slots are the same, or in different lanes, which are
 * independent. */
static void find_holdable(Block *b) {
  const Reference *all = b->references.items;
  b->may_hold = NEW_ARRAY(b->e->arena, bool, b->references.count);
  for (int i = 0; i < b->references.count; i++)
    b->may_hold[i] = reference_is_plain(&all[i]) && !is_in_plain_subscript(b, &all[i]);
  for (int i = 0; i < b->references.count; i++)
    for (int j = 0; j < i; j++) {
      if (all[i].access->array != all[j].access->array || (!all[i].access->writes && !all[j].access->writes))
        continue;
      bool are_alike = reference_is_plain(&all[i]) && reference_is_plain(&all[j]) &&
                       all[i].family == all[j].family &&
                       !strcmp(all[i].access->type->canonical, all[j].access->type->canonical);
      if (!are_alike && !references_are_apart(b->e, b->blocks, &all[i], &all[j]))
        b->may_hold[i] = b->may_hold[j] = false;
    }
  for (int i = 0; i < b->references.count; i++)
    for (int j = 0; j < b->references.count && !b->may_hold[i]; j++)
      if (b->may_hold[j] && all[i].family == all[j].family) {
        b->may_hold[j] = false;
        if (j < i) i = j, j = -1;
      }
}

static uint64_t slot_key(const Block *b, const Reference *reference, int copy) {
  uint64_t key = hash_mix(reference->family, hash_string(reference->access->type->canonical));
  for (int dimension = 0; dimension < reference->dimension_count; dimension++) {
    int64_t offset = reference->offsets[dimension];
    FOR_EACH_BIT (d, b->copied) offset += (int64_t)reference->slopes[dimension][d] * copy_offset(b, copy, d);
    key = hash_mix(key, (uint64_t)offset);
  }
  return key;
}

static Slot *find_slot(const Block *b, const Reference *reference, int copy) {
  uint64_t key = slot_key(b, reference, copy);
  for (int i = 0; i < b->slots.count; i++)
    if (b->slots.items[i].key == key) return &b->slots.items[i];
  return NULL;
}

static void note_use(Block *b, const Reference *reference, int copy) {
  const Access *access = reference->access;
  if (!find_slot(b, reference, copy)) {
    Slot first = {reference, copy, .key = slot_key(b, reference, copy),
                  .needs_load = !access->writes || !access->is_certain};
    PUSH(b->e->arena, b->slots, first);
  }
  Slot *slot = find_slot(b, reference, copy);
  slot->uses++;
  slot->needs_load |=
      access->reads && slot->copy == copy && slot->reference->statement == reference->statement;
  /* A read may go through a pointer to const, so the first store gives the slot its text. */
  if (access->writes && !slot->is_written) {
    slot->reference = reference;
    slot->copy = copy;
  }
  slot->is_written |= access->writes;
  slot->is_surely_written |= access->writes && access->is_certain;
  slot->is_surely_touched |= access->is_certain;
}

static bool is_family_written(const Block *b, uint64_t family) {
  for (int i = 0; i < b->references.count; i++)
    if (b->references.items[i].family == family && b->references.items[i].access->writes) return true;
  return false;
}

static Holding choose_holding(const Block *b, const Slot *slot) {
  const Reference *reference = slot->reference;
  int inner = b->blocks->kernel.inner;
  if (!slot->is_surely_touched || slot->is_written != slot->is_surely_written) return HELD_NOWHERE;
  bool is_changed = is_family_written(b, reference->family);
  if (inner >= 0 && !bits_has(reference->varies, inner)) {
    bool is_shared_by_lanes = b->blocks->lanes >= 0 && !bits_has(reference->varies, b->blocks->lanes);
    return is_changed && is_shared_by_lanes ? HELD_NOWHERE : HELD_THROUGHOUT;
  }
  if (b->lane_count && !slot->has_lanes && !is_changed) return HELD_FOR_STEP;
  return slot->uses > 1 && (slot->has_lanes || !b->lane_count) ? HELD_FOR_LANE : HELD_NOWHERE;
}

static const char *stem_of(const Emitter *e, const Access *access) {
  const char *name = e->region->arrays[access->array].name;
  size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  return length && (name[0] < '0' || name[0] > '9') ? arena_substring(e->arena, name, length) : "held";
}

static void plan_slots(Block *b) {
  Emitter *e = b->e;
  for (int copy = 0; copy < b->copy_count; copy++)
    for (int i = 0; i < b->references.count; i++)
      if (b->may_hold[i]) note_use(b, &b->references.items[i], copy);
  for (Slot *slot = b->slots.items; slot && slot < b->slots.items + b->slots.count; slot++) {
    slot->has_lanes = b->lane_count && bits_has(slot->reference->varies, b->blocks->lanes);
    slot->holding = choose_holding(b, slot);
    if (!slot->holding) continue;
    const char *stem = stem_of(e, slot->reference->access);
    int number = 0;
    for (const Slot *other = b->slots.items; other < slot; other++)
      number += other->holding && !strcmp(stem, stem_of(e, other->reference->access));
    slot->name = variable_name(e, arena_format(e->arena, "%s_%d", stem, number));
    pin_type(e, slot->reference->statement, slot->reference->access->node);
  }
}

static bool is_array(const Slot *slot) { return slot->holding == HELD_THROUGHOUT && slot->has_lanes; }

static const char *slot_text(const Block *b, const Slot *slot) {
  return is_array(slot) ? arena_format(b->e->arena, "%s[%s]", slot->name, b->lane_name) : slot->name;
}

static const char *memory_text(const Block *b, const Slot *slot) {
  enter_copy(b, slot->copy);
  const char *packed = packed_text(b->e, b->blocks, slot->reference);
  return packed ? packed : access_text(b->e, slot->reference->statement, slot->reference->access);
}

static void declare_slots(const Block *b, Holding holding) {
  for (const Slot *slot = b->slots.items; slot && slot < b->slots.items + b->slots.count; slot++) {
    if (slot->holding != holding) continue;
    const char *type = slot->reference->access->type->canonical;
    if (is_array(slot))
      code_line(b->e->code, "%s %s[%d];", type, slot->name, b->lane_count);
    else if (!slot->needs_load)
      code_line(b->e->code, "%s %s = 0;", type, slot->name);
    else
      code_line(b->e->code, "%s%s %s = %s;", slot->is_written ? "" : "const ", type, slot->name,
                memory_text(b, slot));
  }
}

static void store_slots(const Block *b, Holding holding) {
  for (const Slot *slot = b->slots.items; slot && slot < b->slots.items + b->slots.count; slot++)
    if (slot->holding == holding && slot->is_written && !is_array(slot))
      code_line(b->e->code, "%s = %s;", memory_text(b, slot), slot->name);
}

/* With `omp simd` on these loops, gcc keeps the arrays in memory throughout. */
static void move_arrays(const Block *b, bool is_store) {
  bool is_open = false;
  for (const Slot *slot = b->slots.items; slot && slot < b->slots.items + b->slots.count; slot++) {
    if (!is_array(slot) || !(is_store ? slot->is_written : slot->needs_load)) continue;
    if (!is_open) counted_loop_open(b->e, b->lane_name, b->lane_count, NULL);
    is_open = true;
    const char *memory = memory_text(b, slot), *local = slot_text(b, slot);
    code_line(b->e->code, "%s = %s;", is_store ? memory : local, is_store ? local : memory);
  }
  if (is_open) counted_loop_close(b->e);
}

static void emit_copy(const Block *b, int copy) {
  Emitter *e = b->e;
  enter_copy(b, copy);
  bool is_open = declare_local(e, b->blocks->kernel.statements, &(bool){false});
  FOR_EACH_IN_ORDER (s, e->flat, b->blocks->kernel.statements) {
    Replacements replacements = {0};
    for (int i = 0; i < b->references.count; i++) {
      const Reference *reference = &b->references.items[i];
      if (reference->statement != s || !reference_is_plain(reference)) continue;
      const Slot *slot = b->may_hold[i] ? find_slot(b, reference, copy) : NULL;
      const char *text = slot && slot->holding ? slot_text(b, slot) : packed_text(e, b->blocks, reference);
      if (text) PUSH(e->arena, replacements, (Replacement){reference->access->node, text});
    }
    emit_instance(e, s, replacements, false);
  }
  scope_close(e, is_open);
}

static void emit_step(const Block *b) {
  Bits statements = b->blocks->kernel.statements;
  declare_slots(b, HELD_FOR_STEP);
  if (b->lane_count && b->blocks->kernel.inner >= 0)
    code_line(b->e->code, "%s();", code_helper(b->e->code, HELPER_KEEP_LOOP));
  if (b->lane_count)
    counted_loop_open(b->e, b->lane_name, b->lane_count,
                      simd_pragma(b->e, statements, simd_length_clause(b->e, statements)));
  declare_slots(b, HELD_FOR_LANE);
  for (int copy = 0; copy < b->copy_count && !b->e->has_failed; copy++) emit_copy(b, copy);
  store_slots(b, HELD_FOR_LANE);
  if (b->lane_count) counted_loop_close(b->e);
}

static void emit_inner_loop(const Block *b, Sum first, Sum last, bool is_downward, const char *name) {
  Emitter *e = b->e;
  const Kernel *kernel = &b->blocks->kernel;
  const char *type = e->index_type->canonical;
  bool is_c89 = e->region->unit->standard < 1999;
  if (is_c89) {
    code_open_block(e->code);
    code_line(e->code, "%s %s;", type, name);
  }
  if (b->blocks->lanes == kernel->inner)
    code_line(e->code, "%s", simd_pragma(e, kernel->statements, simd_length_clause(e, kernel->statements)));
  int sign = is_downward ? -1 : 1;
  code_open(e->code, "for (%s%s%s = %s; %s %s %s; %s%s)", is_c89 ? "" : type, is_c89 ? "" : " ", name,
            sum_text(e, first), name, is_downward ? ">" : "<", sum_text(e, sum_offset(last, sign)), name,
            is_downward ? "--" : "++");
  int position = axes_find(&e->axes[b->leader], AXIS_LOOP, e->flat->places[b->leader].loops[kernel->inner]);
  Sum saved = e->values[position];
  e->values[position] = sum_scale(
      e->arena, sign, sum_atom(e->arena, name, magnitude_either(sum_magnitude(first), sum_magnitude(last))));
  emit_step(b);
  e->values[position] = saved;
  code_close(e->code);
  scope_close(e, is_c89);
}

void emit_full_blocks(Emitter *e, const FullBlocks *blocks, Sum first, Sum last, bool is_downward,
                      const char *name) {
  const Kernel *kernel = &blocks->kernel;
  Block b = {e, blocks, kernel->leader, .copy_count = 1, .copied = kernel->jams};
  if (blocks->lanes >= 0 && blocks->lanes != kernel->inner) {
    b.copied &= ~bit(blocks->lanes);
    b.lane_count = jam_at(&b, blocks->lanes);
    b.lane_name =
        variable_name(e, arena_format(e->arena, "%s_lane",
                                      counter_name(e, e->flat->places[b.leader].loops[blocks->lanes])));
    b.lane = sum_atom(e->arena, b.lane_name, (Magnitude){0, b.lane_count});
  }
  FOR_EACH_BIT (d, b.copied) b.copy_count *= jam_at(&b, d);
  collect_references(&b);
  find_holdable(&b);
  plan_slots(&b);
  declare_slots(&b, HELD_THROUGHOUT);
  move_arrays(&b, false);
  if (kernel->inner >= 0)
    emit_inner_loop(&b, first, last, is_downward, name);
  else
    emit_step(&b);
  move_arrays(&b, true);
  store_slots(&b, HELD_THROUGHOUT);
}
