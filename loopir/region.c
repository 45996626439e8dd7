#include "loopir/region.h"

#include "ast/node.h"
#include "ast/print.h"

#include <string.h>

Access access_in_memory(const Access *access) {
  Access placed = *access;
  if (access->shifted) memcpy(placed.subscripts, access->shifted, sizeof placed.subscripts);
  placed.shifted = NULL;
  return placed;
}

bool access_is_exact(const Region *region, const Access *access) {
  const Array *array = &region->arrays[access->array];
  if (array->kind == ARRAY_ANYWHERE) return false;
  for (int d = 0; d < array->dimension_count; d++) {
    const Subscript *subscript = &access->subscripts[d];
    if (subscript_is_exact(subscript)) continue;
    /* The bytes of one field count as one place. */
    const Polynomial *stride = &array->strides[d];
    bool is_byte = stride->term_count == 1 && !stride->terms[0].degree && stride->terms[0].coefficient == 1;
    if (!is_byte || !subscript->has_low || !subscript->has_high ||
        !affine_parallel(&subscript->low, &subscript->high) ||
        subscript->high.constant - subscript->low.constant + 1 != access->type->size)
      return false;
  }
  return true;
}

const char *access_describe(Arena *arena, const Region *region, const Access *access) {
  if (!access->callee) return arena_format(arena, "`%s`", node_describe(arena, region->unit, access->cause));
  return arena_format(arena, "`%s` in `%s`", node_describe(arena, region->unit, access->in_callee),
                      access->callee->name);
}

Bits array_users(const Region *region, int array) {
  Bits users = 0;
  for (int s = 0; s < region->statement_count; s++)
    for (int a = 0; a < region->statements[s].access_count; a++)
      if (region->statements[s].accesses[a].array == array) users |= bit(s);
  return users;
}

bool array_is_written(const Region *region, int array) {
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (int a = 0; a < s->access_count; a++)
      if (s->accesses[a].array == array && s->accesses[a].writes) return true;
  return false;
}

const SourceLoop *statement_loop(const Statement *statement, int depth) {
  const SourceLoop *loop = statement->loop;
  while (loop->depth > depth) loop = loop->parent;
  return loop;
}

int statements_common_depth(const Statement *a, const Statement *b) {
  const SourceLoop *x = a->loop, *y = b->loop;
  while (x && y && x != y) {
    if (x->depth >= y->depth)
      x = x->parent;
    else
      y = y->parent;
  }
  return x && y ? x->depth + 1 : 0;
}

const Node *statement_resolve(Arena *arena, const Statement *statement, const Node *node) {
  for (int b = statement->binding_count - 1; b >= 0; b--) {
    const Binding *binding = &statement->bindings[b];
    if (node_mentions(node, binding->variable))
      node = node_substitute(arena, node, binding->variable,
                             node_cast(arena, binding->variable->type, binding->value));
  }
  return node;
}

bool is_declared_before(const Region *region, const Var *variable) {
  for (int n = 0; n < region->generated_name_count; n++)
    if (!strcmp(region->generated_names[n], variable->name)) return false;
  if (!span_contains(region->function->span, variable->where)) return !var_is_automatic(variable);
  return variable->where.begin < region->span.begin;
}
