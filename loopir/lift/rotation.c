#include "loopir/lift/rotation.h"

#include "ast/flow/effects.h"
#include "ast/flow/liveness.h"
#include "ast/flow/summary.h"
#include "ast/print.h"
#include "ast/rewrite/blocks.h"
#include "loopir/lift/lifter.h"
#include "loopir/lift/shuffles.h"

enum { MAX_PERIOD = 4, MAX_BODY = 64 };

typedef struct {
  Arena *arena;
  const Region *place;
  const Node *loop;
  Nodes body;
  Bits shuffles, work; /* of the body; a `while` loop's step is in neither */
  const Var *counter;
  const Node *first, *condition, *step; /* over `counter`, but for `first` */
  const Var *own_counter;               /* the unrolled loop's copy of it */
  Shuffle shuffle;
  Table renewed;             /* for each variable that the work declares, that of the copy being made */
  LIST(const Var *) sources; /* the variables whose first values the work has used */
  bool has_failed;
} Unroller;

static bool continues(const Node *node) {
  if (!node || node_is_loop(node)) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (continues(node->kids[k])) return true;
  return node->kind == NODE_CONTINUE;
}

static bool work_names(const Unroller *u, const Var *variable) {
  FOR_EACH_BIT (s, u->work)
    if (names_var(u->body.items[s], variable)) return true;
  return false;
}

/* A declaration that the work uses, such as `const double *from = u`, is a part of the work. */
static void sort_statements(Unroller *u) {
  for (int s = u->body.count - 1; s >= 0; s--) {
    const Node *statement = u->body.items[s];
    bool is_shuffle = shuffle_run(&(Shuffle){0}, statement);
    for (int d = 0; is_shuffle && statement->kind == NODE_DECLARATIONS && d < statement->kid_count; d++)
      is_shuffle = !work_names(u, statement->kids[d]->var);
    *(is_shuffle ? &u->shuffles : &u->work) |= bit(s);
  }
}

/* `while (n--)` and `while (n-- > 0)` count up to n instead. */
static bool read_countdown(Unroller *u) {
  const Node *test = node_without_conversions(u->condition);
  bool is_compared = test->op == OP_GT && node_without_conversions(test->kids[1])->kind == NODE_INTEGER;
  if (is_compared) {
    const Node *zero = node_without_conversions(test->kids[1]);
    if (zero->value || zero->macro || zero->is_symbolic || !zero->type->is_signed) return false;
    test = node_without_conversions(test->kids[0]);
  }
  u->counter = test->op == OP_POST_DECREMENT ? node_assigned_var(test) : NULL;
  /* From below zero, the bare form would run until it overflows. */
  return u->counter && u->loop->kind == NODE_WHILE && !work_names(u, u->counter) &&
         (is_compared || !u->counter->type->is_signed || !u->place->unit->modes.wraps);
}

/* The unrolled loop may take steps past the end, where an unsigned counter must not wrap. */
static bool read_step(Unroller *u) {
  const Node *last = u->body.items[bits_last(u->work)];
  if (!u->step && last->kind == NODE_EXPRESSION) {
    u->step = last->kids[0];
    u->work &= ~bit(bits_last(u->work));
  }
  const Node *step = u->step ? node_without_parens(u->step) : NULL, *test = node_without_parens(u->condition);
  u->counter = step ? node_assigned_var(step) : NULL;
  if (!u->counter || test->op < OP_LT || test->op > OP_GE || node_has_effects(test)) return false;
  if (step->kind == NODE_ASSIGN && ((step->op != OP_ADD && step->op != OP_SUB) ||
                                    node_without_conversions(step->kids[1])->kind != NODE_INTEGER))
    return false;
  return u->counter->type->is_signed || step->op == OP_ADD || step->op == OP_PRE_INCREMENT ||
         step->op == OP_POST_INCREMENT;
}

/* The swaps start from it again, after all the work. */
static bool read_start(Unroller *u, const Node *start) {
  if (!start || start->kind == NODE_EMPTY) {
    u->first = node_var(u->arena, u->counter);
    return true;
  }
  const Node *setting = start->kid_count == 1 ? start->kids[0] : NULL;
  if (setting && setting->kind == NODE_DECLARE && setting->var == u->counter && setting->kid_count)
    u->first = setting->kids[0];
  else if (setting && setting->op == OP_NONE && node_assigned_var(setting) == u->counter)
    u->first = setting->kids[1];
  return u->first && u->first->kind != NODE_INIT_LIST && !node_has_effects(u->first) &&
         !flow_kills(u->loop, u->first);
}

static const Var *local_copy(const Unroller *u, const Var *variable) {
  Var *copy = COPY(u->arena, Var, variable);
  if (copy->storage == STORAGE_PARAMETER) copy->storage = STORAGE_LOCAL;
  if (!span_contains(u->loop->where, copy->where)) copy->where = u->loop->where;
  return copy;
}

static bool read_header(Unroller *u) {
  Arena *arena = u->arena;
  bool is_for = u->loop->kind == NODE_FOR;
  u->condition = u->loop->kids[is_for];
  u->step = is_for ? u->loop->kids[2] : NULL;
  if (!u->condition) return false;
  bool counts_down = read_countdown(u);
  if (!counts_down && !(read_step(u) && read_start(u, is_for ? u->loop->kids[0] : NULL))) return false;
  const Type *type = u->counter->type;
  if (!flow_is_private(u->counter) || !is_integer(type) || type->size < 4) return false;
  FOR_EACH_BIT (s, u->work)
    if (node_assigns(u->body.items[s], u->counter)) return false;
  u->own_counter = local_copy(u, u->counter);
  const Node *own = node_var(arena, u->own_counter);
  if (counts_down) {
    u->first = node_integer(arena, type, 0);
    u->condition = node_binary(arena, OP_LT, type_integer(4, true), own, node_var(arena, u->counter));
    u->step = node_unary(arena, OP_POST_INCREMENT, type, own);
  } else {
    u->condition = node_substitute(arena, u->condition, u->counter, own);
    u->step = node_substitute(arena, u->step, u->counter, own);
  }
  return true;
}

typedef struct {
  const Var *variable;
  int mentions, addresses;
} Census;

static void count_use(const Node *node, void *context) {
  Census *census = context;
  census->mentions += node->var == census->variable;
  census->addresses += node->op == OP_ADDRESS && node_without_parens(node->kids[0])->var == census->variable;
}

static bool count_own_use(const Node *node, void *context) {
  count_use(node, context);
  return true;
}

/* Whether the work can reach the variable only by its name, in the loop's own text, and only reads it. */
static bool is_left_to_shuffles(const Unroller *u, const Var *variable) {
  const Region *place = u->place;
  Census in_function = {variable}, in_loop = {variable}, in_work = {variable}, with_callees = {variable};
  node_visit(place->function->body, count_own_use, &in_function);
  node_visit(parsed_node(u->loop), count_own_use, &in_loop);
  FOR_EACH_BIT (s, u->work) {
    if (flow_assigns(u->body.items[s], variable)) return false;
    node_visit(u->body.items[s], count_own_use, &in_work);
    summary_visit(u->body.items[s], count_use, &with_callees);
  }
  if (with_callees.mentions > in_work.mentions || in_work.addresses || names_var(u->condition, variable) ||
      names_var(u->first, variable))
    return false;
  if (!var_is_automatic(variable))
    return (variable->storage == STORAGE_STATIC ||
            (variable->storage == STORAGE_GLOBAL && variable->is_internal)) &&
           !variable->is_address_taken && !variable->may_be_alias;
  return !variable->is_address_taken ||
         (in_function.addresses == in_loop.addresses &&
          !flow_is_named_in_hidden_code(place->unit, place->function, variable->name));
}

/* Another -D may part two types that are equal today, unless they are spelled alike. */
static bool may_stand_for(const Unroller *u, const Var *source, const Var *variable) {
  if (!type_equal(source->type, variable->type) || !is_declared_before(u->place, source)) return false;
  if (!source->type_may_change && !variable->type_may_change) return true;
  const Type *a = source->type->element, *b = variable->type->element;
  return hash_string(a->spelling) == hash_string(b->spelling);
}

static const Var *replacement_of(Unroller *u, const Var *variable) {
  const Var *renewed = table_get(&u->renewed, (uintptr_t)variable);
  if (renewed) return renewed;
  if (variable == u->counter) return u->own_counter;
  Held held = shuffle_value(&u->shuffle, variable);
  PUSH(u->arena, u->sources, held.variable);
  u->has_failed |=
      held.is_address || (held.variable != variable && !may_stand_for(u, held.variable, variable));
  return held.variable;
}

static bool names_moved_pointer(const Unroller *u, const Node *node) {
  for (int v = 0; v < u->shuffle.count; v++)
    if (node_mentions(node, u->shuffle.variables[v])) return true;
  return false;
}

static const Node *copy_work(const Node *node, void *context) {
  Unroller *u = context;
  /* An object-like macro is printed by its name. */
  u->has_failed |= node->macro && names_moved_pointer(u, node);
  if (node->kind == NODE_DECLARE)
    table_put(u->arena, &u->renewed, (uintptr_t)node->var, local_copy(u, node->var));
  const Var *variable = node->var ? replacement_of(u, node->var) : NULL;
  if (variable == node->var) return NULL;
  u->has_failed |= node->macro != NULL;
  Node *copy = COPY(u->arena, Node, node);
  copy->var = variable;
  copy->span = (Span){0};
  copy->original = NULL;
  if (node->kid_count) {
    const Node *initializer = node_rewrite(u->arena, node->kids[0], copy_work, u);
    copy->kids = COPY(u->arena, const Node *, &initializer);
  }
  return copy;
}

static const Node *located(const Unroller *u, NodeKind kind, Nodes kids) {
  Node *node = node_new(u->arena, kind, NULL, kids.items, kids.count);
  node->where = u->loop->where;
  return node;
}

static const Node *copy_iteration(Unroller *u) {
  Nodes statements = {0};
  FOR_EACH_BIT (s, u->shuffles | u->work) {
    const Node *statement = u->body.items[s];
    if (bits_has(u->work, s))
      PUSH(u->arena, statements, node_rewrite(u->arena, statement, copy_work, u));
    else
      u->has_failed |= !shuffle_run(&u->shuffle, statement);
  }
  return located(u, NODE_BLOCK, statements);
}

static bool is_back_at_start(const Unroller *u) {
  for (int s = 0; s < u->sources.count; s++) {
    Held held = shuffle_value(&u->shuffle, u->sources.items[s]);
    if (held.variable != u->sources.items[s] || held.is_address) return false;
  }
  return true;
}

static bool declares_namesake(const Node *node, const Var *variable) {
  if (!node) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (declares_namesake(node->kids[k], variable)) return true;
  return node->kind == NODE_DECLARE && hash_string(node->var->name) == hash_string(variable->name);
}

static const Node *unroll(Unroller *u) {
  Nodes copies = {0};
  PUSH(u->arena, copies, copy_iteration(u));
  if (is_back_at_start(u)) return NULL;
  for (int period = 1; !is_back_at_start(u); period++) {
    if (period == MAX_PERIOD) return NULL;
    PUSH(u->arena, copies, located(u, NODE_EXPRESSION, NODES(u->step)));
    PUSH(u->arena, copies, located(u, NODE_IF, NODES(u->condition, copy_iteration(u), NULL)));
  }
  for (int v = 0; v < u->shuffle.count; v++) {
    const Var *variable = u->shuffle.variables[v];
    bool keeps_address = u->shuffle.values[v].is_address && is_declared_before(u->place, variable);
    u->has_failed |= keeps_address || !is_left_to_shuffles(u, variable);
    for (int s = 0; s < u->sources.count; s++)
      u->has_failed |= u->sources.items[s] == variable && declares_namesake(u->loop, variable);
  }
  const Node *parts[] = {node_declaration(u->arena, u->own_counter, u->first), u->condition, u->step,
                         located(u, NODE_BLOCK, copies)};
  Node *loop = COPY(u->arena, Node, u->loop);
  loop->kind = NODE_FOR;
  loop->kids = COPY_ARRAY(u->arena, const Node *, parts, COUNT_OF(parts));
  loop->kid_count = COUNT_OF(parts);
  loop->original = parsed_node(u->loop);
  return u->has_failed ? NULL : loop;
}

static const Node *without_work(const Unroller *u) {
  Nodes rest = {0};
  for (int s = 0; s < u->body.count; s++)
    if (!bits_has(u->work, s)) PUSH(u->arena, rest, u->body.items[s]);
  return node_with_kid(u->arena, u->loop, u->loop->kid_count - 1, block_of(u->arena, u->place->unit, rest));
}

bool rotation_unroll(Arena *arena, const Region *place, Rotation *rotation) {
  const Node *loop = place->roots[0];
  if (place->root_count != 1 || place->directive || place->is_in_team ||
      (loop->kind != NODE_FOR && loop->kind != NODE_WHILE))
    return false;
  const Node *body = loop->kids[loop->kid_count - 1];
  Unroller u = {arena, place, loop, block_statements(arena, body)};
  if (u.body.count > MAX_BODY || continues(body)) return false;
  sort_statements(&u);
  if (!u.shuffles || !u.work || !read_header(&u)) return false;
  *rotation = (Rotation){unroll(&u), without_work(&u)};
  return rotation->unrolled && node_print(arena, place->unit, rotation->swaps);
}
