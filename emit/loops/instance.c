/* One instance of a statement: its own text, with counters, temporaries and held values put in. */
#include "ast/node.h"
#include "ast/print.h"
#include "emit/loops/emitter.h"

#include <string.h>

/* The value of the loop at `depth` around the statement, in the present iteration. */
static Sum loop_value(const Emitter *e, int statement, int depth) {
  int loop = e->flat->places[statement].loops[depth];
  return e
      ->values[axes_find(&e->axes[statement], e->flat->loops[loop].tree->jam ? AXIS_POINT : AXIS_LOOP, loop)];
}

Sum affine_sum(Emitter *e, int statement, const Affine *a) {
  const Basis *basis = &e->bases[statement];
  Affine rest = basis_rest(e->flat, statement, basis, a);
  if (!affine_fits(&rest)) emitter_fail(e, "the new loops' bounds would overflow");
  Sum sum = sum_constant(rest.constant);
  FOR_EACH_BIT (d, basis->pivots)
    sum = sum_add(e->arena, sum, basis_slope(basis, d, a), loop_value(e, statement, d));
  FOR_EACH_BIT (p, affine_parameters(&rest))
    sum = sum_add(e->arena, sum, rest.parameter[p], parameter_sum(e, p));
  if (basis->denominator == 1) return sum;
  return sum_atom(e->arena, arena_format(e->arena, "(%s / %d)", sum_operand(e, sum), basis->denominator),
                  sum_magnitude(sum));
}

typedef struct {
  Emitter *e;
  int statement;
  Replacements replacements;
  bool keeps_counters;
  Bits veiled; /* counters, by depth, whose values the compiler's warnings must not see */
} Rewriter;

static const char *typed_text(Emitter *e, const Type *type, const char *value, const Type *value_type) {
  if (type_equal(type, value_type)) return value;
  const char *spelling = type->is_enum ? NULL : type_declare(e->arena, type, "");
  return arena_format(e->arena, "((%s)%s)", spelling ? spelling : type->canonical, value);
}

static const char *counter_text(Emitter *e, int statement, const SourceLoop *loop) {
  Affine counter = affine_counter(loop->depth);
  return typed_text(e, loop->counter->type, sum_operand(e, affine_sum(e, statement, &counter)),
                    e->index_type);
}

static const char *variable_text(const Rewriter *r, const Var *var) {
  Emitter *e = r->e;
  const Statement *statement = &e->region->statements[r->statement];
  for (const SourceLoop *loop = statement->loop; loop; loop = loop->parent)
    if (loop->counter == var) {
      if (r->keeps_counters) return NULL;
      const char *text = counter_text(e, r->statement, loop);
      return bits_has(r->veiled, loop->depth) ? arena_format(e->arena, "((void)0, %s)", text) : text;
    }
  FOR_EACH_BIT (p, r->keeps_counters ? 0 : e->plan->fixed_parameters)
    if (node_without_conversions(e->region->parameters[p].value.expression)->var == var)
      return typed_text(e, var->type, sum_operand(e, parameter_sum(e, p)), type_integer(4, true));
  for (int t = 0; t < e->tables.count; t++)
    if (e->tables.items[t].variable == var) return e->table_names[t];
  for (int a = 0; a < statement->access_count; a++) {
    const Array *array = &e->region->arrays[statement->accesses[a].array];
    if (array->is_temporary && array->variable == var)
      return temporary_text(e, temporary_of(e, r->statement, statement->accesses[a].array), r->statement,
                            NULL);
  }
  return NULL;
}

static const char *element_text(const Rewriter *r, const Access *access) {
  const Temporary *temporary = temporary_of(r->e, r->statement, access->array);
  const Var *variable = r->e->region->arrays[access->array].variable;
  if (!temporary || !temporary->buffer || (variable && variable->type->kind != TYPE_ARRAY)) return NULL;
  return temporary_text(r->e, temporary, r->statement, access);
}

static const Node *rewrite(const Node *node, void *context) {
  const Rewriter *r = context;
  const Statement *statement = &r->e->region->statements[r->statement];
  const char *text = NULL;
  for (int i = 0; i < r->replacements.count && !text; i++)
    if (r->replacements.items[i].node == node) text = r->replacements.items[i].text;
  for (int a = 0; a < statement->access_count && !text; a++)
    if (statement->accesses[a].node == node) text = element_text(r, &statement->accesses[a]);
  if (!text && node->kind == NODE_VAR) text = variable_text(r, node->var);
  if (!text) return NULL;
  return node->kind == NODE_VAR && !strcmp(text, node->var->name) ? node
                                                                  : node_text(r->e->arena, node->type, text);
}

static const Node *rewritten(Rewriter *r, const Node *node) {
  return node_rewrite(r->e->arena, node, rewrite, r);
}

const char *access_text(Emitter *e, int statement, const Access *access) {
  Rewriter rewriter = {e, statement};
  const char *text = element_text(&rewriter, access);
  if (!text) {
    const Node *node = statement_resolve(e->arena, &e->region->statements[statement], access->node);
    text = node_print(e->arena, e->region->unit, rewritten(&rewriter, node));
  }
  if (!text) emitter_fail(e, "an access cannot be written outside its macro");
  return text ? text : "";
}

typedef LIST(const char *) Lines;

/* The statement, after the declarations of the bindings that it needs, last line first. */
static Lines statement_lines(Rewriter *r) {
  Emitter *e = r->e;
  const Statement *statement = &e->region->statements[r->statement];
  LIST(const Node *) parts = {0};
  LIST(const char *) declarators = {0};
  PUSH(e->arena, parts, rewritten(r, statement->body));
  for (int b = statement->binding_count - 1; b >= 0; b--) {
    const Var *variable = statement->bindings[b].variable;
    bool is_needed = false;
    for (int i = 0; i < parts.count; i++) is_needed |= node_mentions(parts.items[i], variable);
    if (!is_needed) continue;
    const Node *value = rewritten(r, statement->bindings[b].value);
    const char *declarator = var_declare(e->arena, variable, variable->name);
    if (!declarator && variable->type->kind == TYPE_POINTER)
      declarator = arena_format(e->arena, "__typeof__(&*%s) %s",
                                node_print_operand(e->arena, e->region->unit, value), variable->name);
    if (!declarator) return (Lines){0};
    PUSH(e->arena, parts, value);
    PUSH(e->arena, declarators, declarator);
  }
  Lines lines = {0};
  for (int i = 0; i < parts.count; i++) {
    const char *text = node_print(e->arena, e->region->unit, parts.items[i]);
    if (!text) return (Lines){0};
    PUSH(e->arena, lines, i ? arena_format(e->arena, "%s = %s;", declarators.items[i - 1], text) : text);
  }
  return lines;
}

static bool find_hidden_text(const Node *node, void *found) {
  *(bool *)found |= node->kind == NODE_ASSERT && !node->kids[0];
  return true;
}

/* Whether `0 <= x` or `x < 300` could be plain to see from the type of x. */
static bool has_narrow_range(const Node *operand) {
  const Type *type = node_without_conversions(operand)->type;
  return type &&
         (type->kind == TYPE_BOOL || (type->kind == TYPE_INTEGER && (!type->is_signed || type->size < 4)));
}

/* Whether the two sides would spell the same variables, as `i < j` does on the diagonal. */
static bool would_compare_itself(const Rewriter *r, Sum value, const Node *other) {
  Emitter *e = r->e;
  for (const SourceLoop *loop = e->region->statements[r->statement].loop; loop; loop = loop->parent) {
    Affine counter = affine_counter(loop->depth);
    if (node_mentions(other, loop->counter) &&
        !sum_add(e->arena, value, -1, affine_sum(e, r->statement, &counter)).count)
      return true;
  }
  const Var *variable = node_without_conversions(other)->var;
  return variable && value.count == 1 && !strcmp(value.terms[0].text, variable->name);
}

/* In a peeled or unrolled copy, a test on a counter can become trivial, and a divisor or a shift absurd in a
   branch that is not taken. */
static bool find_veiled(const Node *node, void *context) {
  Rewriter *r = context;
  if (node->kind != NODE_BINARY && node->kind != NODE_ASSIGN) return true;
  bool compares = node->op >= OP_LT && node->op <= OP_NE;
  bool divides = node->op >= OP_DIV && node->op <= OP_SHR && node->type->kind == TYPE_INTEGER;
  for (int k = !compares; (compares || divides) && k < 2; k++)
    for (const SourceLoop *loop = r->e->region->statements[r->statement].loop; loop; loop = loop->parent) {
      const Node *side = node->kids[k], *other = node->kids[!k];
      if (side->type->kind != TYPE_INTEGER || !node_mentions(side, loop->counter)) continue;
      Affine counter = affine_counter(loop->depth);
      Sum value = affine_sum(r->e, r->statement, &counter);
      bool is_trivial = value.count ? compares && !node_mentions(other, loop->counter) &&
                                          would_compare_itself(r, value, other)
                                    : divides || has_narrow_range(side) || has_narrow_range(other);
      if (is_trivial) r->veiled |= bit(loop->depth);
    }
  return true;
}

/* Binds the counters under their own names, for text in which they cannot be replaced. */
static void shadow_counters(Emitter *e, int index) {
  const Statement *statement = &e->region->statements[index];
  const char *values[MAX_COUNTERS] = {0};
  code_open_block(e->code);
  for (const SourceLoop *loop = statement->loop; loop; loop = loop->parent) {
    values[loop->depth] =
        variable_name(e, arena_format(e->arena, "%s_at_%d", loop->counter->name, loop->depth));
    code_line(e->code, "const %s %s = %s;", loop->counter->type->canonical, values[loop->depth],
              counter_text(e, index, loop));
  }
  for (int c = 0; c < statement->domain.depth; c++) {
    const Var *counter = statement_loop(statement, c)->counter;
    code_open_block(e->code);
    code_line(e->code, "const %s %s = %s;", counter->type->canonical, counter->name, values[c]);
    code_line(e->code, "(void)%s;", counter->name);
  }
}

void emit_instance(Emitter *e, int statement, Replacements replacements, bool is_alone) {
  Rewriter rewriter = {e, statement, replacements};
  bool has_hidden_text = false;
  node_visit(e->region->statements[statement].body, find_hidden_text, &has_hidden_text);
  node_visit(e->region->statements[statement].body, find_veiled, &rewriter);
  Lines lines = has_hidden_text ? (Lines){0} : statement_lines(&rewriter);
  int level = e->code->level;
  if (!lines.count) {
    /* Texts in terms of the new loops would be caught by the shadows. */
    const Statement *own = &e->region->statements[statement];
    bool has_new_text = replacements.count;
    for (int a = 0; a < own->access_count; a++) {
      const Temporary *temporary = temporary_of(e, statement, own->accesses[a].array);
      has_new_text |= temporary && temporary->buffer;
    }
    rewriter.keeps_counters = !has_new_text;
    lines = statement_lines(&rewriter);
    if (rewriter.keeps_counters) shadow_counters(e, statement);
  }
  if (!lines.count) emitter_fail(e, "a statement cannot be rewritten inside its macro");
  if (lines.count > 1) scope_open(e, is_alone && !rewriter.keeps_counters);
  for (int i = lines.count - 1; i >= 0; i--) code_line(e->code, "%s", lines.items[i]);
  while (e->code->level > level) code_close(e->code);
}
