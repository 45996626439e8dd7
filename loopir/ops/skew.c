/* Skew (loop skewing): add multiples of outer loops to inner ones; over tile loops, ask for a wavefront. */
#include "loopir/analysis/band.h"
#include "loopir/analysis/obstacle.h"
#include "loopir/analysis/threading.h"
#include "loopir/ops/step.h"

static bool may_skew(const State *state) { return state->cursor.depth && tree_height(state_loop(state)) > 1; }

static bool mark_wavefront(Attempt *attempt, State *state) {
  const Tree *loop = state_loop(state);
  FlatNest *flat = flat_nest_new(attempt->scratch, state->nest);
  flat_trace(flat, loop->statements);
  if (!loop_may_wavefront(flat, flat->places[bits_first(loop->statements)].loops[state->cursor.depth - 1]))
    return step_refuse(attempt, state,
                       "a wavefront needs two tile loops that may change places, the outer one serial");
  Tree like = *loop;
  like.is_wavefront = true;
  return step_replace_loop(attempt, state, tree_with_marks(attempt->arena, loop, &like));
}

static bool counts_strips(const Region *region, const Tree *loop) {
  FOR_EACH_BIT (s, tree_is_loop(loop) ? loop->statements : 0)
    FOR_EACH_BIT (c, affine_counters(tree_row(loop, s)))
      if (statement_loop(&region->statements[s], c)->strip) return true;
  return false;
}

static bool skew_by(Attempt *attempt, State *state, int factor) {
  const Tree *loop = state_loop(state);
  const Region *region = nest_region(state->nest);
  Forest children = {0};
  for (int c = 0; c < loop->child_count; c++) {
    const Tree *child = loop->children[c];
    if (counts_strips(region, loop) || counts_strips(region, child))
      return step_refuse(attempt, state, "strips are independent already");
    if (tree_is_loop(child)) {
      Rows rows;
      FOR_EACH_BIT (s, child->statements)
        rows.of[s] = row_add(attempt->arena, tree_row(child, s), factor, tree_row(loop, s));
      Forest inside = {0};
      forest_add_children(&inside, child);
      child = tree_new(attempt->arena, child, &rows, &inside);
    }
    forest_add(&children, child);
  }
  return step_replace_loop(attempt, state, tree_with_children(attempt->arena, loop, &children));
}

static bool skew(Attempt *attempt, State *state) {
  if (!may_skew(state)) return step_refuse(attempt, state, "there is no loop inside this one");
  const Tree *loop = state_loop(state);
  if (attempt->arguments.count && loop->tile)
    return step_refuse(attempt, state, "a wavefront takes no factor");
  if (loop->tile) return mark_wavefront(attempt, state);
  if (attempt->arguments.count) return skew_by(attempt, state, attempt->arguments.values[0]);
  const Band *band =
      band_find(&(BandRequest){attempt->arena, attempt->scratch, state->nest, state->cursor, MAX_BAND, true});
  int levels = band->count;
  while (levels && !band->levels[levels - 1].is_skewed) levels--;
  if (levels) return step_replace_loop(attempt, state, band_nest(attempt->arena, band, loop, levels, NULL));
  if (!band->obstacle) return step_refuse(attempt, state, "the band can be tiled as it is");
  obstacle_describe(attempt->arena, nest_region(state->nest), band->obstacle,
                    "no skew is enough: ", attempt->why);
  return false;
}

static const int FACTORS[] = {1, 2};

const Operator OPERATOR_SKEW = {
    "Skew",
    "add the least multiple of outer loops that makes the band tileable, or k times this loop to the next; "
    "over tile loops, run them as a wavefront",
    .max_arguments = 1,
    .least = 1,
    .greatest = 16,
    .usual = FACTORS,
    .usual_count = COUNT_OF(FACTORS),
    .apply = skew,
    .may_apply = may_skew};
