/* Fusion (loop fusion): merge the loop with its next sibling, which may be a bare statement. */
#include "loopir/analysis/band.h"
#include "loopir/ops/step.h"

static bool may_fuse(const State *state) { return state_next_sibling(state) != NULL; }

static bool merge(Attempt *attempt, State *state) {
  const Tree *loop = state_loop(state), *next = state_next_sibling(state);
  Tree like = *loop;
  Rows rows;
  Forest children = {0};
  rows_take(&rows, loop);
  forest_add_children(&children, loop);
  if (tree_is_loop(next)) {
    if (next->tile != loop->tile) return step_refuse(attempt, state, "the two loops are not tiled alike");
    like.sources |= next->sources;
    rows_take(&rows, next);
    forest_add_children(&children, next);
  } else {
    int statement = bits_first(next->statements);
    Affine last;
    if (!loop_edge(state->nest->body, loop, true, statement, &last))
      return step_refuse(attempt, state, "the loop has no plain last iteration for the statement to join");
    rows.of[statement] = COPY(attempt->arena, Affine, &last);
    forest_add(&children, next);
  }
  like.is_wavefront = false;
  Forest merged = forest_of(tree_new(attempt->arena, &like, &rows, &children));
  return step_replace(attempt, state, 2, &merged);
}

static bool fuse(Attempt *attempt, State *state) {
  if (!may_fuse(state)) return step_refuse(attempt, state, "nothing comes after this loop");
  if (merge(attempt, state)) return true;
  Attempt quiet = *attempt;
  quiet.why = NULL;
  State shifted = *state;
  if (!attempt_allows(attempt, &OPERATOR_SHIFT) || !OPERATOR_SHIFT.apply(&quiet, &shifted) ||
      !merge(&quiet, &shifted))
    return false;
  *state = shifted;
  return true;
}

const Operator OPERATOR_FUSION = {"Fusion", "merge with the next sibling", .apply = fuse,
                                  .may_apply = may_fuse};
