#include "loopir/analysis/verdict.h"

#include "ast/flow/thread_obstacle.h"
#include "loopir/analysis/certainty.h"
#include "loopir/analysis/obstacle.h"
#include "loopir/analysis/threading.h"

static bool derives_from(const Region *region, const Tree *loop, int number) {
  FOR_EACH_BIT (l, loop->sources)
    if (region->loops[l]->number == number) return true;
  return false;
}

/* The same subtree, under loops with the same rows. */
static bool stands_as_written(const Nest *original, const Nest *nest, int number) {
  Cursor before, after;
  if (!nest_find_loop(original, number, &before) || !nest_find_loop(nest, number, &after)) return true;
  if (original->body->hash != nest->body->hash) return false;
  return before.depth == after.depth && nest_at(original, before)->hash == nest_at(nest, after)->hash;
}

Verdict loop_verdict(const Nest *original, const Nest *nest, const Plan *plan, int number) {
  Cursor cursors[MAX_NEST_LOOPS];
  int count = nest_loops(nest, cursors);
  bool is_vectorized = false;
  for (int l = 0; l < count; l++) {
    if (!derives_from(nest_region(nest), nest_at(nest, cursors[l]), number)) continue;
    const LoopPlan *outer = l ? &plan->loops[l - 1] : &(LoopPlan){0};
    if (plan->loops[l].threads != THREADS_NONE || outer->collapses || outer->threads == THREADS_WAVEFRONT)
      return VERDICT_PARALLEL;
    is_vectorized |= plan->loops[l].is_simd;
  }
  return is_vectorized || !stands_as_written(original, nest, number) ? VERDICT_RESTRUCTURED : VERDICT_KEPT;
}

/* Each proof takes isl's time, and only a message depends on it. */
enum { MOST_PROOFS = 16 };

/* A binding dependence says more than a floating-point sum, which an option can lift, or than a commuting
   one. Among those that bind, one that is proved says most. */
enum { WEIGHT_COMMUTES = 0, WEIGHT_SUM = 2, WEIGHT_BINDS = 4, WEIGHT_PROVED = 6 };

static int weight_as_obstacle(const Region *region, const Dependence *d, int to_beat, int *proofs_left) {
  const Access *from = &region->statements[d->source].accesses[d->source_access];
  const Access *to = &region->statements[d->target].accesses[d->target_access];
  if (d->commutes) return WEIGHT_COMMUTES + d->is_flow;
  if (from->is_float_update && to->is_float_update) return WEIGHT_SUM + d->is_flow;
  if (!from->is_certain || !to->is_certain || to_beat >= WEIGHT_PROVED + d->is_flow || --*proofs_left < 0)
    return WEIGHT_BINDS + d->is_flow;
  DoubtKind doubt = dependence_doubt(region, d).kind;
  if (doubt == DOUBT_OVERWRITTEN) return WEIGHT_PROVED;
  return (doubt == DOUBT_NONE ? WEIGHT_PROVED : WEIGHT_BINDS) + d->is_flow;
}

static const Dependence *main_obstacle(const FlatNest *flat, const LaidLoop *loop) {
  const Dependence *worst = NULL;
  const Dependences *all = &flat->body->dependences;
  for (int i = 0, heaviest = -1, proofs_left = MOST_PROOFS; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (!dependence_within(d, loop->tree->statements) || !bits_has(flat->courses[i].carried, loop->depth))
      continue;
    int weight = weight_as_obstacle(flat->region, d, heaviest, &proofs_left);
    if (weight <= heaviest) continue;
    worst = d;
    heaviest = weight;
  }
  return worst;
}

bool loop_is_independent(Arena *arena, const Nest *original, int number, Refusal *why) {
  FlatNest *flat = flat_nest_new(arena, original);
  int index = 0;
  while (index < flat->loop_count && !derives_from(flat->region, flat->loops[index].tree, number)) index++;
  if (index == flat->loop_count) return true;
  flat_trace(flat, original->root->statements);
  Reductions reductions;
  if (loop_may_thread(flat, index, &reductions)) return true;
  const LaidLoop *loop = &flat->loops[index];
  if (flat->region->is_in_team && !loop->carries)
    return refuse(arena, why, REASON_INSIDE_PARALLEL, (Span){0},
                  "its iterations are independent, but it is under an OpenMP directive of your own");
  if (flat->region->unit->modes.sanitizes_threads && !loop->carries)
    return refuse(arena, why, REASON_THREAD_STATE, flat->region->span,
                  "ThreadSanitizer cannot see into the OpenMP library, and would report races");
  const char *in_file = loop->carries ? NULL : unit_thread_obstacle(flat->region->unit);
  if (in_file) return refuse(arena, why, REASON_THREAD_STATE, flat->region->span, "%s", in_file);
  FOR_EACH_BIT (s, loop->tree->statements)
    if (flat->region->statements[s].stays_on_thread && !loop->carries)
      return refuse(
          arena, why, REASON_THREAD_STATE, flat->region->statements[s].where,
          "this statement depends on its thread's own variables, errno or floating-point environment");
  obstacle_describe(arena, flat->region, main_obstacle(flat, loop), "", why);
  return false;
}
