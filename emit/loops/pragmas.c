/* OpenMP directives. */
#include "ast/flow/effects.h"
#include "emit/loops/emitter.h"
#include "loopir/analysis/narrow_lanes.h"

#include <string.h>

enum { MOST_INTERLEAVED = 16 }; /* that clang takes */

static const struct {
  Op op;
  const char *word; /* in a reduction clause, where it is not the operator */
} UPDATES[] = {[UPDATE_ADD] = {OP_ADD},         [UPDATE_MULTIPLY] = {OP_MUL}, [UPDATE_MIN] = {OP_NONE, "min"},
               [UPDATE_MAX] = {OP_NONE, "max"}, [UPDATE_AND] = {OP_AND},      [UPDATE_OR] = {OP_OR},
               [UPDATE_XOR] = {OP_XOR}};

Op update_op(Update update) { return UPDATES[update].op; }

static bool is_macro(const Emitter *e, const char *word) {
  return table_get(&e->region->unit->macros, hash_string(word)) != NULL;
}

/* Macros are expanded in directives too. */
static const char *directive_word(Emitter *e, const char *word) {
  if (is_macro(e, word))
    emitter_fail(e, arena_format(e->arena, "the macro `%s` would change an OpenMP directive", word));
  return word;
}

static Directive directive_new(Emitter *e, const char *words) {
  static const char *const WORDS[] = {"omp", "parallel", "simd", "single"};
  for (int w = 0; w < COUNT_OF(WORDS); w++) directive_word(e, WORDS[w]);
  e->result->needs.uses_openmp = true;
  return (Directive){words};
}

static void add_clause(Emitter *e, Directive *directive, const char *name, Nodes arguments) {
  PUSH(e->arena, directive->clauses, build_call(e->arena, type_other(), directive_word(e, name), arguments));
}

static const Node *word_node(Emitter *e, const char *word) {
  return build_form(e->arena, type_other(), PRECEDENCE_POSTFIX, directive_word(e, word), (Nodes){0});
}

const Node *reduction_variable(Emitter *e, Bits statements, const Reduction *reduction) {
  FOR_EACH_BIT (s, statements)
    if (temporary_of(e, s, reduction->array))
      return build_name(e->arena, reduction->element, temporary_of(e, s, reduction->array)->name);
  return node_var(e->arena, reduction->variable);
}

/* The everyday max(a, b) is harmless, since no parenthesis follows it in a clause. */
static bool is_object_like(const Unit *unit, const char *name) {
  for (int d = 0; d < unit->definitions.count; d++) {
    const MacroDefinition *definition = &unit->definitions.items[d];
    if (!strcmp(definition->name, name) &&
        !(starts_with(definition->text, "( ") && strchr(definition->text, ',')))
      return true;
  }
  return false;
}

static void add_reductions(Emitter *e, Directive *directive, Bits statements, const Reductions *reductions) {
  for (int r = 0; reductions && r < reductions->count; r++) {
    const Reduction *reduction = &reductions->items[r];
    if (reduction->length) continue;
    const char *word = UPDATES[reduction->update].word;
    if (word && is_object_like(e->region->unit, word)) directive_word(e, word);
    const char *pattern =
        arena_format(e->arena, "%s : `0", word ? word : op_spelling(update_op(reduction->update)));
    add_clause(e, directive, "reduction",
               NODES(build_form(e->arena, type_other(), PRECEDENCE_POSTFIX, pattern,
                                NODES(reduction_variable(e, statements, reduction)))));
  }
}

static int elements_in_vector(const Emitter *e, Bits statements) {
  int64_t widest = 4;
  FOR_EACH_BIT (s, statements)
    for (int a = 0; a < e->region->statements[s].access_count; a++) {
      const Access *access = &e->region->statements[s].accesses[a];
      if (access->writes && access->type->size == 8) widest = 8;
    }
  int count = (int)(e->plan->vector_bytes / widest), first = bits_first(statements);
  const LanePlan *lanes = &e->plan->lanes[first];
  int narrowest = lanes->statements
                      ? narrowest_in_lanes(e->flat, e->bases, statements & lanes->statements, lanes->depth)
                      : 0;
  int filled = narrowest ? lanes_filled(e->flat, first, lanes->depth, e->plan->vector_bytes / narrowest) : 0;
  return filled > count ? filled : count;
}

/* Compilers prefer 256-bit vectors unless a loop asks for more. Returns 0 where there is no need to. */
static int simd_length(const Emitter *e, Bits statements) {
  if (e->plan->vector_bytes <= 32 || is_macro(e, "simdlen")) return 0;
  const LanePlan *lanes = &e->plan->lanes[bits_first(statements)];
  int jam = lanes->statements ? flat_tree(e->flat, bits_first(statements), lanes->depth)->jam : 0;
  int length = elements_in_vector(e, statements);
  return jam && jam < length ? 0 : length;
}

Directive simd_directive(Emitter *e, Bits statements, const Reductions *reductions, bool sets_length) {
  Directive directive = directive_new(e, "omp simd");
  int length = sets_length ? simd_length(e, statements) : 0;
  if (length) add_clause(e, &directive, "simdlen", NODES(build_int(e->arena, length)));
  add_reductions(e, &directive, statements, reductions);
  return directive;
}

Directive lanes_directive(Emitter *e, Bits statements, int count) {
  static const char *const WORDS[] = {"simdlen",          "clang",         "loop",
                                      "vectorize",        "assume_safety", "vectorize_width",
                                      "interleave_count", "unroll",        "disable"};
  Directive plain = simd_directive(e, statements, NULL, true);
  int together = count & -count, width = elements_in_vector(e, statements);
  if (together < width) width = together;
  for (int w = 0; w < COUNT_OF(WORDS); w++)
    if (is_macro(e, WORDS[w])) return plain;
  if (width < 2) return plain;
  int vectors = together / width < MOST_INTERLEAVED ? together / width : MOST_INTERLEAVED;
  return (Directive){
      .macro = arena_format(e->arena, "%s(%d, %d)", code_helper(e->code, HELPER_LANES), width, vectors)};
}

const Node *team_size(Emitter *e) {
  if (!e->result->threads)
    e->result->threads = build_name(e->arena, type_int(), names_fresh(e->code->names, "threads"));
  e->result->needs.uses_threads = true;
  return e->result->threads;
}

/* The size of the narrowest integer that the nest stores in an array, or 0. */
static int64_t narrowest_stored_integer(const Region *region) {
  int64_t least = 0;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *access = s->accesses; access < s->accesses + s->access_count; access++)
      if (access->writes && access->type->kind == TYPE_INTEGER &&
          region->arrays[access->array].kind != ARRAY_VARIABLE && (!least || access->type->size < least))
        least = access->type->size;
  return least;
}

static void note_steady_variable(Emitter *e, Invariant value, Nodes *variables) {
  const Node *node = value.expression ? node_without_conversions(value.expression) : NULL;
  if (!node || node->kind != NODE_VAR || node->macro || value.evaluated_in || !var_is_automatic(node->var) ||
      node->var->is_address_taken || is_macro(e, node->var->name))
    return;
  const Type *type = node->var->type;
  if (type->kind != TYPE_INTEGER && (type->kind != TYPE_POINTER || type->element->kind != TYPE_INTEGER))
    return;
  for (int r = 0; r < e->region->root_count; r++)
    if (flow_assigns(e->region->roots[r], node->var)) return;
  for (int v = 0; v < variables->count; v++)
    if (variables->items[v]->var == node->var) return;
  PUSH(e->arena, *variables, node_var(e->arena, node->var));
}

/* A parameter that only the guard tests must not be named in the loops, or it would be passed to them in
 * vain. */
static bool loops_use(const Region *region, int parameter) {
  const Node *value = region->parameters[parameter].value.expression;
  const Var *variable = value ? node_without_conversions(value)->var : NULL;
  for (const Statement *s = region->statements; variable && s < region->statements + region->statement_count;
       s++) {
    if (node_mentions(s->body, variable)) return true;
    for (int c = 0; c < s->domain.constraint_count; c++)
      if (s->domain.constraints[c].parameter[parameter]) return true;
    for (int b = 0; b < s->binding_count; b++)
      if (node_mentions(s->bindings[b].value, variable)) return true;
  }
  return false;
}

/* clang takes a stored integer to change the team's shared sizes, and a stored byte its pointers too. It then
   loads them in each iteration, and gathers what lies side by side. */
static void add_private_sizes(Emitter *e, Directive *directive) {
  const Region *region = e->region;
  int64_t narrowest = is_macro(e, "firstprivate") ? 0 : narrowest_stored_integer(region);
  Nodes variables = {0};
  for (int p = 0; narrowest && p < region->parameter_count; p++)
    if (loops_use(region, p)) note_steady_variable(e, region->parameters[p].value, &variables);
  for (int a = 0; narrowest == 1 && a < region->array_count; a++)
    if (region->arrays[a].kind == ARRAY_MEMORY && !region->arrays[a].is_temporary)
      note_steady_variable(e, region->arrays[a].base, &variables);
  if (variables.count) add_clause(e, directive, "firstprivate", variables);
}

static void add_team_size(Emitter *e, Directive *directive) {
  add_private_sizes(e, directive);
  add_clause(e, directive, "num_threads", NODES(team_size(e)));
}

static void add_turns(Emitter *e, Directive *directive) {
  PUSH(e->arena, directive->clauses, word_node(e, "ordered"));
  add_clause(e, directive, "schedule", NODES(word_node(e, "static"), build_int(e->arena, 1)));
}

Directive turns_directive(Emitter *e) {
  Directive directive = directive_new(e, e->is_in_team ? "omp for" : "omp parallel for");
  add_turns(e, &directive);
  if (!e->is_in_team) add_team_size(e, &directive);
  return directive;
}

const Node *in_turn(Emitter *e, const Node *block) {
  return build_pragma(e->arena, "omp ordered", (Nodes){0}, block);
}

static void add_schedule(Emitter *e, Directive *directive, const LoopPlan *plan) {
  if (plan->threads == THREADS_CYCLIC)
    add_turns(e, directive);
  else if (plan->threads != THREADS_BLOCKS && plan->chunk > 1)
    add_clause(e, directive, "schedule", NODES(word_node(e, "dynamic"), build_int(e->arena, plan->chunk)));
  else if (plan->threads != THREADS_BLOCKS)
    add_clause(e, directive, "schedule", NODES(word_node(e, "dynamic")));
  else if (!is_macro(e, "static")) /* it is the default of gcc and clang anyway */
    add_clause(e, directive, "schedule", NODES(word_node(e, "static")));
}

Directive sharing_directive(Emitter *e, int loop, const Reductions *reductions, bool is_simd) {
  const LoopPlan *plan = &e->plan->loops[loop];
  Directive directive = directive_new(
      e, arena_format(e->arena, "omp %sfor%s", e->is_in_team ? "" : "parallel ", is_simd ? " simd" : ""));
  if (plan->collapses) directive_word(e, "collapse");
  add_schedule(e, &directive, plan);
  add_reductions(e, &directive, e->flat->loops[loop].tree->statements, reductions);
  if (!e->is_in_team) add_team_size(e, &directive);
  return directive;
}

Nodes team_open(Emitter *e, const Reductions *reductions) {
  Nodes outer = scope_open(e);
  e->is_in_team = true;
  for (int r = 0; r < reductions->count; r++)
    if (reductions->items[r].length) table_open(e, &reductions->items[r]);
  for (int t = 0; t < e->tables.count; t++) table_clear(e, &e->tables.items[t], e->table_names[t]);
  return outer;
}

const Node *atomically(Emitter *e, const Node *update) {
  directive_word(e, "atomic");
  return build_block(e->arena, NODES(build_pragma(e->arena, "omp atomic", (Nodes){0}, update)));
}

void team_close(Emitter *e, Nodes outer) {
  for (int t = 0; t < e->tables.count; t++) table_merge(e, &e->tables.items[t], e->table_names[t]);
  e->tables.count = 0;
  e->is_in_team = false;
  Directive directive = directive_new(e, "omp parallel");
  add_team_size(e, &directive);
  put(e, build_pragma(e->arena, directive.words, directive.clauses, scope_close(e, outer)));
}
