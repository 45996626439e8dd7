/* The traits that need only a survey of the loops: means over the statements, by their executions. */
#include "costmodel/learned/traits.h"

#include "loopir/analysis/threading.h"

#include <math.h>
#include <string.h>

static bool is_contiguous(const Touch *touch, int depth) {
  return touch->reference.is_exact &&
         fabs(touch_stride(touch, depth)) == (double)touch->reference.access->type->size;
}

static void note_references(const Survey *survey, const Kernel *kernel, int statement, double *own) {
  const FlatNest *flat = survey->flat;
  const Passage *passage = &survey->passes[statement];
  int inner = flat->places[statement].depth - 1;
  Bits lanes = kernel->jams | (kernel->inner >= 0 ? bit(kernel->inner) : 0);
  FOR_EACH_BIT (d, lanes)
    if (!kernel_may_vectorize(flat, kernel, d)) lanes &= ~bit(d);
  for (int t = 0; t < passage->touches.count; t++) {
    const Touch *touch = &passage->touches.items[t];
    Bits varies = touch->reference.varies;
    bool moves = bits_has(varies, inner) || !touch->reference.is_exact;
    own[!moves ? OUTLINE_STILL : is_contiguous(touch, inner) ? OUTLINE_CONTIGUOUS : OUTLINE_STRIDED]++;
    double moves_per_instance = moves * (touch->reference.access->reads + touch->reference.access->writes);
    FOR_EACH_BIT (d, kernel->jams & ~varies) moves_per_instance /= flat_tree(flat, statement, d)->jam;
    own[OUTLINE_UNSHARED] += moves_per_instance;
    own[OUTLINE_PACKED] += touch->packed_at >= 0;
    FOR_EACH_BIT (d, lanes & varies)
      if (!is_contiguous(touch, d)) lanes &= ~bit(d);
  }
  own[OUTLINE_INNER_LANES] = bits_has(lanes & ~kernel->jams, inner);
  own[OUTLINE_JAMMED_LANES] = (lanes & kernel->jams) != 0;
  for (int t = OUTLINE_CONTIGUOUS; t <= OUTLINE_UNSHARED; t++) own[t] = log1p(2 * own[t]);
}

static void note_parallel_loop(const Survey *survey, int statement, double *own) {
  const Place *place = &survey->flat->places[statement];
  const Passage *passage = &survey->passes[statement];
  for (int d = 0; d < place->depth; d++) {
    Reductions reductions;
    bool is_plain = loop_may_thread(survey->flat, place->loops[d], &reductions);
    if (passage->trips[d] < 2 || (!is_plain && !loop_may_wavefront(survey->flat, place->loops[d]))) continue;
    own[OUTLINE_PARALLEL_GRAIN] = fmin(2, log1p(passage->instances / passage->entries[d] / 2000) / 3);
    own[OUTLINE_PARALLEL_TRIPS] = fmin(1, log(passage->trips[d]) / 3);
    own[OUTLINE_WAVEFRONT] = !is_plain;
    return;
  }
}

static void note_loops(const Survey *survey, const Kernel *kernel, int statement, double *own) {
  const FlatNest *flat = survey->flat;
  const Place *place = &flat->places[statement];
  const Passage *passage = &survey->passes[statement];
  int inside_tiles = 0;
  for (int d = 0; d < place->depth; d++) {
    const Tree *loop = flat_tree(flat, statement, d);
    if (loop->tile) inside_tiles = d + 1;
    own[OUTLINE_TILE_LOOPS] += loop->tile ? 1.0 / 3 : 0;
    own[OUTLINE_COPIES] += loop->jam ? log(loop->jam) / 2 : 0;
    own[OUTLINE_UNROLLED] += loop->unroll != 0;
    own[OUTLINE_SKEWS] += bits_count(affine_counters(flat_row(flat, statement, d))) > 1 ? 0.5 : 0;
  }
  own[OUTLINE_TILE_VOLUME] = log1p(passage->instances / passage->entries[inside_tiles]) / 6 - 2;
  own[OUTLINE_INNER_TRIPS] = log1p(passage->trips[place->depth - 1]) / 2 - 2;
  own[OUTLINE_CARRIES] = flat->loops[place->loops[place->depth - 1]].carries;
  own[OUTLINE_EDGES] = sqrt(kernel->jams && kernel->is_minor ? 1 : passage->edge_share);
  own[OUTLINE_NEIGHBOURS] = log(bits_count(place->run));
  own[OUTLINE_HAS_NO_LOOP] = kernel->inner < 0;
}

void count_outline(Arena *scratch, const Scales *scales, const Nest *nest, bool is_as_written,
                   double *outline) {
  FlatNest *flat = flat_nest_new(scratch, nest);
  double total = 0;
  memset(outline, 0, OUTLINE_COUNT * sizeof *outline);
  for (int c = 0; c < nest->root->child_count; c++) {
    if (!tree_is_loop(nest->root->children[c])) continue;
    Survey survey =
        survey_new(scratch, cost_weights(COMPILER_GCC), flat, nest->root->children[c]->statements);
    for (const Kernel *kernel = survey.kernels.items; kernel < survey.kernels.items + survey.kernels.count;
         kernel++)
      FOR_EACH_BIT (s, kernel->statements) {
        double own[OUTLINE_COUNT] = {0}, share = scales_share(scales, nest, s);
        note_references(&survey, kernel, s, own);
        note_loops(&survey, kernel, s, own);
        if (!is_as_written) note_parallel_loop(&survey, s, own);
        for (int t = 0; t < OUTLINE_COUNT; t++) outline[t] += share * own[t];
        total += share;
      }
  }
  for (int t = 0; t < OUTLINE_COUNT && total > 0; t++) outline[t] /= total;
  outline[OUTLINE_IS_REWRITTEN] = !is_as_written;
  /* Beyond the sizes that can be timed for training, more work changes nothing. */
  outline[OUTLINE_WORK] = fmin(1, log(scales->work / 1e7) / 3);
}
