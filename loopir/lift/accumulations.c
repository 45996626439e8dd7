#include "loopir/lift/accumulations.h"

#include "ast/flow/library.h"
#include "ast/node.h"

static Update update_of(Op op) {
  switch (op) {
  case OP_ADD:
  case OP_SUB: return UPDATE_ADD;
  case OP_MUL: return UPDATE_MULTIPLY;
  case OP_AND: return UPDATE_AND;
  case OP_OR: return UPDATE_OR;
  case OP_XOR: return UPDATE_XOR;
  default: return UPDATE_NONE;
  }
}

static bool is_integer(const Type *type) { return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL; }

/* Whether `wide` has every value of `narrow`. */
static bool type_holds(const Type *wide, const Type *narrow) {
  if (wide->kind == TYPE_FLOAT) return narrow->kind == TYPE_FLOAT && narrow->size <= wide->size;
  if (!is_integer(narrow) || (narrow->is_signed && !wide->is_signed)) return false;
  return wide->is_signed == narrow->is_signed ? narrow->size <= wide->size : narrow->size < wide->size;
}

/* Records `node` as a use of the accumulator if it is one. */
static bool take_use(Accumulation *a, const Node *node) {
  node = node_without_conversions(node);
  if (!node_equal(node, a->uses[0])) return false;
  a->uses[a->use_count++] = node;
  return true;
}

static bool take_term(Accumulation *a, const Node *value, bool is_subtracted) {
  const Type *type = value ? node_without_conversions(value)->type : a->uses[0]->type;
  bool is_float_term = type->kind == TYPE_FLOAT && a->uses[0]->type->kind == TYPE_FLOAT;
  if (a->term_count == MAX_ACCUMULATED_TERMS || !(is_integer(type) || is_float_term)) return false;
  a->terms[a->term_count++] = (Term){value, is_subtracted};
  return true;
}

/* Matches a tree of one kind of operator with the accumulator as a leaf that is not subtracted. */
static bool take_chain(Accumulation *a, const Node *node) {
  if (take_use(a, node)) return true;
  node = node_without_conversions(node);
  if (node->kind != NODE_BINARY || node->macro || update_of(node->op) != a->kind) return false;
  Accumulation before = *a;
  if (take_chain(a, node->kids[0]) && take_term(a, node->kids[1], node->op == OP_SUB)) return true;
  *a = before;
  return node->op != OP_SUB && take_chain(a, node->kids[1]) && take_term(a, node->kids[0], false);
}

static bool is_ordering(const Node *node) {
  return node->kind == NODE_BINARY && node->op >= OP_LT && node->op <= OP_GE;
}

/* Matches `condition` as a comparison after which `value` replaces the accumulator, if it has this `outcome`.
 */
static bool take_comparison(Accumulation *a, const Node *condition, bool outcome, const Node *value) {
  condition = node_without_conversions(condition);
  value = node_without_conversions(value);
  if (!is_ordering(condition) || !type_holds(a->uses[0]->type, value->type) || node_has_effects(a->uses[0]))
    return false;
  for (int side = 0; side < 2; side++) {
    if (!node_equal(node_without_conversions(condition->kids[side]), value) ||
        !take_use(a, condition->kids[1 - side]))
      continue;
    bool left_is_greater = (condition->op == OP_GT || condition->op == OP_GE) == outcome;
    a->kind = left_is_greater == (side == 0) ? UPDATE_MAX : UPDATE_MIN;
    return take_term(a, value, false);
  }
  return false;
}

static bool take_choice(Accumulation *a, const Node *choice) {
  for (int kept = 1; kept <= 2; kept++)
    if (take_use(a, choice->kids[kept]))
      return take_comparison(a, choice->kids[0], kept == 2, choice->kids[3 - kept]);
  return false;
}

static const Node *only_statement(const Node *statement) {
  while (statement && statement->kind == NODE_BLOCK && statement->kid_count == 1)
    statement = statement->kids[0];
  return statement;
}

/* Whether a function of two arguments returns the lesser or the greater. */
static Update extreme_of(Arena *arena, const Function *function, const Type *type) {
  if (function->is_from_system) {
    LibraryResult result = library_function(function).result;
    if (type->kind != TYPE_FLOAT || (result != RESULT_GREATER && result != RESULT_LESSER)) return UPDATE_NONE;
    return result == RESULT_GREATER ? UPDATE_MAX : UPDATE_MIN;
  }
  const Node *body = only_statement(function->body);
  if (!body || body->kind != NODE_RETURN || !body->kids[0] || function->parameter_count != 2 ||
      !type_equal(function->result, type))
    return UPDATE_NONE;
  for (int p = 0; p < 2; p++)
    if (!type_equal(function->parameters[p]->type, type) || function->parameters[p]->type_may_change)
      return UPDATE_NONE;
  const Node *choice = node_without_conversions(body->kids[0]);
  Accumulation inner = {.uses = {node_var(arena, function->parameters[0])}, .use_count = 1};
  bool matches = choice->kind == NODE_CONDITIONAL && take_choice(&inner, choice) &&
                 inner.terms[0].value->var == function->parameters[1];
  return matches ? inner.kind : UPDATE_NONE;
}

static bool take_call(Arena *arena, Accumulation *a, const Node *call) {
  if (call->kid_count != 2) return false;
  a->kind = extreme_of(arena, call->function, a->uses[0]->type);
  for (int side = 0; a->kind && side < 2; side++)
    if (take_use(a, call->kids[side])) return take_term(a, call->kids[1 - side], false);
  return false;
}

static bool take_assignment(Arena *arena, Accumulation *a, const Node *node) {
  if (node->kind == NODE_UNARY) {
    a->kind = UPDATE_ADD;
    return take_term(a, NULL, node->op == OP_PRE_DECREMENT || node->op == OP_POST_DECREMENT);
  }
  if (node->op != OP_NONE) {
    a->kind = update_of(node->op);
    return a->kind && take_term(a, node->kids[1], node->op == OP_SUB);
  }
  const Node *value = node_without_conversions(node->kids[1]);
  if (node_has_effects(a->uses[0])) return false;
  if (value->kind == NODE_CONDITIONAL) return !node_has_effects(value) && take_choice(a, value);
  if (value->kind == NODE_CALL) return take_call(arena, a, value);
  a->kind = value->kind == NODE_BINARY ? update_of(value->op) : UPDATE_NONE;
  return a->kind && take_chain(a, value);
}

static bool is_small(const Node *term) {
  if (!term) return true;
  term = node_without_conversions(term);
  return term->type->size < 4 || is_ordering(term) ||
         (term->kind == NODE_INTEGER && !term->macro && term->value >= 0 && term->value < 1 << 16);
}

static bool may_overflow(const Accumulation *a) {
  const Type *type = a->uses[0]->type;
  if (type->kind == TYPE_FLOAT || (a->kind != UPDATE_ADD && a->kind != UPDATE_MULTIPLY)) return false;
  if (type->is_signed || (type->size < 4 && a->kind == UPDATE_MULTIPLY)) return true;
  /* An unsigned accumulator is converted to a signed type that is wider, which includes int. */
  for (const Term *term = a->terms; term < a->terms + a->term_count; term++)
    if (!is_small(term->value) && term->value->type->is_signed && term->value->type->size > type->size)
      return true;
  return false;
}

int accumulation_sign(const Accumulation *sum) {
  int sign = sum->terms[0].is_subtracted ? -1 : 1;
  for (const Term *term = sum->terms; term < sum->terms + sum->term_count; term++) {
    const Node *value = term->value ? node_without_conversions(term->value) : NULL;
    if (!is_small(value) || (value && value->type->size < 4 && value->type->is_signed) ||
        term->is_subtracted != (sign < 0))
      return 0;
  }
  return sign;
}

typedef struct {
  Arena *arena;
  Accumulations found;
} Finder;

static bool begin(Accumulation *a, const Node *node) {
  if (node->kind != NODE_ASSIGN && !(node->kind == NODE_UNARY && node->op >= OP_PRE_INCREMENT)) return false;
  *a = (Accumulation){.expression = node, .uses = {node_without_parens(node->kids[0])}, .use_count = 1};
  const Type *type = a->uses[0]->type;
  return type->kind == TYPE_FLOAT || (type->kind == TYPE_INTEGER && !type->is_enum && type->size <= 8);
}

static void find_in_unused_value(Finder *finder, const Node *node) {
  node = node_without_parens(node);
  Accumulation a;
  if (node->kind == NODE_BINARY && node->op == OP_COMMA) {
    find_in_unused_value(finder, node->kids[0]);
    find_in_unused_value(finder, node->kids[1]);
  } else if (begin(&a, node) && take_assignment(finder->arena, &a, node)) {
    a.may_overflow = may_overflow(&a);
    PUSH(finder->arena, finder->found, a);
  }
}

/* `if (x > m) m = x;` */
static bool find_guarded_store(Finder *finder, const Node *branch) {
  const Node *store = only_statement(branch->kids[1]);
  if (branch->kids[2] || !store || store->kind != NODE_EXPRESSION || node_has_effects(branch->kids[0]))
    return false;
  store = node_without_parens(store->kids[0]);
  Accumulation a;
  if (store->op != OP_NONE || !begin(&a, store) ||
      !take_comparison(&a, branch->kids[0], true, store->kids[1]))
    return false;
  PUSH(finder->arena, finder->found, a);
  return true;
}

static bool find_in_statement(const Node *node, void *context) {
  if (node->kind == NODE_EXPRESSION) find_in_unused_value(context, node->kids[0]);
  return node_is_statement(node) && !(node->kind == NODE_IF && find_guarded_store(context, node));
}

Accumulations accumulations_in(Arena *arena, const Node *statement) {
  Finder finder = {arena};
  node_visit(statement, find_in_statement, &finder);
  return finder.found;
}
