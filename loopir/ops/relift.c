#include "loopir/ops/relift.h"

#include "ast/node.h"
#include "ast/print.h"
#include "loopir/lift/lift.h"
#include "loopir/lift/region_edit.h"

typedef struct {
  const Region *region;
  const SourceLoop *loop;
  LoopRewrite *rewrite;
} Request;

typedef struct {
  RegionEdit edit;
  const Node **roots; /* NULL if the rewrite did nothing */
  Refusal why;
} Rewritten;

typedef struct {
  const Nest *nest; /* or NULL */
  Refusal why;
} Relifted;

/* The loop, or what an earlier step has made of it. */
static const Node *present_form(const Node *const *nodes, int count, const Node *loop) {
  for (const Node *const *node = nodes; node < nodes + count; node++) {
    if (!*node || !node_is_statement(*node)) continue;
    if (*node == loop || (*node)->original == loop) return *node;
    const Node *found = present_form((*node)->kids, (*node)->kid_count, loop);
    if (found) return found;
  }
  return NULL;
}

static const Var *new_variable(void *edit, const char *wish, const Type *type) {
  return edit_new_variable(edit, wish, type);
}

static const Var *copy_variable(void *edit, const Var *variable) {
  return edit_copy_variable(edit, variable);
}

static const void *rewrite_roots(Arena *arena, void *context) {
  const Request *request = context;
  const Region *region = request->region;
  Rewritten *result = NEW(arena, Rewritten);
  result->edit = region_edit_of(arena, region);
  if (region->premise) {
    refuse(arena, &result->why, REASON_NOT_APPLICABLE, region->span, "it must come before Assume");
    return result;
  }
  const Node *old = present_form(region->roots, region->root_count, request->loop->node);
  Rewriter rewriter = {
      arena, {region->unit, region->function, region->span}, &result->edit, new_variable, copy_variable};
  const Node *loop = request->rewrite(&rewriter, old, &result->why);
  if (!loop) return result;
  const Node **roots = NEW_ARRAY(arena, const Node *, region->root_count);
  for (int r = 0; r < region->root_count; r++) roots[r] = node_replace(arena, region->roots[r], old, loop);
  if (node_print(arena, region->unit, loop->kids[loop->kid_count - 1]))
    result->roots = roots;
  else
    refuse(arena, &result->why, REASON_NOT_APPLICABLE, loop->where, "the result could not be written as C");
  return result;
}

static const void *lift_roots(Arena *arena, void *context) {
  const Rewritten *rewritten = context;
  const Region *before = &rewritten->edit.region;
  Relifted *result = NEW(arena, Relifted);
  const Region *lifted = lift_again(arena, before, rewritten->roots, before->root_count, &result->why);
  if (!lifted) return result;
  RegionEdit after = region_edit_of(arena, lifted);
  for (int p = 0; p < before->pin_count; p++) edit_add_pin(&after, before->pins[p]);
  after.region.premise = before->premise;
  result->nest = nest_from_region(arena, COPY(arena, Region, &after.region), &result->why);
  return result;
}

/* The source loop under the cursor, or NULL if an earlier step's work would be lost by lifting again. */
static const SourceLoop *untouched_loop(const State *state) {
  if (!state->cursor.depth || !nest_is_as_lifted(state->nest)) return NULL;
  return nest_region(state->nest)->loops[bits_first(state_loop(state)->sources)];
}

static uint64_t key_of(const State *state, const char *name) {
  return hash_mix(hash_string(name), state_loop(state)->sources);
}

static Rewritten *rewritten_at(const State *state, const char *name, LoopRewrite *rewrite) {
  Request request = {nest_region(state->nest), untouched_loop(state), rewrite};
  return request.loop
             ? (Rewritten *)body_cached(state->nest->body, key_of(state, name), rewrite_roots, &request)
             : NULL;
}

bool relift_may_apply(const State *state, const char *name, LoopRewrite *rewrite) {
  const Rewritten *rewritten = rewritten_at(state, name, rewrite);
  return rewritten && rewritten->roots;
}

/* Whether the cursor's path still leads to the same source loop. */
static bool keeps_cursor(const State *state, const Nest *nest) {
  const Tree *tree = nest->root;
  for (int level = 0; level < state->cursor.depth; tree = tree->children[state->cursor.child[level++]])
    if (state->cursor.child[level] >= tree->child_count) return false;
  return tree_is_loop(tree) &&
         nest_region(nest)->loops[bits_first(tree->sources)]->number == untouched_loop(state)->number;
}

static bool pass_on(const Attempt *attempt, const Refusal *why) {
  if (attempt->why) *attempt->why = *why;
  return false;
}

bool relift(const Attempt *attempt, State *state, const char *name, LoopRewrite *rewrite) {
  if (!state->cursor.depth) return step_refuse(attempt, state, "the cursor is on no loop");
  Rewritten *rewritten = rewritten_at(state, name, rewrite);
  if (!rewritten) return step_refuse(attempt, state, "only Inline, Fold and Reuse may come before this step");
  if (!rewritten->roots) return pass_on(attempt, &rewritten->why);
  const Relifted *relifted = body_cached(state->nest->body, key_of(state, name) + 1, lift_roots, rewritten);
  if (!relifted->nest) return pass_on(attempt, &relifted->why);
  Cursor cursor = state->cursor;
  if (!keeps_cursor(state, relifted->nest) &&
      !nest_find_loop(relifted->nest, untouched_loop(state)->number, &cursor))
    return step_refuse(attempt, state, "the loop would no longer be one that steps can change");
  *state = (State){relifted->nest, cursor};
  return true;
}
