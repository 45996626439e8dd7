/* Jam (unroll-and-jam, register tiling): run several iterations of the loop together in the innermost
   statements. */
#include "loopir/analysis/band.h"
#include "loopir/analysis/conditions.h"
#include "loopir/ops/step.h"

#include <stdlib.h>

static bool may_jam(const State *state) {
  const Tree *loop = state_loop(state);
  return state->cursor.depth && !loop->unroll && tree_height(loop) > 1 && !tree_has_tiles(loop);
}

/* The size of the element that the heaviest statement writes, if the loop walks along it; else 0. */
static int64_t contiguous_element(const Region *region, const Tree *loop, int heaviest) {
  const Statement *statement = &region->statements[heaviest];
  Bits moved = affine_counters(tree_row(loop, heaviest));
  int64_t size = 0;
  for (int a = 0; a < statement->access_count; a++) {
    const Access *access = &statement->accesses[a];
    const Array *array = &region->arrays[access->array];
    if (!access->writes) continue;
    /* A temporary's copies lie side by side along its innermost private loop. */
    Bits along = array->dimension_count ? affine_counters(&access->subscripts[array->dimension_count - 1].low)
                 : array->private_depth ? bit(array->private_depth - 1)
                                        : 0;
    if (along & moved) size = access->type->size;
  }
  return size;
}

/* Two vectors along the stores, and across them as many rows as half the registers hold. */
static int solve_factor(const Attempt *attempt, const State *state) {
  const Tree *loop = state_loop(state);
  int heaviest = body_heaviest(state->nest->body, loop->statements);
  int64_t element = contiguous_element(nest_region(state->nest), loop, heaviest);
  /* A test that serves all lanes mostly differs between rows, so such a tile has just one, and a long one. */
  const Conditions *conditions = &conditions_of(state->nest->body)[heaviest];
  bool is_one_row =
      conditions->test && !(conditions->test_counters & affine_counters(tree_row(loop, heaviest)));
  int64_t factor =
      element ? (is_one_row ? 8 : 2) * attempt->vector_bytes / element : attempt->vector_registers / 4;
  return factor < 2 ? 4 : factor > OPERATOR_JAM.greatest ? OPERATOR_JAM.greatest : (int)factor;
}

static bool jam_as(Attempt *attempt, State *state, const Tree *loop, int factor) {
  Tree like = *loop;
  like.jam = factor;
  return step_replace_loop(attempt, state, tree_with_marks(attempt->arena, loop, &like));
}

/* Siblings that feed each other can only be jammed as one perfect nest. */
static bool jam_merged(Attempt *attempt, State *state, int factor) {
  const Tree *loop = state_loop(state);
  int levels = tree_height(loop);
  if (bits_count(loop->statements) == 1 || !attempt_allows(attempt, &OPERATOR_FUSION)) return false;
  Attempt quiet = *attempt;
  quiet.why = NULL;
  const Band *band =
      band_find(&(BandRequest){attempt->arena, attempt->scratch, state->nest, state->cursor, levels});
  return band->count == levels &&
         jam_as(&quiet, state, band_nest(attempt->arena, band, loop, levels, NULL), factor);
}

static bool jam(Attempt *attempt, State *state) {
  if (!may_jam(state))
    return step_refuse(attempt, state, "only a plain loop with plain loops inside can be jammed");
  int factor = attempt->arguments.count ? attempt->arguments.values[0] : solve_factor(attempt, state);
  if (state_loop(state)->jam == factor)
    return step_refuse(attempt, state, "the loop is jammed like that already");
  if (!jam_as(attempt, state, state_loop(state), factor) && !jam_merged(attempt, state, factor)) return false;
  attempt->arguments = (Arguments){1, {factor}};
  return true;
}

static const int FACTORS[] = {2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64};

const Operator OPERATOR_JAM = {
    "Jam",
    "run k iterations together in the innermost loop, as lanes or copies, with reused values in locals",
    .max_arguments = 1,
    .least = 2,
    .greatest = 128,
    .usual = FACTORS,
    .usual_count = COUNT_OF(FACTORS),
    .apply = jam,
    .may_apply = may_jam};
