#include "ast/flow/anticipation.h"
#include "ast/flow/effects.h"
#include "ast/flow/library.h"
#include "ast/node.h"
#include "ast/print.h"
#include "ast/rewrite/blocks.h"
#include "ast/rewrite/rewrite.h"

enum { MAX_SAVED_VALUES = 16, MAX_BODY_NODES = 2000 };

typedef struct {
  Rewriter *rewriter;
  int saved_count;
} Reuser;

/* Replaces `value` by `saved` along the paths on which that still holds it. */
typedef struct {
  Rewriter *rewriter;
  const Node *value;
  const Var *saved;
  bool is_available;
  int uses; /* the most on any path so far */
} Reach;

static bool computes_only(const Node *node) {
  if (!node) return true;
  if (flow_target(node) || node->kind == NODE_UNKNOWN || node->kind == NODE_ASSERT ||
      (node->kind == NODE_CALL && !library_call_is_pure(node)))
    return false;
  for (int k = 0; k < node->kid_count; k++)
    if (!computes_only(node->kids[k])) return false;
  return true;
}

static bool is_worth_saving(const Node *node) {
  bool is_work = node->kind == NODE_CALL || (node->kind == NODE_BINARY && node->op <= OP_XOR);
  return is_work && (node->type->kind == TYPE_INTEGER || node->type->kind == TYPE_FLOAT) &&
         node_contains(node, NODE_VAR) && computes_only(node) && !node_reads_bit_field(node);
}

static const Node *use_saved(const Node *node, void *context) {
  Reach *reach = context;
  if (flow_is_opaque(node) || node->kind == NODE_CASE) return node;
  if (node->kind == NODE_PAREN || !node_equal(node, reach->value)) return NULL;
  reach->uses++;
  return node_var(reach->rewriter->arena, reach->saved);
}

static const Node *reach_expression(Reach *reach, const Node *full) {
  if (!full || !reach->is_available) return full;
  const Node *result = flow_kills_midway(full, reach->value)
                           ? full
                           : node_rewrite(reach->rewriter->arena, full, use_saved, reach);
  reach->is_available = !flow_kills(full, reach->value);
  return result;
}

static const Node *reach_statement(Reach *reach, const Node *node, Nodes rest);

static const Node *with_recomputation(const Reach *reach, const Node *branch) {
  Arena *arena = reach->rewriter->arena;
  const Node *kids[] = {branch, node_assignment(arena, node_var(arena, reach->saved), reach->value)};
  return node_new(arena, NODE_BLOCK, NULL, kids, 2);
}

static const Node *reach_branches(Reach *reach, const Node *node, Nodes rest) {
  const Node *kids[3] = {reach_expression(reach, node->kids[0])};
  Reach other = *reach;
  kids[1] = reach_statement(reach, node->kids[1], (Nodes){0});
  kids[2] = reach_statement(&other, node->kids[2], (Nodes){0});
  /* Where only one branch loses the value, it does the work that would else follow both. */
  if (reach->is_available != other.is_available && flow_anticipates(rest.items, rest.count, reach->value)) {
    int losing = reach->is_available ? 2 : 1;
    kids[losing] = with_recomputation(reach, kids[losing]);
    if (losing == 1) *reach = other;
  } else {
    reach->is_available &= other.is_available;
    if (other.uses > reach->uses) reach->uses = other.uses;
  }
  return node_with_kids(reach->rewriter->arena, node, kids);
}

static Nodes reach_list(Reach *reach, const Node *const *statements, int count) {
  Nodes list = {COPY_ARRAY(reach->rewriter->arena, const Node *, statements, count), count, count};
  for (int s = 0; s < count; s++)
    list.items[s] = reach_statement(reach, statements[s], (Nodes){list.items + s + 1, count - s - 1, 0});
  return list;
}

static const Node *reach_statement(Reach *reach, const Node *node, Nodes rest) {
  Arena *arena = reach->rewriter->arena;
  if (!node || !reach->is_available) return node;
  switch (flow_is_macro_code(node) ? NODE_UNKNOWN : node->kind) {
  case NODE_EXPRESSION:
  case NODE_DECLARE: return node_with_kid(arena, node, 0, reach_expression(reach, node->kids[0]));
  case NODE_IF: return reach_branches(reach, node, rest);
  case NODE_DECLARATIONS:
  case NODE_BLOCK: return node_with_kids(arena, node, reach_list(reach, node->kids, node->kid_count).items);
  default:
    reach->is_available = !flow_kills(node, reach->value) && !node_contains(node, NODE_CASE);
    if (!reach->is_available || !node_is_loop(node)) return node;
    return node_with_kid(arena, node, node->kid_count - 1,
                         reach_statement(reach, node->kids[node->kid_count - 1], (Nodes){0}));
  }
}

/* Saves `value` before the statement at `index`, if that spares work. */
static bool save(Reuser *reuser, Nodes *list, int index, const Node *value) {
  Rewriter *rewriter = reuser->rewriter;
  Arena *arena = rewriter->arena;
  int count = list->count - index;
  if (!is_worth_saving(value) || !flow_anticipates(list->items + index, count, value)) return false;
  Var *saved = COPY(arena, Var, var_new(arena, "shared", value->type));
  Reach reach = {rewriter, value, saved, true, 0};
  Nodes rest = reach_list(&reach, list->items + index, count);
  if (reach.uses < 2 || !node_print(arena, rewriter->site.unit, value)) return false;
  saved->name = rewriter_new_variable(rewriter, saved->name, saved->type)->name;
  list->count = index;
  PUSH(arena, *list, node_declaration(arena, saved, value));
  for (int s = 0; s < rest.count; s++) PUSH(arena, *list, rest.items[s]);
  reuser->saved_count++;
  return true;
}

/* Tries the parts of `node`, the largest first. */
static bool save_any(Reuser *reuser, Nodes *list, int index, const Node *node) {
  if (!node || flow_is_opaque(node) || node_is_loop(node) || reuser->saved_count == MAX_SAVED_VALUES)
    return false;
  if (node->type && save(reuser, list, index, node)) return true;
  for (int k = 0; k < node->kid_count; k++)
    if (save_any(reuser, list, index, node->kids[k])) return true;
  return false;
}

static const Node *reuse_in_body(Reuser *reuser, const Node *body);

static const Node *reuse_within(Reuser *reuser, const Node *node) {
  if (node->kind == NODE_BLOCK) return reuse_in_body(reuser, node);
  if (node->macro || (node->kind != NODE_IF && !node_is_loop(node))) return node;
  for (int k = node->kind == NODE_IF ? 1 : node->kid_count - 1; k < node->kid_count; k++)
    node = node_with_kid(reuser->rewriter->arena, node, k, reuse_in_body(reuser, node->kids[k]));
  return node;
}

static const Node *reuse_in_body(Reuser *reuser, const Node *body) {
  if (!body || body->macro) return body;
  Arena *arena = reuser->rewriter->arena;
  int saved_before = reuser->saved_count;
  Nodes list = block_statements(arena, body);
  for (int s = 0; s < list.count; s++) {
    while (save_any(reuser, &list, s, list.items[s])) continue;
    list.items[s] = reuse_within(reuser, list.items[s]);
  }
  return reuser->saved_count == saved_before ? body : block_of(arena, reuser->rewriter->site.unit, list);
}

const Node *reuse_values(Rewriter *rewriter, const Node *loop, Refusal *why) {
  if (node_contains(loop, NODE_LABEL) || node_size(loop) > MAX_BODY_NODES)
    return refuse(rewriter->arena, why, REASON_NOT_APPLICABLE, loop->where,
                  "the loop holds a label or is too large");
  Reuser reuser = {rewriter, 0};
  const Node *result = reuse_within(&reuser, loop);
  if (reuser.saved_count) return result;
  return refuse(rewriter->arena, why, REASON_NOT_APPLICABLE, loop->where,
                "the loop's body computes nothing twice");
}
