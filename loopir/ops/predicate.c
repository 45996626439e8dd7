/* Predicate (if-conversion): move a test of data that stands around inner loops into their statements, so
   that those loops join the nest. Each statement still runs only where the test holds. */
#include "ast/flow/effects.h"
#include "ast/flow/liveness.h"
#include "ast/rewrite/blocks.h"
#include "loopir/lift/region_edit.h"
#include "loopir/ops/relift.h"

typedef struct {
  Arena *arena;
  Rewriter *rewriter;
  const Region *region;
  const Node *last;   /* the statement with which the code behind the present test ends */
  const Node *behind; /* that code, both branches of it */
} Sinker;

static const Node *parsed(const Node *node) { return node->original ? node->original : node; }

static bool is_lifted(const Region *region, const Node *loop) {
  for (int l = 0; l < region->loop_count; l++)
    if (region->loops[l]->node == parsed(loop)) return true;
  return false;
}

static bool has_lifted_loop(const Region *region, const Node *node) {
  for (int k = 0; node && k < node->kid_count; k++)
    if (has_lifted_loop(region, node->kids[k])) return true;
  return node && node_is_loop(node) && is_lifted(region, node);
}

static bool has_jump(const Node *code) {
  static const NodeKind JUMPS[] = {NODE_BREAK, NODE_CONTINUE, NODE_GOTO, NODE_RETURN, NODE_LABEL, NODE_CASE};
  for (int j = 0; j < COUNT_OF(JUMPS); j++)
    if (node_contains(code, JUMPS[j])) return true;
  return false;
}

static const Node *placed(Arena *arena, const Node *node, Nodes statements) {
  Node *copy = COPY(arena, Node, node);
  if (statements.count)
    copy->where = (Span){statements.items[0]->where.begin, statements.items[statements.count - 1]->where.end};
  return copy;
}

static const Node *block_at(const Sinker *s, Nodes statements, Nodes place) {
  return placed(s->arena, block_of(s->arena, s->region->unit, statements), place);
}

static const Node *negation(Arena *arena, const Node *test) {
  const Node *bare = node_without_parens(test);
  if (test->macro || bare->macro || (bare->op != OP_EQ && bare->op != OP_NE))
    return node_unary(arena, OP_NOT, type_integer(4, true), test);
  return node_binary(arena, bare->op == OP_EQ ? OP_NE : OP_EQ, bare->type, bare->kids[0], bare->kids[1]);
}

/* Whether the test gives the same answer anywhere behind it, and raises no flag that a loop without
   iterations would lose. */
static bool may_repeat(const Sinker *s, const Node *node) {
  for (int k = 0; k < node->kid_count; k++)
    if (!may_repeat(s, node->kids[k])) return false;
  if (node->kind == NODE_VAR) return flow_is_private(node->var) && !flow_assigns(s->behind, node->var);
  if (node->kind == NODE_CAST) return node->is_implicit && node->type->kind == node->kids[0]->type->kind;
  if (node->op >= OP_LT && node->op <= OP_GE) return node->kids[0]->type->kind == TYPE_INTEGER;
  return node->kind == NODE_INTEGER || node->kind == NODE_FLOAT || node->kind == NODE_PAREN ||
         node->op == OP_NOT || (node->op >= OP_EQ && node->op <= OP_LOGICAL_OR);
}

static bool is_literal(const Node *node) {
  node = node_without_conversions(node);
  return node->kind == NODE_INTEGER || node->kind == NODE_FLOAT;
}

static const Node *with_plain_literals(const Node *node, void *context) {
  (void)context;
  return node->kind == NODE_CAST && is_literal(node) ? node_without_conversions(node) : NULL;
}

/* The counters of the loops that the test has moved through. */
typedef struct Counters {
  const Var *variable;
  const struct Counters *outer;
} Counters;

/* Whether a part of a loop's header may also be evaluated where the test fails. */
static bool is_harmless(const Sinker *s, const Counters *counters, const Node *node) {
  if (!node) return true;
  for (int k = 0; k < node->kid_count; k++)
    if (!is_harmless(s, counters, node->kids[k])) return false;
  if (flow_target(node)) return node_assigned_var(node) == counters->variable;
  if (node->type && (node->type->kind != TYPE_INTEGER || node->type->is_volatile)) return false;
  if (node->op == OP_MUL) return is_literal(node->kids[0]) || is_literal(node->kids[1]);
  if (node->kind != NODE_VAR) return !flow_may_trap(node) && node->op != OP_SHL && node->op != OP_SHR;
  for (const Counters *counter = counters; counter; counter = counter->outer)
    if (counter->variable == node->var) return true;
  return !flow_assigns(s->behind, node->var) && (flow_is_private(node->var) || node->type->is_const);
}

/* The variable that the loop starts, if nothing can see the value that the loop leaves in it. */
static const Var *own_counter(const Sinker *s, const Node *loop) {
  const Node *start = loop->kids[0] && loop->kids[0]->kid_count == 1 ? loop->kids[0]->kids[0] : NULL;
  if (start && start->kind == NODE_DECLARE) return start->var;
  const Var *counter = start && start->op == OP_NONE ? node_assigned_var(start) : NULL;
  if (!counter || !flow_is_private(counter) || flow_passage(s->behind, counter).is_read) return NULL;
  return flow_is_live_after(s->region->unit, s->region->function, s->last, counter) ? NULL : counter;
}

static const Node *under_test(const Sinker *s, const Counters *counters, Nodes statements, const Node *test);

static const Node *loop_under_test(const Sinker *s, const Counters *outer, const Node *loop,
                                   const Node *test) {
  Counters counters = {own_counter(s, loop), outer};
  if (!counters.variable || node_assigns(loop->kids[3], counters.variable)) return NULL;
  for (int k = 0; k < 3; k++)
    if (!is_harmless(s, &counters, loop->kids[k])) return NULL;
  const Node *body = under_test(s, &counters, block_statements(s->arena, loop->kids[3]), test);
  return body ? node_with_kid(s->arena, loop, 3, body) : NULL;
}

static bool has_real(const Node *node) {
  for (int k = 0; node && k < node->kid_count; k++)
    if (has_real(node->kids[k])) return true;
  return node && node->type && (node->type->kind == TYPE_FLOAT || node->type->kind == TYPE_COMPLEX);
}

/* An offset or a row pointer goes into its uses, where subscripts can be read through it. Not if it may raise
   a flag, as no use need be reached. */
static bool is_mere_name(const Node *declare, Nodes scope, int first) {
  const Var *variable = declare->var;
  if (variable->type->kind == TYPE_FLOAT || has_real(declare->kids[0]) || variable->type_may_change ||
      !flow_is_private(variable) || !flow_is_stable(declare->kids[0]))
    return false;
  for (int k = first; k < scope.count; k++)
    if (node_assigns(scope.items[k], variable) || flow_kills(scope.items[k], declare->kids[0]) ||
        flow_hides(scope.items[k], declare->kids[0]))
      return false;
  return true;
}

/* Adds the declarations at `index`, with initializers that are evaluated only where the test holds. */
static bool add_declarations(const Sinker *s, Nodes scope, int index, const Node *test, Nodes *result) {
  const Node *all = scope.items[index];
  for (int d = 0; d < all->kid_count; d++) {
    const Var *variable = all->kids[d]->var;
    const Node *value = all->kids[d]->kid_count ? all->kids[d]->kids[0] : NULL;
    TypeKind kind = variable->type->kind;
    if (!var_is_automatic(variable) || (kind != TYPE_INTEGER && kind != TYPE_FLOAT && kind != TYPE_POINTER) ||
        (value && value->kind == NODE_INIT_LIST))
      return false;
    if (value && all->kid_count == 1 && is_mere_name(all->kids[d], scope, index + 1)) {
      for (int k = index + 1; k < scope.count; k++)
        scope.items[k] =
            node_substitute(s->arena, scope.items[k], variable, node_cast(s->arena, variable->type, value));
      continue;
    }
    if (value && !is_literal(value)) {
      Node *zero = node_new(s->arena, NODE_CAST, variable->type,
                            (const Node *[]){node_integer(s->arena, type_integer(4, true), 0)}, 1);
      zero->is_implicit = true;
      value = node_new(s->arena, NODE_CONDITIONAL, variable->type,
                       (const Node *[]){test, node_cast(s->arena, variable->type, value), zero}, 3);
    }
    PUSH(s->arena, *result, placed(s->arena, node_declaration(s->arena, variable, value), NODES(all)));
  }
  return true;
}

static void add_tested(const Sinker *s, Nodes *waiting, const Node *test, Nodes *result) {
  if (!waiting->count) return;
  bool is_plain = waiting->count == 1 && waiting->items[0]->kind == NODE_EXPRESSION;
  const Node *action = is_plain ? waiting->items[0] : block_at(s, *waiting, *waiting);
  const Node *branch = node_new(s->arena, NODE_IF, NULL, (const Node *[]){test, action, NULL}, 3);
  PUSH(s->arena, *result, placed(s->arena, branch, *waiting));
  *waiting = (Nodes){0};
}

/* A block that does what the statements do if the test holds, and else nothing; or NULL. */
static const Node *under_test(const Sinker *s, const Counters *counters, Nodes statements, const Node *test) {
  Nodes scope = {0}, waiting = {0}, result = {0};
  for (int k = 0; k < statements.count; k++) PUSH(s->arena, scope, statements.items[k]);
  for (int k = 0; k < scope.count; k++) {
    const Node *node = scope.items[k];
    bool opens = node->kind == NODE_FOR || (node->kind == NODE_BLOCK && node_contains(node, NODE_FOR));
    if (!opens && (node->kind != NODE_DECLARATIONS || !statements_hold_for(scope, k))) {
      PUSH(s->arena, waiting, node);
      continue;
    }
    add_tested(s, &waiting, test, &result);
    if (node->kind == NODE_DECLARATIONS) {
      if (!add_declarations(s, scope, k, test, &result)) return NULL;
      continue;
    }
    node = node->kind == NODE_FOR ? loop_under_test(s, counters, node, test)
                                  : under_test(s, counters, block_statements(s->arena, node), test);
    if (!node) return NULL;
    PUSH(s->arena, result, node);
  }
  add_tested(s, &waiting, test, &result);
  return block_at(s, result, statements);
}

/* What stands for `if (test) then else otherwise`, which ends with `last`; NULL if the test must stay. */
static const Node *sunk(Sinker s, const Node *test, const Node *then, const Node *otherwise,
                        const Node *last) {
  Arena *arena = s.arena;
  s.last = last;
  s.behind = node_new(arena, NODE_IF, NULL, (const Node *[]){test, then, otherwise}, 3);
  if (!node_contains(s.behind, NODE_FOR) || has_lifted_loop(s.region, s.behind) || has_jump(s.behind) ||
      flow_holds_macro_code(s.behind) || node_has_effects(test))
    return NULL;
  Nodes result = {0};
  if (!may_repeat(&s, node_rewrite(arena, test, with_plain_literals, NULL)) || flow_hides(s.behind, test)) {
    const Var *flag = rewriter_new_variable(s.rewriter, "passes", type_integer(4, true));
    Op op = node_without_parens(test)->op;
    bool is_truth = !test->macro && ((op >= OP_LT && op <= OP_LOGICAL_OR) || op == OP_NOT);
    const Node *truth = is_truth ? test : negation(arena, negation(arena, test));
    PUSH(arena, result, placed(arena, node_declaration(arena, flag, truth), NODES(test)));
    test = node_var(arena, flag);
  }
  for (int side = 0; side < 1 + (otherwise != NULL); side++) {
    const Node *branch = under_test(&s, NULL, block_statements(arena, side ? otherwise : then),
                                    side ? negation(arena, test) : test);
    if (!branch) return NULL;
    PUSH(arena, result, branch);
  }
  return block_at(&s, result, NODES(then, last));
}

/* `if (test) continue;` stands around the rest of a loop's body. */
static const Node *without_skip(const Sinker *s, const Node *body) {
  Nodes all = block_statements(s->arena, body), before = {0};
  for (int k = 0; k + 1 < all.count; k++) {
    Nodes rest = {all.items + k + 1, all.count - k - 1};
    const Node *changed = statement_is_skip(all.items[k]) && !flow_holds_macro_code(all.items[k])
                              ? sunk(*s, negation(s->arena, all.items[k]->kids[0]), block_at(s, rest, rest),
                                     NULL, all.items[all.count - 1])
                              : NULL;
    PUSH(s->arena, before, changed ? changed : all.items[k]);
    if (changed) return block_at(s, before, all);
  }
  return NULL;
}

static const Node *sink_in(const Node *node, void *context) {
  const Sinker *s = context;
  if (!node_is_statement(node) || (node_is_loop(node) && !is_lifted(s->region, node))) return node;
  if (node->kind == NODE_IF && !has_lifted_loop(s->region, node)) {
    const Node *changed = sunk(*s, node->kids[0], node->kids[1], node->kids[2], node);
    return changed ? changed : node;
  }
  const Node *body = node->kind == NODE_FOR ? without_skip(s, node->kids[3]) : NULL;
  return body ? node_with_kid(s->arena, node, 3, body) : NULL;
}

static const Node *sink_tests(Rewriter *rewriter, const Node *loop, Refusal *why) {
  Sinker sinker = {rewriter->arena, rewriter, &((RegionEdit *)rewriter->owner)->region};
  const Node *changed = node_rewrite(rewriter->arena, loop, sink_in, &sinker);
  if (changed != loop) return changed;
  refuse(rewriter->arena, why, REASON_NOT_APPLICABLE, loop->where,
         "no test of data here can move into the loops behind it");
  return NULL;
}

static bool has_untested_for(const Node *node) {
  if (!node || !node_is_statement(node) || node->kind == NODE_IF) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (has_untested_for(node->kids[k])) return true;
  return node->kind == NODE_FOR;
}

static bool may_predicate(const State *state) { return relift_may_apply(state, "Predicate", sink_tests); }

static bool predicate(Attempt *attempt, State *state) {
  State after = *state;
  if (!relift(attempt, &after, "Predicate", sink_tests)) return false;
  const Region *region = nest_region(after.nest);
  /* Only a loop that is counted is sure to end where the test fails. */
  bool are_counted = region->loop_count > nest_region(state->nest)->loop_count;
  FOR_EACH_BIT (s, state_loop(&after)->statements)
    are_counted &= !has_untested_for(region->statements[s].body);
  if (!are_counted) return step_refuse(attempt, state, "the loops behind the test would still be kept whole");
  *state = after;
  return true;
}

const Operator OPERATOR_PREDICATE = {
    "Predicate",          "move a test of data into the statements of the loops behind it",
    .changes_body = true, .lifts_again = true,
    .apply = predicate,   .may_apply = may_predicate};
