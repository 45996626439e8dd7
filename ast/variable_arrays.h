/* A declaration of local arrays of variable length is a NODE_UNKNOWN, since it can neither move nor be
   written again. Its first kid is the NODE_DECLARATIONS, and its last `value` kids are the lengths of each
   array in turn, from the outermost to the last that varies. */
#ifndef LOOPGP_AST_VARIABLE_ARRAYS_H
#define LOOPGP_AST_VARIABLE_ARRAYS_H

#include "ast/ast.h"

#include <string.h>

#define VARIABLE_ARRAYS "declaration of an array of variable length"

/* In bytes. The guard sees to it for those that a region declares. */
enum { LARGEST_VARIABLE_ARRAY = 256 << 10 };

static inline bool type_is_variable_array(const Type *type) {
  return type->kind == TYPE_ARRAY && !type->size;
}

static inline bool declares_variable_arrays(const Node *node) {
  return node->kind == NODE_UNKNOWN && node->name && !strcmp(node->name, VARIABLE_ARRAYS);
}

static inline const Node *const *variable_array_lengths(const Node *declaration) {
  return declaration->kids + declaration->kid_count - declaration->value;
}

#endif
