#include "ast/build.h"

const Type *type_int(void) { return type_integer(4, true); }

const Type *type_double(void) {
  static const Type DOUBLE = {
      .kind = TYPE_FLOAT, .size = 8, .is_signed = true, .spelling = "double", .canonical = "double"};
  return &DOUBLE;
}

const Type *type_other(void) {
  static const Type OTHER = {.kind = TYPE_OTHER, .spelling = "", .canonical = ""};
  return &OTHER;
}

static Node *build(Arena *arena, NodeKind kind, const Type *type, Nodes kids) {
  return node_new(arena, kind, type, kids.items, kids.count);
}

const Node *build_name(Arena *arena, const Type *type, const char *name) {
  return node_var(arena, COPY(arena, Var, (&(Var){.name = name, .type = type, .is_generated = true})));
}

const Node *build_int(Arena *arena, int64_t value) { return node_integer(arena, type_int(), value); }

const Node *build_real(Arena *arena, double value, const char *spelling) {
  Node *node = build(arena, NODE_FLOAT, type_double(), (Nodes){0});
  node->real = value;
  node->name = spelling;
  return node;
}

static const Type *wider(const Type *a, const Type *b) {
  if (a->kind != b->kind) return a->kind == TYPE_INTEGER || a->kind == TYPE_BOOL ? b : a;
  return b->size > a->size ? b : a;
}

const Node *build_binary(Arena *arena, Op op, const Node *left, const Node *right) {
  const Type *type = wider(left->type, right->type);
  if (op_gives_truth(op)) type = type_int();
  if (op == OP_COMMA) type = right->type;
  return node_binary(arena, op, type, left, right);
}

const Node *build_and(Arena *arena, const Node *left, const Node *right) {
  if (!left || !right) return left ? left : right;
  /* && is associative, so a chain on the right needs no parentheses. */
  if (right->op == OP_LOGICAL_AND && !span_exists(right->where))
    return build_and(arena, build_and(arena, left, right->kids[0]), right->kids[1]);
  return build_binary(arena, OP_LOGICAL_AND, left, right);
}

const Node *build_unary(Arena *arena, Op op, const Node *operand) {
  const Type *type = operand->type;
  if (op == OP_NOT) type = type_int();
  if (op == OP_ADDRESS) type = type_other();
  if (op == OP_DEREFERENCE) type = type->element ? type->element : type_other();
  return node_unary(arena, op, type, operand);
}

const Node *build_assign(Arena *arena, Op op, const Node *target, const Node *value) {
  Node *node = build(arena, NODE_ASSIGN, target->type, NODES(target, value));
  node->op = op;
  return node;
}

const Node *build_conditional(Arena *arena, const Node *condition, const Node *then, const Node *otherwise) {
  return build(arena, NODE_CONDITIONAL, wider(then->type, otherwise->type),
               NODES(condition, then, otherwise));
}

const Node *build_index(Arena *arena, const Type *type, const Node *pointer, const Node *index) {
  return build(arena, NODE_INDEX, type, NODES(pointer, index));
}

const Node *build_cast(Arena *arena, const Type *type, const char *spelling, const Node *operand) {
  Node *node = build(arena, NODE_CAST, type, NODES(operand));
  node->name = arena_format(arena, "(%s)", spelling);
  return node;
}

const Node *build_form(Arena *arena, const Type *type, Precedence precedence, const char *pattern,
                       Nodes kids) {
  Node *node = build(arena, NODE_FORM, type, kids);
  node->name = pattern;
  node->value = precedence;
  return node;
}

const Node *build_call(Arena *arena, const Type *type, const char *name, Nodes arguments) {
  return build_form(arena, type, PRECEDENCE_POSTFIX, arena_format(arena, "%s(`*)", name), arguments);
}

const Node *build_statement(Arena *arena, const Node *expression) {
  return build(arena, NODE_EXPRESSION, NULL, NODES(expression));
}

const Node *build_declarator(Arena *arena, const Node *name, const char *specifiers, const char *declarator,
                             const Node *initializer) {
  Node *declare = build(arena, NODE_DECLARE, NULL, NODES(initializer));
  declare->var = name->var;
  declare->specifiers = specifiers;
  declare->name = declarator;
  return build(arena, NODE_DECLARATIONS, NULL, NODES(declare));
}

const Node *build_declaration(Arena *arena, const Node *name, const char *declaration,
                              const Node *initializer) {
  return build_declarator(arena, name, "", declaration, initializer);
}

const Node *build_discard(Arena *arena, const Node *expression) {
  return build_statement(arena, build_cast(arena, type_other(), "void", expression));
}

const Node *build_block(Arena *arena, Nodes statements) { return build(arena, NODE_BLOCK, NULL, statements); }

const Node *build_if(Arena *arena, const Node *condition, const Node *then, const Node *otherwise) {
  return build(arena, NODE_IF, NULL, NODES(condition, then, otherwise));
}

const Node *build_for(Arena *arena, const Node *initial, const Node *condition, const Node *step,
                      const Node *body) {
  return build(arena, NODE_FOR, NULL, NODES(initial, condition, step, body));
}

const Node *build_return(Arena *arena, const Node *value) {
  return build(arena, NODE_RETURN, NULL, NODES(value));
}

const Node *build_pragma(Arena *arena, const char *words, Nodes clauses, const Node *statement) {
  Nodes kids = {0};
  for (int c = 0; c < clauses.count; c++) PUSH(arena, kids, clauses.items[c]);
  PUSH(arena, kids, statement);
  Node *node = build(arena, NODE_PRAGMA, NULL, kids);
  node->name = words;
  return node;
}

const Node *build_comment(Arena *arena, const char *text, bool trails) {
  Node *node = build(arena, NODE_COMMENT, NULL, (Nodes){0});
  node->name = text;
  node->value = trails;
  return node;
}
