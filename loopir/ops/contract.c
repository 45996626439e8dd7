/* Contract (array contraction, storage folding): keep only the live part of the arrays that this loop fills
   for later statements. Which part that is follows from the order; see loopir/analysis/folding.h. */
#include "loopir/analysis/folding.h"
#include "loopir/analysis/intermediates.h"
#include "loopir/ops/step.h"

typedef struct {
  const Body *body;
  Bits arrays;
} Request;

/* Those whose users are all in the cursor's loop, or in siblings after it. */
static Bits candidates(const State *state) {
  if (!state->cursor.depth) return 0;
  const Region *region = nest_region(state->nest);
  const Tree *parent = nest_at(state->nest, cursor_parent(state->cursor));
  Bits onward = 0, arrays = 0;
  for (int c = state->cursor.child[state->cursor.depth - 1]; c < parent->child_count; c++)
    onward |= parent->children[c]->statements;
  for (int a = 0; a < region->array_count && a < 64; a++) {
    if (!region->arrays[a].dimension_count) continue;
    Bits users = array_users(region, a);
    if (bits_count(users) > 1 && (users & state_loop(state)->statements) && !(users & ~onward) &&
        intermediate_depth(state->nest->body, a) >= 0)
      arrays |= bit(a);
  }
  return arrays;
}

static const void *make_intermediates(Arena *arena, void *context) {
  const Request *request = context;
  const Region *region = request->body->region;
  Revision *revision = revision_new(arena, request->body);
  for (int s = 0; s < region->statement_count; s++) revision_add(revision, &region->statements[s], s);
  FOR_EACH_BIT (a, request->arrays)
    revision_make_intermediate(revision, a, intermediate_depth(request->body, a));
  return revision_finish(revision);
}

static void fuse_with_users(const Attempt *attempt, State *state, Bits arrays) {
  Bits users = 0;
  FOR_EACH_BIT (a, arrays) users |= array_users(nest_region(state->nest), a);
  Attempt quiet = *attempt;
  quiet.why = NULL;
  while ((users & ~state_loop(state)->statements) && attempt_allows(attempt, &OPERATOR_FUSION))
    if (!OPERATOR_FUSION.apply(&quiet, state)) return;
}

static bool any_folds(Arena *scratch, const Nest *nest, Bits arrays) {
  FlatNest *flat = flat_nest_new(scratch, nest);
  flat_trace(flat, nest->root->statements);
  for (int i = 0; i < nest->body->lifetimes.count; i++) {
    const Lifetime *lifetime = &nest->body->lifetimes.items[i];
    if (lifetime->array >= 64 || !bits_has(arrays, lifetime->array)) continue;
    Housing housing = storage_of(flat, lifetime);
    for (int d = 0; d < flat->region->arrays[lifetime->array].dimension_count; d++)
      if (fold_of(flat, lifetime, &housing, d).length) return true;
  }
  return false;
}

static bool may_contract(const State *state) { return candidates(state) != 0; }

static bool contract(Attempt *attempt, State *state) {
  Request request = {state->nest->body, candidates(state)};
  if (!request.arrays)
    return step_refuse(attempt, state,
                       "the loop fills no array of the function's own that only the loops read, and only "
                       "where they have filled it");
  State fused = *state;
  fuse_with_users(attempt, &fused, request.arrays);
  const Revision *revision = body_cached(request.body, hash_mix(hash_string("contract"), request.arrays),
                                         make_intermediates, &request);
  const Nest *nest =
      revision ? nest_new(attempt->arena, revision->body, fused.nest->root, fused.nest->expanded) : NULL;
  if (!nest || !any_folds(attempt->scratch, nest, request.arrays))
    return step_refuse(attempt, state, "in this order of the loops, the whole array is live at once");
  return step_accept(attempt, state, nest, nest->root->statements);
}

const Operator OPERATOR_CONTRACT = {
    "Contract", "keep only the live rows of the arrays that this loop fills for later ones",
    .changes_body = true, .apply = contract, .may_apply = may_contract};
