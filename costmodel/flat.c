#include "costmodel/flat.h"

#include "loopir/analysis/short_loops.h"
#include "loopir/analysis/threading.h"
#include "loopir/tree.h"

enum { MAX_UNROLLED_STATEMENTS = 128 };

/* The depth of the innermost loop around the statement that is not short, or -1. */
static int last_long_loop(const Survey *survey, int statement) {
  const FlatNest *flat = survey->flat;
  Bits counters = survey->op_counts[statement].short_counters;
  int depth = flat->places[statement].depth - 1;
  for (; depth >= 0; depth--) {
    const Tree *loop = flat_tree(flat, statement, depth);
    Bits moved = affine_counters(tree_row(loop, statement));
    if (loop->tile || loop->unroll || loop->jam || bits_count(moved) != 1 || !(moved & counters)) break;
  }
  return depth;
}

/* The worst that a compiler sees of the bounds of these loops. */
static ShortBounds bounds_of(const Survey *survey, int statement, Bits depths) {
  ShortBounds worst = BOUNDS_LITERAL;
  FOR_EACH_BIT (d, depths) {
    int counter = bits_first(affine_counters(flat_row(survey->flat, statement, d)));
    ShortBounds own = survey->op_counts[statement].short_bounds[counter];
    if (own > worst) worst = own;
  }
  return worst;
}

static Bits depths_inside(const Survey *survey, int statement, int around) {
  return bits_below(survey->flat->places[statement].depth) & ~bits_below(around + 1);
}

static bool has_private_lanes(const Passage *passage, int depth) {
  for (int t = 0; t < passage->touches.count; t++)
    if (passage->touches.items[t].lives_from > depth) return true;
  return false;
}

ShortLoops short_loops_of(const Survey *survey, const Machine *machine, int statement, bool is_as_written) {
  const FlatNest *flat = survey->flat;
  const Downstream *compiler = &machine->compiler;
  ShortLoops loops = {.around = last_long_loop(survey, statement)};
  loops.depths = depths_inside(survey, statement, loops.around);
  bool unrolls_constants = compiler->level >= (compiler->family == COMPILER_CLANG ? 2 : 3);
  /* A caller's constant reaches the original by inlining, and never a fast path. */
  ShortBounds seen = is_as_written ? BOUNDS_ARGUMENT : BOUNDS_MACRO;
  loops.compiler_unrolls = unrolls_constants && bounds_of(survey, statement, loops.depths) <= seen;
  if (loops.around < 0) return loops;

  const LaidLoop *loop = &flat->loops[flat->places[statement].loops[loops.around]];
  if (flat->places[statement].jams || loop->tree->tile || loop->tree->unroll ||
      !bits_has(survey->bases[statement].pivots, loops.around))
    loops.around = -1;
  if (loops.around < 0 || tree_height(loop->tree) < 2 || tree_has_jam(loop->tree)) return loops;
  bool may_be_lanes = !loop->carries && !loop->carries_update &&
                      !statements_stay_on_thread(flat->region, loop->tree->statements);
  bool is_fixed = true;
  double copies = 0;
  FOR_EACH_BIT (s, loop->tree->statements) {
    const Passage *passage = &survey->passes[s];
    if (last_long_loop(survey, s) != loops.around || !bits_has(survey->bases[s].pivots, loops.around))
      return loops;
    Bits depths = depths_inside(survey, s, loops.around);
    ShortBounds bounds = bounds_of(survey, s, depths);
    may_be_lanes &= !has_private_lanes(passage, loops.around) && bounds != BOUNDS_VARYING;
    /* Between two loops that the emitter leaves to the compiler, it may put an `asm`. */
    is_fixed &= bounds != BOUNDS_MACRO || (unrolls_constants && bits_count(depths) == 1);
    copies += passage->entries[flat->places[s].depth] / passage->entries[loops.around + 1];
  }
  loops.is_alone = copies <= MAX_UNROLLED_STATEMENTS;
  loops.may_be_lanes = loops.is_alone && may_be_lanes;
  loops.has_fixed_bounds = is_fixed;
  return loops;
}
