/* Privatize (array privatization with last values): where the loop fills the rows of an array again and
   again, and each is used up before the next, one private row does for all. Only the last values go to the
   array. */
#include "loopir/lift/privatize.h"
#include "ast/node.h"
#include "loopir/analysis/intermediates.h"
#include "loopir/analysis/revision.h"
#include "loopir/lift/operations.h"
#include "loopir/lift/webs.h"
#include "loopir/ops/step.h"

#include <string.h>

enum { OPERATIONS = 400000 };

/* The dimensions in which all the statements' accesses have one subscript, moved by the outer `depth` loops.
 */
static Bits shared_dimensions(const Region *region, int array, Bits statements, int depth) {
  Bits shared = bits_below(region->arrays[array].dimension_count);
  const Access *first = NULL;
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &region->statements[s];
    for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
      if (a->array != array) continue;
      if (!first) first = a;
      FOR_EACH_BIT (d, shared) {
        Bits counters = affine_counters(&a->subscripts[d].low);
        if (!counters || counters >> depth || !affine_equal(&a->subscripts[d].low, &first->subscripts[d].low))
          shared &= ~bit(d);
      }
    }
  }
  return shared;
}

/* A quick look, before isl. */
static Bits candidates(const State *state) {
  const Region *region = nest_region(state->nest);
  Bits arrays = 0;
  for (int a = 0; state->cursor.depth && !region->directive && a < region->array_count && a < 64; a++) {
    const Array *array = &region->arrays[a];
    if (array->is_temporary || array->rows || !array->dimension_count) continue;
    Bits users = array_users(region, a) & state_loop(state)->statements;
    if (looks_like_scratch(region, a, users) && shared_dimensions(region, a, users, MAX_COUNTERS))
      arrays |= bit(a);
  }
  return arrays;
}

typedef struct {
  const Body *body;
  Bits statements, arrays;
} Request;

static Webs find_webs(Arena *arena, const Request *request) {
  const Region *region = request->body->region;
  isl_ctx *isl = sets_context_new(OPERATIONS);
  Webs all = {0}, chosen = {0};
  FOR_EACH_BIT (a, request->arrays)
    if (!may_be_read_unseen(region, &region->arrays[a]) && array_may_be_replaced(arena, region, a))
      webs_find(arena, isl, region, a, false, &all);
  for (Web *web = all.items; web && web < all.items + all.count; web++)
    if (!(web->statements & ~request->statements) &&
        looks_like_scratch(region, web->array, web->statements) &&
        shared_dimensions(region, web->array, web->statements, web->private_depth) &&
        (web_is_overwritten(isl, region, web) || web_find_last_values(arena, isl, region, web)))
      PUSH(arena, chosen, *web);
  operations_count_and_free(isl, region);
  return chosen;
}

/* The access to the private copy, which has only the `kept` dimensions. */
static Access private_access(const Access *access, int copy, Bits kept) {
  Access own = *access;
  own.array = copy;
  own.update = UPDATE_NONE;
  own.is_float_update = false;
  memset(own.subscripts, 0, sizeof own.subscripts);
  FOR_EACH_BIT (d, kept) own.subscripts[bits_count(kept & bits_below(d))] = access->subscripts[d];
  return own;
}

static void move_web(RegionEdit *edit, const Region *before, const Web *web) {
  const Array *array = &before->arrays[web->array];
  Bits kept = bits_below(array->dimension_count) &
              ~shared_dimensions(before, web->array, web->statements, web->private_depth);
  int copy = edit_add_array(edit, &(Array){ARRAY_MEMORY, array->name, .is_unaliased = true,
                                           .dimension_count = bits_count(kept), .is_temporary = true,
                                           .private_depth = web->private_depth});
  FOR_EACH_BIT (s, web->statements) {
    Statement *statement = &edit->statements[s];
    Access *accesses = statement_own_accesses(edit->arena, statement);
    statement->interior = NULL;
    for (Access *a = accesses; a < accesses + statement->access_count; a++)
      if (a->array == web->array) *a = private_access(a, copy, kept);
  }
  for (const LastValue *last = web->last_values; last < web->last_values + web->last_value_count; last++) {
    Statement place = before->statements[last->statement];
    Access to = place.accesses[last->access], from = private_access(&to, copy, kept);
    place.domain = last->domain;
    to.node = COPY(edit->arena, Node, to.node);
    from.node = COPY(edit->arena, Node, from.node);
    edit_insert_copy(edit, (Gap){last->statement, true}, &place, to, from, from.node);
  }
}

static const void *use_private_rows(Arena *arena, void *context) {
  const Request *request = context;
  const Region *region = request->body->region;
  Webs webs = find_webs(arena, request);
  if (!webs.count) return NULL;
  RegionEdit edit = region_edit_of(arena, region);
  for (int w = 0; w < webs.count; w++) move_web(&edit, region, &webs.items[w]);
  Revision *revision = revision_new(arena, request->body);
  revision->region = edit.region;
  for (int s = 0; s < region->statement_count; s++) {
    revision_add(revision, &edit.statements[s], s);
    for (int i = 0; i < edit.insertions.count; i++)
      if (edit.insertions.items[i].gap.statement == s)
        revision_add(revision, &edit.insertions.items[i].statement, s);
  }
  return revision_finish(revision);
}

static bool may_privatize(const State *state) { return candidates(state) != 0; }

static bool privatize(Attempt *attempt, State *state) {
  const Nest *nest = state->nest;
  Request request = {nest->body, state_loop(state)->statements, candidates(state)};
  uint64_t key = hash_mix(hash_string("privatize"), request.statements);
  const Revision *revision = request.arrays ? body_cached(nest->body, key, use_private_rows, &request) : NULL;
  if (!revision)
    return step_refuse(attempt, state,
                       "the loop fills no array again and again with rows that it uses up one by one");
  const Tree *root = tree_renumber(attempt->arena, nest->root, revision->origins, revision->count);
  return step_accept(
      attempt, state,
      nest_new(attempt->arena, revision->body, root, revision_renumber(revision, nest->expanded)),
      root->statements);
}

const Operator OPERATOR_PRIVATIZE = {
    "Privatize",
    "keep one private row of the arrays that this loop fills again and again, and store only last values",
    .changes_body = true, .apply = privatize, .may_apply = may_privatize};
