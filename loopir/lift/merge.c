/* Joins neighbouring statements where there are more than a search can handle. */
#include "loopir/lift/lifter.h"

#include <string.h>

enum { COMFORTABLE_BODY = 16 };

static const Binding *binding_of(const Statement *statement, const Var *var) {
  for (int b = 0; b < statement->binding_count; b++)
    if (statement->bindings[b].variable == var) return &statement->bindings[b];
  return NULL;
}

static bool can_merge(const RawStatement *a, const RawStatement *b) {
  if (a->path != b->path || a->statement.loop != b->statement.loop) return false;
  for (int k = 0; k < b->statement.binding_count; k++) {
    const Binding *later = &b->statement.bindings[k], *earlier = binding_of(&a->statement, later->variable);
    for (int e = 0; !earlier && e < a->statement.binding_count; e++)
      if (!strcmp(a->statement.bindings[e].variable->name, later->variable->name)) return false;
    if (earlier &&
        (!node_equal(earlier->value, later->value) || node_assigns(a->statement.body, later->variable)))
      return false;
  }
  return true;
}

static void merge(Lifter *l, RawStatement *into, const RawStatement *next, bool is_block_already) {
  Statement *statement = &into->statement;
  LIST(const Node *) parts = {0};
  for (int k = 0; k < (is_block_already ? statement->body->kid_count : 1); k++)
    PUSH(l->scratch, parts, is_block_already ? statement->body->kids[k] : statement->body);
  PUSH(l->scratch, parts, next->statement.body);
  LIST(Binding) bindings = {0};
  for (int b = 0; b < statement->binding_count; b++) PUSH(l->arena, bindings, statement->bindings[b]);
  for (int b = 0; b < next->statement.binding_count; b++)
    if (!binding_of(statement, next->statement.bindings[b].variable))
      PUSH(l->arena, bindings, next->statement.bindings[b]);
  if (next->statement.where.end > statement->where.end) statement->where.end = next->statement.where.end;
  Node *block = node_new(l->arena, NODE_BLOCK, NULL, parts.items, parts.count);
  block->where = statement->where;
  statement->body = block;
  statement->bindings = bindings.items;
  statement->binding_count = bindings.count;
  statement->asserts |= next->statement.asserts;
  statement->stays_on_thread |= next->statement.stays_on_thread;
  for (int r = 0; r < next->references.count; r++)
    PUSH(l->scratch, into->references, next->references.items[r]);
  into->interior = NULL;
}

/* Cuts each run of neighbours into at most `most` statements. */
static void merge_runs(Lifter *l, int most) {
  RawStatement **raw_statements = l->raw_statements.items;
  int kept = 0;
  for (int first = 0, end; first < l->raw_statements.count; first = end) {
    for (end = first + 1;
         end < l->raw_statements.count && raw_statements[end]->path == raw_statements[first]->path;)
      end++;
    int size = (end - first + most - 1) / most;
    for (int d = first, taken = size; d < end; d++) {
      if (taken < size && can_merge(raw_statements[kept - 1], raw_statements[d])) {
        merge(l, raw_statements[kept - 1], raw_statements[d], taken++ > 1);
      } else {
        raw_statements[kept++] = raw_statements[d];
        taken = 1;
      }
    }
  }
  l->raw_statements.count = kept;
}

void merge_drafts(Lifter *l) {
  merge_runs(l, COMFORTABLE_BODY);
  for (int most = COMFORTABLE_BODY / 2; most && l->raw_statements.count > MAX_STATEMENTS / 2; most /= 2)
    merge_runs(l, most);
  if (l->raw_statements.count > MAX_STATEMENTS)
    give_up(l, REASON_LIMIT, NULL, "the nest has more than %d statements", MAX_STATEMENTS);
}
