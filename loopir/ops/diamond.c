/* Diamond (diamond tiling): tile a stencil's time loop and its first loop in space along both slopes of its
   dependences. All tiles of a wavefront then span the same times, so every thread starts at once. */
#include "loopir/analysis/band.h"
#include "loopir/analysis/obstacle.h"
#include "loopir/ops/step.h"

enum { USUAL_WIDTH = 32 };

static bool may_diamond(const State *state) {
  const Tree *loop = state_loop(state);
  return state->cursor.depth && tree_height(loop) > 1 && !loop->jam && !tree_has_tiles(loop) &&
         !state_is_under_jam(state) && !state_is_in_tile(state);
}

static bool refuse_band(const Attempt *attempt, const State *state, const Band *band) {
  if (!band->obstacle) return step_refuse(attempt, state, "there are more sizes than loops inside");
  obstacle_describe(attempt->arena, nest_region(state->nest), band->obstacle,
                    "no slope is enough: ", attempt->why);
  return false;
}

static bool diamond(Attempt *attempt, State *state) {
  if (!may_diamond(state))
    return step_refuse(attempt, state, "a diamond needs a plain loop, with no tiles around it or inside");
  Arguments sizes = attempt->arguments.count ? attempt->arguments : (Arguments){1, {USUAL_WIDTH}};
  BandRequest request = {attempt->arena, attempt->scratch, state->nest, state->cursor, sizes.count + 1, true};
  const Band *rising = band_find(&request);
  if (rising->count < request.levels) return refuse_band(attempt, state, rising);
  request.levels = 2;
  request.mirrors = true;
  const Band *falling = band_find(&request);
  if (falling->count < request.levels) return refuse_band(attempt, state, falling);
  if (!rising->levels[1].is_skewed || !falling->levels[1].is_skewed)
    return step_refuse(attempt, state, "values do not spread both ways along the loop inside");
  const Tree *loop = state_loop(state);
  for (int l = sizes.count; l > 1; l--)
    loop = band_level_in_tiles(attempt->arena, loop, &rising->levels[l], sizes.values[l - 1]);
  loop = band_level_in_tiles(attempt->arena, loop, &falling->levels[1], sizes.values[0]);
  loop = band_level_in_tiles(attempt->arena, loop, &rising->levels[1], sizes.values[0]);
  if (!step_replace_loop(attempt, state, loop)) return false;
  attempt->arguments = sizes;
  return true;
}

static void diamond_limits(const State *state, int *count, int *greatest) {
  *count = tree_height(state_loop(state)) - 1;
  *greatest = TILE_SIZES[TILE_SIZE_COUNT - 1];
}

const Operator OPERATOR_DIAMOND = {
    "Diamond",
    "tile this time loop and the next as diamonds of this width, and further loops with further sizes",
    .max_arguments = 3,
    .least = 2,
    .greatest = 65536,
    .usual = TILE_SIZES,
    .usual_count = TILE_SIZE_COUNT,
    .apply = diamond,
    .may_apply = may_diamond,
    .limits = diamond_limits};
