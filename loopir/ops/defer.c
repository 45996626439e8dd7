/* Defer (strip-mining and fission around a reduction): in each strip of the loop, first compute the terms of
   its accumulations, and then accumulate them in their order. Threads can then share out the first part, and
   take turns for the second. */
#include "loopir/analysis/additions.h"
#include "loopir/analysis/terms.h"
#include "loopir/ops/step.h"

#include <math.h>

/* The most terms in a strip. One that holds the whole loop is dealt out as the loops before and after it are,
   so that no data changes cores. */
enum { TERMS_IN_STRIP = 1 << 19 };

/* One fixed place, or a table that the data picks from. */
static bool is_accumulator(const Region *region, int statement, int access_index) {
  const Access *access = &region->statements[statement].accesses[access_index];
  if (!access->node) return false;
  for (int d = 0; d < region->arrays[access->array].dimension_count; d++)
    if (affine_counters(&access->subscripts[d].low)) return !access_is_exact(region, access);
  return true;
}

/* The statements with an access that waits for an earlier iteration; none unless all are accumulators. */
static Bits waiting_statements(const State *state, bool *accumulators) {
  const Body *body = state->nest->body;
  Bits waiting = 0;
  for (const Dependence *d = body->dependences.items; d < body->dependences.items + body->dependences.count;
       d++) {
    if (!state_carries(state, d)) continue;
    if (!is_accumulator(body->region, d->target, d->target_access)) return 0;
    if (accumulators) accumulators[d->array] = true;
    waiting |= bit(d->target);
  }
  return waiting;
}

static bool may_defer(const State *state) {
  if (!state->cursor.depth || state_is_under_jam(state)) return false;
  const Tree *loop = state_loop(state);
  return tree_stride(loop) == 1 && !loop->unroll && !loop->packs && waiting_statements(state, NULL);
}

typedef struct {
  const Body *body;
  Bits waiting;
  const bool *accumulators;
} Request;

static const void *split_statements(Arena *arena, void *context) {
  const Request *request = context;
  const Region *region = request->body->region;
  Revision *revision = revision_new(arena, request->body);
  for (int s = 0; s < region->statement_count; s++)
    if (!bits_has(request->waiting, s) || !terms_split(revision, s, request->accumulators))
      revision_add(revision, &region->statements[s], s);
  return revision->count > region->statement_count ? revision_finish(revision) : NULL;
}

/* The state with each waiting statement taken apart, where it can be. */
static State with_terms_apart(const Attempt *attempt, State state) {
  const Nest *nest = state.nest;
  int count = nest_region(nest)->array_count;
  bool *accumulators = NEW_ARRAY(attempt->scratch, bool, count);
  Request request = {nest->body, waiting_statements(&state, accumulators), accumulators};
  uint64_t key = hash_bytes(hash_mix(hash_string("defer"), request.waiting), accumulators, (size_t)count);
  const Revision *revision = body_cached(nest->body, key, split_statements, &request);
  if (!revision) return state;
  Bits expanded = 0;
  for (int s = 0; s < revision->count; s++)
    expanded |= (Bits)bits_has(nest->expanded, revision->origins[s]) << s;
  const Tree *root = tree_renumber(attempt->arena, nest->root, revision->origins, revision->count);
  state.nest = nest_new(attempt->arena, revision->body, root, expanded);
  return state;
}

/* Adds the statements that must come after these. */
static Bits with_followers(const State *state, Bits statements) {
  const Dependences *all = &state->nest->body->dependences;
  for (Bits before = 0; statements != before;) {
    before = statements;
    for (const Dependence *d = all->items; d < all->items + all->count; d++)
      if (bits_has(statements, d->source) &&
          bits_has(state_loop(state)->statements & ~statements, d->target) &&
          dependence_live_at(d, state->nest, state->cursor))
        statements |= bit(d->target);
  }
  return statements;
}

static int solve_size(const State *state, Bits tail) {
  const Body *body = state->nest->body;
  const Tree *around = state->nest->root, *loop = state_loop(state);
  int heaviest = body_heaviest(body, tail);
  const DomainEstimate *shape = &body->shapes[heaviest];
  double terms = shape->instances;
  for (int level = 0; around != loop; level++) {
    around = around->children[state->cursor.child[level]];
    Range range = estimate_range(shape, tree_row(around, heaviest));
    if (!around->tile) terms /= fmax(1, range.high - range.low + 1);
  }
  return (int)exp2(floor(log2(fmax(1, TERMS_IN_STRIP / fmax(1, terms)))));
}

/* The plain additions that the rest of the tail does not see. In loops of their own they run as vectors. */
static Bits lone_additions(const Body *body, Bits tail) {
  Bits lone = 0;
  FOR_EACH_BIT (s, tail) {
    const Access *sum = addition_of(body->region, s).sum;
    if (sum && (array_users(body->region, sum->array) & tail) == bit(s)) lone |= bit(s);
  }
  for (int i = 0; i < body->dependences.count; i++) {
    const Dependence *d = &body->dependences.items[i];
    if (d->source != d->target && dependence_within(d, tail)) lone &= ~(bit(d->source) | bit(d->target));
  }
  return lone;
}

static const Tree *in_strips(Arena *arena, const Tree *loop, Bits tail, Bits sums, int size) {
  const Bits parts[] = {~tail, tail & ~sums, sums};
  Forest inside = {0};
  for (int p = 0; p < COUNT_OF(parts); p++)
    if (parts[p])
      (size > 1 ? forest_add : forest_add_children)(&inside, tree_restrict(arena, loop, parts[p]));
  Rows rows;
  rows_take(&rows, loop);
  return tree_new(arena, &(Tree){.tile = size > 1 ? size : 0, .sources = loop->sources}, &rows, &inside);
}

static bool defer(Attempt *attempt, State *state) {
  if (!may_defer(state))
    return step_refuse(attempt, state, "it takes a plain loop whose iterations share only accumulators");
  State split = with_terms_apart(attempt, *state);
  const Tree *loop = state_loop(&split);
  Bits tail = with_followers(&split, waiting_statements(&split, NULL));
  if (!tail || tail == loop->statements)
    return step_refuse(attempt, state, "nothing can be computed apart from the accumulation");
  int size = attempt_argument(attempt, 0, solve_size(&split, tail));
  Forest forest =
      forest_of(in_strips(attempt->arena, loop, tail, lone_additions(split.nest->body, tail), size));
  const Tree *root = tree_splice(attempt->arena, split.nest->root, split.cursor, 1, &forest);
  const Nest *nest =
      nest_new(attempt->arena, split.nest->body, root, split.nest->expanded | loop->statements);
  if (!step_accept(attempt, state, nest, root->statements)) return false;
  attempt->arguments = (Arguments){1, {size}};
  return true;
}

/* Of rows or of single terms. Threads that take such strips in turn add up one while they compute the next.
 */
static const int SIZES[] = {1, 16, 256, 8192};

const Operator OPERATOR_DEFER = {
    "Defer",
    "in strips of k iterations, compute a sum's terms first and then add them in order",
    .changes_body = true,
    .max_arguments = 1,
    .least = 1,
    .greatest = TERMS_IN_STRIP,
    .usual = SIZES,
    .usual_count = COUNT_OF(SIZES),
    .apply = defer,
    .may_apply = may_defer};
