/* Up, Down, Pre and Post move the cursor among the loops, and skip statements. */
#include "loopir/ops/step.h"

/* Finds a loop among the children of `parent`, from `first` on in steps of `direction`. */
static bool find_child(const Nest *nest, Cursor parent, int first, int direction, Cursor *found) {
  const Tree *tree = nest_at(nest, parent);
  for (int c = first; c >= 0 && c < tree->child_count; c += direction)
    if (tree_is_loop(tree->children[c])) {
      *found = cursor_child(parent, c);
      return true;
    }
  return false;
}

static bool find_sibling(const State *state, int direction, Cursor *found) {
  Cursor at = state->cursor;
  return at.depth &&
         find_child(state->nest, cursor_parent(at), at.child[at.depth - 1] + direction, direction, found);
}

static bool may_up(const State *state) { return state->cursor.depth > 1; }

static bool may_down(const State *state) {
  return find_child(state->nest, state->cursor, 0, 1, &(Cursor){0});
}

static bool may_pre(const State *state) { return find_sibling(state, -1, &(Cursor){0}); }

static bool may_post(const State *state) { return find_sibling(state, 1, &(Cursor){0}); }

static bool up(Attempt *attempt, State *state) {
  if (!may_up(state)) return step_refuse(attempt, state, "the loop is outermost in its nest");
  state->cursor = cursor_parent(state->cursor);
  return true;
}

static bool down(Attempt *attempt, State *state) {
  return find_child(state->nest, state->cursor, 0, 1, &state->cursor) ||
         step_refuse(attempt, state, "the loop is innermost");
}

static bool pre(Attempt *attempt, State *state) {
  return find_sibling(state, -1, &state->cursor) ||
         step_refuse(attempt, state, "no loop comes before this one");
}

static bool post(Attempt *attempt, State *state) {
  return find_sibling(state, 1, &state->cursor) ||
         step_refuse(attempt, state, "no loop comes after this one");
}

const Operator OPERATOR_UP = {"Up", "move to the parent loop", .is_move = true, .apply = up,
                              .may_apply = may_up};
const Operator OPERATOR_DOWN = {"Down", "move to the first child loop", .is_move = true, .apply = down,
                                .may_apply = may_down};
const Operator OPERATOR_PRE = {"Pre", "move to the previous sibling loop", .is_move = true, .apply = pre,
                               .may_apply = may_pre};
const Operator OPERATOR_POST = {"Post", "move to the next sibling loop", .is_move = true, .apply = post,
                                .may_apply = may_post};
