#include "ast/flow/constants.h"
#include "ast/flow/effects.h"
#include "ast/flow/liveness.h"
#include "ast/flow/words.h"
#include "ast/node.h"
#include "ast/print.h"
#include "ast/rewrite/blocks.h"
#include "ast/rewrite/rewrite.h"

typedef struct {
  Arena *arena;
  const RewriteSite *site;
  const Node *loop;
  Constants known; /* at the point that the walk has reached */
} Folder;

static bool is_literal(const Node *node) {
  node = node_without_parens(node);
  if (node->kind == NODE_UNARY && node->op == OP_NEGATE) node = node->kids[0];
  return node->kind == NODE_INTEGER || node->kind == NODE_FLOAT;
}

static const Node *fold_operand(const Node *node, void *context) {
  const Folder *folder = context;
  if (node->macro || node->is_macro_fragment || node->kind == NODE_ASSERT || node->kind == NODE_UNKNOWN ||
      is_literal(node))
    return node;
  if (node->kind == NODE_ASSIGN && node_without_parens(node->kids[0])->kind == NODE_VAR)
    return node_with_kid(folder->arena, node, 1,
                         node_rewrite(folder->arena, node->kids[1], fold_operand, context));
  /* A conversion stays implicit, since -D may change the type that asks for it. */
  Constant value;
  if (node->is_implicit || !constant_of(&folder->known, node, &value)) return NULL;
  return constant_literal(folder->arena, value);
}

static const Node *fold_expression(Folder *folder, const Node *expression) {
  if (!expression) return NULL;
  bool is_store =
      expression->kind == NODE_ASSIGN && node_without_parens(expression->kids[0])->kind == NODE_VAR;
  constants_forget(folder->arena, &folder->known, is_store ? expression->kids[1] : expression);
  const Node *folded = node_rewrite(folder->arena, expression, fold_operand, folder);
  constants_forget(folder->arena, &folder->known, expression);
  if (is_store && folded->op == OP_NONE && !flow_is_macro_code(expression))
    constants_learn(folder->arena, &folder->known, node_without_parens(folded->kids[0])->var,
                    folded->kids[1]);
  return folded;
}

static const Node *fold_statement(Folder *folder, const Node *node);

static const Node *fold_branches(Folder *folder, const Node *node) {
  Arena *arena = folder->arena;
  const Node *kids[3] = {fold_expression(folder, node->kids[0])};
  Constant condition;
  if (constant_of(&folder->known, kids[0], &condition) && !node_contains(node, NODE_CASE)) {
    const Node *taken = fold_statement(folder, node->kids[constant_is_true(condition) ? 1 : 2]);
    return block_of(arena, folder->site->unit, block_statements(arena, taken));
  }
  Folder other = *folder;
  kids[1] = fold_statement(folder, node->kids[1]);
  kids[2] = fold_statement(&other, node->kids[2]);
  constants_meet(arena, &folder->known, &other.known);
  return node_with_kids(arena, node, kids);
}

/* A loop or a switch: each part starts from what holds throughout. */
static const Node *fold_repeated(Folder *folder, const Node *node) {
  const Node *kids[4];
  int first = 0;
  if (node->kind == NODE_FOR) kids[first++] = fold_statement(folder, node->kids[0]);
  constants_forget(folder->arena, &folder->known, node);
  if (node_is_loop(node) && node_contains(node, NODE_CASE)) folder->known.count = 0;
  for (int k = first; k < node->kid_count; k++) {
    Folder inside = *folder;
    kids[k] = (k + 1 < node->kid_count ? fold_expression : fold_statement)(&inside, node->kids[k]);
  }
  return node_with_kids(folder->arena, node, kids);
}

static const Node *fold_statement(Folder *folder, const Node *node) {
  if (!node) return NULL;
  Arena *arena = folder->arena;
  if (flow_is_macro_code(node)) {
    constants_forget(arena, &folder->known, node);
    return node;
  }
  switch (node->kind) {
  case NODE_EXPRESSION: return node_with_kid(arena, node, 0, fold_expression(folder, node->kids[0]));
  case NODE_DECLARE:
    node = node_with_kid(arena, node, 0, fold_expression(folder, node->kids[0]));
    if (node->kids[0]) constants_learn(arena, &folder->known, node->var, node->kids[0]);
    return node;
  case NODE_IF: return fold_branches(folder, node);
  case NODE_FOR:
  case NODE_WHILE:
  case NODE_DO:
  case NODE_SWITCH: return fold_repeated(folder, node);
  case NODE_CASE:
    folder->known.count = 0;
    return node_with_kid(arena, node, 1, fold_statement(folder, node->kids[1]));
  case NODE_DECLARATIONS:
  case NODE_BLOCK: {
    const Node **kids = NEW_ARRAY(arena, const Node *, node->kid_count);
    for (int k = 0; k < node->kid_count; k++) kids[k] = fold_statement(folder, node->kids[k]);
    return node_with_kids(arena, node, kids);
  }
  default: constants_forget(arena, &folder->known, node); return node;
  }
}

typedef struct {
  const Var *variable;
  bool is_assigned;
} Assignments;

static bool find_assignment(const Node *node, void *context) {
  Assignments *search = context;
  const Node *target = flow_target(node);
  search->is_assigned |= flow_is_macro_code(node) || (target && target->var == search->variable) ||
                         (node->kind == NODE_UNKNOWN && node_mentions(node, search->variable));
  return !search->is_assigned;
}

/* A directive, or a macro that is empty today, could give it another value. */
static bool is_written_plainly(const Unit *unit, const Node *declarations) {
  Span span = declarations->span;
  return span_exists(span) && !trivia_starts_in(unit, span) && !words_name_macro(unit, span);
}

/* Learns the locals that keep their first value throughout the function. */
static bool learn_fixed_local(const Node *node, void *context) {
  Folder *folder = context;
  const RewriteSite *site = folder->site;
  Constant value;
  if (node->kind == NODE_DECLARATIONS) return is_written_plainly(site->unit, node);
  if (node->kind == NODE_DECLARE && node->kids[0] && constant_of(&folder->known, node->kids[0], &value)) {
    if (!node->var->type->is_const && !node_mentions(folder->loop, node->var)) return false;
    Assignments search = {node->var, false};
    if (!node->var->type->is_const) node_visit(site->function->body, find_assignment, &search);
    if (!search.is_assigned && !flow_is_named_in_hidden_code(site->unit, site->function, node->var->name))
      constants_learn(folder->arena, &folder->known, node->var, node->kids[0]);
  }
  return node_is_statement(node);
}

typedef struct {
  Arena *arena;
  const Unit *unit;
  const Var *variable;
} Removal;

static bool is_dead_store(const Node *statement, const Var *variable) {
  if (flow_is_macro_code(statement)) return false;
  if (statement->kind == NODE_DECLARATIONS && statement->kid_count == 1)
    return statement->kids[0]->var == variable && !node_has_effects(statement) && !flow_may_raise(statement);
  const Node *store = statement->kind == NODE_EXPRESSION ? statement->kids[0] : NULL;
  return store && store->kind == NODE_ASSIGN && store->kids[0]->var == variable &&
         !node_has_effects(store->kids[1]) && !flow_may_raise(store);
}

static const Node *remove_stores(const Node *node, void *context) {
  const Removal *removal = context;
  if (flow_is_macro_code(node) || !node_mentions(node, removal->variable)) return node;
  if (is_dead_store(node, removal->variable)) return block_of(removal->arena, removal->unit, (Nodes){0});
  if (node->kind == NODE_FOR)
    return node_with_kid(removal->arena, node, 3,
                         node_rewrite(removal->arena, node->kids[3], remove_stores, context));
  if (node->kind != NODE_BLOCK) return NULL;
  Nodes kept = {0};
  for (int k = 0; k < node->kid_count; k++)
    if (!is_dead_store(node->kids[k], removal->variable))
      PUSH(removal->arena, kept, node_rewrite(removal->arena, node->kids[k], remove_stores, context));
  return block_of(removal->arena, removal->unit, kept);
}

/* `body` without the first variable declared in `node` that nothing reads; or NULL. */
static const Node *without_dead_variable(const Folder *folder, const Node *body, const Node *node) {
  if (!node || !node_is_statement(node)) return NULL;
  if (node->kind == NODE_DECLARE && flow_is_private(node->var)) {
    Removal removal = {folder->arena, folder->site->unit, node->var};
    const Node *rest = node_rewrite(folder->arena, body, remove_stores, &removal);
    const char *text = node_mentions(rest, node->var) ? NULL : node_print(folder->arena, removal.unit, rest);
    return text && !words_in_text(text, node->var->name) ? rest : NULL;
  }
  const Node *rest = NULL;
  for (int k = 0; k < node->kid_count && !rest; k++)
    rest = without_dead_variable(folder, body, node->kids[k]);
  return rest;
}

const Node *fold_constants(Rewriter *rewriter, const Node *loop, Refusal *why) {
  const RewriteSite *site = &rewriter->site;
  if (node_contains(loop, NODE_LABEL))
    return refuse(rewriter->arena, why, REASON_NOT_APPLICABLE, loop->where, "the loop holds a label");
  Folder folder = {rewriter->arena,
                   site,
                   loop,
                   {.folds_floats = !site->unit->touches_fenv && site->unit->pointer_bytes == 8}};
  node_visit(site->function->body, learn_fixed_local, &folder);
  int last = loop->kid_count - 1;
  const Node *body = fold_statement(&folder, loop->kids[last]);
  if (body == loop->kids[last])
    return refuse(rewriter->arena, why, REASON_NOT_APPLICABLE, loop->where,
                  "the loop's body has no constant to fold");
  for (const Node *rest = body; rest; rest = without_dead_variable(&folder, body, body)) body = rest;
  return node_with_kid(rewriter->arena, loop, last, body);
}
