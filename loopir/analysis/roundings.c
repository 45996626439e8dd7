#include "loopir/analysis/roundings.h"

#include "ast/flow/summary.h"

enum { NARROWS = 1, WIDENS = 2 };

static void find_conversion(const Node *node, void *context) {
  int *found = context;
  bool updates = node->kind == NODE_ASSIGN && node->op != OP_NONE;
  if (!updates && (node->kind != NODE_CAST || !node->kid_count)) return;
  const Type *to = node->type, *from = node->kids[updates]->type;
  if (!from || to->kind != TYPE_FLOAT || from->kind != TYPE_FLOAT) return;
  if (to->size == 4 && from->size == 8) *found |= updates ? NARROWS | WIDENS : NARROWS;
  if (to->size == 8 && from->size == 4) *found |= WIDENS;
}

static const void *find_roundings(Arena *arena, void *context) {
  const Body *body = context;
  const Region *region = body->region;
  int found[MAX_STATEMENTS] = {0};
  for (int s = 0; s < region->statement_count; s++)
    summary_visit(region->statements[s].body, find_conversion, &found[s]);
  Bits fragile = 0;
  for (int i = 0; i < body->dependences.count; i++) {
    const Dependence *d = &body->dependences.items[i];
    const Type *stored = region->statements[d->source].accesses[d->source_access].type;
    if (d->is_flow && stored->kind == TYPE_FLOAT && stored->size == 4 && (found[d->source] & NARROWS) &&
        (found[d->target] & WIDENS))
      fragile |= bit(d->source);
  }
  return COPY(arena, Bits, &fragile);
}

Bits fragile_roundings(const Body *body) {
  return *(const Bits *)body_cached(body, hash_string("roundings"), find_roundings, (void *)body);
}
