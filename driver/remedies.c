#include "driver/remedies.h"

#include "ast/node.h"
#include "ast/print.h"
#include "base/text.h"

#include <string.h>

/* Sizes at which a loop alone, and a nest, are surely large. */
enum { LARGE_LONE_SIZE = 10000000, LARGE_NESTED_SIZE = 2000 };

static const char *listed(Arena *arena, Strings names) {
  Text text = text_new(arena);
  for (int k = 0; k < names.count; k++) {
    if (k) text_add(&text, k + 1 < names.count ? ", " : " and ");
    text_format(&text, "`%s`", names.items[k]);
  }
  return text.bytes;
}

static bool add_name(Arena *arena, Strings *names, const char *name) {
  for (int k = 0; k < names->count; k++)
    if (!strcmp(names->items[k], name)) return false;
  PUSH(arena, *names, name);
  return true;
}

typedef struct {
  Arena *arena;
  const Var *old, *fresh;
} Exchange;

/* Unlike node_substitute, this keeps the places, without which nothing is lifted. */
static const Node *exchange_use(const Node *node, void *context) {
  const Exchange *exchange = context;
  if (node->kind != NODE_VAR || node->var != exchange->old) return NULL;
  Node *use = COPY(exchange->arena, Node, node);
  use->var = exchange->fresh;
  return use;
}

static void exchange_variable(Trial *trial, const Var *old, const Var *fresh) {
  trial->function.body =
      node_rewrite(trial->arena, trial->function.body, exchange_use, &(Exchange){trial->arena, old, fresh});
}

/* The outermost node of that kind whose text is just `where`. */
static const Node *node_at(const Node *node, Span where, NodeKind kind) {
  if (!node) return NULL;
  if (node->kind == kind && node->where.begin == where.begin) return node;
  const Node *found = NULL;
  for (int k = 0; !found && k < node->kid_count; k++) found = node_at(node->kids[k], where, kind);
  return found;
}

static void replace(Trial *trial, const Node *old, const Node *fresh) {
  Node *placed = COPY(trial->arena, Node, fresh);
  placed->span = old->span;
  placed->where = old->where;
  trial->function.body = node_replace(trial->arena, trial->function.body, old, placed);
}

static void remove_statement(Trial *trial, const Node *statement) {
  replace(trial, statement, &(Node){NODE_EMPTY});
}

static const char *reassociate(Trial *trial) {
  trial->options.freedom.reassociate = true;
  return "pass --reassociate if the last bits may change";
}

static const char *declare_restrict(Trial *trial) {
  Function *function = &trial->function;
  const Var **parameters =
      COPY_ARRAY(trial->arena, const Var *, function->parameters, function->parameter_count);
  function->parameters = parameters;
  Strings names = {0};
  for (int p = 0; p < function->parameter_count; p++) {
    const Var *old = parameters[p];
    if (old->type->kind != TYPE_POINTER || old->type->is_restrict || !node_mentions(trial->nest, old))
      continue;
    Type *type = COPY(trial->arena, Type, old->type);
    type->is_restrict = true;
    Var *fresh = COPY(trial->arena, Var, old);
    fresh->type = type;
    parameters[p] = fresh;
    exchange_variable(trial, old, fresh);
    PUSH(trial->arena, names, old->name);
  }
  if (!names.count) return NULL;
  return arena_format(trial->arena, "declare %s restrict, if nothing else reaches what %s to",
                      listed(trial->arena, names), names.count == 1 ? "it points" : "they point");
}

static const char *assume_no_alias(Trial *trial) {
  trial->options.freedom.alias = 1;
  return "pass --alias none if the arrays never overlap";
}

static const char *move_call(Trial *trial) {
  const Node *statement = node_at(trial->loop->node, trial->loop->why.where, NODE_EXPRESSION);
  const Node *call = statement ? node_without_conversions(statement->kids[0]) : NULL;
  if (!call || call->kind != NODE_CALL) return NULL;
  remove_statement(trial, statement);
  return arena_format(trial->arena, "move the call of `%s` out of the loop, if the rest does not need it",
                      call->function->name);
}

static bool is_number(const Type *type) { return type->kind >= TYPE_BOOL && type->kind <= TYPE_FLOAT; }

/* The sum of its arguments stands in for a function whose body is elsewhere. */
static const char *define_callee(Trial *trial) {
  const Node *call = node_at(trial->loop->node, trial->loop->why.where, NODE_CALL);
  if (!call || call->function->body || call->function->is_from_system || !call->kid_count ||
      !is_number(call->type))
    return NULL;
  const Node *sum = NULL;
  for (int k = 0; k < call->kid_count; k++) {
    if (!is_number(call->kids[k]->type)) return NULL;
    const Node *term = node_cast(trial->arena, call->type, call->kids[k]);
    sum = sum ? node_binary(trial->arena, OP_ADD, call->type, sum, term) : term;
  }
  replace(trial, call, node_new(trial->arena, NODE_PAREN, call->type, &sum, 1));
  return arena_format(trial->arena, "define `%s` in this file or a header, if it only computes its result",
                      call->function->name);
}

static const char *find_stop_first(Trial *trial) {
  static const NodeKind EXITS[] = {NODE_BREAK, NODE_RETURN, NODE_GOTO};
  for (int k = 0; k < COUNT_OF(EXITS); k++) {
    const Node *exit = node_at(trial->loop->node, trial->loop->why.where, EXITS[k]);
    if (!exit) continue;
    remove_statement(trial, exit);
    return "find the stopping point in a loop of its own";
  }
  return NULL;
}

static const char *move_directive(Trial *trial) {
  Unit *unit = &trial->unit;
  LIST(Trivia) others = {0};
  for (int t = 0; t < unit->trivia_count; t++)
    if (unit->trivia[t].kind != TRIVIA_DIRECTIVE ||
        unit->trivia[t].span.begin != trial->loop->why.where.begin)
      PUSH(trial->arena, others, unit->trivia[t]);
  if (others.count == unit->trivia_count) return NULL;
  unit->trivia = others.items;
  unit->trivia_count = others.count;
  return "move the directive away from the nest";
}

typedef struct {
  Trial *trial;
  Strings names;
  bool is_nested;
} Gathering;

static const Var *counter_of(const Node *node) {
  return node->kind == NODE_FOR && node->kids[2] ? node_assigned_var(node->kids[2]) : NULL;
}

static bool localize_counter(const Node *node, void *context) {
  Gathering *gathering = context;
  Trial *trial = gathering->trial;
  const Var *counter = counter_of(node);
  if (!counter || (var_is_automatic(counter) && !counter->is_address_taken) ||
      !add_name(trial->arena, &gathering->names, counter->name))
    return true;
  uint32_t start = trial->function.body->where.begin;
  Var local = {counter->name, counter->type, .storage = STORAGE_LOCAL, .where = {start, start + 1}};
  exchange_variable(trial, counter, COPY(trial->arena, Var, &local));
  return true;
}

static const char *count_locally(Trial *trial) {
  Gathering gathering = {trial};
  node_visit(trial->loop->node, localize_counter, &gathering);
  if (!gathering.names.count) return NULL;
  return arena_format(trial->arena, "declare a new %s in the loop's own header",
                      listed(trial->arena, gathering.names));
}

static bool gather_size(const Node *node, void *context) {
  Gathering *gathering = context;
  const Trial *trial = gathering->trial;
  const char *name = node->macro;
  if (!name && node->field) name = node->field->name;
  if (!name && node->var && !node_assigns(trial->nest, node->var)) name = node->var->name;
  if (name && node->type->kind == TYPE_INTEGER) add_name(trial->arena, &gathering->names, name);
  return !name;
}

static bool gather_bounds(const Node *node, void *context) {
  Gathering *gathering = context;
  gathering->is_nested |= node->loop_number && node != gathering->trial->nest;
  if (node->loop_number) node_visit(node->kids[node->kind == NODE_FOR], gather_size, context);
  return true;
}

static const char *give_sizes(Trial *trial) {
  Gathering gathering = {trial};
  node_visit(trial->nest, gather_bounds, &gathering);
  FitnessOptions *fitness = &trial->options.fitness;
  LiftOptions given = {.sizes = fitness->sizes.items, .size_count = fitness->sizes.count};
  fitness->sizes.capacity = fitness->sizes.count; /* the run's own list must stay as it is */
  Text words = text_new(trial->arena);
  for (int k = 0; k < gathering.names.count; k++) {
    NamedSize size = {gathering.names.items[k], gathering.is_nested ? LARGE_NESTED_SIZE : LARGE_LONE_SIZE};
    if (given_size(&given, size.name)) continue;
    PUSH(trial->arena, fitness->sizes, size);
    text_format(&words, " --param %s=%lld", size.name, (long long)size.value);
  }
  if (!words.length) return NULL;
  return arena_format(trial->arena, "give the real sizes if they are larger; it pays with%s", words.bytes);
}

/* Every trial is of one nest, with a budget of its own, and under a model that predicts. */
static const char *select_alone(Trial *trial) {
  return arena_format(trial->arena, "select it alone, with --lines %d:%d", trial->options.input.first_line,
                      trial->options.input.last_line);
}

static const char *predict(Trial *trial) {
  (void)trial;
  return "use --model machine, which predicts";
}

static const Remedy REMEDIES[] = {
    {REASON_FLOAT_REDUCTION, reassociate, .is_for_nest = true},
    {REASON_MAY_ALIAS, declare_restrict, .is_for_nest = true},
    {REASON_MAY_ALIAS, assume_no_alias, .is_for_nest = true},
    {REASON_UNKNOWN_CALL, move_call, .needs_threads = true},
    {REASON_UNKNOWN_CALL, define_callee, .needs_threads = true},
    {REASON_EARLY_EXIT, find_stop_first, .needs_threads = true},
    {REASON_DIRECTIVE, move_directive},
    {REASON_UNKNOWN_TRIP_COUNT, count_locally},
    {REASON_NO_GAIN, give_sizes, .is_for_nest = true},
    {REASON_LIMIT, select_alone, .is_for_nest = true},
    {REASON_NOT_TIMED, predict, .is_for_nest = true},
    {REASON_NOT_SIMULATED, predict, .is_for_nest = true},
};

const Remedy *remedy_at(int index) { return index < COUNT_OF(REMEDIES) ? &REMEDIES[index] : NULL; }
