/* Sets, scopes and names while the loops are written. */
#include "ast/node.h"
#include "emit/loops/emitter.h"
#include "loopir/lift/pins.h"

#include <string.h>

void emitter_fail(Emitter *e, const char *text) {
  if (!e->has_failed) refuse(e->code->arena, e->why, REASON_UNSUPPORTED, e->region->span, "%s", text);
  e->has_failed = true;
}

static void free_set(void *set) { isl_set_free(set); }

isl_set *kept(Emitter *e, isl_set *set) {
  if (!set) emitter_fail(e, "the new loops' bounds are too intricate to derive");
  arena_defer(e->arena, free_set, set);
  return set;
}

static isl_set *into_parameters(Emitter *e, isl_set *set, int first_position, int count) {
  for (int d = 0; d < count; d++)
    set = isl_set_set_dim_name(set, isl_dim_set, (unsigned)d,
                               arena_format(e->arena, "c%d", first_position + d));
  return isl_set_move_dims(set, isl_dim_param, (unsigned)isl_set_dim(set, isl_dim_param), isl_dim_set, 0,
                           (unsigned)count);
}

isl_set *axis_values(Emitter *e, isl_set *space, int position) {
  int inner = isl_set_dim(space, isl_dim_set) - position - 1;
  isl_set *set =
      isl_set_project_out(isl_set_copy(space), isl_dim_set, (unsigned)position + 1, (unsigned)inner);
  return kept(e, into_parameters(e, set, 0, position));
}

isl_set *as_condition(Emitter *e, isl_set *values, int position) {
  return kept(e, isl_set_params(
                     into_parameters(e, isl_set_copy(values), position, isl_set_dim(values, isl_dim_set))));
}

isl_set *both(Emitter *e, isl_set *a, isl_set *b) {
  if (isl_set_is_params(b) == isl_bool_true)
    return kept(e, isl_set_intersect_params(isl_set_copy(a), isl_set_copy(b)));
  return kept(e, isl_set_intersect(isl_set_copy(a), isl_set_copy(b)));
}

bool implies(isl_set *a, isl_set *b) { return isl_set_is_subset(a, b) == isl_bool_true; }

bool scope_open(Emitter *e, bool is_alone) {
  if (!is_alone) code_open_block(e->code);
  return !is_alone;
}

void scope_close(Emitter *e, bool is_open) {
  if (is_open) code_close(e->code);
}

static bool is_in_scope(const Emitter *e, const char *name) {
  for (int i = 0; i < e->variable_count; i++)
    if (!strcmp(e->variables[i], name)) return true;
  return false;
}

const char *variable_name(Emitter *e, const char *wish) {
  for (int i = 0; i < e->names.count; i++)
    if (!strcmp(e->names.items[i].wish, wish) && !is_in_scope(e, e->names.items[i].name))
      return e->names.items[i].name;
  KnownName known = {wish, names_fresh(e->code->names, wish)};
  while (is_in_scope(e, known.name)) known.name = names_fresh(e->code->names, wish);
  PUSH(e->arena, e->names, known);
  return known.name;
}

typedef struct {
  const char *name;
  const Statement *statement; /* whose counters may have the name, as they are replaced */
  bool is_taken;
} NameSearch;

static bool find_name(const Node *node, void *context) {
  NameSearch *search = context;
  for (const SourceLoop *loop = search->statement ? search->statement->loop : NULL; loop; loop = loop->parent)
    if (loop->counter == node->var) return true;
  const char *name = node->var ? node->var->name : node->function ? node->function->name : node->name;
  search->is_taken |= name && !strcmp(name, search->name);
  return true;
}

/* Whether a new variable of this name would hide something from the statements or the bounds. */
static bool would_hide(const Emitter *e, const char *name, Bits statements) {
  NameSearch search = {name};
  for (int p = 0; p < e->region->parameter_count; p++)
    node_visit(e->region->parameters[p].value.expression, find_name, &search);
  FOR_EACH_BIT (s, statements) {
    search.statement = &e->region->statements[s];
    node_visit(search.statement->body, find_name, &search);
    for (int b = 0; b < search.statement->binding_count; b++) {
      search.is_taken |= !strcmp(search.statement->bindings[b].variable->name, name);
      node_visit(search.statement->bindings[b].value, find_name, &search);
    }
  }
  return search.is_taken;
}

const char *counter_name(const Emitter *e, int loop) {
  const Tree *tree = e->flat->loops[loop].tree;
  int heaviest = body_heaviest(e->flat->body, tree->statements);
  Bits counters = affine_counters(tree_row(tree, heaviest));
  return counters
             ? statement_loop(&e->region->statements[heaviest], 63 - __builtin_clzll(counters))->counter->name
             : "once";
}

const char *axis_name(Emitter *e, Axis axis, Bits statements) {
  const Tree *tree = e->flat->loops[axis.loop].tree;
  const char *name = counter_name(e, axis.loop);
  if (axis.kind == AXIS_WAVE) return variable_name(e, "wave");
  if (axis.kind == AXIS_LOOP && (tree->tile || tree->jam))
    return variable_name(e, arena_format(e->arena, "%s_%s", name, tree->tile ? "tile" : "block"));
  int counters = bits_count(affine_counters(tree_row(tree, body_heaviest(e->flat->body, tree->statements))));
  if (counters != 1) return variable_name(e, counters ? arena_format(e->arena, "%s_skewed", name) : name);
  return is_in_scope(e, name) || would_hide(e, name, statements) ? variable_name(e, name) : name;
}

void add_pin(Emitter *e, const char *pin) {
  for (int i = 0; i < e->needs->pins.count; i++)
    if (!strcmp(e->needs->pins.items[i], pin)) return;
  PUSH(e->code->arena, e->needs->pins, arena_string(e->code->arena, pin));
}

void pin_type(Emitter *e, int statement, const Node *node) {
  const char *pin = type_pin(e->code->arena, e->region,
                             statement_resolve(e->arena, &e->region->statements[statement], node));
  if (!pin) emitter_fail(e, "a type that -D could change cannot be tested before the nest");
  if (pin && *pin) add_pin(e, pin);
}
