#include "emit/loops/source_header.h"

#include "ast/flow/effects.h"
#include "ast/node.h"

static bool is_counter(const Node *node, const SourceLoop *loop) {
  node = node ? node_without_conversions(node) : NULL;
  return node && node->kind == NODE_VAR && node->var == loop->counter;
}

static bool is_steady(const Region *region, const SourceLoop *loop, const Var *variable) {
  for (const SourceLoop *outer = loop->parent; outer; outer = outer->parent)
    if (outer->counter == variable) return true;
  for (int r = 0; r < region->root_count; r++)
    if (flow_assigns(region->roots[r], variable)) return false;
  bool is_invariant = flow_is_private(variable);
  for (int p = 0; p < region->parameter_count; p++)
    is_invariant |= node_mentions(region->parameters[p].value.expression, variable);
  return is_invariant && is_declared_before(region, variable);
}

static bool is_plain_arithmetic(const Region *region, const SourceLoop *loop, const Node *node) {
  if (!node || !node->type || node->type->kind != TYPE_INTEGER) return false;
  if (node->kind == NODE_VAR) return is_steady(region, loop, node->var);
  bool is_plain = node->kind == NODE_INTEGER || node->kind == NODE_PAREN || node->kind == NODE_CAST ||
                  (node->kind == NODE_UNARY && node->op == OP_NEGATE) ||
                  (node->kind == NODE_BINARY && node->op >= OP_ADD && node->op <= OP_DIV);
  for (int k = 0; k < node->kid_count; k++) is_plain &= is_plain_arithmetic(region, loop, node->kids[k]);
  return is_plain;
}

static const Node *first_value(const SourceLoop *loop) {
  const Node *start = loop->node->kids[0];
  if (!start || start->kid_count != 1) return NULL;
  const Node *only = start->kids[0];
  if (start->kind == NODE_DECLARATIONS) return only->var == loop->counter ? only->kids[0] : NULL;
  bool sets_counter = only->kind == NODE_ASSIGN && only->op == OP_NONE && is_counter(only->kids[0], loop);
  return sets_counter ? only->kids[1] : NULL;
}

static bool steps_only_counter(const Node *step, const SourceLoop *loop) {
  if (!step || !is_counter(flow_target(step), loop)) return false;
  return step->kind == NODE_UNARY ||
         (step->op != OP_NONE && node_without_conversions(step->kids[1])->kind == NODE_INTEGER);
}

static bool has_two_ends(const SourceLoop *loop) {
  int lower = 0, upper = 0, others = 0;
  for (int c = 0; c < loop->domain.constraint_count; c++) {
    int32_t slope = loop->domain.constraints[c].counter[loop->depth];
    if (slope) ++*(slope == 1 ? &lower : slope == -1 ? &upper : &others);
  }
  return lower == 1 && upper == 1 && !others;
}

bool header_read(const Region *region, const SourceLoop *loop, LoopHeader *header) {
  const Node *node = loop->node, *test = node->kind == NODE_FOR ? node->kids[1] : NULL;
  if (!test || test->kind != NODE_BINARY || !is_counter(test->kids[0], loop)) return false;
  bool heads_for_bound =
      loop->is_downward ? test->op == OP_GT || test->op == OP_GE : test->op == OP_LT || test->op == OP_LE;
  *header = (LoopHeader){first_value(loop), test,     test->kids[1],
                         node->kids[2],     test->op, !is_declared_before(region, loop->counter)};
  return heads_for_bound && has_two_ends(loop) && steps_only_counter(header->step, loop) &&
         is_plain_arithmetic(region, loop, header->first) && is_plain_arithmetic(region, loop, header->bound);
}

bool headers_match(const LoopHeader *a, const LoopHeader *b) {
  return a->comparison == b->comparison && node_equal(a->first, b->first) && node_equal(a->bound, b->bound);
}

static bool is_constant(const Node *node) {
  for (int k = 0; k < node->kid_count; k++)
    if (!is_constant(node->kids[k])) return false;
  return node->kind != NODE_VAR;
}

static bool is_like_counter(const Node *node, const Var *counter) {
  node = node_without_conversions(node);
  return node->kind == NODE_VAR && type_equal(node->type, counter->type);
}

bool header_is_harmless(const LoopHeader *header, const Var *counter) {
  bool is_strict = header->comparison == OP_LT || header->comparison == OP_GT;
  /* Around an empty loop, 2^64 idle iterations would never end. */
  if (counter->type->size > 4) return is_constant(header->first) && is_constant(header->bound);
  return (is_constant(header->first) || is_like_counter(header->first, counter)) &&
         (is_constant(header->bound) || (is_strict && is_like_counter(header->bound, counter)));
}

Affine header_end(const SourceLoop *loop, int sign) {
  const Affine *limit = loop->domain.constraints;
  while (limit->counter[loop->depth] != -sign) limit++;
  Affine counter = affine_counter(loop->depth);
  return affine_add(&counter, sign, limit);
}
