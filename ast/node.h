/* Building, inspecting and rewriting trees. */
#ifndef LOOPGP_AST_NODE_H
#define LOOPGP_AST_NODE_H

#include "ast/ast.h"

typedef LIST(const Node *) Nodes;
/* A list that lasts until the end of the enclosing block. */
#define NODES(...) ((Nodes){(const Node *[]){__VA_ARGS__}, NODE_COUNT(__VA_ARGS__), NODE_COUNT(__VA_ARGS__)})
#define NODE_COUNT(...) (int)(sizeof((const Node *[]){__VA_ARGS__}) / sizeof(Node *))

/* A plain integer type of 1, 2, 4 or 8 bytes; 8 is `long`. */
const Type *type_integer(int bytes, bool is_signed);
/* Equal but for typedef names and top-level qualifiers. */
bool type_equal(const Type *a, const Type *b);
static inline bool type_is_read_only(const Type *type) {
  return type->is_const || (type->kind == TYPE_ARRAY && type_is_read_only(type->element));
}
/* Whether a member or an element is const, at any depth, so that the whole cannot be assigned. */
bool type_has_const_part(const Type *type);
const Var *var_new(Arena *arena, const char *name, const Type *type);

/* Copies `kids`. */
Node *node_new(Arena *arena, NodeKind kind, const Type *type, const Node *const *kids, int kid_count);
const Node *node_integer(Arena *arena, const Type *type, int64_t value);
const Node *node_var(Arena *arena, const Var *var);
const Node *node_text(Arena *arena, const Type *type, const char *text);
const Node *node_unary(Arena *arena, Op op, const Type *type, const Node *operand);
const Node *node_binary(Arena *arena, Op op, const Type *type, const Node *left, const Node *right);
/* Returns `operand` itself if it has that type. */
const Node *node_cast(Arena *arena, const Type *type, const Node *operand);
/* The statements `target = value;` and `T var = initializer;`, where the initializer may be NULL. */
const Node *node_assignment(Arena *arena, const Node *target, const Node *value);
const Node *node_declaration(Arena *arena, const Var *var, const Node *initializer);

bool node_is_statement(const Node *node);
bool node_is_loop(const Node *node);
/* The node under any parentheses, and under any implicit casts too. Neither looks at `macro`. */
const Node *node_without_parens(const Node *node);
const Node *node_without_conversions(const Node *node);
/* The same computation: equal but for places and parentheses. A node with a `macro` equals only its like. */
bool node_equal(const Node *a, const Node *b);
uint64_t node_hash(const Node *node);
bool node_mentions(const Node *node, const Var *var);
/* Whether it assigns, increments, calls or is unknown, anywhere. */
bool node_has_effects(const Node *node);
/* The variable that this very node assigns or increments as a whole, or NULL. */
const Var *node_assigned_var(const Node *node);
/* Whether it, or any node in it, does so to `var`. */
bool node_assigns(const Node *node, const Var *var);
bool node_contains(const Node *node, NodeKind kind);
/* The width of a bit-field decides its arithmetic, so it does not act as a variable of its type would. */
bool node_reads_bit_field(const Node *node);
int node_size(const Node *node);

/* Visits in preorder, and skips the kids of a node for which `visit` returns false. */
void node_visit(const Node *node, bool (*visit)(const Node *node, void *context), void *context);

/* Rewrites from the top down. `replace` returns the node that takes this one's place, which is not entered,
   or NULL to go on into the kids. Unchanged subtrees keep their addresses; changed ancestors are copies with
   `original` set. */
const Node *node_rewrite(Arena *arena, const Node *node,
                         const Node *(*replace)(const Node *node, void *context), void *context);
/* Replaces every use of `var`, or one node found by its address. */
const Node *node_substitute(Arena *arena, const Node *node, const Var *var, const Node *value);
const Node *node_replace(Arena *arena, const Node *node, const Node *old, const Node *replacement);
/* `node` with other kids, as a copy that reuses its text; or itself if they are the same. */
const Node *node_with_kids(Arena *arena, const Node *node, const Node *const *kids);
const Node *node_with_kid(Arena *arena, const Node *node, int index, const Node *kid);

#endif
