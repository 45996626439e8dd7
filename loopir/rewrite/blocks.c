#include "loopir/rewrite/blocks.h"

#include "loopir/ast/node.h"

const Node *block_of(Arena *arena, const Unit *unit, Nodes statements) {
  for (int s = 1; s < statements.count && unit->standard < 1999; s++) {
    if (statements.items[s]->kind != NODE_DECLARATIONS || statements.items[s - 1]->kind == NODE_DECLARATIONS)
      continue;
    const Node **kids = COPY_ARRAY(arena, const Node *, statements.items, s + 1);
    kids[s] = block_of(arena, unit, (Nodes){statements.items + s, statements.count - s, 0});
    return node_new(arena, NODE_BLOCK, NULL, kids, s + 1);
  }
  return node_new(arena, NODE_BLOCK, NULL, statements.items, statements.count);
}

Nodes block_statements(Arena *arena, const Node *statement) {
  Nodes list = {0};
  bool is_block = statement && statement->kind == NODE_BLOCK && !statement->macro;
  if (statement && !is_block) PUSH(arena, list, statement);
  for (int k = 0; is_block && k < statement->kid_count; k++) PUSH(arena, list, statement->kids[k]);
  return list;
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
