/* Bulk (tiling a dynamic program over intervals): an entry such as `best[i][j]` reduces terms for each k
   between i and j. In a tile, only the terms with k near either end need the tile's own entries. All others
   can come first, for the whole tile at once, as in a matrix product. The reduction must commute. */
#include "loopir/analysis/revision.h"
#include "loopir/analysis/strips.h"
#include "loopir/ops/step.h"

static const int SIZES[] = {4, 8, 16, 32};

enum { USUAL_ROWS = 8, USUAL_COLUMNS = 32, MOST_HELD = 256, MOST_STATEMENTS = 8 };
enum { ROW, COLUMN, AXES };

typedef struct {
  const Body *body;
  int depth; /* of the loop over the rows */
  int statement;
  int lower; /* the axis whose counter bounds k from below; the other one does from above */
  int sizes[AXES];
} Interval;

/* The axis whose counter alone bounds the reduction's on the side of `sign`, or -1. */
static int bounding_axis(const Domain *domain, int sign) {
  int k = domain->depth - 1;
  for (const Affine *face = domain->constraints; face < domain->constraints + domain->constraint_count;
       face++)
    for (int axis = 0; axis < AXES; axis++) {
      int counter = k - AXES + axis;
      if (affine_counters(face) == (bit(k) | bit(counter)) && face->counter[k] == sign &&
          face->counter[counter] == -sign)
        return axis;
    }
  return -1;
}

static bool has_commuting_store(const Statement *statement) {
  for (int a = 0; a < statement->access_count; a++)
    if (statement->accesses[a].writes && statement->accesses[a].update) return true;
  return false;
}

static bool find_interval(const State *state, Interval *interval) {
  const Tree *loop = state_loop(state);
  if (!state->cursor.depth || !nest_is_as_lifted(state->nest) || !tree_only_loop(loop) ||
      tree_height(loop) != AXES + 1 || bits_count(loop->statements) > MOST_STATEMENTS)
    return false;
  const Body *body = state->nest->body;
  *interval = (Interval){body, state->cursor.depth - 1, body_heaviest(body, loop->statements)};
  const Statement *statement = &body->region->statements[interval->statement];
  int depth = statement->domain.depth;
  if (depth != interval->depth + AXES + 1 || depth + AXES > MAX_COUNTERS ||
      body->region->loop_count + AXES > 64 || !has_commuting_store(statement))
    return false;
  interval->lower = bounding_axis(&statement->domain, 1);
  return interval->lower >= 0 && bounding_axis(&statement->domain, -1) == !interval->lower;
}

/* At least zero where k lies past the axis's strip, toward the middle of the interval. */
static Affine past_strip(const Interval *interval, int axis) {
  int sign = axis == interval->lower ? 1 : -1;
  Affine face = {.constant = sign > 0 ? -interval->sizes[axis] : -1};
  face.counter[interval->depth + 2 * AXES] = sign;
  face.counter[interval->depth + 2 * axis] = -sign * interval->sizes[axis];
  return face;
}

/* The statement becomes three: the bulk, and its terms near each end. */
static const void *cut_off_ends(Arena *arena, void *context) {
  const Interval *interval = context;
  const Region *region = interval->body->region;
  Revision *revision = revision_new(arena, interval->body);
  for (int s = 0; s < region->statement_count; s++) {
    Statement rest = region->statements[s];
    for (int axis = 0; s == interval->statement && axis < AXES; axis++) {
      Affine past = past_strip(interval, axis), near = affine_scale(-1, &past);
      near.constant--;
      rest.interior = NULL;
      Statement end = rest;
      end.domain = domain_with(arena, &rest.domain, &near);
      revision_add(revision, &end, s);
      rest.domain = domain_with(arena, &rest.domain, &past);
    }
    revision_add(revision, &rest, s);
  }
  return revision_finish(revision);
}

static const Body *in_tiles(Interval *interval, Bits statements) {
  for (int axis = 0; axis < AXES && interval->body; axis++) {
    const Statement *statement = &interval->body->region->statements[interval->statement];
    Pipeline one_stage = {
        {{statement_loop(statement, interval->depth + 2 * axis), statements}}, 1, statements};
    interval->body = body_in_strips(interval->body, &one_stage, interval->sizes[axis]);
  }
  uint64_t key = hash_mix(hash_string("bulk"), (uint64_t)interval->statement);
  const Revision *revision = interval->body ? body_cached(interval->body, key, cut_off_ends, interval) : NULL;
  return revision ? revision->body : NULL;
}

static const Tree *around(Arena *arena, const Tree *loop, const Tree *inside) {
  Forest children = forest_of(inside);
  return tree_with_children(arena, loop, &children);
}

/* Upward, so that the blocks of a jammed loop start where a strip does. */
static const Tree *upward(Arena *arena, const Tree *tree) {
  if (!tree_is_loop(tree)) return tree;
  Affine row = affine_counter(bits_first(affine_counters(tree->rows[0])));
  Rows rows;
  rows.of[bits_first(tree->statements)] = COPY(arena, Affine, &row);
  Forest inside = forest_of(upward(arena, tree->children[0]));
  return tree_new(arena, tree, &rows, &inside);
}

/* From each strip loop around its own loop, to both around the bulk and then the rest. */
static const Tree *bulk_first(Arena *arena, const Tree *row_strips, Bits bulk) {
  const Tree *rows = row_strips->children[0], *column_strips = rows->children[0];
  const Tree *tile = around(arena, rows, column_strips->children[0]);
  Forest parts = {{upward(arena, tree_restrict(arena, tile, bulk)), tree_restrict(arena, tile, ~bulk)}, 2};
  return around(arena, row_strips, tree_with_children(arena, column_strips, &parts));
}

/* A tile that fits the registers is one block of jammed loops. */
static void jam_bulk(const Attempt *attempt, State *state) {
  const int *sizes = attempt->arguments.values;
  if (!attempt_allows(attempt, &OPERATOR_JAM) || sizes[ROW] * sizes[COLUMN] > MOST_HELD) return;
  State inner = {state->nest, cursor_child(state->cursor, 0)};
  for (int axis = 0; axis < AXES; axis++) {
    Attempt quiet = *attempt;
    quiet.why = NULL;
    quiet.arguments = (Arguments){1, {sizes[axis]}};
    inner.cursor = cursor_child(inner.cursor, 0);
    if (!OPERATOR_JAM.apply(&quiet, &inner)) return;
  }
  state->nest = inner.nest;
}

static bool may_bulk(const State *state) { return find_interval(state, &(Interval){0}); }

static bool bulk(Attempt *attempt, State *state) {
  Interval interval;
  if (!nest_is_as_lifted(state->nest))
    return step_refuse(attempt, state, "only Inline, Fold and Reuse may come before this step");
  if (!find_interval(state, &interval))
    return step_refuse(attempt, state,
                       "no reduction that commutes runs between this loop's counter and the next one's");
  interval.sizes[ROW] = attempt_argument(attempt, ROW, USUAL_ROWS);
  interval.sizes[COLUMN] = attempt_argument(attempt, COLUMN, USUAL_COLUMNS);
  const Body *body = in_tiles(&interval, state_loop(state)->statements);
  if (!body) return step_refuse(attempt, state, "the tiles would have too many dependences to analyse");
  Arena *arena = attempt->arena;
  const Tree *root = tree_as_written(arena, body->region);
  Forest tiles = forest_of(
      bulk_first(arena, nest_at(&(Nest){.root = root}, state->cursor), bit(interval.statement + AXES)));
  root = tree_splice(arena, root, state->cursor, 1, &tiles);
  if (!step_accept(attempt, state, nest_new(arena, body, root, 0), root->statements)) return false;
  attempt->arguments = (Arguments){AXES, {interval.sizes[ROW], interval.sizes[COLUMN]}};
  jam_bulk(attempt, state);
  return true;
}

const Operator OPERATOR_BULK = {
    "Bulk",
    "tile a dynamic program over intervals, and first reduce the terms that lie wholly outside each tile",
    .max_arguments = AXES,
    .least = 2,
    .greatest = 1024,
    .usual = SIZES,
    .usual_count = COUNT_OF(SIZES),
    .changes_body = true,
    .apply = bulk,
    .may_apply = may_bulk};
