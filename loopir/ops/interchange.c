/* Interchange (loop interchange): swap the loop with one further in. */
#include "loopir/analysis/band.h"
#include "loopir/analysis/obstacle.h"
#include "loopir/ops/step.h"

static bool may_interchange(const State *state) {
  return state->cursor.depth && tree_height(state_loop(state)) > 1;
}

/* In a perfect nest, the loops need only change places. */
static const Band *perfect_band(Arena *scratch, const Tree *loop, int levels) {
  Band *band = NEW(scratch, Band);
  for (; loop && band->count < levels; loop = tree_only_loop(loop)) {
    BandLevel *level = &band->levels[band->count++];
    level->own = loop->statements;
    level->like = loop;
    level->sources = loop->sources;
    rows_take(&level->rows, loop);
  }
  return band->count == levels ? band : NULL;
}

static bool swap(Attempt *attempt, State *state) {
  const Tree *loop = state_loop(state);
  int distance = attempt_argument(attempt, 0, 1), levels = distance + 1;
  if (tree_height(loop) < levels) return step_refuse(attempt, state, "there is no loop that far in");
  const Band *band = perfect_band(attempt->scratch, loop, levels);
  if (!band)
    band = band_find(&(BandRequest){attempt->arena, attempt->scratch, state->nest, state->cursor, levels,
                                    .only_last = true});
  if (band->count < levels && band->obstacle) {
    obstacle_describe(attempt->arena, nest_region(state->nest), band->obstacle, "", attempt->why);
    return false;
  }
  if (band->count < levels)
    return step_refuse(attempt, state, "the loops inside cannot be made one perfect nest");
  if (band->levels[distance].like->tile && !loop->tile)
    return step_refuse(attempt, state, "only a tile loop can change places with a tile loop inside it");
  if (loop->tile && !band->levels[distance].like->tile)
    return step_refuse(attempt, state, "a tile loop stays outside the loops of its tile");
  int order[MAX_BAND];
  for (int l = 0; l < levels; l++) order[l] = l == 0 ? distance : l == distance ? 0 : l;
  return step_replace_loop(attempt, state, band_nest(attempt->arena, band, loop, levels, order));
}

static bool interchange(Attempt *attempt, State *state) {
  if (!may_interchange(state)) return step_refuse(attempt, state, "there is no loop inside this one");
  return swap(attempt, state) || step_after_distributing(attempt, state, swap);
}

static void interchange_limits(const State *state, int *count, int *greatest) {
  *greatest = tree_height(state_loop(state)) - 1;
  if (*greatest >= MAX_BAND) *greatest = MAX_BAND - 1;
  *count = *greatest > 1;
}

static const int DISTANCES[] = {1, 2, 3};

const Operator OPERATOR_INTERCHANGE = {"Interchange",
                                       "swap with the loop one, or k, levels further in",
                                       .max_arguments = 1,
                                       .least = 1,
                                       .greatest = MAX_BAND - 1,
                                       .usual = DISTANCES,
                                       .usual_count = COUNT_OF(DISTANCES),
                                       .apply = interchange,
                                       .may_apply = may_interchange,
                                       .limits = interchange_limits};
