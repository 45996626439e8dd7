#include "ast/node.h"

#include <string.h>

#define INTEGER(bytes, signed_, name)                                                                        \
  {.kind = TYPE_INTEGER, .size = (bytes), .is_signed = (signed_), .spelling = (name), .canonical = (name)}
static const Type INTEGERS[4][2] = {{INTEGER(1, false, "unsigned char"), INTEGER(1, true, "signed char")},
                                    {INTEGER(2, false, "unsigned short"), INTEGER(2, true, "short")},
                                    {INTEGER(4, false, "unsigned int"), INTEGER(4, true, "int")},
                                    {INTEGER(8, false, "unsigned long"), INTEGER(8, true, "long")}};

const Type *type_integer(int bytes, bool is_signed) {
  return &INTEGERS[__builtin_ctz((unsigned)bytes)][is_signed];
}

bool type_equal(const Type *a, const Type *b) {
  return a == b || (a && b && !strcmp(a->canonical, b->canonical));
}

bool type_has_const_part(const Type *type) {
  if (type->kind == TYPE_ARRAY) return type->element->is_const || type_has_const_part(type->element);
  for (int f = 0; type->kind == TYPE_RECORD && f < type->field_count; f++)
    if (type->fields[f].type->is_const || type_has_const_part(type->fields[f].type)) return true;
  return false;
}

const Var *var_new(Arena *arena, const char *name, const Type *type) {
  Var var = {.name = name, .type = type, .storage = STORAGE_LOCAL};
  return COPY(arena, Var, &var);
}

Node *node_new(Arena *arena, NodeKind kind, const Type *type, const Node *const *kids, int kid_count) {
  Node node = {.kind = kind,
               .type = type,
               .kids = COPY_ARRAY(arena, const Node *, kids, kid_count),
               .kid_count = kid_count};
  return COPY(arena, Node, &node);
}

const Node *node_integer(Arena *arena, const Type *type, int64_t value) {
  Node *node = node_new(arena, NODE_INTEGER, type, NULL, 0);
  node->value = value;
  return node;
}

const Node *node_var(Arena *arena, const Var *var) {
  Node *node = node_new(arena, NODE_VAR, var->type, NULL, 0);
  node->var = var;
  return node;
}

const Node *node_text(Arena *arena, const Type *type, const char *text) {
  Node *node = node_new(arena, NODE_TEXT, type, NULL, 0);
  node->name = text;
  return node;
}

const Node *node_unary(Arena *arena, Op op, const Type *type, const Node *operand) {
  Node *node = node_new(arena, NODE_UNARY, type, &operand, 1);
  node->op = op;
  return node;
}

const Node *node_binary(Arena *arena, Op op, const Type *type, const Node *left, const Node *right) {
  Node *node = node_new(arena, NODE_BINARY, type, (const Node *[]){left, right}, 2);
  node->op = op;
  return node;
}

const Node *node_cast(Arena *arena, const Type *type, const Node *operand) {
  /* An implicit conversion is not printed, so it does not make a cast needless. */
  const Node *printed = operand->kind == NODE_CAST && operand->is_implicit ? operand->kids[0] : operand;
  if (type_equal(type, operand->type) &&
      (printed == operand || printed->type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER))
    return operand;
  return node_new(arena, NODE_CAST, type, &operand, 1);
}

const Node *node_assignment(Arena *arena, const Node *target, const Node *value) {
  const Node *assign = node_new(arena, NODE_ASSIGN, target->type, (const Node *[]){target, value}, 2);
  return node_new(arena, NODE_EXPRESSION, NULL, &assign, 1);
}

const Node *node_declaration(Arena *arena, const Var *var, const Node *initializer) {
  Node *declare = node_new(arena, NODE_DECLARE, NULL, &initializer, 1);
  declare->var = var;
  return node_new(arena, NODE_DECLARATIONS, NULL, (const Node *[]){declare}, 1);
}

bool node_is_statement(const Node *node) { return !node->type; }

bool node_is_loop(const Node *node) {
  return node->kind == NODE_FOR || node->kind == NODE_WHILE || node->kind == NODE_DO;
}

const Node *node_without_parens(const Node *node) {
  while (node->kind == NODE_PAREN) node = node->kids[0];
  return node;
}

const Node *node_without_conversions(const Node *node) {
  while (node->kind == NODE_PAREN || (node->kind == NODE_CAST && node->is_implicit)) node = node->kids[0];
  return node;
}

static const Node *without_plain_parens(const Node *node) {
  while (node->kind == NODE_PAREN && !node->macro) node = node->kids[0];
  return node;
}

static bool same_string(const char *a, const char *b) { return a == b || (a && b && !strcmp(a, b)); }

static bool same_var(const Var *a, const Var *b) {
  return a == b || (a && b && a->is_generated && b->is_generated && !strcmp(a->name, b->name));
}

bool node_equal(const Node *a, const Node *b) {
  if (a == b) return true;
  if (!a || !b) return false;
  a = without_plain_parens(a);
  b = without_plain_parens(b);
  if (a->kind != b->kind || a->op != b->op || a->kid_count != b->kid_count || !same_var(a->var, b->var) ||
      a->function != b->function || a->value != b->value || a->kind == NODE_UNKNOWN ||
      !same_string(a->name, b->name) || !same_string(a->macro, b->macro) || !type_equal(a->type, b->type))
    return false;
  /* Another -D may part a typedef from the type that it stands for today. */
  if (a->kind == NODE_CAST && !(a->is_implicit && b->is_implicit) &&
      !same_string(a->type->spelling, b->type->spelling))
    return false;
  if (a->field && (a->field->offset != b->field->offset || !same_string(a->field->name, b->field->name)))
    return false;
  for (int k = 0; k < a->kid_count; k++)
    if (!node_equal(a->kids[k], b->kids[k])) return false;
  return true;
}

uint64_t node_hash(const Node *node) {
  if (!node) return 0;
  node = without_plain_parens(node);
  const char *name = node->var        ? node->var->name
                     : node->function ? node->function->name
                     : node->field    ? node->field->name
                                      : node->name;
  uint64_t hash = hash_mix(hash_mix(node->kind, node->op), (uint64_t)node->value);
  if (name) hash = hash_mix(hash, hash_string(name));
  for (int k = 0; k < node->kid_count; k++) hash = hash_mix(hash, node_hash(node->kids[k]));
  return hash;
}

bool node_mentions(const Node *node, const Var *var) {
  if (!node) return false;
  if (same_var(node->var, var)) return true;
  for (int k = 0; k < node->kid_count; k++)
    if (node_mentions(node->kids[k], var)) return true;
  return false;
}

bool node_has_effects(const Node *node) {
  if (!node) return false;
  if (node->kind == NODE_ASSIGN || node->kind == NODE_CALL || node->kind == NODE_UNKNOWN ||
      node->kind == NODE_ASSERT || (node->kind == NODE_UNARY && node->op >= OP_PRE_INCREMENT))
    return true;
  for (int k = 0; k < node->kid_count; k++)
    if (node_has_effects(node->kids[k])) return true;
  return false;
}

const Var *node_assigned_var(const Node *node) {
  if (node->kind != NODE_ASSIGN && (node->kind != NODE_UNARY || node->op < OP_PRE_INCREMENT)) return NULL;
  const Node *target = node_without_parens(node->kids[0]);
  return target->kind == NODE_VAR ? target->var : NULL;
}

bool node_assigns(const Node *node, const Var *var) {
  if (!node) return false;
  if (node_assigned_var(node) == var) return true;
  for (int k = 0; k < node->kid_count; k++)
    if (node_assigns(node->kids[k], var)) return true;
  return false;
}

bool node_contains(const Node *node, NodeKind kind) {
  if (!node) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (node_contains(node->kids[k], kind)) return true;
  return node->kind == kind;
}

bool node_reads_bit_field(const Node *node) {
  if (!node) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (node_reads_bit_field(node->kids[k])) return true;
  return node->field && node->field->is_bit_field;
}

int node_size(const Node *node) {
  if (!node) return 0;
  int size = 1;
  for (int k = 0; k < node->kid_count; k++) size += node_size(node->kids[k]);
  return size;
}

void node_visit(const Node *node, bool (*visit)(const Node *node, void *context), void *context) {
  if (!node || !visit(node, context)) return;
  for (int k = 0; k < node->kid_count; k++) node_visit(node->kids[k], visit, context);
}

const Node *node_rewrite(Arena *arena, const Node *node,
                         const Node *(*replace)(const Node *node, void *context), void *context) {
  if (!node) return NULL;
  const Node *replacement = replace(node, context);
  if (replacement) return replacement;
  const Node **kids = NULL;
  for (int k = 0; k < node->kid_count; k++) {
    const Node *kid = node_rewrite(arena, node->kids[k], replace, context);
    if (kid == node->kids[k]) continue;
    if (!kids) kids = COPY_ARRAY(arena, const Node *, node->kids, node->kid_count);
    kids[k] = kid;
  }
  if (!kids) return node;
  Node *copy = COPY(arena, Node, node);
  copy->kids = kids;
  copy->original = node->original ? node->original : node;
  return copy;
}

typedef struct {
  const Var *var;
  const Node *old, *replacement;
} Substitution;

static const Node *substitute(const Node *node, void *context) {
  const Substitution *s = context;
  return node == s->old || (node->kind == NODE_VAR && node->var == s->var) ? s->replacement : NULL;
}

const Node *node_substitute(Arena *arena, const Node *node, const Var *var, const Node *value) {
  return node_rewrite(arena, node, substitute, &(Substitution){.var = var, .replacement = value});
}

const Node *node_replace(Arena *arena, const Node *node, const Node *old, const Node *replacement) {
  return node_rewrite(arena, node, substitute, &(Substitution){.old = old, .replacement = replacement});
}

const Node *node_with_kids(Arena *arena, const Node *node, const Node *const *kids) {
  int same = 0;
  while (same < node->kid_count && kids[same] == node->kids[same]) same++;
  if (same == node->kid_count) return node;
  Node *copy = COPY(arena, Node, node);
  copy->kids = COPY_ARRAY(arena, const Node *, kids, node->kid_count);
  copy->original = node->original ? node->original : node;
  return copy;
}

const Node *node_with_kid(Arena *arena, const Node *node, int index, const Node *kid) {
  if (node->kids[index] == kid) return node;
  const Node **kids = COPY_ARRAY(arena, const Node *, node->kids, node->kid_count);
  kids[index] = kid;
  return node_with_kids(arena, node, kids);
}
