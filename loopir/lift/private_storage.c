#include "loopir/lift/private_storage.h"

#include "ast/flow/effects.h"
#include "ast/flow/words.h"
#include "ast/node.h"
#include "ast/parts.h"
#include "ast/print.h"
#include "loopir/scratch.h"

#include <string.h>

enum {
  SMALL_ARRAY_BYTES = 256,    /* up to here a declared copy beats a buffer */
  STACK_ARRAY_BYTES = 1 << 16 /* what every thread's stack is sure to have room for */
};

bool is_whole_variable(const Array *array) {
  return array->kind == ARRAY_VARIABLE && array->variable && array->variable->type->kind != TYPE_ARRAY;
}

bool is_small_local(const Array *array) {
  const Var *variable = array->kind == ARRAY_VARIABLE ? array->variable : NULL;
  return variable && var_is_automatic(variable) && variable->type->size > 0 &&
         variable->type->size <= SMALL_ARRAY_BYTES;
}

/* Whether the statement names the variable in its accesses to it, and nowhere else. */
static bool uses_only_by_name(Arena *arena, const Statement *statement, int array, const Var *variable) {
  const Node *rest = statement->body, *nothing = node_integer(arena, type_integer(4, true), 0);
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++) {
    if (access->array != array) continue;
    if (!access->node || flow_owner(access->node) != variable) return false;
    rest = node_replace(arena, rest, access->node, nothing);
  }
  return !node_mentions(rest, variable);
}

static bool mentions_with_bindings(const Statement *statement, const Var *variable) {
  for (int b = 0; b < statement->binding_count; b++)
    if (node_mentions(statement->bindings[b].value, variable)) return true;
  return node_mentions(statement->body, variable);
}

Naming naming_of(RegionEdit *edit, int index) {
  const Array *array = &edit->region.arrays[index];
  if (array->kind != ARRAY_VARIABLE || !array->variable) return NAMING_HIDDEN;
  Naming naming = NAMING_DIRECT;
  FOR_EACH_BIT (s, array_users(&edit->region, index)) {
    if (uses_only_by_name(edit->arena, &edit->statements[s], index, array->variable)) continue;
    if (!array->is_unaliased || !var_is_automatic(array->variable) ||
        !mentions_with_bindings(&edit->statements[s], array->variable))
      return NAMING_HIDDEN;
    naming = NAMING_RENAMABLE;
  }
  return naming;
}

static bool has_namesake(const Node *node, const Var *variable) {
  if (!node) return false;
  if (node->var && node->var != variable && !strcmp(node->var->name, variable->name)) return true;
  for (int k = 0; k < node->kid_count; k++)
    if (has_namesake(node->kids[k], variable)) return true;
  return false;
}

/* Also under sizeof, which is only text. */
static bool spells_name(const Node *node, const char *name) {
  for (int k = 0; node && k < node->kid_count; k++)
    if (spells_name(node->kids[k], name)) return true;
  return node && (node->var ? !strcmp(node->var->name, name) : node->name && words_in_text(node->name, name));
}

/* Whether the temporary can shadow the variable that it replaces, so that no statement need change. */
static bool may_keep_name(const Region *region, const Web *web) {
  const Var *variable = region->arrays[web->array].variable;
  if (web->last_value_count || web->statements != array_users(region, web->array)) return false;
  for (int p = 0; p < region->parameter_count; p++)
    if (spells_name(region->parameters[p].value.expression, variable->name)) return false;
  for (int p = 0; p < region->pin_count; p++)
    if (spells_name(region->pins[p], variable->name)) return false;
  for (int l = 0; l < region->loop_count; l++)
    if (!strcmp(region->loops[l]->counter->name, variable->name)) return false;
  for (int s = 0; s < region->statement_count; s++) {
    const Statement *statement = &region->statements[s];
    if (has_namesake(statement->body, variable)) return false;
    if (!bits_has(web->statements, s) && mentions_with_bindings(statement, variable)) return false;
    for (int b = 0; b < statement->binding_count; b++)
      if (!strcmp(statement->bindings[b].variable->name, variable->name)) return false;
  }
  return true;
}

typedef struct {
  Arena *arena;
  const Var *from, *to;
} Renaming;

static const Node *rename_variable(const Node *node, void *context) {
  const Renaming *renaming = context;
  return node->kind == NODE_VAR && node->var == renaming->from ? node_var(renaming->arena, renaming->to)
                                                               : NULL;
}

/* Whether a declaration in the words of the variable's own would mean the same inside the region. */
static bool may_redeclare(RegionEdit *edit, const Var *variable) {
  const Region *region = &edit->region;
  Span since = {variable->where.begin, region->span.end};
  for (int t = 0; variable->type_may_change && t < region->unit->trivia_count; t++) {
    const Trivia *trivia = &region->unit->trivia[t];
    if (trivia->kind == TRIVIA_DIRECTIVE && span_contains(since, trivia->span) &&
        words_in_span(region->unit->source->bytes, trivia->span, "undef"))
      return false;
  }
  return var_declare(edit->arena, variable, "") != NULL;
}

/* Gives the web's statements a variable of their own, in `changed`. */
static bool declare_copy(RegionEdit *edit, const Web *web, Statement *changed, Array *temporary) {
  const Var *variable = temporary->variable;
  if (!may_redeclare(edit, variable)) return false;
  bool is_copied_to = false; /* by the last value of an earlier web */
  for (int i = 0; i < edit->insertions.count; i++)
    is_copied_to |= node_mentions(edit->insertions.items[i].statement.body, variable);
  if (!is_copied_to && may_keep_name(&edit->region, web)) return true;
  Renaming renaming = {edit->arena, variable, edit_copy_variable(edit, variable)};
  FOR_EACH_BIT (s, web->statements) {
    if (!statement_rewrite(edit, &changed[s], rename_variable, &renaming)) return false;
    /* Under sizeof the old name stays, and only a variable from before the region is still there. */
    if (!is_declared_before(&edit->region, variable) &&
        words_in_text(node_print(edit->arena, edit->region.unit, changed[s].body), variable->name))
      return false;
  }
  *temporary = array_for_variable(edit->arena, temporary, renaming.to);
  return true;
}

/* A buffer needs accesses that can be replaced one by one, to whole elements of one type. */
static bool make_buffer(RegionEdit *edit, const Web *web, Array *temporary) {
  const Access *first = NULL;
  FOR_EACH_BIT (s, web->statements) {
    const Statement *statement = &edit->statements[s];
    for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
         access++) {
      if (access->array != web->array) continue;
      if (!first) first = access;
      if (!access->node || !type_equal(access->type, first->type) || statement->interior) return false;
      for (int d = 0; d < temporary->dimension_count; d++)
        if (!subscript_is_exact(&access->subscripts[d])) return false;
      const Node *stand_in = node_text(edit->arena, access->type, "buffer");
      if (!node_print(edit->arena, edit->region.unit,
                      node_replace(edit->arena, statement->body, access->node, stand_in)))
        return false;
    }
  }
  if (!first || !type_declare(edit->arena, first->type, "")) return false;
  temporary->kind = ARRAY_MEMORY;
  temporary->variable = NULL;
  return true;
}

typedef struct {
  const Node *pointer; /* or NULL for an array */
  Renaming renaming;
  bool has_failed;
} Redirection;

static const Node *redirect(const Node *node, void *context) {
  Redirection *r = context;
  if (r->pointer) return node_equal(node, r->pointer) ? node_var(r->renaming.arena, r->renaming.to) : NULL;
  r->has_failed |= node->op == OP_ADDRESS && node_without_parens(node->kids[0])->var == r->renaming.from;
  return rename_variable(node, &r->renaming);
}

/* Nothing may put a variable in the place of the stand-in's elements, or of the pointer that it replaces. */
static void hide_nodes(Arena *arena, Statement *statement, int array, const Var *stand_in) {
  for (Statement *form = statement; form; form = statement_own_interior(arena, form)) {
    Access *accesses = statement_own_accesses(arena, form);
    for (Access *a = accesses; a < accesses + form->access_count; a++)
      if (a->node && (a->array == array || node_without_parens(a->node)->var == stand_in ||
                      !node_has_part(form->body, a->node)))
        a->node = NULL;
  }
}

/* A buffer that takes the place of the array's name or of the pointer, so that callees get it too. */
static bool make_stand_in(RegionEdit *edit, const Web *web, Statement *changed, Array *temporary) {
  const Node *base = temporary->base.expression;
  if (!temporary->scratch->length_count) return false;
  const Type type = {TYPE_ARRAY, .element = base->type->element, .spelling = "", .canonical = ""};
  const Node *named = node_without_conversions(base);
  const char *wish = named->var ? named->var->name : named->field ? named->field->name : "scratch";
  const Var *stand_in =
      edit_new_variable(edit, arena_format(edit->arena, "%s_copy", wish), COPY(edit->arena, Type, &type));
  Redirection r = {temporary->variable ? NULL : base, {edit->arena, temporary->variable, stand_in}};
  FOR_EACH_BIT (s, web->statements) {
    if (!statement_rewrite(edit, &changed[s], redirect, &r) || r.has_failed) return false;
    hide_nodes(edit->arena, &changed[s], web->array, stand_in);
  }
  temporary->kind = ARRAY_MEMORY;
  temporary->variable = stand_in;
  temporary->is_stand_in = true;
  return true;
}

bool choose_storage(RegionEdit *edit, const Web *web, Statement *changed, Array *temporary) {
  if (is_whole_variable(temporary)) return declare_copy(edit, web, changed, temporary);
  bool is_named = web->refill ? temporary->variable != NULL : naming_of(edit, web->array) != NAMING_HIDDEN;
  int64_t bytes = is_named ? temporary->variable->type->size : 0;
  bool may_declare = bytes > 0 && bytes <= STACK_ARRAY_BYTES && may_redeclare(edit, temporary->variable);
  bool is_small = may_declare && bytes <= SMALL_ARRAY_BYTES;
  if (!is_small && !temporary->is_temporary && make_buffer(edit, web, temporary)) return true;
  if (may_declare) return declare_copy(edit, web, changed, temporary);
  return web->refill && !temporary->is_temporary && make_stand_in(edit, web, changed, temporary);
}

int add_private_array(RegionEdit *edit, const Web *web, Array temporary) {
  temporary.is_temporary = temporary.is_unaliased = true;
  temporary.private_depth = web->private_depth;
  if (!temporary.is_stand_in) temporary.scratch = NULL;
  return edit_add_array(edit, &temporary);
}

static void move_accesses(Arena *arena, Statement *statement, int from, int to) {
  for (Statement *form = statement; form; form = statement_own_interior(arena, form)) {
    Access *accesses = statement_own_accesses(arena, form);
    for (Access *access = accesses; access < accesses + form->access_count; access++) {
      if (access->array != from) continue;
      access->array = to;
      access->is_float_update = false;
      access->update = UPDATE_NONE;
    }
  }
}

void move_web(RegionEdit *edit, const Web *web, Statement *changed, int temporary) {
  FOR_EACH_BIT (s, web->statements) {
    move_accesses(edit->arena, &changed[s], web->array, temporary);
    edit->statements[s] = changed[s];
  }
}
