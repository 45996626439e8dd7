#include "costmodel/flat.h"

#include "loopir/analysis/short_loops.h"
#include "loopir/analysis/threading.h"
#include "loopir/tree.h"

#include <math.h>

enum { MAX_UNROLLED_STATEMENTS = 128 };

/* The depth of the innermost loop around the statement that is not short, or -1. */
static int last_long_loop(const Survey *survey, int statement) {
  const FlatNest *flat = survey->flat;
  Bits counters = survey->op_counts[statement].short_counters;
  int depth = flat->places[statement].depth - 1;
  for (; depth >= 0; depth--) {
    const Tree *loop = flat_tree(flat, statement, depth);
    Bits moved = affine_counters(tree_row(loop, statement));
    if (loop->tile || loop->unroll || bits_count(moved) != 1 || !(moved & counters)) break;
  }
  return depth;
}

/* The widest element that the lanes move, or 0 if some access does not run along them. */
static double widest_element(const Passage *passage, int depth) {
  double widest = 4;
  for (const Touch *touch = passage->touches.items;
       touch && touch < passage->touches.items + passage->touches.count; touch++) {
    double stride = touch_stride(touch, depth), element = (double)touch->reference.access->type->size;
    if (!touch->reference.is_exact || (stride != 0 && stride != element) || touch->lives_from > depth)
      return 0;
    if (stride != 0) widest = fmax(widest, element);
  }
  return widest;
}

FlatLoop flat_loop_around(const Survey *survey, const Machine *machine, int statement) {
  const FlatNest *flat = survey->flat;
  const FlatLoop none = {0};
  int depth = last_long_loop(survey, statement);
  if (depth < 0 || flat->places[statement].jams) return none;
  const LaidLoop *loop = &flat->loops[flat->places[statement].loops[depth]];
  if (loop->tree->tile || loop->tree->unroll || loop->carries || loop->carries_update ||
      tree_height(loop->tree) < 2 || tree_has_jam(loop->tree) ||
      statements_stay_on_thread(flat->region, loop->tree->statements))
    return none;
  double widest = 0, copies = 0;
  FOR_EACH_BIT (s, loop->tree->statements) {
    const Passage *passage = &survey->passes[s];
    double element = widest_element(passage, depth);
    if (last_long_loop(survey, s) != depth || !survey->op_counts[s].vectorizes || element == 0 ||
        !bits_has(survey->bases[s].pivots, depth))
      return none;
    widest = fmax(widest, element);
    copies += passage->entries[flat->places[s].depth] / passage->entries[depth + 1];
  }
  return copies > MAX_UNROLLED_STATEMENTS ? none : (FlatLoop){depth, machine->vector_bytes / widest};
}
