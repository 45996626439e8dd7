#include "loopir/analysis/folding.h"

#include "loopir/tree.h"

enum { MAX_SPREAD = 255 };

static Affine beyond_row(const FlatNest *flat, const Fold *fold, int statement, const Affine *subscript) {
  Affine along = affine_scale(fold->sign, subscript);
  return affine_add(&along, -1, tree_row(flat->loops[fold->loop].tree, statement));
}

int fold_offset(const FlatNest *flat, const Fold *fold, int statement, const Affine *subscript) {
  return beyond_row(flat, fold, statement, subscript).constant - fold->least;
}

/* Fills in `least` and `length`, if the subscripts follow the loop. */
static bool measure(const FlatNest *flat, const Lifetime *lifetime, int dimension, Fold *fold) {
  Affine first = {0};
  int count = 0, greatest = 0;
  FOR_EACH_BIT (s, lifetime->users) {
    const Statement *statement = &flat->region->statements[s];
    for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
      if (a->array != lifetime->array) continue;
      Affine rest = beyond_row(flat, fold, s, &a->subscripts[dimension].low);
      if (!count++) first = rest, greatest = fold->least = rest.constant;
      if (!affine_fits(&rest) || !affine_parallel(&rest, &first)) return false;
      if (rest.constant < fold->least) fold->least = rest.constant;
      if (rest.constant > greatest) greatest = rest.constant;
    }
  }
  fold->length = greatest - fold->least + tree_stride(flat->loops[fold->loop].tree);
  while (fold->slides && (fold->length & (fold->length - 1))) fold->length += fold->length & -fold->length;
  return greatest - fold->least <= MAX_SPREAD &&
         !(affine_counters(&first) >> flat->region->arrays[lifetime->array].private_depth);
}

/* An element is live for at most `length` iterations in a row, if those run one after the other. Jammed loops
   may run what fills no block in another order. */
static bool may_slide(const FlatNest *flat, const Lifetime *lifetime, int depth) {
  const Place *place = &flat->places[bits_first(lifetime->users)];
  if (depth == place->depth || (place->jams & bits_below(depth + 1))) return false;
  const Tree *loop = flat->loops[place->loops[depth]].tree;
  return !loop->tile && !(lifetime->users & ~loop->statements);
}

Fold fold_of(const FlatNest *flat, const Lifetime *lifetime, const Housing *housing, int dimension) {
  Fold best = {0};
  if (!flat->region->arrays[lifetime->array].is_intermediate || housing->open) return best;
  const Place *place = &flat->places[bits_first(lifetime->users)];
  int inside = housing->home < 0 ? 0 : flat->loops[housing->home].depth + 1;
  for (int depth = 0; depth < inside + may_slide(flat, lifetime, inside); depth++)
    for (int sign = 1; sign >= -1; sign -= 2) {
      Fold fold = {0, place->loops[depth], sign, .slides = depth == inside};
      if (measure(flat, lifetime, dimension, &fold) && (!best.length || fold.length < best.length))
        best = fold;
    }
  return best;
}

bool loop_slides_buffer(const FlatNest *flat, int loop) {
  for (int i = 0; i < flat->body->lifetimes.count; i++) {
    const Lifetime *lifetime = &flat->body->lifetimes.items[i];
    const Array *array = &flat->region->arrays[lifetime->array];
    if (!array->is_intermediate || (lifetime->users & ~flat->loops[loop].tree->statements)) continue;
    Housing housing = storage_of(flat, lifetime);
    for (int d = 0; d < array->dimension_count; d++) {
      Fold fold = fold_of(flat, lifetime, &housing, d);
      if (fold.slides && fold.loop == loop) return true;
    }
  }
  return false;
}
