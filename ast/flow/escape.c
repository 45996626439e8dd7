#include "ast/flow/escape.h"

#include "ast/flow/effects.h"
#include "ast/flow/library.h"
#include "ast/flow/liveness.h"
#include "ast/flow/sharing.h"
#include "ast/node.h"
#include "ast/parts.h"
#include "ast/variable_arrays.h"

static bool is_alias(const Escape *escape, const Var *variable) {
  for (int a = 0; a < escape->alias_count; a++)
    if (escape->aliases[a] == variable) return true;
  return false;
}

static bool points_into(const Escape *escape, const Node *node);

static bool is_part(const Escape *escape, const Node *place) {
  if (place->kind == NODE_VAR) return place->var == escape->variable;
  if (place->kind == NODE_INDEX || place->op == OP_DEREFERENCE || place->is_arrow)
    return points_into(escape, place->kids[0]);
  bool selects = place->kind == NODE_PAREN || place->kind == NODE_MEMBER || place->op == OP_REAL ||
                 place->op == OP_IMAGINARY;
  return selects && is_part(escape, place->kids[0]);
}

static bool points_into(const Escape *escape, const Node *node) {
  if (!node || !node->type || node->type->kind != TYPE_POINTER) return false;
  if (escape->pointer && node_equal(node, escape->pointer)) return true;
  switch (node->kind) {
  case NODE_VAR: return is_alias(escape, node->var);
  case NODE_CAST:
    return (node->kids[0]->type->kind == TYPE_ARRAY ? is_part : points_into)(escape, node->kids[0]);
  case NODE_UNARY:
    if (node->op == OP_ADDRESS) return is_part(escape, node->kids[0]);
    return node->op != OP_DEREFERENCE && points_into(escape, node->kids[0]);
  case NODE_PAREN: return points_into(escape, node->kids[0]);
  case NODE_ASSIGN:
  case NODE_BINARY:
    return points_into(escape, node->kids[1]) || (node->op != OP_COMMA && points_into(escape, node->kids[0]));
  case NODE_CALL: /* memcpy and memset return their first argument. */
    return node->function->is_from_system && node->kid_count && points_into(escape, node->kids[0]);
  default: return false;
  }
}

static bool add_alias(Escape *escape, const Var *variable) {
  if (is_alias(escape, variable)) return true;
  if (!flow_is_private(variable) || variable->type->kind != TYPE_POINTER ||
      escape->alias_count == MAX_ALIASES)
    return false;
  escape->aliases[escape->alias_count++] = variable;
  return true;
}

static bool may_pass(Escape *escape, const Node *call, int argument) {
  const Function *callee = call->function;
  LibraryEffect effect = library_function(callee).effect;
  if (effect == LIBRARY_FREES) return escape->may_test;
  if (callee->is_from_system) return effect != LIBRARY_UNKNOWN && effect != LIBRARY_EXPECT;
  if (!callee->body || callee->is_replaceable || argument >= callee->parameter_count) return false;
  int index = 0;
  while (index < escape->callee_count && escape->callees[index] != callee) index++;
  if (index == MAX_ESCAPE_CALLEES) return false;
  if (index == escape->callee_count) escape->callees[escape->callee_count++] = callee;
  return add_alias(escape, callee->parameters[argument]);
}

/* Whether `node` keeps to itself the address that one of its kids gives. */
static bool may_take(Escape *escape, const Node *node, int kid) {
  switch (node->kind) {
  case NODE_EXPRESSION:
  case NODE_PAREN:
  case NODE_INDEX:
  case NODE_MEMBER: return true;
  case NODE_UNARY: return node->op == OP_NOT ? escape->may_test : node->op != OP_ADDRESS;
  case NODE_CAST:
    return node->type->kind == TYPE_POINTER || node->type->kind == TYPE_VOID ||
           (node->type->kind == TYPE_BOOL && escape->may_test);
  case NODE_BINARY:
    if (node->type->kind == TYPE_POINTER || node->op == OP_COMMA || escape->may_test) return true;
    return node->op < OP_LOGICAL_AND && points_into(escape, node->kids[!kid]);
  case NODE_ASSIGN: return !kid || add_alias(escape, node_assigned_var(node));
  case NODE_DECLARE: return add_alias(escape, node->var);
  case NODE_CALL: return may_pass(escape, node, kid);
  case NODE_FOR: return kid == 2;
  case NODE_IF:
  case NODE_ASSERT: return escape->may_test;
  default: return false;
  }
}

/* A task may run at any time, and a cleanup function runs where no call is written. */
static bool is_used_out_of_turn(const Node *node, const Var *variable) {
  if (!variable) return false;
  bool may_clean_up = node->kind == NODE_UNKNOWN && node->kid_count && node->kids[0] &&
                      node->kids[0]->kind == NODE_DECLARATIONS && !declares_variable_arrays(node);
  return flow_is_task_with(node, variable) || (may_clean_up && node_declares(node, variable));
}

static bool leaks(Escape *escape, const Node *node) {
  if (!node) return false;
  if (is_used_out_of_turn(node, escape->pointer ? escape->pointer->var : escape->variable)) return true;
  for (int a = 0; a < escape->alias_count; a++)
    if (flow_is_task_with(node, escape->aliases[a])) return true;
  for (int k = 0; k < node->kid_count; k++) {
    const Node *kid = node->kids[k];
    if (kid && node->kind == NODE_UNKNOWN && is_part(escape, kid)) return true;
    if ((points_into(escape, kid) && !may_take(escape, node, k)) || leaks(escape, kid)) return true;
  }
  return false;
}

bool flow_escapes(Escape *escape, const Node *code) {
  for (int known = -1; known != escape->alias_count;) {
    known = escape->alias_count;
    if (leaks(escape, code)) return true;
    for (int c = 0; c < escape->callee_count; c++)
      if (leaks(escape, escape->callees[c]->body)) return true;
  }
  return false;
}

bool flow_escapes_by_binding(Escape *escape, const Var *alias, const Node *value) {
  return flow_escapes(escape, value) || (points_into(escape, value) && !add_alias(escape, alias));
}

static const Node *without_casts(const Node *node) {
  while (node->kind == NODE_CAST || node->kind == NODE_PAREN) node = node->kids[0];
  return node;
}

/* The value that this very node gives the variable, or NULL. A step counts as a value. */
static const Node *value_given(const Node *node, const Var *variable) {
  if (node->kind == NODE_DECLARE && node->var == variable) return node->kids[0];
  if (node_assigned_var(node) != variable) return NULL;
  return node->op == OP_NONE ? node->kids[1] : node;
}

typedef struct {
  const Var *pointer;
  const Node *value;
  int count;
} Definitions;

static bool note_definition(const Node *node, void *context) {
  Definitions *definitions = context;
  const Node *value = value_given(node, definitions->pointer);
  if (value) value = without_casts(value);
  if (!value || (value->kind == NODE_INTEGER && !value->value)) return true;
  definitions->value = value;
  definitions->count++;
  return true;
}

static bool evaluates(const Node *node, const Node *part) {
  if (!node || node == part) return node != NULL;
  bool branches = node->kind == NODE_IF || node->kind == NODE_CONDITIONAL || node->op == OP_LOGICAL_AND ||
                  node->op == OP_LOGICAL_OR;
  if (node_is_loop(node) || node->kind == NODE_BLOCK || node->kind == NODE_SWITCH) return false;
  for (int k = 0; k < (branches ? 1 : node->kid_count); k++)
    if (evaluates(node->kids[k], part)) return true;
  return false;
}

/* Whether a statement of a block around `place` evaluates `part` on the way there. */
static bool precedes(const Node *node, const Node *part, Span place) {
  for (int k = 0; k < node->kid_count; k++) {
    const Node *kid = node->kids[k];
    if (!kid) continue;
    if (span_contains(kid->where, place)) return precedes(kid, part, place);
    if (node->kind == NODE_BLOCK && kid->where.end <= place.begin && evaluates(kid, part)) return true;
  }
  return false;
}

const Node *flow_sole_allocation(const Function *function, const Var *pointer, Span place) {
  if (!flow_is_private(pointer) || pointer->storage != STORAGE_LOCAL) return NULL;
  Definitions definitions = {pointer};
  node_visit(function->body, note_definition, &definitions);
  const Node *call = definitions.value;
  bool allocates = definitions.count == 1 && call->kind == NODE_CALL &&
                   library_function(call->function).effect == LIBRARY_ALLOCATES;
  return allocates && precedes(function->body, call, place) ? call : NULL;
}

typedef struct {
  const Escape *object;
  Span place;
  uint32_t first_again; /* what stands from here on may run after `place` */
  bool is_used;
} Uses;

static bool find_repetition(const Node *node, void *context) {
  Uses *uses = context;
  bool repeats = node->kind == NODE_LABEL || (node_is_loop(node) && span_contains(node->where, uses->place));
  if (repeats && node->where.begin < uses->first_again) uses->first_again = node->where.begin;
  return true;
}

static bool find_use(const Node *node, void *context) {
  Uses *uses = context;
  const Escape *object = uses->object;
  if (span_exists(node->where) && span_contains(uses->place, node->where)) return false;
  bool may_follow = !span_exists(node->where) || node->where.end > uses->first_again;
  bool is_handed_on = false;
  for (int k = 0; k < node->kid_count; k++) {
    if (!points_into(object, node->kids[k])) continue;
    uses->is_used |= node->kind == NODE_DECLARE || (node->kind == NODE_ASSIGN && k);
    is_handed_on |= node->kind == NODE_CALL && library_function(node->function).effect != LIBRARY_FREES;
  }
  uses->is_used |= may_follow && (is_handed_on || (node->type && is_part(object, node)));
  return true;
}

bool flow_object_is_shared(const Unit *unit, const Function *function, Span place, Escape object,
                           bool reads_again) {
  const Var *variable = object.variable ? object.variable : object.pointer->var;
  bool is_static = variable->storage == STORAGE_STATIC;
  if (!(var_is_automatic(variable) || is_static) || flow_is_shared_by_threads(function, place, variable) ||
      flow_is_named_in_hidden_code(unit, function, variable->name) ||
      flow_is_named_unseen(unit, function->body, variable->name))
    return true;
  object.may_test = true;
  if (flow_escapes(&object, function->body)) return true;
  Uses uses = {&object, place, is_static ? 0 : place.begin};
  node_visit(function->body, find_repetition, &uses);
  node_visit(function->body, find_use, &uses);
  return uses.is_used || (reads_again && uses.first_again < place.begin);
}
