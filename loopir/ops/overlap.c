/* Overlap (overlapped tiling): run the loop in strips, each after those iterations of the loops before it
   that it needs. Rows that two strips need are computed twice, so each strip has its own small buffers, and
   no strip waits for another. The strips are a new source loop around all the stages. */
#include "loopir/analysis/strips.h"
#include "loopir/ops/step.h"

static const int SIZES[] = {8, 16, 32, 64, 128, 512, 2048};

enum { USUAL_ROWS = 32, USUAL_ELEMENTS = 2048 };

static const Pipeline *pipeline_at(const State *state) {
  if (!state->cursor.depth || !state->cursor.child[state->cursor.depth - 1] ||
      !nest_is_as_lifted(state->nest) || nest_region(state->nest)->loop_count == 64)
    return NULL;
  return pipeline_ending_in(state->nest->body, bits_first(state_loop(state)->sources));
}

static bool may_overlap(const State *state) { return pipeline_at(state) != NULL; }

static bool overlap(Attempt *attempt, State *state) {
  const Pipeline *pipeline = pipeline_at(state);
  if (!nest_is_as_lifted(state->nest))
    return step_refuse(attempt, state, "only Inline, Fold and Reuse may come before this step");
  if (!pipeline)
    return step_refuse(attempt, state,
                       "the loop before this one must only fill arrays of the function's own, of which this "
                       "one reads nearby rows");
  int size = attempt_argument(attempt, 0, tree_height(state_loop(state)) > 1 ? USUAL_ROWS : USUAL_ELEMENTS);
  const Body *body = body_in_strips(state->nest->body, pipeline, size);
  if (!body) return step_refuse(attempt, state, "the strips would have too many dependences to analyse");
  const Tree *root = tree_as_written(attempt->arena, body->region);
  if (!step_accept(attempt, state, nest_new(attempt->arena, body, root, 0), root->statements)) return false;
  state->cursor.child[state->cursor.depth - 1] -= (uint8_t)(pipeline->count - 1);
  attempt->arguments = (Arguments){1, {size}};
  return true;
}

const Operator OPERATOR_OVERLAP = {
    "Overlap",
    "run this loop in strips of k iterations, each after what it needs of the loops before it",
    .max_arguments = 1,
    .least = 2,
    .greatest = 65536,
    .usual = SIZES,
    .usual_count = COUNT_OF(SIZES),
    .changes_body = true,
    .apply = overlap,
    .may_apply = may_overlap};
