#include "loopir/analysis/storage.h"

#include "loopir/tree.h"

#include <stdlib.h>

/* The one open counter that the loop's row fixes, alike for all users, or -1. */
static int counter_fixed_by(const Tree *loop, Bits users, Bits known, Bits open) {
  const Affine *row = tree_row(loop, bits_first(users));
  FOR_EACH_BIT (s, users)
    if (!affine_equal(row, tree_row(loop, s))) return -1;
  Bits unknown = affine_counters(row) & ~known;
  if (bits_count(unknown) != 1 || !(unknown & open) || abs(row->counter[bits_first(unknown)]) != 1) return -1;
  return bits_first(unknown);
}

static Bits open_counters(const FlatNest *flat, const Lifetime *lifetime, int depth, bool jams_fix) {
  Bits all = bits_below(flat->region->arrays[lifetime->array].private_depth), open = all, before = 0;
  while (open && open != before) {
    before = open;
    for (int d = 0; d < depth && open; d++) {
      const Tree *loop = flat_tree(flat, bits_first(lifetime->users), d);
      if (loop->tile || (loop->jam && !jams_fix)) continue;
      int counter = counter_fixed_by(loop, lifetime->users, all & ~open, open);
      if (counter >= 0) open &= ~bit(counter);
    }
  }
  return open;
}

/* How many loops hold all the users, and never pass a value of the temporary between iterations. */
static int holding_depth(const FlatNest *flat, const Lifetime *lifetime) {
  int first = bits_first(lifetime->users), depth = flat->places[first].depth;
  FOR_EACH_BIT (s, lifetime->users) {
    int common = flat_common_depth(flat, first, s);
    if (common < depth) depth = common;
  }
  const Dependences *all = &flat->body->dependences;
  for (int i = 0; i < all->count; i++) {
    if (all->items[i].array != lifetime->array || !dependence_within(&all->items[i], lifetime->users))
      continue;
    int carrier = bits_first(flat->courses[i].carried);
    if (carrier < depth) depth = carrier;
  }
  return depth;
}

Housing storage_of(const FlatNest *flat, const Lifetime *lifetime) {
  const Place *place = &flat->places[bits_first(lifetime->users)];
  int depth = holding_depth(flat, lifetime);
  Housing storage = {.home = depth ? place->loops[depth - 1] : -1};
  storage.is_local = depth == place->depth && !(lifetime->users & ~place->run) &&
                     !open_counters(flat, lifetime, depth, true);
  if (!storage.is_local) storage.open = open_counters(flat, lifetime, depth, false);
  Bits known = bits_below(flat->region->arrays[lifetime->array].private_depth) & ~storage.open;
  for (int c = 0; c < MAX_COUNTERS; c++) storage.windows[c] = -1;
  for (int d = 0; d < depth && storage.open; d++) {
    const Tree *loop = flat->loops[place->loops[d]].tree;
    int counter = tree_stride(loop) > 1 ? counter_fixed_by(loop, lifetime->users, known, storage.open) : -1;
    if (counter < 0) continue;
    int *window = &storage.windows[counter];
    if (*window < 0 || tree_stride(loop) < tree_stride(flat->loops[*window].tree)) *window = place->loops[d];
  }
  return storage;
}

bool loop_houses_temporary(const FlatNest *flat, int loop) {
  for (int i = 0; i < flat->body->lifetimes.count; i++) {
    const Lifetime *lifetime = &flat->body->lifetimes.items[i];
    if (!(lifetime->users & ~flat->loops[loop].tree->statements) && storage_of(flat, lifetime).home == loop)
      return true;
  }
  return false;
}

bool lifetime_can_expand(const Region *region, const Lifetime *lifetime) {
  const Var *variable = region->arrays[lifetime->array].variable;
  if (variable && variable->type->kind != TYPE_ARRAY) return true;
  FOR_EACH_BIT (s, lifetime->users)
    for (int a = 0; a < region->statements[s].access_count; a++) {
      const Access *access = &region->statements[s].accesses[a];
      if (access->array == lifetime->array && (!access->node || !access_is_exact(region, access)))
        return false;
    }
  return true;
}
