/* Panel (blocked elimination): run a strip of pivots on its own rows and columns first, so that the rest of
   the matrix takes all their updates in one pass, as in a matrix product. */
#include "loopir/analysis/panels.h"
#include "loopir/ops/step.h"

static const int SIZES[] = {32, 64};

enum { USUAL_PIVOTS = 32 };

static const SourceLoop *source_loop(const State *state) {
  return nest_region(state->nest)->loops[bits_first(state_loop(state)->sources)];
}

static bool may_panel(const State *state) {
  return state->cursor.depth && nest_is_as_lifted(state->nest) &&
         loop_has_pivots(state->nest->body, source_loop(state), state_loop(state)->statements);
}

/* Only the strip's own columns pass values along a row, so the others get loops of their own. */
static void add_by_columns(Arena *arena, const Panels *panels, const Tree *tree, Forest *forest) {
  const Region *region = panels->body->region;
  if (tree_is_statement(tree)) {
    forest_add(forest, tree);
  } else if (tree_height(tree) == 1 && (tree->statements & panels->columns[SIDE_INSIDE]) &&
             (tree->statements & panels->columns[SIDE_AFTER])) {
    bool is_downward = region->loops[bits_first(tree->sources)]->is_downward;
    for (int side = 0; side < SIDE_COUNT; side++)
      forest_add(forest, tree_restrict(arena, tree, panels->columns[is_downward ? SIDE_AFTER - side : side]));
  } else {
    Forest children = {0};
    for (int c = 0; c < tree->child_count; c++) add_by_columns(arena, panels, tree->children[c], &children);
    forest_add(forest, tree_with_children(arena, tree, &children));
  }
}

/* After the first phase, a row can take all the pivots while it is cached. */
static void put_rows_outermost(const Attempt *attempt, State *state) {
  Attempt quiet = *attempt;
  quiet.why = NULL;
  quiet.allowed = 0;
  quiet.arguments.count = 0;
  for (int phase = 1; phase < state_loop(state)->child_count; phase++) {
    State inner = {state->nest, cursor_child(state->cursor, phase)};
    if (OPERATOR_INTERCHANGE.apply(&quiet, &inner)) state->nest = inner.nest;
  }
}

static bool panel(Attempt *attempt, State *state) {
  if (!nest_is_as_lifted(state->nest))
    return step_refuse(attempt, state, "only Inline, Fold and Reuse may come before this step");
  if (!may_panel(state))
    return step_refuse(attempt, state, "the loop does not update a matrix from one of its rows or columns");
  int size = attempt_argument(attempt, 0, USUAL_PIVOTS);
  const Panels *panels =
      panels_of(state->nest->body, source_loop(state), state_loop(state)->statements, size);
  if (!panels)
    return step_refuse(attempt, state, "the pivots' rows and columns cannot run ahead of the rest");
  Arena *arena = attempt->arena;
  const Tree *root = tree_as_written(arena, panels->body->region);
  Forest strips = {0};
  add_by_columns(arena, panels, nest_at(&(Nest){.root = root}, state->cursor), &strips);
  root = tree_splice(arena, root, state->cursor, 1, &strips);
  if (!step_accept(attempt, state, nest_new(arena, panels->body, root, 0), root->statements)) return false;
  put_rows_outermost(attempt, state);
  attempt->arguments = (Arguments){1, {size}};
  return true;
}

const Operator OPERATOR_PANEL = {
    "Panel",
    "run k pivots on their own rows and columns first, and then on the rest of the matrix in one pass",
    .max_arguments = 1,
    .least = 2,
    .greatest = 1024,
    .usual = SIZES,
    .usual_count = COUNT_OF(SIZES),
    .changes_body = true,
    .apply = panel,
    .may_apply = may_panel};
