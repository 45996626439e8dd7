/* OpenMP directives, and the partial tables of threads. */
#include "emit/loops/emitter.h"

#include "ast/node.h"

#include <string.h>

static const char *const UPDATE_SIGNS[] = {
    [UPDATE_ADD] = "+", [UPDATE_MULTIPLY] = "*", [UPDATE_MIN] = "min", [UPDATE_MAX] = "max",
    [UPDATE_AND] = "&", [UPDATE_OR] = "|",       [UPDATE_XOR] = "^"};

static bool is_macro(const Emitter *e, const char *word) {
  return table_get(&e->region->unit->macros, hash_string(word)) != NULL;
}

/* Macros are expanded in directives too. A function-like one, such as max(a, b), only before a parenthesis.
 */
static void note_directive(Emitter *e, const char *clause) {
  static const char *const WORDS[] = {"omp", "parallel", "simd", "single"};
  for (int w = 0; w < COUNT_OF(WORDS); w++)
    if (is_macro(e, WORDS[w])) clause = WORDS[w];
  if (clause && is_macro(e, clause))
    emitter_fail(e, arena_format(e->arena, "the macro `%s` would change an OpenMP directive", clause));
  e->needs->uses_openmp = true;
}

const char *update_sign(Update update) { return UPDATE_SIGNS[update]; }

const char *reduction_name(const Emitter *e, Bits statements, const Reduction *reduction) {
  FOR_EACH_BIT (s, statements)
    if (temporary_of(e, s, reduction->array)) return temporary_of(e, s, reduction->array)->name;
  return reduction->variable->name;
}

const char *reduction_clauses(Emitter *e, Bits statements, const Reductions *reductions) {
  Text text = text_new(e->arena);
  for (int r = 0; r < reductions->count; r++) {
    const Reduction *reduction = &reductions->items[r];
    if (reduction->length) continue;
    const char *name = reduction_name(e, statements, reduction);
    note_directive(e, "reduction");
    text_format(&text, " reduction(%s : %s)", UPDATE_SIGNS[reduction->update], name);
  }
  return text.bytes;
}

static bool find_square_root(const Node *node, void *found) {
  if (node->kind == NODE_CALL && node->function->is_from_system)
    *(bool *)found |= !strcmp(node->function->name, "sqrt") || !strcmp(node->function->name, "sqrtf");
  return true;
}

static void let_square_roots_vectorize(Emitter *e, Bits statements) {
  bool has_square_root = false;
  FOR_EACH_BIT (s, statements) node_visit(e->region->statements[s].body, find_square_root, &has_square_root);
  if (has_square_root && !e->region->unit->reads_errno) code_helper(e->code, HELPER_PURE_SQRT);
}

const char *simd_pragma(Emitter *e, Bits statements, const char *clauses) {
  note_directive(e, NULL);
  let_square_roots_vectorize(e, statements);
  return arena_format(e->arena, "#pragma omp simd%s", clauses);
}

/* Compilers prefer 256-bit vectors unless a loop asks for more. */
const char *simd_length_clause(const Emitter *e, Bits statements) {
  if (e->plan->vector_bytes <= 32 || is_macro(e, "simdlen")) return "";
  int64_t widest = 4;
  FOR_EACH_BIT (s, statements)
    for (int a = 0; a < e->region->statements[s].access_count; a++) {
      const Access *access = &e->region->statements[s].accesses[a];
      if (access->writes && access->type->size == 8) widest = 8;
    }
  const LanePlan *lanes = &e->plan->lanes[bits_first(statements)];
  int jam = lanes->statements ? flat_tree(e->flat, bits_first(statements), lanes->depth)->jam : 0;
  int length = (int)(e->plan->vector_bytes / widest);
  return jam && jam < length ? "" : arena_format(e->arena, " simdlen(%d)", length);
}

/* A bare `if` would switch the lanes off too. */
static const char *team_clause(const Emitter *e, bool is_simd) {
  if (e->is_in_team || !e->needs->team_switch) return "";
  return arena_format(e->arena, " if (%s%s)", is_simd ? "parallel : " : "", e->needs->team_switch);
}

const char *sharing_pragma(Emitter *e, int loop, const Reductions *reductions, bool is_simd) {
  const LoopPlan *plan = &e->plan->loops[loop];
  Bits statements = e->flat->loops[loop].tree->statements;
  note_directive(e, "schedule");
  if (plan->threads != THREADS_BLOCKS) note_directive(e, "dynamic");
  if (plan->collapses) note_directive(e, "collapse");
  if (is_simd) let_square_roots_vectorize(e, statements);
  e->needs->uses_threads = true;
  const char *schedule = plan->threads == THREADS_BLOCKS ? "static"
                         : plan->chunk > 1               ? arena_format(e->arena, "dynamic, %d", plan->chunk)
                                                         : "dynamic";
  return arena_format(e->arena, "#pragma omp %sfor%s schedule(%s)%s%s", e->is_in_team ? "" : "parallel ",
                      is_simd ? " simd" : "", schedule, reduction_clauses(e, statements, reductions),
                      team_clause(e, is_simd));
}

/* Where only the array's declared length bounds the subscript, another -D could make it longer. */
static void pin_length(Emitter *e, const Reduction *table) {
  const Var *variable = table->variable;
  if (variable->type->kind == TYPE_ARRAY && variable->type->length && variable->type->length <= table->length)
    add_pin(e, arena_format(e->arena, "sizeof %s <= %lld", variable->name,
                            (long long)table->length * table->element->size));
}

void team_open(Emitter *e, const Reductions *reductions) {
  note_directive(e, NULL);
  code_line(e->code, "#pragma omp parallel%s", team_clause(e, false));
  code_open_block(e->code);
  e->is_in_team = e->needs->uses_threads = true;
  for (int r = 0; r < reductions->count; r++) {
    const Reduction *table = &reductions->items[r];
    if (!table->length) continue;
    const char *name = e->table_names[e->tables.count] =
        variable_name(e, arena_format(e->arena, "%s_part", table->variable->name));
    e->tables.items[e->tables.count++] = *table;
    code_line(e->code, "%s %s[%lld] = {0};", table->element->canonical, name, (long long)table->length);
    pin_length(e, table);
    pin_type(e, 0, node_unary(e->arena, OP_DEREFERENCE, table->element, node_var(e->arena, table->variable)));
  }
}

void team_close(Emitter *e) {
  for (int t = 0; t < e->tables.count; t++) {
    const Reduction *table = &e->tables.items[t];
    const char *entry = variable_name(e, "entry");
    note_directive(e, "atomic");
    counted_loop_open(e, entry, (int)table->length, NULL);
    code_open(e->code, "if (%s[%s] != 0)", e->table_names[t], entry);
    code_line(e->code, "#pragma omp atomic");
    code_line(e->code, "%s[%s] %s= %s[%s];", table->variable->name, entry, UPDATE_SIGNS[table->update],
              e->table_names[t], entry);
    code_close(e->code);
    counted_loop_close(e);
  }
  e->tables.count = 0;
  e->is_in_team = false;
  code_close(e->code);
}
