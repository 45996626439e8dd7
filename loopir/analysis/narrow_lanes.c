#include "loopir/analysis/narrow_lanes.h"

#include "loopir/analysis/kernel.h"

#include <math.h>

static bool moves_with(const Region *region, const Basis *basis, const Access *access, int depth) {
  for (int d = 0; d < region->arrays[access->array].dimension_count; d++)
    if (access->subscripts[d].has_low && basis_slope(basis, depth, &access->subscripts[d].low)) return true;
  return false;
}

int narrowest_in_lanes(const FlatNest *flat, const Basis *bases, Bits statements, int depth) {
  int64_t least = 4;
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &flat->region->statements[s];
    for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
         access++)
      if (access->type->kind == TYPE_INTEGER && access->type->size < least &&
          bits_has(bases[s].pivots, depth) && moves_with(flat->region, &bases[s], access, depth))
        least = access->type->size;
  }
  return least < 4 ? (int)least : 0;
}

int lanes_filled(const FlatNest *flat, int statement, int depth, int most) {
  int jam = flat_tree(flat, statement, depth)->jam, tile = confining_tile(flat, statement, depth, depth);
  Range range = estimate_range(&flat->body->shapes[statement], flat_row(flat, statement, depth));
  double trips = jam ? jam & -jam : range.high - range.low + 1;
  if (!jam && tile >= 0) trips = fmin(trips, flat_tree(flat, statement, tile)->tile);
  while (most > 1 && most > trips) most /= 2;
  return most;
}
