#include "loopir/lift/openmp.h"

#include "ast/flow/effects.h"
#include "ast/flow/liveness.h"
#include "ast/node.h"
#include "ast/openmp.h"
#include "ast/parts.h"
#include "loopir/lift/lifter.h"
#include "loopir/lift/refine.h"

#include <string.h>

/* Collects the statements with a directive around `sought`, innermost first. */
static bool find_constructs(Arena *arena, const Node *node, const Node *sought, Nodes *around) {
  if (!node || node->type) return false;
  if (node == sought) return true;
  for (int k = 0; k < node->kid_count; k++) {
    if (!find_constructs(arena, node->kids[k], sought, around)) continue;
    if (node->has_user_omp) PUSH(arena, *around, node);
    return true;
  }
  return false;
}

static const Node *first_loop(const Node *node) {
  if (!node || node->loop_number) return node;
  for (int k = 0; k < node->kid_count; k++)
    if (first_loop(node->kids[k])) return first_loop(node->kids[k]);
  return NULL;
}

static const Node *body_of(const Node *loop) { return loop->kids[loop->kid_count - 1]; }

/* The innermost loop that the directive takes as its own, or NULL. */
static const Node *last_own_loop(const Node *construct) {
  const Node *loop = construct->directive->loops ? first_loop(construct) : NULL;
  for (int l = 1; loop && l < construct->directive->loops && first_loop(body_of(loop)); l++)
    loop = first_loop(body_of(loop));
  return loop;
}

static bool is_own_counter(const Node *construct, const Var *var) {
  const Node *loop = first_loop(construct);
  for (int l = 0; loop && loop->kind == NODE_FOR && l < construct->directive->loops; l++) {
    if (loop->kids[2] && node_assigns(loop->kids[2], var)) return true;
    loop = first_loop(body_of(loop));
  }
  return false;
}

static const OmpVariable *listed_as(const OmpDirective *directive, const Var *var, Sharing sharing) {
  for (const OmpVariable *v = directive->variables.items;
       v < directive->variables.items + directive->variables.count; v++)
    if (v->sharing == sharing && !strcmp(v->name, var->name)) return v;
  return NULL;
}

static bool has_own_copy(const Node *construct, const Var *var) {
  for (Sharing sharing = SHARING_PRIVATE; sharing <= SHARING_OTHER; sharing++)
    if (listed_as(construct->directive, var, sharing)) return true;
  return is_own_counter(construct, var);
}

/* Whether the threads of the innermost of these constructs see one and the same variable. */
static bool is_shared(Nodes around, const Var *var) {
  if (var->storage == STORAGE_THREAD) return false;
  for (int c = 0; c < around.count; c++) {
    const Node *construct = around.items[c];
    if (has_own_copy(construct, var) || (var_is_automatic(var) && node_declares(construct, var)))
      return false;
    if (construct->directive->shares_locals) return true;
  }
  return !var_is_automatic(var);
}

/* A shared scalar that `node` assigns, outside any other construct, and that `reader` reads if given. */
static const Var *shared_store(Nodes around, const Node *node, const Node *reader) {
  if (!node || (node->has_user_omp && node != reader)) return NULL;
  const Var *var = node_assigned_var(node);
  if (var && is_shared(around, var)) {
    /* A flag that is only raised does no harm. */
    bool is_raised = node->kind == NODE_ASSIGN && !node->op &&
                     node_without_conversions(node->kids[1])->kind == NODE_INTEGER;
    if (!reader || !is_raised) return var;
  }
  for (int k = 0; k < node->kid_count; k++)
    if ((var = shared_store(around, node->kids[k], reader))) return var;
  return NULL;
}

static bool calls_own_function(const Node *node) { return node->kind == NODE_CALL && node->function->body; }

/* A callee would name the global itself, where the construct names its copy. */
static bool copies_global(const Node *construct, const Node *node) {
  if (!node) return false;
  if (node->kind == NODE_VAR && !var_is_automatic(node->var) && has_own_copy(construct, node->var))
    return true;
  for (int k = 0; k < node->kid_count; k++)
    if (copies_global(construct, node->kids[k])) return true;
  return false;
}

static bool names_global(const Node *node) { return node->kind == NODE_VAR && !var_is_automatic(node->var); }

static bool callee_names_global(const Node *node) {
  return calls_own_function(node) &&
         (has_node(node->function->body, names_global) || has_node(node->function->body, calls_own_function));
}

static bool declares_local(const Node *node, const char *name) {
  for (int k = 0; k < node->kid_count; k++)
    if (node->kids[k] && declares_local(node->kids[k], name)) return true;
  return node->kind == NODE_DECLARE && var_is_automatic(node->var) && !strcmp(node->var->name, name);
}

static bool function_has_local(const Function *function, const char *name) {
  for (int p = 0; p < function->parameter_count; p++)
    if (!strcmp(function->parameters[p]->name, name)) return true;
  return declares_local(function->body, name);
}

static bool lists_global(const Region *place, const OmpDirective *directive) {
  for (int v = 0; v < directive->variables.count; v++)
    if (directive->variables.items[v].sharing != SHARING_SHARED &&
        !function_has_local(place->function, directive->variables.items[v].name))
      return true;
  return false;
}

static bool may_stand_in(Arena *arena, const Region *place, const Node *construct, Refusal *why) {
  const OmpDirective *directive = construct->directive;
  const Node *root = place->roots[0], *own = last_own_loop(construct);
  if (directive->is_opaque || directive->is_simd)
    return refuse(arena, why, REASON_USER_OPENMP, root->where,
                  "it is under a directive of your own that allows no other code, or is not understood");
  if (own && first_loop(root) && first_loop(root)->loop_number <= own->loop_number)
    return refuse(arena, why, REASON_USER_OPENMP, root->where, "your directive shares out this loop too");
  for (int r = 0; r < place->root_count; r++)
    if (has_node(place->roots[r], callee_names_global) &&
        (directive->lists_all || lists_global(place, directive) || copies_global(construct, construct)))
      return refuse(arena, why, REASON_USER_OPENMP, root->where,
                    "a called function's globals could mean something else under your directive's clauses");
  return true;
}

/* Such a race is often harmless, but only while the compiler keeps the variable in a register. */
static bool is_free_of_races(Arena *arena, const Region *place, Nodes around, Refusal *why) {
  const Var *var = NULL;
  for (int r = 0; !var && r < place->root_count; r++) var = shared_store(around, place->roots[r], NULL);
  if (!var && !around.items[0]->directive->is_exclusive)
    var = shared_store(around, around.items[0], around.items[0]);
  return !var || refuse(arena, why, REASON_USER_OPENMP, place->roots[0]->where,
                        "the threads of your directive share `%s`, which they assign", var->name);
}

static bool may_take_directive(Arena *arena, const Region *place, Refusal *why) {
  const Node *root = place->roots[0];
  const OmpDirective *directive = root->directive;
  if (!directive->is_parallel_for || directive->is_opaque || place->is_in_team || place->root_count > 1 ||
      !place->options->takes_directives)
    return refuse(arena, why, REASON_USER_OPENMP, root->where,
                  "an OpenMP directive of your own applies to it");
  if (directive->obstacle)
    return refuse(arena, why, REASON_USER_OPENMP, root->where,
                  "a new nest could not keep the meaning of your directive's `%s` clause",
                  directive->obstacle);
  if ((directive->condition || directive->team_size) && !directive->follows_openmp)
    return refuse(arena, why, REASON_USER_OPENMP, root->where,
                  "your directive sizes its team, and only some builds with OpenMP have it");
  if (lists_global(place, directive) || copies_global(root, root))
    return refuse(arena, why, REASON_USER_OPENMP, root->where,
                  "your directive gives each thread its own copy of a global");
  return true;
}

bool openmp_place(Arena *arena, Region *place, Refusal *why) {
  Nodes around = {0};
  find_constructs(arena, place->function->body, place->roots[0], &around);
  place->is_in_team = around.count > 0;
  for (int c = 0; c < around.count; c++)
    if (!may_stand_in(arena, place, around.items[c], why)) return false;
  if (place->roots[0]->has_user_omp) {
    place->directive = place->roots[0]->directive;
    return may_take_directive(arena, place, why);
  }
  return !around.count || is_free_of_races(arena, place, around, why);
}

/* Whether the variable is named anywhere but where a directive gives each thread a fresh copy. */
static bool is_used_itself(const Node *node, const Var *var) {
  if (!node || (node->has_user_omp && listed_as(node->directive, var, SHARING_PRIVATE))) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (is_used_itself(node->kids[k], var)) return true;
  return node->kind == NODE_VAR && node->var == var;
}

static bool is_dead_after(const Region *region, const Var *var) {
  const Function *function = region->function;
  return !flow_is_live_after(region->unit, function, region->roots[0], var) ||
         (!is_used_itself(function->body, var) &&
          !flow_is_named_in_hidden_code(region->unit, function, var->name));
}

static Update update_named(const char *operation) {
  static const char *const NAMES[] = {
      [UPDATE_ADD] = "+", [UPDATE_MULTIPLY] = "*", [UPDATE_MIN] = "min", [UPDATE_MAX] = "max",
      [UPDATE_AND] = "&", [UPDATE_OR] = "|",       [UPDATE_XOR] = "^"};
  for (int u = UPDATE_ADD; u < COUNT_OF(NAMES); u++)
    if (!strcmp(operation, NAMES[u])) return (Update)u;
  return UPDATE_NONE;
}

/* Whether the region does nothing with the variable but updates of one kind. */
static bool only_updates(const Region *region, const Var *var, Update update) {
  int count = 0;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *access = s->accesses; access < s->accesses + s->access_count; access++) {
      if (region->arrays[access->array].variable != var) continue;
      if (!update || access->update != update) return false;
      count++;
    }
  return count > 0;
}

typedef struct {
  Arena *arena;
  const Region *region;
  Table seen;
  const char *problem;
  const Var *var;
} Check;

static const char *problem_with(const Region *region, const Var *var) {
  const Node *root = region->roots[0];
  const OmpDirective *directive = region->directive;
  const OmpVariable *reduction = listed_as(directive, var, SHARING_REDUCTION);
  if (reduction && var->type->kind != TYPE_INTEGER && !region->options->reassociate)
    return "the last bits of its reduction depend on how your directive shares out the iterations";
  if (reduction && (var->is_address_taken || !only_updates(region, var, update_named(reduction->operation))))
    return "the loop does more with it than your directive's reduction";
  if (reduction) return NULL;
  if (listed_as(directive, var, SHARING_FIRSTPRIVATE))
    return var->is_address_taken || flow_assigns(root, var) ? "each thread may change its own copy" : NULL;
  if (!has_own_copy(root, var) || listed_as(directive, var, SHARING_LASTPRIVATE)) return NULL;
  return is_dead_after(region, var) ? NULL
                                    : "it is private, and the value that it had before may be read later";
}

static bool check_variable(const Node *node, void *context) {
  Check *check = context;
  if (check->problem || node->kind != NODE_VAR || table_get(&check->seen, (uintptr_t)node->var))
    return !check->problem;
  table_put(check->arena, &check->seen, (uintptr_t)node->var, node);
  check->var = node->var;
  if (!node_declares(check->region->roots[0], node->var))
    check->problem = problem_with(check->region, node->var);
  return true;
}

bool openmp_clauses_hold(Arena *arena, const Region *region, Refusal *why) {
  Span where = region->roots[0]->where;
  for (int s = 0; s < region->statement_count; s++)
    if (region->statements[s].stays_on_thread)
      return refuse(arena, why, REASON_USER_OPENMP, where,
                    "which of your directive's threads runs an iteration may matter");
  Check check = {arena, region};
  /* Only refining finds the updates. */
  for (int v = 0; v < region->directive->variables.count && check.region == region; v++)
    if (region->directive->variables.items[v].sharing == SHARING_REDUCTION)
      check.region = region_refine(arena, region);
  node_visit(region->roots[0], check_variable, &check);
  return !check.problem || refuse(arena, why, REASON_USER_OPENMP, where, "a new nest would change `%s`: %s",
                                  check.var->name, check.problem);
}
