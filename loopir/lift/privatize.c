#include "loopir/lift/privatize.h"

#include "ast/flow/effects.h"
#include "ast/flow/liveness.h"
#include "ast/flow/words.h"
#include "ast/node.h"
#include "ast/print.h"
#include "loopir/lift/operations.h"
#include "loopir/lift/webs.h"

#include <string.h>

enum {
  ISL_OPERATIONS = 400000,
  SMALL_ARRAY_BYTES = 256,    /* up to here a declared copy beats a buffer */
  STACK_ARRAY_BYTES = 1 << 16 /* what every thread's stack is sure to have room for */
};

static bool is_whole_variable(const Array *array) {
  return array->kind == ARRAY_VARIABLE && array->variable && array->variable->type->kind != TYPE_ARRAY;
}

static bool may_be_read_unseen(const Region *region, const Array *array) {
  for (int s = 0; s < region->statement_count; s++)
    if (flow_is_named_unseen(region->unit, region->statements[s].body, array->name)) return true;
  for (int a = 0; a < region->array_count && !array->is_unaliased; a++)
    if (region->arrays[a].kind == ARRAY_ANYWHERE) return true;
  return false;
}

static bool is_written_in_loop(const Region *region, int array) {
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (int a = 0; s->loop && a < s->access_count; a++)
      if (s->accesses[a].array == array && s->accesses[a].writes) return true;
  return false;
}

static bool is_read(const Region *region, int array, Bits statements) {
  FOR_EACH_BIT (s, statements)
    for (int a = 0; a < region->statements[s].access_count; a++)
      if (region->statements[s].accesses[a].array == array && region->statements[s].accesses[a].reads)
        return true;
  return false;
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

typedef enum { NAMING_HIDDEN, NAMING_RENAMABLE, NAMING_DIRECT } Naming;

static Naming naming_of(RegionEdit *edit, int index) {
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

/* Whether every dimension is kept apart by types, so that the guard need not see the array. */
static bool has_typed_dimensions(const Array *array) {
  return (array->typed_dimensions | 1 | ~bits_below(array->dimension_count)) == ~(Bits)0;
}

static bool needs_last_values(const Region *region, const Array *array) {
  if (array->is_temporary) return false;
  if (array->kind != ARRAY_VARIABLE || !has_typed_dimensions(array)) return true;
  for (int e = 0; e < region->epilogue_count; e++)
    if (node_mentions(region->epilogue[e], array->variable)) return true;
  return flow_is_live_after(region->unit, region->function, region->roots[region->root_count - 1],
                            array->variable);
}

static bool has_namesake(const Node *node, const Var *variable) {
  if (!node) return false;
  if (node->var && node->var != variable && !strcmp(node->var->name, variable->name)) return true;
  for (int k = 0; k < node->kid_count; k++)
    if (has_namesake(node->kids[k], variable)) return true;
  return false;
}

/* Whether the temporary can shadow the variable that it replaces, so that no statement need change. */
static bool may_keep_name(const Region *region, const Web *web) {
  const Var *variable = region->arrays[web->array].variable;
  if (web->last_value_count || web->statements != array_users(region, web->array)) return false;
  for (int p = 0; p < region->parameter_count; p++)
    if (node_mentions(region->parameters[p].value.expression, variable)) return false;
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

static bool choose_storage(RegionEdit *edit, const Web *web, Statement *changed, Array *temporary) {
  if (is_whole_variable(temporary)) return declare_copy(edit, web, changed, temporary);
  int64_t bytes = naming_of(edit, web->array) == NAMING_HIDDEN ? 0 : temporary->variable->type->size;
  bool is_small = bytes > 0 && bytes <= SMALL_ARRAY_BYTES;
  if (!is_small && !temporary->is_temporary && make_buffer(edit, web, temporary)) return true;
  return bytes > 0 && bytes <= STACK_ARRAY_BYTES && declare_copy(edit, web, changed, temporary);
}

static void insert_last_value(RegionEdit *edit, const Web *web, const LastValue *last,
                              const Statement *changed, int temporary) {
  Arena *arena = edit->arena;
  Statement place = edit->statements[last->statement];
  place.domain = last->domain;
  Access to = place.accesses[last->access], from = changed[last->statement].accesses[last->access];
  from.array = temporary;
  if (web->is_plain_scalar) {
    to.node = node_var(arena, edit->region.arrays[web->array].variable);
    from.node = node_var(arena, edit->region.arrays[temporary].variable);
    place.binding_count = 0;
  } else {
    to.node = COPY(arena, Node, to.node);
    from.node = COPY(arena, Node, from.node);
  }
  edit_insert_copy(edit, (Gap){last->statement, true}, &place, to, from, from.node);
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

static void privatize_web(RegionEdit *edit, isl_ctx *context, Web *web) {
  Array temporary = edit->region.arrays[web->array];
  if (temporary.is_temporary && web->private_depth <= temporary.private_depth) return;
  if (needs_last_values(&edit->region, &temporary) &&
      !web_find_last_values(edit->arena, context, &edit->region, web))
    return;
  Statement *changed = COPY_ARRAY(edit->arena, Statement, edit->statements, edit->region.statement_count);
  if (!edit_has_room(edit, web->last_value_count) || !choose_storage(edit, web, changed, &temporary)) return;
  temporary.is_temporary = temporary.is_unaliased = true;
  temporary.private_depth = web->private_depth;
  int index = edit_add_array(edit, &temporary);
  for (int v = 0; v < web->last_value_count; v++)
    insert_last_value(edit, web, &web->last_values[v], changed, index);
  FOR_EACH_BIT (s, web->statements) {
    move_accesses(edit->arena, &changed[s], web->array, index);
    edit->statements[s] = changed[s];
  }
}

/* `webs` is ordered by array. */
static void privatize_webs(RegionEdit *edit, isl_ctx *context, Webs webs) {
  const Region *region = &edit->region;
  for (int w = 0; w < webs.count; w++) privatize_web(edit, context, &webs.items[w]);
  edit_settle(edit);
  for (int w = webs.count - 1; w >= 0; w--) {
    int index = webs.items[w].array;
    if (w > 0 && webs.items[w - 1].array == index) continue;
    if (!array_users(region, index)) edit_remove_array(edit, index);
  }
}

void privatize_variables(RegionEdit *edit) {
  const Region *region = &edit->region;
  isl_ctx *context = sets_context_new(ISL_OPERATIONS);
  Webs webs = {0};
  for (int a = 0; a < region->array_count; a++) {
    const Array *array = &region->arrays[a];
    if (!is_whole_variable(array) || !is_written_in_loop(region, a) || may_be_read_unseen(region, array))
      continue;
    Naming naming = naming_of(edit, a);
    TypeKind kind = array->variable->type->kind;
    bool is_plain_scalar =
        naming == NAMING_DIRECT && kind != TYPE_RECORD && (kind != TYPE_COMPLEX || !array->dimension_count);
    if (naming != NAMING_HIDDEN) webs_find(edit->arena, context, region, a, is_plain_scalar, &webs);
  }
  privatize_webs(edit, context, webs);
  operations_count_and_free(context, region);
}

static bool rewrites_same_elements(const Region *region, const Statement *statement, int array) {
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++) {
    if (access->array != array || !access->writes || !access->is_certain) continue;
    Bits counters = 0;
    for (int d = 0; d < region->arrays[array].dimension_count; d++)
      counters |= affine_counters(&access->subscripts[d].low);
    if (counters != bits_below(statement->domain.depth)) return true;
  }
  return false;
}

/* A quick look, before isl: one statement fills it again and again, and another takes values from it. */
static bool looks_like_scratch(const Region *region, int index, Bits statements) {
  bool is_filled = false;
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &region->statements[s];
    bool reads = is_read(region, index, bit(s)), writes = false;
    for (int a = 0; a < statement->access_count; a++)
      writes |= statement->accesses[a].array == index && statement->accesses[a].writes;
    if (is_filled && reads && !writes) return true;
    is_filled |= !reads && rewrites_same_elements(region, statement, index);
  }
  return false;
}

/* Whether a loop carries nothing once all of `candidates` are private. */
static bool would_be_free(isl_ctx *context, const Region *region, const SourceLoop *loop, Webs candidates) {
  for (int a = 0; a < region->array_count; a++) {
    Bits shared = ~(Bits)0;
    for (const Web *web = candidates.items; web < candidates.items + candidates.count; web++)
      if (web->array == a && web->private_depth > loop->depth) shared &= ~web->statements;
    if (loop_carries(context, region, loop, a, shared)) return false;
  }
  return true;
}

static bool frees_a_loop(isl_ctx *context, const Region *region, const Web *web, Webs candidates) {
  if (!looks_like_scratch(region, web->array, web->statements)) return false;
  for (int depth = 0; depth < web->private_depth; depth++) {
    const SourceLoop *loop = statement_loop(&region->statements[bits_first(web->statements)], depth);
    if (loop_carries(context, region, loop, web->array, web->statements) &&
        would_be_free(context, region, loop, candidates))
      return true;
  }
  return false;
}

void privatize_scratch(RegionEdit *edit) {
  const Region *region = &edit->region;
  isl_ctx *context = sets_context_new(ISL_OPERATIONS);
  Webs candidates = {0}, chosen = {0};
  for (int a = 0; a < region->array_count; a++) {
    const Array *array = &region->arrays[a];
    if ((array->kind == ARRAY_MEMORY || array->kind == ARRAY_VARIABLE) && !is_whole_variable(array) &&
        !may_be_read_unseen(region, array) && looks_like_scratch(region, a, array_users(region, a)))
      webs_find(edit->arena, context, region, a, false, &candidates);
  }
  for (int w = 0; w < candidates.count; w++)
    if (frees_a_loop(context, region, &candidates.items[w], candidates))
      PUSH(edit->arena, chosen, candidates.items[w]);
  privatize_webs(edit, context, chosen);
  operations_count_and_free(context, region);
}
