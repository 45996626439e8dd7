/* Names for the variables that the loops declare. The user's own are kept, unless they would hide anything.
 */
#include "ast/print.h"
#include "emit/loops/emitter.h"

#include <string.h>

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
  PUSH(e->arena, e->names, known);
  return known.name;
}

bool is_in_sight(const Emitter *e, const Var *variable) {
  if (e->style.is_outlined)
    return !span_contains(e->region->function->span, variable->where) && !var_is_automatic(variable);
  return is_declared_before(e->region, variable);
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
  const char *name = node->function ? node->function->name : node->name;
  if (node->var) name = node->var->name;
  search->is_taken |= name && !strcmp(name, search->name);
  return true;
}

/* Whether anything but a counter has the name, or a counter that stays in sight. */
static bool is_otherwise_used(const Emitter *e, const char *name) {
  const Region *region = e->region;
  NameSearch search = {name};
  for (int l = 0; l < region->loop_count; l++)
    search.is_taken |=
        !strcmp(region->loops[l]->counter->name, name) && is_in_sight(e, region->loops[l]->counter);
  for (int p = 0; p < region->parameter_count; p++)
    node_visit(region->parameters[p].value.expression, find_name, &search);
  for (int s = 0; s < region->statement_count; s++) {
    search.statement = &region->statements[s];
    node_visit(search.statement->body, find_name, &search);
    for (int b = 0; b < search.statement->binding_count; b++) {
      search.is_taken |= !strcmp(search.statement->bindings[b].variable->name, name);
      node_visit(search.statement->bindings[b].value, find_name, &search);
    }
  }
  return search.is_taken;
}

const char *counter_name(const Emitter *e, int loop) {
  return nest_counter_name(e->flat->nest, e->flat->loops[loop].tree);
}

/* Whether all that mentions the variable can be written with another name in its place. */
static bool may_rename(const Emitter *e, const Var *variable) {
  const Node *other = build_name(e->scratch, variable->type, "other");
  for (int s = 0; s < e->region->statement_count; s++) {
    const Statement *statement = &e->region->statements[s];
    for (int b = -1; b < statement->binding_count; b++) {
      const Node *node = b < 0 ? statement->body : statement->bindings[b].value;
      if (node_mentions(node, variable) &&
          !node_print(e->scratch, e->region->unit, node_substitute(e->scratch, node, variable, other)))
        return false;
    }
  }
  return true;
}

const char *axis_name(Emitter *e, Axis axis) {
  const Tree *tree = e->flat->loops[axis.loop].tree;
  const char *name = counter_name(e, axis.loop);
  if (axis.kind == AXIS_WAVE) return variable_name(e, "wave");
  if (axis.kind == AXIS_LOOP && (tree->tile || tree->jam))
    return variable_name(e, arena_format(e->arena, "%s_%s", name, tree->tile ? "tile" : "block"));
  int counters = bits_count(affine_counters(tree_row(tree, body_heaviest(e->flat->body, tree->statements))));
  if (counters != 1) return variable_name(e, counters ? arena_format(e->arena, "%s_skewed", name) : name);
  return is_in_scope(e, name) || is_otherwise_used(e, name) ? variable_name(e, name) : name;
}

const char *own_name(Emitter *e, const Var *variable) {
  for (int i = 0; i < e->own_names.count; i++)
    if (e->own_names.items[i].variable == variable) return e->own_names.items[i].name;
  OwnName own = {variable, variable->name};
  if (is_in_sight(e, variable) && may_rename(e, variable))
    own.name = names_fresh(e->code->names, variable->name);
  else
    e->result->hides_names |= is_in_sight(e, variable);
  PUSH(e->arena, e->own_names, own);
  return own.name;
}

const char *array_stem(const Emitter *e, int array, const char *otherwise) {
  const char *name = e->region->arrays[array].name;
  size_t length = 0;
  while (syntax_would_join('a', name[length]) && name[length] != '"' && name[length] != '\'') length++;
  return length && (name[0] < '0' || name[0] > '9') ? arena_substring(e->arena, name, length) : otherwise;
}
