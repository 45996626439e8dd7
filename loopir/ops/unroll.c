/* Unroll (loop unrolling): write the loop's body several times over. */
#include "loopir/ops/step.h"

enum { MAX_FULL_COPIES = 16, USUAL_FACTOR = 4 };

static bool may_unroll(const State *state) {
  const Tree *loop = state_loop(state);
  return state->cursor.depth && !loop->tile && !loop->jam && !state_is_under_jam(state);
}

/* How often the loop runs for the statement, if literals alone tell; else 0. A macro is a parameter. */
static int64_t constant_trips(const Domain *domain, const Affine *row) {
  if (bits_count(affine_counters(row)) != 1) return 0;
  int counter = bits_first(affine_counters(row));
  int64_t trips = 0;
  for (int low = 0; low < domain->constraint_count; low++)
    for (int high = 0; high < domain->constraint_count; high++) {
      const Affine *lower = &domain->constraints[low];
      Affine width = affine_add(lower, 1, &domain->constraints[high]);
      if (lower->counter[counter] == 1 && affine_is_constant(&width) && (!trips || width.constant < trips))
        trips = (int64_t)width.constant + 1;
    }
  return trips;
}

static int solve_factor(const State *state) {
  const Tree *loop = state_loop(state);
  int64_t most = OPERATOR_UNROLL.least;
  FOR_EACH_BIT (s, loop->statements) {
    int64_t trips = constant_trips(&nest_region(state->nest)->statements[s].domain, tree_row(loop, s));
    if (trips <= 0 || trips > MAX_FULL_COPIES) return USUAL_FACTOR;
    if (trips > most) most = trips;
  }
  return (int)most;
}

static bool unroll(Attempt *attempt, State *state) {
  if (!may_unroll(state))
    return step_refuse(attempt, state, "only a plain loop outside any jammed one can be unrolled");
  Tree like = *state_loop(state);
  like.unroll = attempt_argument(attempt, 0, solve_factor(state));
  if (!step_replace_loop(attempt, state, tree_with_marks(attempt->arena, state_loop(state), &like)))
    return false;
  attempt->arguments = (Arguments){1, {like.unroll}};
  return true;
}

static const int FACTORS[] = {2, 4, 8, 16};

const Operator OPERATOR_UNROLL = {"Unroll",
                                  "write the body k times, or once for each iteration of a short loop",
                                  .max_arguments = 1,
                                  .least = 2,
                                  .greatest = 128,
                                  .usual = FACTORS,
                                  .usual_count = COUNT_OF(FACTORS),
                                  .apply = unroll,
                                  .may_apply = may_unroll};
