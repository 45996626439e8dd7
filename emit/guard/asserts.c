/* Keeps the guard from reading what the original reads only once an `assert` has passed. */
#include "emit/guard/builder.h"

#include "ast/flow/effects.h"
#include "ast/print.h"

/* One member shows that the whole struct is there. */
static bool vouches_for(const Node *node, const Node *load) {
  if (node->is_arrow && load->is_arrow) return node_equal(node->kids[0], load->kids[0]);
  return node_equal(node, load);
}

/* Whether `node` is certain to make the load; with `holds`, given that it comes out true. */
static bool evaluates(const Node *node, const Node *load, bool holds) {
  if (!node || node->kind == NODE_UNKNOWN || node->op == OP_ADDRESS) return false;
  if (node->type && vouches_for(node, load)) return true;
  bool is_conjunction = holds && (node->op == OP_LOGICAL_AND || node->kind == NODE_PAREN);
  bool branches = node->kind == NODE_CONDITIONAL || node->op == OP_LOGICAL_OR || node->op == OP_LOGICAL_AND;
  int count = branches && !is_conjunction ? 1 : node->kid_count;
  for (int k = 0; k < count; k++)
    if (evaluates(node->kids[k], load, is_conjunction)) return true;
  return false;
}

static bool header_evaluates(const Node *loop, const Node *load) {
  if (loop->kind == NODE_WHILE) return evaluates(loop->kids[0], load, true);
  return loop->kind == NODE_FOR &&
         (evaluates(loop->kids[0], load, false) || evaluates(loop->kids[1], load, true));
}

static bool comes_first(const Node *load, const Statement *asserting) {
  for (const SourceLoop *loop = asserting->loop; loop; loop = loop->parent)
    if (header_evaluates(loop->node, load)) return true;
  const Node *first = asserting->body;
  while (first && first->kid_count && (first->kind == NODE_BLOCK || first->kind == NODE_EXPRESSION))
    first = first->kids[0];
  return first && first->kind == NODE_ASSERT && evaluates(first->kids[0], load, false);
}

static void fail_at(Builder *builder, const Node *load, const Statement *asserting) {
  builder_fail(builder, REASON_UNSUPPORTED, asserting->where,
               arena_format(builder->arena,
                            "`%s` would have to be read before an `assert` that may protect it",
                            node_describe(builder->arena, builder->region->unit, load)));
}

static bool check_load(const Node *node, void *context) {
  Builder *builder = context;
  const Region *region = builder->region;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    if (s->asserts && flow_may_trap(node) && !comes_first(node, s)) fail_at(builder, node, s);
  return true;
}

void require_before_asserts(Builder *builder, const Node *expression) {
  node_visit(expression, check_load, builder);
}

void require_no_asserts(Builder *builder, const Node *table) {
  const Region *region = builder->region;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    if (s->asserts) fail_at(builder, table, s);
}
