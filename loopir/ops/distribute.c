/* Distribute (loop fission): one loop for each strongly connected set of statements. */
#include "loopir/analysis/legality.h"
#include "loopir/analysis/obstacle.h"
#include "loopir/ops/step.h"

typedef struct {
  Bits items[MAX_STATEMENTS];
  int count;
} Parts;

/* Fills in, for each statement, those that may not come later than it. Returns a dependence that leads back.
 */
static const Dependence *find_predecessors(const State *state, Bits glued, Bits *before) {
  const Body *body = state->nest->body;
  Bits statements = state_loop(state)->statements;
  const Dependence *backward = NULL;
  FOR_EACH_BIT (s, statements) before[s] = bit(s);
  for (int i = 0; i < body->dependences.count; i++) {
    const Dependence *d = &body->dependences.items[i];
    if (d->commutes || !dependence_within(d, statements) || bits_has(before[d->target], d->source) ||
        !dependence_live_at(d, state->nest, state->cursor))
      continue;
    before[d->target] |= bit(d->source);
    if (d->source > d->target) backward = d;
  }
  for (int i = 0; i < body->lifetimes.count; i++) {
    const Lifetime *lifetime = &body->lifetimes.items[i];
    if ((lifetime->users & ~statements) || !(lifetime->users & glued)) continue;
    FOR_EACH_BIT (s, lifetime->users) before[s] |= lifetime->users;
  }
  FOR_EACH_BIT (via, statements)
    FOR_EACH_BIT (s, statements)
      if (bits_has(before[s], via)) before[s] |= before[via];
  return backward;
}

static Bits component_of(const Bits *before, int statement) {
  Bits component = 0;
  FOR_EACH_BIT (s, before[statement]) component |= (Bits)bits_has(before[s], statement) << s;
  return component;
}

/* The first component in the text all of whose predecessors are placed, or 0. */
static Bits next_ready(const Tree *tree, const Bits *before, Bits placed) {
  if (!(tree->statements & ~placed)) return 0;
  if (tree_is_statement(tree)) {
    int s = bits_first(tree->statements);
    Bits component = component_of(before, s);
    return before[s] & ~placed & ~component ? 0 : component;
  }
  Bits ready = 0;
  for (int c = 0; c < tree->child_count && !ready; c++) ready = next_ready(tree->children[c], before, placed);
  return ready;
}

static Parts find_parts(const State *state, Bits glued, const Dependence **backward) {
  Bits before[MAX_STATEMENTS], placed = 0;
  *backward = find_predecessors(state, glued, before);
  Parts parts = {0};
  for (Bits part; (part = next_ready(state_loop(state), before, placed)); placed |= part)
    parts.items[parts.count++] = part;
  return parts;
}

static bool may_distribute(const State *state) {
  return state->cursor.depth && bits_count(state_loop(state)->statements) > 1;
}

static bool distribute(Attempt *attempt, State *state) {
  if (!may_distribute(state)) return step_refuse(attempt, state, "the loop has only one statement");
  const Tree *loop = state_loop(state);
  int cut = attempt_argument(attempt, 0, 0);
  const Dependence *backward;
  Parts parts = find_parts(state, ~state->nest->expanded, &backward);
  if (parts.count == 1) parts = find_parts(state, 0, &backward);
  if (parts.count == 1 && backward) {
    obstacle_describe(attempt->arena, nest_region(state->nest), backward,
                      "the statements form a cycle: ", attempt->why);
    return false;
  }
  if (parts.count == 1 || cut >= parts.count)
    return step_refuse(attempt, state, "the loop does not have that many parts");
  if (cut) {
    Bits first = 0;
    for (int p = 0; p < cut; p++) first |= parts.items[p];
    parts = (Parts){{first, loop->statements & ~first}, 2};
  }
  Forest loops = {0};
  for (int p = 0; p < parts.count; p++)
    forest_add(&loops, tree_restrict(attempt->arena, loop, parts.items[p]));
  return step_replace(attempt, state, 1, &loops);
}

static void distribute_limits(const State *state, int *count, int *greatest) {
  *greatest = bits_count(state_loop(state)->statements) - 1;
  *count = *greatest > 1;
}

static const int CUTS[] = {1, 2, 3, 4, 5, 6, 7, 8};

const Operator OPERATOR_DISTRIBUTE = {
    "Distribute",
    "split into as many loops as dependences allow, or only after the k-th part",
    .max_arguments = 1,
    .least = 1,
    .greatest = MAX_STATEMENTS - 1,
    .usual = CUTS,
    .usual_count = COUNT_OF(CUTS),
    .apply = distribute,
    .may_apply = may_distribute,
    .limits = distribute_limits};
