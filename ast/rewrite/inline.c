#include "ast/flow/anticipation.h"
#include "ast/flow/effects.h"
#include "ast/node.h"
#include "ast/print.h"
#include "ast/rewrite/callee.h"
#include "ast/rewrite/returns.h"
#include "ast/rewrite/rewrite.h"

enum { MAX_ADDED_NODES = 4000, MAX_NESTED_CALLS = 6, MAX_RECURSION = 2, MAX_SUBSTITUTED_NODES = 8 };

/* The calls whose bodies are being copied, innermost first. */
typedef struct Frame {
  const Function *callee;
  const struct Frame *caller;
} Frame;

typedef struct {
  Rewriter *rewriter;
  Arena *arena;
  bool needs_loops;
  const Frame *frame;
  int added_nodes;
  Refusal *why;
} Inliner;

static void expand_statement(Inliner *inliner, const Node *statement, Nodes *out);

static bool is_user_call(const Node *node) {
  return node->kind == NODE_CALL && node->function->body && !node->function->is_from_system;
}

static bool leads_to_loop(const Node *node, int depth) {
  if (!node) return false;
  if (node_is_loop(node) ||
      (is_user_call(node) && depth > 0 && leads_to_loop(node->function->body, depth - 1)))
    return true;
  for (int k = 0; k < node->kid_count; k++)
    if (leads_to_loop(node->kids[k], depth)) return true;
  return false;
}

static bool is_place_stable(const Node *lvalue) {
  lvalue = node_without_conversions(lvalue);
  if (lvalue->kind == NODE_VAR) return true;
  for (int k = 0; k < lvalue->kid_count; k++) {
    const Node *kid = node_without_conversions(lvalue->kids[k]);
    bool is_object = kid->type->kind == TYPE_ARRAY || kid->type->kind == TYPE_RECORD;
    if (!(is_object ? is_place_stable(kid) : flow_is_stable(kid))) return false;
  }
  return lvalue->kind != NODE_CALL;
}

/* C leaves the order of operands open, so the call may move first only if no order could be told apart. */
static bool may_run_first(Arena *arena, const Node *full, const Node *call) {
  bool is_quiet = !flow_writes_memory(call);
  int unstable_arguments = 0;
  bool arguments_write = false;
  for (int k = 0; k < call->kid_count; k++) {
    unstable_arguments += !flow_is_stable(call->kids[k]);
    arguments_write |= flow_writes_memory(call->kids[k]);
  }
  if (arguments_write && unstable_arguments > 1) return false;
  const Node *rest = node_replace(arena, full, call, node_integer(arena, type_integer(4, true), 0));
  /* The items of an initializer list may assign what others read. */
  if (node_contains(rest, NODE_INIT_LIST) &&
      (flow_changes_operands(rest, call) || flow_changes_operands(call, rest)))
    return false;
  if (rest->kind != NODE_ASSIGN) return is_quiet ? !flow_writes_memory(rest) : flow_is_stable(rest);
  const Node *target = rest->kids[0], *value = rest->kids[1];
  if (is_quiet) return !flow_writes_memory(target) && !flow_writes_memory(value);
  return flow_is_stable(value) && (rest->op == OP_NONE ? is_place_stable(target) : flow_is_stable(target));
}

static const char *call_obstacle(const Inliner *inliner, const Node *full, const Node *call) {
  const Function *callee = call->function;
  int depth = 0, repeats = 0;
  for (const Frame *frame = inliner->frame; frame; frame = frame->caller) {
    depth++;
    repeats += frame->callee == callee;
  }
  /* A call from outside the region's text is one that an earlier step left. */
  if (depth == MAX_NESTED_CALLS || repeats == MAX_RECURSION ||
      (!depth && !span_contains(inliner->rewriter->site.span, call->where)))
    return "is called too deeply";
  if (inliner->added_nodes + node_size(callee->body) > MAX_ADDED_NODES)
    return "would make the loop too large";
  if (call->is_macro_fragment) return "is named by a macro";
  if (call->kid_count != callee->parameter_count) return "is called with other arguments than it declares";
  if (!may_run_first(inliner->arena, full, call))
    return "could be affected by the order of the operands around it";
  return callee_obstacle(inliner->arena, &inliner->rewriter->site, callee);
}

/* The first call in `node` that is certain to run with the full expression and can be inlined. */
static const Node *choose_call(const Inliner *inliner, const Node *full, const Node *node) {
  if (!node || node->macro) return NULL;
  if (is_user_call(node) && (!inliner->needs_loops || leads_to_loop(node->function->body, 2))) {
    const char *obstacle = call_obstacle(inliner, full, node);
    if (!obstacle) return node;
    refuse(inliner->arena, inliner->why, REASON_NOT_APPLICABLE, node->where, "`%s` %s", node->function->name,
           obstacle);
  }
  const Node *call = NULL;
  for (int k = 0; k < flow_certain_operands(node) && !call; k++)
    call = choose_call(inliner, full, node->kids[k]);
  return call;
}

/* One copy of a callee's body. */
typedef struct {
  Inliner *inliner;
  Table values; /* what takes the place of each of its variables, by address */
} Copy;

static const Var *copy_variable(Copy *copy, const Var *variable) {
  Inliner *inliner = copy->inliner;
  const Var *renamed = rewriter_copy_variable(inliner->rewriter, variable);
  table_put(inliner->arena, &copy->values, (uintptr_t)variable, node_var(inliner->arena, renamed));
  return renamed;
}

/* `*p` and `p->f` as `x` and `x.f`, where `&x` takes the place of `p`; else NULL. */
static const Node *through_address(const Copy *copy, const Node *node) {
  Arena *arena = copy->inliner->arena;
  if (node->op != OP_DEREFERENCE && !node->is_arrow) return NULL;
  const Node *pointer = node_without_parens(node->kids[0]);
  const Node *value = pointer->var ? table_get(&copy->values, (uintptr_t)pointer->var) : NULL;
  if (!value || value->op != OP_ADDRESS) return NULL;
  const Node *object = COPY(arena, Node, value->kids[0]);
  if (!node->is_arrow) return object;
  Node *member = node_new(arena, NODE_MEMBER, node->type, &object, 1);
  member->field = node->field;
  member->where = node->where;
  return member;
}

static const Node *copy_node(const Node *node, void *context) {
  Copy *copy = context;
  Arena *arena = copy->inliner->arena;
  if (node->kind == NODE_VAR) {
    const Node *value = table_get(&copy->values, (uintptr_t)node->var);
    return value ? COPY(arena, Node, value) : node;
  }
  if (node->kind != NODE_DECLARE && node->kind != NODE_DECLARATIONS && !node_is_loop(node))
    return through_address(copy, node);
  const Var *variable = node->var ? copy_variable(copy, node->var) : NULL;
  const Node **kids = NEW_ARRAY(arena, const Node *, node->kid_count);
  for (int k = 0; k < node->kid_count; k++) kids[k] = node_rewrite(arena, node->kids[k], copy_node, copy);
  Node *result = node_new(arena, node->kind, NULL, kids, node->kid_count);
  result->var = variable;
  result->where = node->where;
  if (node->kind != NODE_FOR || !kids[0] || kids[0]->kind != NODE_DECLARATIONS || kids[0]->kid_count == 1)
    return result;
  /* Generated declarations stand one to a statement, which a loop's header has no room for. */
  const Node *declarations = kids[0];
  kids[0] = NULL;
  result->kids = kids;
  return node_new(arena, NODE_BLOCK, NULL, (const Node *[]){declarations, result}, 2);
}

static const Node *unconverted(const Node *node) {
  while (node->kind == NODE_CAST && node->is_implicit && node->kids[0]->type->kind != TYPE_ARRAY)
    node = node->kids[0];
  return node;
}

static bool divides(const Node *node) {
  for (int k = 0; k < node->kid_count; k++)
    if (divides(node->kids[k])) return true;
  return node->op == OP_DIV || node->op == OP_REM;
}

static bool is_address_of_variable(const Node *node) {
  bool decays = node->kind == NODE_CAST && node->is_implicit && node->kids[0]->type->kind == TYPE_ARRAY;
  return (decays || node->op == OP_ADDRESS) && node->kids[0]->kind == NODE_VAR && !node->macro;
}

/* Whether the argument can stand wherever the parameter does. That spares a variable, and for an address it
   lets lifting see which object is meant. */
static bool may_substitute(const Node *call, int index) {
  const Var *parameter = call->function->parameters[index];
  const Type *type = parameter->type;
  const Node *argument = unconverted(call->kids[index]);
  bool is_cheap =
      argument->kind == NODE_VAR ||
      (type->kind == TYPE_INTEGER && node_size(argument) <= MAX_SUBSTITUTED_NODES && !divides(argument));
  bool is_fixed =
      is_address_of_variable(argument) ||
      (is_cheap && !parameter->type_may_change && flow_is_stable(argument) && !flow_kills(call, argument));
  bool fits = type_equal(type, argument->type) ||
              (type->kind == TYPE_POINTER && argument->type->kind == TYPE_POINTER &&
               type_equal(type->element, argument->type->element));
  return is_fixed && fits && !node_reads_bit_field(argument) && flow_is_private(parameter) &&
         !flow_assigns(call->function->body, parameter);
}

static void pass_arguments(Copy *copy, const Node *call, Nodes *out) {
  Inliner *inliner = copy->inliner;
  for (int p = 0; p < call->kid_count; p++) {
    const Var *parameter = call->function->parameters[p];
    if (may_substitute(call, p))
      table_put(inliner->arena, &copy->values, (uintptr_t)parameter, unconverted(call->kids[p]));
    else if (node_mentions(call->function->body, parameter) || node_has_effects(call->kids[p]))
      expand_statement(inliner,
                       node_declaration(inliner->arena, copy_variable(copy, parameter), call->kids[p]), out);
  }
}

/* The value of a body's only and last `return`, if it can take the place of the call. */
static const Node *direct_result(Nodes body, const Node *call) {
  const Node *last = body.count ? body.items[body.count - 1] : NULL;
  if (!last || last->kind != NODE_RETURN || !last->kids[0] || node_has_effects(last->kids[0])) return NULL;
  for (int s = 0; s + 1 < body.count; s++)
    if (node_contains(body.items[s], NODE_RETURN)) return NULL;
  const Node *value = unconverted(last->kids[0]);
  if (!type_equal(value->type, call->type) || value->type->kind == TYPE_RECORD || node_reads_bit_field(value))
    return NULL;
  return value;
}

/* Appends the callee's statements, and returns what stands for the call's value; NULL if that is not used. */
static const Node *expand_call(Inliner *inliner, const Node *call, bool is_used, Nodes *out) {
  Arena *arena = inliner->arena;
  const Function *callee = call->function;
  inliner->added_nodes += node_size(callee->body);
  Copy copy = {inliner};
  pass_arguments(&copy, call, out);
  Nodes body = block_statements(arena, node_rewrite(arena, callee->body, copy_node, &copy));
  const Node *value = is_used ? direct_result(body, call) : NULL;
  if (value) {
    body.count--;
  } else if (is_used) {
    const Var *result =
        rewriter_new_variable(inliner->rewriter, arena_format(arena, "%s_result", callee->name), call->type);
    PUSH(arena, *out, node_declaration(arena, result, NULL));
    body = without_returns(inliner->rewriter, body, result);
    value = node_var(arena, result);
  } else {
    body = without_returns(inliner->rewriter, body, NULL);
  }
  Frame frame = {callee, inliner->frame};
  inliner->frame = &frame;
  for (int s = 0; s < body.count; s++) expand_statement(inliner, body.items[s], out);
  inliner->frame = frame.caller;
  return value;
}

/* Appends what the calls in a full expression do, and returns the rest of it, or NULL if nothing is left. */
static const Node *expand_expression(Inliner *inliner, const Node *full, bool is_used, Nodes *out) {
  for (const Node *call; full && (call = choose_call(inliner, full, full));) {
    bool is_whole = !is_used && node_without_parens(full) == call;
    if (!is_whole && call->type->kind == TYPE_VOID) break;
    const Node *value = expand_call(inliner, call, !is_whole, out);
    full = value ? node_replace(inliner->arena, full, call, value) : NULL;
  }
  return full;
}

static const Node *expand_body(Inliner *inliner, const Node *body) {
  Nodes before = block_statements(inliner->arena, body), after = {0};
  int added_nodes = inliner->added_nodes;
  for (int s = 0; s < before.count; s++) expand_statement(inliner, before.items[s], &after);
  if (inliner->added_nodes == added_nodes) return body;
  return block_of(inliner->arena, inliner->rewriter->site.unit, after);
}

/* Each declarator becomes a declaration, since a later initializer may use an earlier variable. */
static void expand_declarations(Inliner *inliner, const Node *statement, Nodes *out) {
  int count = out->count, added_nodes = inliner->added_nodes;
  for (int k = 0; k < statement->kid_count; k++) {
    const Node *declare = statement->kids[k],
               *value = declare->kind == NODE_DECLARE ? declare->kids[0] : NULL;
    if (value && !node_mentions(value, declare->var)) value = expand_expression(inliner, value, true, out);
    PUSH(inliner->arena, *out, node_declaration(inliner->arena, declare->var, value));
  }
  if (inliner->added_nodes != added_nodes) return;
  out->count = count;
  PUSH(inliner->arena, *out, statement);
}

static const Node *expand_parts(Inliner *inliner, const Node *node, int first) {
  for (int k = first; k < node->kid_count; k++)
    node = node_with_kid(inliner->arena, node, k, expand_body(inliner, node->kids[k]));
  return node;
}

static void expand_statement(Inliner *inliner, const Node *statement, Nodes *out) {
  Arena *arena = inliner->arena;
  switch (statement->macro ? NODE_UNKNOWN : statement->kind) {
  case NODE_EXPRESSION: {
    const Node *rest = expand_expression(inliner, statement->kids[0], false, out);
    if (!rest) return;
    statement = node_with_kid(arena, statement, 0, rest);
    break;
  }
  case NODE_DECLARATIONS: expand_declarations(inliner, statement, out); return;
  case NODE_IF:
  case NODE_SWITCH:
    statement = node_with_kid(arena, statement, 0, expand_expression(inliner, statement->kids[0], true, out));
    statement = expand_parts(inliner, statement, 1);
    break;
  case NODE_FOR:
  case NODE_WHILE:
  case NODE_DO:
  case NODE_CASE: statement = expand_parts(inliner, statement, statement->kid_count - 1); break;
  case NODE_BLOCK: statement = expand_body(inliner, statement); break;
  default: break;
  }
  PUSH(arena, *out, statement);
}

static const Node *inline_some(Rewriter *rewriter, const Node *loop, bool needs_loops, Refusal *why) {
  Inliner inliner = {rewriter, rewriter->arena, needs_loops, .why = why};
  refuse(rewriter->arena, why, REASON_NOT_APPLICABLE, loop->where,
         "the loop has no unconditional call to a function of this file or its headers");
  const Node *result = expand_parts(&inliner, loop, loop->kid_count - 1);
  return inliner.added_nodes ? result : NULL;
}

const Node *inline_calls(Rewriter *rewriter, const Node *loop, Refusal *why) {
  return inline_some(rewriter, loop, false, why);
}

const Node *inline_calls_with_loops(Rewriter *rewriter, const Node *loop, Refusal *why) {
  return inline_some(rewriter, loop, true, why);
}
