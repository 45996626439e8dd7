/* "Not negative" here means +0 or more, or a NaN. It leaves out -0, since 1 / -0 is negative. */
#include "loopir/analysis/square_roots.h"

#include "ast/flow/effects.h"
#include "ast/flow/library.h"
#include "ast/parts.h"

enum { MAX_STEPS = 20000 };

typedef struct {
  Arena *arena;
  const Region *region;
  /* Taken as not negative while their stores are checked, which is an induction over the stores that ran. */
  LIST(const Var *) variables;
  LIST(int) arrays;
  Nodes pins;
  int steps;
} Prover;

static bool is_not_negative(Prover *p, const Statement *statement, const Node *node);

static bool is_stored_not_negative(Prover *p, const Statement *statement, const Node *store) {
  bool keeps_sign = store->op == OP_NONE || store->op == OP_ADD || store->op == OP_MUL || store->op == OP_DIV;
  return store->kind == NODE_ASSIGN && keeps_sign && is_not_negative(p, statement, store->kids[1]);
}

static const Node *store_to(const Node *code, const Node *place) {
  if (!code || flow_target(code) == place) return code;
  const Node *store = NULL;
  for (int k = 0; k < code->kid_count && !store; k++) store = store_to(code->kids[k], place);
  return store;
}

static bool stores_are_not_negative(Prover *p, const Statement *statement, const Access *read) {
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
    if (a->array != read->array) continue;
    if (!type_equal(a->type, read->type)) return false;
    if (!a->writes) continue;
    const Node *store = a->node ? store_to(statement->body, node_without_parens(a->node)) : NULL;
    if (!store || !is_stored_not_negative(p, statement, store)) return false;
  }
  return true;
}

/* A temporary holds only what the region has stored in it. */
static bool temporary_is_not_negative(Prover *p, const Access *read) {
  const Region *region = p->region;
  if (!region->arrays[read->array].is_temporary) return false;
  for (int a = 0; a < p->arrays.count; a++)
    if (p->arrays.items[a] == read->array) return true;
  PUSH(p->arena, p->arrays, read->array);
  for (int s = 0; s < region->statement_count; s++)
    if (!stores_are_not_negative(p, &region->statements[s], read)) return false;
  return true;
}

static bool keeps_not_negative(Prover *p, const Statement *statement, const Node *code, const Var *variable) {
  if (!code) return true;
  if (code->kind == NODE_DECLARE && code->var == variable && code->kid_count && code->kids[0])
    return is_not_negative(p, statement, code->kids[0]) &&
           keeps_not_negative(p, statement, code->kids[0], variable);
  if (node_assigned_var(code) == variable && !is_stored_not_negative(p, statement, code)) return false;
  for (int k = 0; k < code->kid_count; k++)
    if (!keeps_not_negative(p, statement, code->kids[k], variable)) return false;
  return true;
}

/* Only a local of the statement has all of its stores in sight. */
static bool local_is_not_negative(Prover *p, const Statement *statement, const Var *variable) {
  if (!flow_is_private(variable) || variable->storage != STORAGE_LOCAL) return false;
  for (int v = 0; v < p->variables.count; v++)
    if (p->variables.items[v] == variable) return true;
  PUSH(p->arena, p->variables, variable);
  return node_declares(statement->body, variable) &&
         keeps_not_negative(p, statement, statement->body, variable);
}

static bool is_positive_literal(const Node *node) {
  node = node_without_conversions(node);
  return (node->kind == NODE_FLOAT && node->real > 0) || (node->kind == NODE_INTEGER && node->value > 0);
}

/* -D may give it any other value. */
static bool pin_positive(Prover *p, const Node *macro) {
  if (!is_positive_literal(macro)) return false;
  const Type *plain = type_integer(4, true);
  PUSH(p->arena, p->pins, node_binary(p->arena, OP_GT, plain, macro, node_integer(p->arena, plain, 0)));
  return true;
}

static bool call_is_not_negative(Prover *p, const Statement *statement, const Node *call) {
  LibraryFunction known = library_function(call->function);
  return known.result == RESULT_NOT_NEGATIVE || (known.lowering == LOWERED_SQUARE_ROOT && call->kid_count &&
                                                 is_not_negative(p, statement, call->kids[0]));
}

static bool binary_is_not_negative(Prover *p, const Statement *statement, const Node *node) {
  if (node->op == OP_MUL && node_equal(node->kids[0], node->kids[1]) && !node_has_effects(node)) return true;
  return (node->op == OP_ADD || node->op == OP_MUL || node->op == OP_DIV) &&
         is_not_negative(p, statement, node->kids[0]) && is_not_negative(p, statement, node->kids[1]);
}

static bool is_not_negative(Prover *p, const Statement *statement, const Node *node) {
  if (p->steps++ > MAX_STEPS || node->is_macro_fragment) return false;
  if (node->macro) return pin_positive(p, node);
  if (node->kind == NODE_INTEGER) return !node->is_symbolic && node->value >= 0;
  if (node->type->kind != TYPE_FLOAT) return false;
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++)
    if (a->node == node) return temporary_is_not_negative(p, a);
  switch (node->kind) {
  case NODE_FLOAT: return node->real >= 0;
  case NODE_PAREN:
  case NODE_CAST: return is_not_negative(p, statement, node->kids[0]);
  case NODE_VAR: return local_is_not_negative(p, statement, node->var);
  case NODE_CALL: return call_is_not_negative(p, statement, node);
  case NODE_BINARY: return binary_is_not_negative(p, statement, node);
  case NODE_CONDITIONAL:
    return node->kids[1] && is_not_negative(p, statement, node->kids[1]) &&
           is_not_negative(p, statement, node->kids[2]);
  default: return false;
  }
}

bool square_root_is_safe(Arena *arena, const Region *region, const Statement *statement, const Node *node,
                         Nodes *pins) {
  if (node->kind != NODE_CALL || library_function(node->function).lowering != LOWERED_SQUARE_ROOT)
    return false;
  /* A macro for the callee, as in tgmath.h, may pick another precision in another build. */
  const Node *parsed = node->original ? node->original : node;
  bool is_written_plainly = span_exists(parsed->span) && !node->name && !node->macro;
  if (!is_written_plainly || node->kid_count != 1 || node->type->size > 8) return false;
  Prover prover = {arena, region};
  if (!is_not_negative(&prover, statement, node->kids[0])) return false;
  for (int k = 0; pins && k < prover.pins.count; k++) PUSH(arena, *pins, prover.pins.items[k]);
  return true;
}

bool value_is_not_negative(Arena *arena, const Region *region, const Statement *statement, const Node *node) {
  Prover prover = {arena, region};
  return is_not_negative(&prover, statement, node) && !prover.pins.count;
}
