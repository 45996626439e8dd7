#include "loopir/analysis/additions.h"

#include "ast/node.h"
#include "loopir/analysis/storage.h"
#include "loopir/tree.h"

static const Access *access_at(const Statement *statement, const Node *node) {
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++)
    if (a->node && node_without_parens(a->node) == node_without_parens(node)) return a;
  return NULL;
}

/* What the assignment adds to its target, or NULL. */
static const Node *added_by(const Node *store) {
  if (store->op) return store->op == OP_ADD ? store->kids[1] : NULL;
  const Node *value = node_without_parens(store->kids[1]);
  for (int side = 0; value->kind == NODE_BINARY && value->op == OP_ADD && !value->macro && side < 2; side++)
    if (node_equal(value->kids[side], store->kids[0])) return value->kids[!side];
  return NULL;
}

Addition addition_of(const Region *region, int index) {
  const Statement *statement = &region->statements[index];
  const Node *body = statement->body;
  const Node *store = body->kind == NODE_EXPRESSION ? node_without_parens(body->kids[0]) : NULL;
  const Node *term = store && store->kind == NODE_ASSIGN && !store->macro ? added_by(store) : NULL;
  if (!term || node_without_parens(term)->kind != NODE_VAR || !type_equal(term->type, store->kids[0]->type) ||
      term->type->kind != TYPE_FLOAT || (term->type->size != 4 && term->type->size != 8) ||
      statement->stays_on_thread)
    return (Addition){0};
  Addition addition = {access_at(statement, store->kids[0]), access_at(statement, term)};
  bool is_one = addition.sum && addition.term && addition.sum->array != addition.term->array &&
                region->arrays[addition.term->array].is_temporary;
  return is_one ? addition : (Addition){0};
}

/* Whether the sum is one place throughout the loop. */
static bool stands_still(const FlatNest *flat, int statement, const Access *sum, int counter) {
  const Array *array = &flat->region->arrays[sum->array];
  for (int d = 0; d < array->dimension_count; d++)
    if (affine_counters(&sum->subscripts[d].low)) return false;
  return access_is_exact(flat->region, sum) && body_access_may_move(flat->body, statement, sum) &&
         (!array->is_temporary || array->private_depth <= counter);
}

/* Whether the loop runs up one counter, which no loop around it moves along. */
static bool is_plain(const FlatNest *flat, const LaidLoop *loop, int statement, int counter) {
  Affine row = affine_counter(counter);
  for (int d = 0; d < loop->depth; d++)
    if (!flat_tree(flat, statement, d)->tile && flat_row(flat, statement, d)->counter[counter]) return false;
  return affine_equal(tree_row(loop->tree, statement), &row) && !flat->places[statement].jams;
}

bool loop_only_adds_up(const FlatNest *flat, int index) {
  const LaidLoop *loop = &flat->loops[index];
  if (loop->tree->tile || loop->tree->unroll || !loop->carries || tree_height(loop->tree) > 1) return false;
  FOR_EACH_BIT (s, loop->tree->statements) {
    Addition addition = addition_of(flat->region, s);
    int counter = flat->region->statements[s].domain.depth - 1;
    if (!addition.sum || counter < 0 || !is_plain(flat, loop, s, counter) ||
        !stands_still(flat, s, addition.sum, counter) ||
        (array_users(flat->region, addition.sum->array) & loop->tree->statements) != bit(s))
      return false;
    const Lifetime *terms = &flat->body->lifetimes.items[body_lifetime(flat->body, s, addition.term->array)];
    if (!bits_has(storage_of(flat, terms).open, counter)) return false;
  }
  return true;
}
