/* Reverse (loop reversal): run the loop backwards. */
#include "loopir/ops/step.h"

static bool may_reverse(const State *state) { return state->cursor.depth > 0; }

static bool reverse(Attempt *attempt, State *state) {
  if (!may_reverse(state)) return step_refuse(attempt, state, "the cursor is on no loop");
  const Tree *loop = state_loop(state);
  /* The tiles keep their borders, which the blocks of a jammed loop inside may share. */
  Affine origin = affine_constant(loop->tile ? loop->tile - 1 : 0);
  Rows rows;
  FOR_EACH_BIT (s, loop->statements) rows.of[s] = row_add(attempt->arena, &origin, -1, tree_row(loop, s));
  Forest children = {0};
  forest_add_children(&children, loop);
  return step_replace_loop(attempt, state, tree_new(attempt->arena, loop, &rows, &children));
}

const Operator OPERATOR_REVERSE = {"Reverse", "run the loop backwards", .apply = reverse,
                                   .may_apply = may_reverse};
