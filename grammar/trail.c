#include "grammar/trail.h"

#include "loopir/analysis/body.h"

#include <string.h>

static const SourceLoop *source_at(const Nest *nest, Cursor cursor) {
  Bits sources = nest_at(nest, cursor)->sources;
  return sources ? nest_region(nest)->loops[bits_first(sources)] : NULL;
}

/* Rewrites keep a loop's number and place, but not its node. */
static bool is_same_source(const SourceLoop *a, const SourceLoop *b) {
  return a && b ? a->number == b->number && a->node->where.begin == b->node->where.begin : a == b;
}

/* Puts the cursor on the loop that derives from `source` after `skipped` others that do. */
static bool seek(State *state, const SourceLoop *source, int skipped) {
  Cursor loops[MAX_NEST_LOOPS];
  for (int l = 0, count = nest_loops(state->nest, loops); l < count; l++)
    if (is_same_source(source_at(state->nest, loops[l]), source) && !skipped--) {
      state->cursor = loops[l];
      return true;
    }
  return false;
}

/* Puts the cursor where it stands in `model`, a nest of the same region before a rewrite. */
static bool seek_like(State *state, State model) {
  state->cursor = (Cursor){0};
  if (!model.cursor.depth) return true;
  const SourceLoop *source = source_at(model.nest, model.cursor);
  Cursor loops[MAX_NEST_LOOPS];
  int skipped = 0;
  for (int l = 0, count = nest_loops(model.nest, loops); l < count; l++) {
    if (loops[l].depth == model.cursor.depth && !memcmp(loops[l].child, model.cursor.child, loops[l].depth))
      break;
    skipped += is_same_source(source_at(model.nest, loops[l]), source);
  }
  return seek(state, source, skipped);
}

static Bits sources_under(const Tree *tree) {
  Bits sources = tree->sources;
  for (int c = 0; c < tree->child_count; c++) sources |= sources_under(tree->children[c]);
  return sources;
}

static bool has_outer_among(const Region *region, const SourceLoop *loop, Bits sources) {
  for (const SourceLoop *outer = loop->parent; outer; outer = outer->parent)
    FOR_EACH_BIT (s, sources)
      if (region->loops[s] == outer) return true;
  return false;
}

/* Applies the step, in a nest as lifted, to the outermost source loops of what is under the cursor of `now`.
 */
static bool apply_to_sources(Attempt *attempt, Step step, State now, State *lifted) {
  const Region *region = nest_region(now.nest);
  Bits sources = sources_under(nest_at(now.nest, now.cursor));
  bool is_applied = false;
  refuse(attempt->arena, attempt->why, REASON_NOT_APPLICABLE, (Span){0}, "the loop is not in the source");
  FOR_EACH_BIT (s, sources) {
    int skipped = 0;
    for (int earlier = 0; earlier < s; earlier++)
      skipped += is_same_source(region->loops[earlier], region->loops[s]);
    if (!has_outer_among(region, region->loops[s], sources) && seek(lifted, region->loops[s], skipped))
      is_applied |= step_apply(attempt, step, lifted);
  }
  return is_applied;
}

static bool apply_first(Trail *trail, Attempt *attempt, Step step, State *state) {
  State redone = trail->items[0].before;
  if (!apply_to_sources(attempt, step, *state, &redone)) return false;
  Trail repeated = {0};
  for (const Leg *old = trail->items; old < trail->items + trail->count; old++) {
    Refusal why = {.text = "its loop is gone"};
    Attempt again = *attempt;
    again.why = &why;
    if (seek_like(&redone, old->before) && trail_apply(&repeated, &again, old->step, &redone)) continue;
    refuse(attempt->arena, attempt->why, REASON_NOT_APPLICABLE, why.where,
           "the earlier %s would no longer apply: %s", step_print(attempt->arena, old->step), why.text);
    return false;
  }
  if (!seek_like(&redone, *state)) {
    refuse(attempt->arena, attempt->why, REASON_NOT_APPLICABLE, (Span){0},
           "the loop under the cursor would be gone");
    return false;
  }
  *trail = repeated;
  *state = redone;
  return true;
}

bool trail_apply(Trail *trail, Attempt *attempt, Step step, State *state) {
  if (!step_transforms(step)) return step_apply(attempt, step, state);
  if (operator_at(step.op)->lifts_again && trail->count && state->cursor.depth)
    return apply_first(trail, attempt, step, state);
  State before = *state;
  if (!step_apply(attempt, step, state)) return false;
  PUSH(attempt->arena, *trail, (Leg){before, {step.op, attempt->arguments}, state->nest});
  if (nest_is_as_lifted(state->nest)) trail->count = 0;
  return true;
}
