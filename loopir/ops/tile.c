/* Tile (tiling, cache blocking): put tile loops around the band that starts here. The loops inside keep their
   shape, so only the tile loops are skewed and shifted where the dependences call for it. */
#include "loopir/analysis/band.h"
#include "loopir/analysis/obstacle.h"
#include "loopir/ops/step.h"

#include <math.h>

const int TILE_SIZES[] = {4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 2048, 4096};

static bool may_tile(const State *state) {
  return state->cursor.depth && !state_loop(state)->tile && !state_is_under_jam(state);
}

static int usual_size(double wanted) {
  int i = TILE_SIZE_COUNT - 1;
  while (i > 0 && TILE_SIZES[i] > wanted) i--;
  return TILE_SIZES[i];
}

/* Three square tiles of doubles fit the cache; the last side is longer, for vectors and prefetching, and a
   short loop still gets several tiles to share out. */
static Arguments solve_sizes(const Attempt *attempt, const Body *body, const Band *band, int heaviest) {
  double side = sqrt((double)attempt->cache_bytes / (3 * sizeof(double))) / (band->count > 3 ? 8 : 2);
  Arguments sizes = {band->count};
  for (int l = 0; l < band->count; l++) {
    Range range = estimate_range(&body->shapes[heaviest], band->levels[l].rows.of[heaviest]);
    sizes.values[l] =
        usual_size(l == band->count - 1 ? 4 * side : fmin(side, (range.high - range.low + 1) / 4));
  }
  return sizes;
}

/* Whether each tile of a loop around the cursor lies within one of the new ones. */
static bool cuts_nothing(const State *state, const Rows *rows, int size) {
  const Tree *around = state->nest->root;
  for (int level = 0; level < state->cursor.depth; around = around->children[state->cursor.child[level++]]) {
    bool is_finer = around->tile && size % around->tile == 0;
    FOR_EACH_BIT (s, state_loop(state)->statements)
      is_finer = is_finer && affine_equal(tree_row(around, s), rows->of[s]);
    if (is_finer) return true;
  }
  return false;
}

static bool tile_band(Attempt *attempt, State *state, bool may_skew) {
  const Tree *loop = state_loop(state);
  int given = attempt->arguments.count, height = tree_height(loop);
  int levels = given ? given : height < MAX_ARGUMENTS ? height : MAX_ARGUMENTS;
  if (height < levels) return step_refuse(attempt, state, "there are more sizes than loops");
  BandRequest request = {attempt->arena, attempt->scratch, state->nest, state->cursor, levels, may_skew};
  const Band *band = band_find(&request);
  /* Where the next loop cannot be tiled with this one, a loop further in may be. */
  request.may_skip = true;
  if (band->count == 1 && levels > 1 && height > 2) band = band_find(&request);
  if (band->count < (given ? given : 2)) {
    if (!band->obstacle) return step_refuse(attempt, state, "no band of that many loops starts here");
    obstacle_describe(attempt->arena, nest_region(state->nest), band->obstacle, "", attempt->why);
    return false;
  }
  const Body *body = state->nest->body;
  Arguments sizes =
      given ? attempt->arguments : solve_sizes(attempt, body, band, body_heaviest(body, loop->statements));
  bool is_idle = true;
  for (int l = 0; l < band->count; l++)
    is_idle &= cuts_nothing(state, &band->levels[l].rows, sizes.values[l]);
  if (is_idle) return step_refuse(attempt, state, "these loops already lie in tiles that are no larger");
  for (int l = band->count - 1; l >= 0; l--)
    loop = band_level_in_tiles(attempt->arena, loop, &band->levels[l], sizes.values[l]);
  if (!step_replace_loop(attempt, state, loop)) return false;
  attempt->arguments = sizes;
  return true;
}

static bool tile_in_place(Attempt *attempt, State *state) {
  return tile_band(attempt, state, attempt_allows(attempt, &OPERATOR_SKEW));
}

static bool tile(Attempt *attempt, State *state) {
  if (!may_tile(state))
    return step_refuse(attempt, state, "a tile loop, or a loop inside a jammed one, cannot be tiled");
  return tile_in_place(attempt, state) || step_after_distributing(attempt, state, tile_in_place);
}

static void tile_limits(const State *state, int *count, int *greatest) {
  int height = tree_height(state_loop(state));
  *count = height < MAX_ARGUMENTS ? height : MAX_ARGUMENTS;
  *greatest = TILE_SIZES[TILE_SIZE_COUNT - 1];
}

const Operator OPERATOR_TILE = {"Tile",
                                "tile the band that starts here, with these sizes or with solved ones",
                                .max_arguments = MAX_ARGUMENTS,
                                .least = 2,
                                .greatest = 65536,
                                .usual = TILE_SIZES,
                                .usual_count = TILE_SIZE_COUNT,
                                .apply = tile,
                                .may_apply = may_tile,
                                .limits = tile_limits};
