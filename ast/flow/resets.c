#include "ast/flow/resets.h"

#include "ast/flow/constants.h"
#include "ast/flow/effects.h"
#include "ast/flow/liveness.h"
#include "ast/node.h"

#include <math.h>

/* Each step takes and returns whether the variable is certain to hold the constant. */
typedef struct {
  const Var *variable;
  Constant constant;
  const Node *loop;
  bool holds_at_start; /* of that loop's iterations */
  bool holds_at_jumps; /* at each `break` and `continue` of the innermost loop */
} Walk;

/* The constant in `variable = constant`, or in `variable = other = constant`; else NULL. */
static const Node *constant_in(const Node *value, const Var *variable, Constant *constant) {
  while (value && value->kind == NODE_ASSIGN && value->op == OP_NONE &&
         type_equal(value->type, variable->type) && !node_reads_bit_field(value->kids[0]))
    value = value->kids[1];
  return value && type_equal(value->type, variable->type) &&
                 constant_of(&(Constants){.folds_floats = true}, value, constant)
             ? value
             : NULL;
}

static bool is_the_constant(const Walk *walk, const Node *value) {
  Constant own;
  if (!constant_in(value, walk->variable, &own)) return false;
  if (own.type->kind != TYPE_FLOAT) return own.integer == walk->constant.integer;
  return own.real == walk->constant.real && !signbit(own.real) == !signbit(walk->constant.real);
}

static bool follow(Walk *walk, const Node *node, bool holds);

static bool follow_trip(Walk *walk, const Node *loop, bool holds) {
  bool is_for = loop->kind == NODE_FOR;
  if (loop->kind != NODE_DO) holds = follow(walk, loop->kids[is_for], holds);
  if (loop == walk->loop) walk->holds_at_start = holds;
  walk->holds_at_jumps = holds;
  holds = follow(walk, loop->kids[loop->kid_count - 1], holds);
  holds &= walk->holds_at_jumps;
  return loop->kind == NODE_WHILE ? holds : follow(walk, loop->kids[is_for ? 2 : 0], holds) && holds;
}

static bool follow_loop(Walk *walk, const Node *loop, bool holds) {
  bool holds_at_jumps = walk->holds_at_jumps;
  if (loop->kind == NODE_FOR) holds = follow(walk, loop->kids[0], holds);
  holds = holds && follow_trip(walk, loop, true);
  if (!holds) follow_trip(walk, loop, false);
  walk->holds_at_jumps = holds_at_jumps;
  return holds;
}

static bool follow_assignment(Walk *walk, const Node *node, bool holds) {
  if (node_assigned_var(node) == walk->variable)
    return node->op == OP_NONE && is_the_constant(walk, node->kids[1]);
  return follow(walk, node->kids[1], holds) && !flow_assigns(node->kids[0], walk->variable);
}

static bool follow(Walk *walk, const Node *node, bool holds) {
  if (!node) return holds;
  /* A thread's own copy may start with any value. */
  if (node->has_user_omp || flow_is_macro_code(node)) return walk->holds_at_jumps = false;
  if (node_is_loop(node)) return follow_loop(walk, node, holds);
  switch (node->op == OP_COMMA ? NODE_BLOCK : node->kind) {
  case NODE_EXPRESSION:
  case NODE_DECLARATIONS:
  case NODE_BLOCK:
    for (int k = 0; k < node->kid_count; k++) holds = follow(walk, node->kids[k], holds);
    return holds;
  case NODE_DECLARE:
    return node->var == walk->variable ? is_the_constant(walk, node->kids[0])
                                       : follow(walk, node->kids[0], holds);
  case NODE_ASSIGN: return follow_assignment(walk, node, holds);
  case NODE_IF: {
    holds = follow(walk, node->kids[0], holds);
    bool after_then = follow(walk, node->kids[1], holds);
    return follow(walk, node->kids[2], holds) && after_then;
  }
  default:
    holds = holds && !flow_assigns(node, walk->variable) && !flow_holds_macro_code(node);
    if (node_contains(node, NODE_BREAK) || node_contains(node, NODE_CONTINUE)) walk->holds_at_jumps &= holds;
    return holds;
  }
}

typedef struct {
  Walk walk;
  const Node *value;
} Search;

static bool find_last_reset(const Node *node, void *context) {
  Search *search = context;
  Constant constant;
  bool assigns =
      node->kind == NODE_ASSIGN && node->op == OP_NONE && node_assigned_var(node) == search->walk.variable;
  const Node *value = assigns ? constant_in(node->kids[1], search->walk.variable, &constant) : NULL;
  if (value) {
    search->value = value;
    search->walk.constant = constant;
  }
  return true;
}

const Node *flow_value_at_each_start(const Unit *unit, const Function *function, const Node *loop,
                                     const Var *variable) {
  Search search = {{variable, .loop = loop}};
  node_visit(loop, find_last_reset, &search);
  if (!search.value || !flow_is_private(variable) || node_contains(function->body, NODE_LABEL) ||
      flow_is_named_in_hidden_code(unit, function, variable->name) ||
      flow_is_named_unseen(unit, function->body, variable->name))
    return NULL;
  follow(&search.walk, function->body, false);
  return search.walk.holds_at_start ? search.value : NULL;
}
