#include "ast/rewrite/returns.h"

#include "ast/node.h"

typedef struct {
  Rewriter *rewriter;
  const Var *result;
  const Var *done; /* declared only where nesting the rest in an `else` cannot do */
} Returns;

static const Type VOID = {.kind = TYPE_VOID, .spelling = "void", .canonical = "void"};

static const Node *as_block(const Returns *r, Nodes list) {
  return block_of(r->rewriter->arena, r->rewriter->site.unit, list);
}

static const Node *branch(Arena *arena, const Node *condition, const Node *then, const Node *otherwise) {
  return node_new(arena, NODE_IF, NULL, (const Node *[]){condition, then, otherwise}, 3);
}

static void store_result(const Returns *r, const Node *statement, Nodes *out) {
  Arena *arena = r->rewriter->arena;
  const Node *value = statement->kids[0];
  if (!value) return;
  if (r->result) {
    PUSH(arena, *out, node_assignment(arena, node_var(arena, r->result), value));
    return;
  }
  value = node_without_conversions(value);
  if (value->kind == NODE_INTEGER) return;
  if (value->kind != NODE_CALL) value = node_cast(arena, &VOID, value);
  PUSH(arena, *out, node_new(arena, NODE_EXPRESSION, NULL, &value, 1));
}

static bool always_returns(const Node *statement) {
  if (!statement) return false;
  if (statement->kind == NODE_IF)
    return always_returns(statement->kids[1]) && always_returns(statement->kids[2]);
  for (int k = 0; statement->kind == NODE_BLOCK && k < statement->kid_count; k++)
    if (always_returns(statement->kids[k])) return true;
  return statement->kind == NODE_RETURN;
}

static bool is_breakable(const Node *node) { return node_is_loop(node) || node->kind == NODE_SWITCH; }

static const Node *return_by_break(const Node *node, void *context);

static const Node *leave_by_break(Returns *r, const Node *breakable) {
  int last = breakable->kid_count - 1;
  return node_with_kid(r->rewriter->arena, breakable, last,
                       node_rewrite(r->rewriter->arena, breakable->kids[last], return_by_break, r));
}

/* Within a loop or a switch: sets the flag and breaks out, level by level. */
static const Node *return_by_break(const Node *node, void *context) {
  Returns *r = context;
  Arena *arena = r->rewriter->arena;
  if (!node_contains(node, NODE_RETURN)) return node;
  if (node->kind != NODE_RETURN && !is_breakable(node)) return NULL;
  const Node *leave = node_new(arena, NODE_BREAK, NULL, NULL, 0), *done = node_var(arena, r->done);
  Nodes list = {0};
  if (node->kind == NODE_RETURN) {
    store_result(r, node, &list);
    PUSH(arena, list, node_assignment(arena, done, node_integer(arena, done->type, 1)));
    PUSH(arena, list, leave);
  } else {
    const Node *inner = leave_by_break(r, node);
    PUSH(arena, list, inner);
    PUSH(arena, list, branch(arena, done, leave, NULL));
  }
  return as_block(r, list);
}

static Nodes followed_by(Arena *arena, const Node *statement, Nodes rest) {
  Nodes list = block_statements(arena, statement);
  for (int s = 0; s < rest.count; s++) PUSH(arena, list, rest.items[s]);
  return list;
}

static Nodes lower(Returns *r, Nodes list, bool is_watched);

static const Node *lower_branches(Returns *r, const Node *node, Nodes rest, bool is_watched) {
  Arena *arena = r->rewriter->arena;
  Nodes then = lower(r, followed_by(arena, node->kids[1], rest), is_watched);
  Nodes otherwise = lower(r, followed_by(arena, node->kids[2], rest), is_watched);
  if (then.count)
    return branch(arena, node->kids[0], as_block(r, then), otherwise.count ? as_block(r, otherwise) : NULL);
  const Node *opposite = node_unary(arena, OP_NOT, type_integer(4, true), node->kids[0]);
  return branch(arena, opposite, as_block(r, otherwise), NULL);
}

/* `first` may or may not return, in ways that need the flag. */
static void lower_with_flag(Returns *r, const Node *first, Nodes rest, bool is_watched, Nodes *out) {
  Arena *arena = r->rewriter->arena;
  if (!r->done) r->done = rewriter_new_variable(r->rewriter, "returned", type_integer(4, true));
  const Node *lowered =
      is_breakable(first) ? leave_by_break(r, first) : lower_branches(r, first, (Nodes){0}, true);
  PUSH(arena, *out, lowered);
  const Node *running = node_unary(arena, OP_NOT, r->done->type, node_var(arena, r->done));
  lowered = branch(arena, running, as_block(r, lower(r, rest, is_watched)), NULL);
  PUSH(arena, *out, lowered);
}

/* With `is_watched`, code after the list tests the flag. */
static Nodes lower(Returns *r, Nodes list, bool is_watched) {
  Arena *arena = r->rewriter->arena;
  Nodes out = {0};
  int s = 0;
  for (; s < list.count && !node_contains(list.items[s], NODE_RETURN); s++) PUSH(arena, out, list.items[s]);
  if (s == list.count) return out;
  const Node *first = list.items[s];
  Nodes rest = {list.items + s + 1, list.count - s - 1, 0}, tail = {0};
  if (first->kind == NODE_RETURN) {
    store_result(r, first, &tail);
    if (is_watched)
      PUSH(arena, tail,
           node_assignment(arena, node_var(arena, r->done), node_integer(arena, r->done->type, 1)));
  } else if (first->kind == NODE_BLOCK) {
    tail = lower(r, followed_by(arena, first, rest), is_watched);
  } else if (first->kind == NODE_IF &&
             (!rest.count || always_returns(first->kids[1]) || always_returns(first->kids[2]))) {
    const Node *lowered = lower_branches(r, first, rest, is_watched);
    PUSH(arena, tail, lowered);
  } else {
    lower_with_flag(r, first, rest, is_watched, &tail);
  }
  for (int t = 0; t < tail.count; t++) PUSH(arena, out, tail.items[t]);
  return out;
}

Nodes without_returns(Rewriter *rewriter, Nodes body, const Var *result) {
  Arena *arena = rewriter->arena;
  Returns r = {rewriter, result, NULL};
  Nodes lowered = lower(&r, body, false);
  if (!r.done) return lowered;
  /* Compilers cannot see that the flag lets some path set the result, and would warn. */
  const Node *zero = node_integer(arena, r.done->type, 0);
  if (result && result->type->kind != TYPE_RECORD)
    lowered = followed_by(arena, node_assignment(arena, node_var(arena, result), zero), lowered);
  return followed_by(arena, node_declaration(arena, r.done, zero), lowered);
}
