#include "costmodel/lines.h"

#include "loopir/tree.h"

enum {
  NEST_LINES = 2,      /* its pragma, and what follows a team */
  LOOP_LINES = 2,      /* a header and a brace */
  SKEW_LINES = 3,      /* the bounds of a loop over several counters */
  TILE_LINES = 2,      /* the bounds that a tile gives to the loops of one kernel */
  WAVEFRONT_LINES = 6, /* its team, and the loop over the antidiagonals */
  BRANCH_LINES = 3,    /* between full blocks and the rest, or between kernels */
  LANE_LINES = 5,      /* the loops that load, compute and store the lanes of a block */
  ROW_LINES = 4,       /* the loops over its rows, where the copies are not written out */
  STRETCH_LINES = 8,   /* to find the full blocks around a statement that is sunk among them */
  HELD_LINES = 3,      /* to declare, load and store a value that stays in a register */
  PACK_LINES = 7,      /* a buffer, and the loops that fill it */
  BUFFER_LINES = 4     /* a temporary with several copies */
};

static double statement_lines(const Region *region, int index) {
  const Statement *statement = &region->statements[index];
  double lines = 1 + statement->binding_count;
  for (uint32_t at = statement->where.begin; at < statement->where.end; at++)
    lines += region->unit->source->bytes[at] == '\n';
  return lines;
}

/* How often the loop at `depth` is written out. An unrolled loop has one more copy for its remainder. */
static double repetitions(const FlatNest *flat, int statement, int depth) {
  double count = 1;
  for (int d = 0; d < depth; d++) count *= 1 + flat_tree(flat, statement, d)->unroll;
  return count;
}

static double jammed_copies(const FlatNest *flat, int statement, Bits depths) {
  double copies = 1;
  FOR_EACH_BIT (d, depths) copies *= flat_tree(flat, statement, d)->jam;
  return copies;
}

/* Whether an earlier reference of the kernel names the same places, but for constant offsets. */
static bool is_repeated(const Survey *survey, const Kernel *kernel, int statement, int touch) {
  uint64_t family = survey->passes[statement].touches.items[touch].reference.family;
  FOR_EACH_BIT (s, kernel->statements & bits_below(statement + 1))
    for (int t = 0; t < (s < statement ? survey->passes[s].touches.count : touch); t++)
      if (survey->passes[s].touches.items[t].reference.family == family) return true;
  return false;
}

/* Whether the copies stay one loop over the rows of a register tile, as those of a matrix product do. */
static bool forms_rows(const Survey *survey, const Kernel *kernel, int lanes, Bits copied) {
  if (copied == kernel->jams || bits_count(copied) != 1 || kernel->inner < 0 ||
      bits_count((Bits)flat_tree(survey->flat, kernel->leader, lanes)->jam) != 1)
    return false;
  FOR_EACH_BIT (s, kernel->statements)
    for (int t = 0; t < survey->passes[s].touches.count; t++) {
      const Reference *reference = &survey->passes[s].touches.items[t].reference;
      bool is_row = (reference->varies & (kernel->jams | bit(kernel->inner))) == kernel->jams;
      if (!reference_is_plain(reference) || (reference->access->writes && !is_row)) return false;
    }
  return true;
}

/* What a reference adds to the code for full blocks, in which the `copied` loops are written out. */
static double reference_lines(const FlatNest *flat, const Kernel *kernel, const Touch *touch, Bits copied) {
  const Reference *reference = &touch->reference;
  double places = jammed_copies(flat, kernel->leader, copied & reference->varies);
  bool stands_still = kernel->inner >= 0 && !bits_has(reference->varies, kernel->inner);
  if (stands_still) return places * (reference->access->writes ? HELD_LINES : 1);
  bool is_shared = (kernel->jams & ~reference->varies) != 0;
  return (is_shared ? places : 0) + (touch->packed_at >= 0 ? PACK_LINES : 0);
}

/* The general code serves the remainders too. Full blocks of jammed loops get a second, longer version. */
static double kernel_lines(const Survey *survey, const Kernel *kernel, int lanes) {
  const FlatNest *flat = survey->flat;
  const Place *place = &flat->places[kernel->leader];
  bool has_blocks = kernel->jams && !kernel->is_minor;
  Bits copied = kernel->jams & ~(lanes >= 0 ? bit(lanes) : 0);
  double body = 0, lines = bits_count(kernel->jams) + (lanes >= 0);
  if (has_blocks && forms_rows(survey, kernel, lanes, copied)) {
    lines += ROW_LINES;
    copied = 0;
  }
  FOR_EACH_BIT (s, kernel->statements) {
    body += statement_lines(flat->region, s);
    for (int t = 0; t < survey->passes[s].touches.count; t++) {
      const Touch *touch = &survey->passes[s].touches.items[t];
      if (is_repeated(survey, kernel, s, t)) continue;
      if (has_blocks) lines += reference_lines(flat, kernel, touch, copied);
      if (touch->reference.copies && touch->reference.access->writes) lines += BUFFER_LINES;
    }
  }
  for (int d = 0; d < place->depth; d++) lines += flat_tree(flat, kernel->leader, d)->tile ? TILE_LINES : 0;
  if (kernel->statements != place->run) lines += BRANCH_LINES;
  if (has_blocks)
    lines += BRANCH_LINES + (kernel->inner >= 0 ? LOOP_LINES : 0) +
             (copied != kernel->jams ? LANE_LINES : 0) + body * jammed_copies(flat, kernel->leader, copied);
  return (lines + body) * repetitions(flat, kernel->leader, place->depth);
}

static double loop_lines(const FlatNest *flat, const LaidLoop *loop) {
  const Tree *tree = loop->tree;
  bool is_skewed = false;
  FOR_EACH_BIT (s, tree->statements) is_skewed |= bits_count(affine_counters(tree_row(tree, s))) > 1;
  double lines = LOOP_LINES + (is_skewed ? SKEW_LINES : 0) + (tree->is_wavefront ? WAVEFRONT_LINES : 0) +
                 (tree->unroll ? LOOP_LINES : 0);
  return lines * repetitions(flat, bits_first(tree->statements), loop->depth);
}

double estimate_lines(const Survey *survey, const int *lanes) {
  const FlatNest *flat = survey->flat;
  double lines = flat->places[bits_first(survey->statements)].depth ? NEST_LINES : 0;
  for (const LaidLoop *loop = flat->loops; loop < flat->loops + flat->loop_count; loop++)
    if (loop->tree->statements & survey->statements) lines += loop_lines(flat, loop);
  Bits stretched = 0;
  for (int k = 0; k < survey->kernels.count; k++) {
    const Kernel *kernel = &survey->kernels.items[k];
    lines += kernel_lines(survey, kernel, lanes[k]);
    if (!kernel->jams || !kernel->is_minor || bits_has(stretched, kernel->leader)) continue;
    lines += STRETCH_LINES;
    stretched |= flat->places[kernel->leader].run;
  }
  return lines;
}
