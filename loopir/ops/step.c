#include "loopir/ops/step.h"

#include "loopir/analysis/basis.h"
#include "loopir/analysis/obstacle.h"
#include "loopir/analysis/roundings.h"
#include "loopir/analysis/storage.h"

#include <stdlib.h>

/* Rows stay small, so that bounds stay readable and their products cannot overflow. */
enum { MAX_ROW_COEFFICIENT = 64, MAX_JAMMED_COPIES = 1024 };

const Tree *state_next_sibling(const State *state) {
  if (!state->cursor.depth) return NULL;
  const Tree *parent = nest_at(state->nest, cursor_parent(state->cursor));
  int next = state->cursor.child[state->cursor.depth - 1] + 1;
  return next < parent->child_count ? parent->children[next] : NULL;
}

bool state_is_under_jam(const State *state) {
  const Tree *tree = state->nest->root;
  for (int level = 0; level < state->cursor.depth; tree = tree->children[state->cursor.child[level++]])
    if (tree->jam) return true;
  return false;
}

bool state_is_in_tile(const State *state) {
  for (Cursor around = state->cursor; around.depth; around = cursor_parent(around))
    if (nest_at(state->nest, around)->tile) return true;
  return false;
}

bool state_carries(const State *state, const Dependence *d) {
  const Tree *loop = state_loop(state);
  if (d->commutes || !dependence_within(d, loop->statements)) return false;
  Bits live = dependence_live_at(d, state->nest, state->cursor);
  return live && dependence_signs(d, live, tree_row(loop, d->source), tree_row(loop, d->target)).positive;
}

int attempt_argument(const Attempt *attempt, int index, int otherwise) {
  return index < attempt->arguments.count ? attempt->arguments.values[index] : otherwise;
}

static Span cursor_span(const State *state) {
  const Region *region = nest_region(state->nest);
  Bits sources = state_loop(state)->sources;
  return sources ? region->loops[bits_first(sources)]->node->where : region->span;
}

bool step_refuse(const Attempt *attempt, const State *state, const char *text) {
  if (attempt->why)
    refuse(attempt->arena, attempt->why, REASON_NOT_APPLICABLE, cursor_span(state), "%s", text);
  return false;
}

static bool row_is_small(const Affine *row) {
  for (int c = 0; c < MAX_COUNTERS; c++)
    if (abs(row->counter[c]) > MAX_ROW_COEFFICIENT) return false;
  return affine_fits(row);
}

/* What keeps emit/ from writing the loops around a statement, or NULL. */
static const char *flaw_around(const FlatNest *flat, int statement) {
  const Place *place = &flat->places[statement];
  int64_t copies = 1;
  for (int d = 0; d < place->depth; d++) {
    const Tree *loop = flat_tree(flat, statement, d);
    if (!row_is_small(tree_row(loop, statement))) return "the loop's bounds would grow too large";
    if (loop->tile && (place->jams & bits_below(d))) return "a tile loop cannot stand inside a jammed one";
    if (loop->unroll && (place->jams & bits_below(d + 1)))
      return "an unrolled loop cannot stand inside a jammed one";
    if ((loop->jam || loop->packs) && flat->region->statements[statement].asserts)
      return "loads would move ahead of an assertion";
    copies *= (int64_t)(loop->jam ? loop->jam : 1) * (loop->unroll ? loop->unroll : 1);
    if (copies > MAX_JAMMED_COPIES) return "the body would be copied too often";
  }
  if (bits_count(place->jams) > MAX_JAMS) return "too many loops around a statement would be jammed";
  int counters = flat->region->statements[statement].domain.depth;
  if (bits_has(flat->body->fragile, statement) && counters &&
      (place->jams || affine_counters(flat_row(flat, statement, place->depth - 1)) != bit(counters - 1)))
    return "a complex product keeps its innermost loop, as gcc rounds it differently in vectors";
  if (copies > 1 && bits_has(fragile_roundings(flat->body), statement))
    return "a float that is computed in double is not jammed or unrolled, as gcc would skip its rounding";
  if (rounding_meets_widening(flat, statement))
    return "a float that is computed in double stays apart from its next use, as gcc would skip its rounding";
  Basis basis;
  return basis_of(flat, statement, &basis) ? NULL : "the loops would not tell all iterations apart";
}

static bool can_store(const Attempt *attempt, const FlatNest *flat, const Lifetime *lifetime) {
  Housing storage = storage_of(flat, lifetime);
  if (!storage.open) return true;
  const char *name = flat->region->arrays[lifetime->array].name;
  Span where = flat->region->statements[bits_first(lifetime->users)].where;
  if (!lifetime_can_expand(flat->region, lifetime))
    return refuse(attempt->arena, attempt->why, REASON_NOT_APPLICABLE, where,
                  "`%s` cannot be given a copy for each iteration", name);
  bool only_jammed = true;
  FOR_EACH_BIT (c, storage.open)
    only_jammed &= storage.windows[c] >= 0 && flat->loops[storage.windows[c]].tree->jam;
  if (only_jammed || !(lifetime->users & ~flat->nest->expanded) || attempt_allows(attempt, &OPERATOR_EXPAND))
    return true;
  return refuse(attempt->arena, attempt->why, REASON_NEEDS_EXPAND, where,
                "`%s` would need a copy for each iteration", name);
}

bool step_accept(const Attempt *attempt, State *state, const Nest *nest, Bits changed) {
  if (nest->hash == state->nest->hash) return step_refuse(attempt, state, "it would change nothing");
  if (tree_height(nest->root) > MAX_NEST_DEPTH || tree_loop_count(nest->root) > MAX_NEST_LOOPS)
    return step_refuse(attempt, state, "the nest would have too many loops");
  const Body *body = nest->body;
  Bits traced = changed;
  for (int i = 0; i < body->lifetimes.count; i++)
    if (body->lifetimes.items[i].users & changed) traced |= body->lifetimes.items[i].users;
  FlatNest *flat = flat_nest_new(attempt->scratch, nest);
  FOR_EACH_BIT (s, changed) {
    const char *flaw = flaw_around(flat, s);
    if (flaw) return step_refuse(attempt, state, flaw);
  }
  const Dependence *broken = flat_trace(flat, traced);
  if (broken) {
    obstacle_describe(attempt->arena, body->region, broken, "", attempt->why);
    return false;
  }
  for (int i = 0; i < body->lifetimes.count; i++)
    if ((body->lifetimes.items[i].users & changed) && !can_store(attempt, flat, &body->lifetimes.items[i]))
      return false;
  state->nest = nest;
  return true;
}

bool step_replace(const Attempt *attempt, State *state, int count, const Forest *replacement) {
  const Nest *old = state->nest;
  const Tree *root = tree_splice(attempt->arena, old->root, state->cursor, count, replacement);
  /* Under a jammed loop, the runs of statements next to the replaced loops may change too. */
  Bits changed = state_is_under_jam(state) ? nest_at(old, cursor_parent(state->cursor))->statements : 0;
  for (int i = 0; i < replacement->count; i++) changed |= replacement->items[i]->statements;
  return step_accept(attempt, state, nest_new(attempt->arena, old->body, root, old->expanded), changed);
}

bool step_replace_loop(const Attempt *attempt, State *state, const Tree *loop) {
  Forest forest = forest_of(loop);
  return step_replace(attempt, state, 1, &forest);
}

bool step_after_distributing(Attempt *attempt, State *state, bool (*apply)(Attempt *attempt, State *state)) {
  if (!attempt_allows(attempt, &OPERATOR_DISTRIBUTE)) return false;
  Attempt quiet = *attempt;
  quiet.why = NULL;
  quiet.arguments.count = 0;
  State split = *state;
  int heaviest = body_heaviest(state->nest->body, state_loop(state)->statements);
  if (!OPERATOR_DISTRIBUTE.apply(&quiet, &split)) return false;
  Cursor parent = cursor_parent(split.cursor);
  split.cursor = cursor_child(parent, tree_child_with(nest_at(split.nest, parent), heaviest));
  quiet.arguments = attempt->arguments;
  if (!apply(&quiet, &split)) return false;
  attempt->arguments = quiet.arguments;
  state->nest = split.nest;
  return true;
}
