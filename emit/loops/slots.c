#include "emit/loops/slots.h"

#include <string.h>

int tile_jam(const Tile *tile, int depth) { return flat_tree(tile->e->flat, tile->leader, depth)->jam; }

int tile_copy_offset(const Tile *tile, int copy, int depth) {
  FOR_EACH_BIT (d, tile->copied & ~bits_below(depth + 1)) copy /= tile_jam(tile, d);
  return copy % tile_jam(tile, depth);
}

static bool lies_under(const Node *node, const Node *outer) {
  for (int k = 0; outer && k < outer->kid_count; k++)
    if (outer->kids[k] && (outer->kids[k] == node || lies_under(node, outer->kids[k]))) return true;
  return false;
}

/* A load such as `*n` in `a[*n - i]` goes wherever its element goes, and needs no local of its own. */
static bool is_in_plain_subscript(const Tile *tile, const Reference *inner) {
  for (int i = 0; i < tile->references.count && !inner->access->writes; i++) {
    const Reference *outer = &tile->references.items[i];
    if (outer->statement == inner->statement && reference_is_plain(outer) &&
        lies_under(inner->access->node, outer->access->node))
      return true;
  }
  return false;
}

static void collect_references(Tile *tile) {
  Emitter *e = tile->e;
  FOR_EACH_IN_ORDER (s, e->flat, tile->blocks->kernel.statements)
    for (int a = 0; a < e->region->statements[s].access_count; a++) {
      const Access *access = &e->region->statements[s].accesses[a];
      const Array *array = &e->region->arrays[access->array];
      const Temporary *temporary = temporary_of(e, s, access->array);
      bool is_register = temporary ? temporary->housing.is_local || !temporary->buffer
                                   : array->is_unaliased && !array->dimension_count;
      const Node *test = tile->test_place ? conditions_of(e->flat->body)[s].test : NULL;
      if (!is_register && !(test && (access->node == test || lies_under(access->node, test))))
        PUSH(e->arena, tile->references,
             reference_new(e->arena, e->flat, &e->bases[s], s, access,
                           temporary ? temporary->housing.open : 0));
    }
}

/* References of one family meet only where their slots are the same, or in different lanes, which are
 * independent. */
static void find_holdable(Tile *tile) {
  const Reference *all = tile->references.items;
  tile->may_hold = NEW_ARRAY(tile->e->arena, bool, tile->references.count);
  for (int i = 0; i < tile->references.count; i++)
    tile->may_hold[i] = reference_is_plain(&all[i]) && !is_in_plain_subscript(tile, &all[i]);
  for (int i = 0; i < tile->references.count; i++)
    for (int j = 0; j < i; j++) {
      if (all[i].access->array != all[j].access->array || (!all[i].access->writes && !all[j].access->writes))
        continue;
      bool are_alike = reference_is_plain(&all[i]) && reference_is_plain(&all[j]) &&
                       all[i].family == all[j].family &&
                       !strcmp(all[i].access->type->canonical, all[j].access->type->canonical);
      if (!are_alike && !references_are_apart(tile->e, tile->blocks, &all[i], &all[j]))
        tile->may_hold[i] = tile->may_hold[j] = false;
    }
  for (int i = 0; i < tile->references.count; i++)
    for (int j = 0; j < tile->references.count; j++)
      if (!tile->may_hold[i] && all[i].family == all[j].family) tile->may_hold[j] = false;
}

static uint64_t slot_key(const Tile *tile, const Reference *reference, int copy) {
  uint64_t key = hash_mix(reference->family, hash_string(reference->access->type->canonical));
  for (int dimension = 0; dimension < reference->dimension_count; dimension++) {
    int64_t offset = reference->offsets[dimension];
    FOR_EACH_BIT (d, tile->copied)
      offset += (int64_t)reference->slopes[dimension][d] * tile_copy_offset(tile, copy, d);
    key = hash_mix(key, (uint64_t)offset);
  }
  return key;
}

static Slot *find_slot(const Tile *tile, const Reference *reference, int copy) {
  uint64_t key = slot_key(tile, reference, copy);
  for (int i = 0; i < tile->slots.count; i++)
    if (tile->slots.items[i].key == key) return &tile->slots.items[i];
  return NULL;
}

static void note_use(Tile *tile, const Reference *reference, int copy) {
  const Access *access = reference->access;
  if (!find_slot(tile, reference, copy)) {
    Slot first = {reference, copy, .key = slot_key(tile, reference, copy),
                  .needs_load = !access->writes || !access->is_certain};
    PUSH(tile->e->arena, tile->slots, first);
  }
  Slot *slot = find_slot(tile, reference, copy);
  slot->uses++;
  slot->needs_load |=
      access->reads && slot->copy == copy && slot->reference->statement == reference->statement;
  /* A read may go through a pointer to const, so the first store gives the slot its text. */
  if (access->writes && !slot->is_written) {
    slot->reference = reference;
    slot->copy = copy;
  }
  slot->is_written |= access->writes;
  bool is_sure = access_is_sure(&conditions_of(tile->e->flat->body)[reference->statement], tile->test_place,
                                &tile->e->region->statements[reference->statement], access);
  slot->is_surely_written |= access->writes && is_sure;
  slot->is_surely_touched |= is_sure;
}

static bool is_family_written(const Tile *tile, uint64_t family) {
  for (int i = 0; i < tile->references.count; i++)
    if (tile->references.items[i].family == family && tile->references.items[i].access->writes) return true;
  return false;
}

void slots_plan(Tile *tile) {
  collect_references(tile);
  find_holdable(tile);
  for (int copy = 0; copy < tile->copy_count; copy++)
    for (int i = 0; i < tile->references.count; i++)
      if (tile->may_hold[i]) note_use(tile, &tile->references.items[i], copy);
  for (int i = 0; i < tile->slots.count; i++) {
    Slot *slot = &tile->slots.items[i];
    PlaceUse use = {.is_certain = slot->is_surely_touched && slot->is_written == slot->is_surely_written,
                    .is_changed = is_family_written(tile, slot->reference->family),
                    .is_repeated = slot->uses > 1};
    slot->has_lanes = tile->lane_count && bits_has(slot->reference->varies, tile->blocks->lanes);
    slot->holding = reference_holding(&tile->blocks->kernel, tile->blocks->lanes, slot->reference, use);
  }
}

Slot *slot_held(const Tile *tile, int index, int copy) {
  Slot *slot = tile->may_hold[index] ? find_slot(tile, &tile->references.items[index], copy) : NULL;
  return slot && slot->holding ? slot : NULL;
}

/* Whether each copy has a place of its own for the reference, or all have the same. */
static bool is_one_for_each_row(const Tile *tile, int index) {
  const Reference *reference = &tile->references.items[index];
  if (!(reference->varies & tile->copied)) return !reference->access->writes;
  for (int copy = 0; copy < tile->copy_count; copy++) {
    const Slot *slot = find_slot(tile, reference, copy);
    if (slot->copy != copy || slot->uses != find_slot(tile, reference, 0)->uses) return false;
    bool is_row = slot->holding == HELD_THROUGHOUT && slot->has_lanes;
    if (!is_row && (slot->is_written || slot->holding == HELD_THROUGHOUT)) return false;
  }
  return true;
}

bool slots_form_rows(const Tile *tile) {
  /* clang spills the rows unless they are whole vectors. */
  bool has_even_lanes = bits_count((Bits)tile->lane_count) == 1;
  if (!has_even_lanes || tile->blocks->kernel.inner < 0 || bits_count(tile->copied) != 1) return false;
  for (int i = 0; i < tile->references.count; i++)
    if (!tile->may_hold[i] || !is_one_for_each_row(tile, i)) return false;
  return true;
}
