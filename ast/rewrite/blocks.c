#include "ast/rewrite/blocks.h"

#include "ast/node.h"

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

const Node *block_unbraced(const Node *statement) {
  while (statement && statement->kind == NODE_BLOCK && statement->kid_count == 1)
    statement = statement->kids[0];
  return statement;
}

bool statement_is_skip(const Node *statement) {
  return statement->kind == NODE_IF && !statement->kids[2] &&
         block_unbraced(statement->kids[1])->kind == NODE_CONTINUE;
}

bool statements_hold_for(Nodes statements, int first) {
  for (int s = first; s < statements.count; s++)
    if (node_contains(statements.items[s], NODE_FOR)) return true;
  return false;
}
