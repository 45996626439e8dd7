#include "target/harness/watches.h"

#include "ast/node.h"
#include "ast/print.h"
#include "loopir/sets.h"

#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/printer.h>
#include <stdlib.h>

enum { ISL_OPERATIONS = 2000000 };

typedef struct {
  Text out;
  TableWriter *tables;
  const Region *region;
  isl_ctx *isl;
  bool has_failed;
} Watcher;

const char *watches_declarations(void) {
  return "extern void loopgp_fast_path(void), loopgp_watch(const char *, int, const void *, long, long, "
         "int);\n"
         "extern long loopgp_min(long, long), loopgp_max(long, long), loopgp_floor(long, long);\n";
}

static const char *printed(Watcher *watcher, const Node *node) {
  const char *text = node_print_operand(watcher->out.arena, watcher->region->unit, node);
  watcher->has_failed |= !text;
  return text ? text : "";
}

/* Takes `expression`. */
static void add_expression(Watcher *watcher, isl_ast_expr *expression) {
  isl_printer *printer = isl_printer_set_output_format(isl_printer_to_str(watcher->isl), ISL_FORMAT_C);
  printer = isl_ast_expr_op_type_set_print_name(printer, isl_ast_expr_op_min, "loopgp_min");
  printer = isl_ast_expr_op_type_set_print_name(printer, isl_ast_expr_op_max, "loopgp_max");
  printer = isl_ast_expr_op_type_set_print_name(printer, isl_ast_expr_op_fdiv_q, "loopgp_floor");
  printer = isl_printer_print_ast_expr(printer, expression);
  char *text = expression ? isl_printer_get_str(printer) : NULL;
  watcher->has_failed |= !text;
  text_format(&watcher->out, "(%s)", text ? text : "");
  free(text);
  isl_printer_free(printer);
  isl_ast_expr_free(expression);
}

static void add_stride(Watcher *watcher, const Polynomial *stride) {
  text_add(&watcher->out, "(0");
  for (const Monomial *term = stride->terms; term < stride->terms + stride->term_count; term++) {
    text_format(&watcher->out, " + %lldL", (long long)term->coefficient);
    for (int f = 0; f < term->degree; f++) text_format(&watcher->out, " * loopgp_p%d", term->factors[f]);
  }
  text_add(&watcher->out, ")");
}

/* Assigns the range of one subscript to loopgp_a and loopgp_b. */
static void add_range(Watcher *watcher, isl_ast_build *build, isl_set *elements, int dimension) {
  text_add(&watcher->out, "loopgp_a = ");
  add_expression(watcher,
                 isl_ast_build_expr_from_pw_aff(build, isl_set_dim_min(isl_set_copy(elements), dimension)));
  text_add(&watcher->out, "; loopgp_b = ");
  add_expression(watcher,
                 isl_ast_build_expr_from_pw_aff(build, isl_set_dim_max(isl_set_copy(elements), dimension)));
  text_add(&watcher->out, "; ");
}

static isl_set *written_elements(const Watcher *watcher, const Statement *statement, const Access *access) {
  isl_set *elements = isl_set_from_basic_set(
      isl_basic_map_range(sets_access(watcher->isl, watcher->region, statement, access)));
  for (int p = 0; p < watcher->region->parameter_count; p++)
    elements = isl_set_set_dim_name(elements, isl_dim_param, (unsigned)p,
                                    arena_format(watcher->out.arena, "loopgp_p%d", p));
  return elements;
}

static void add_watch_call(Watcher *watcher, const Array *array, const Access *access) {
  Arena *arena = watcher->out.arena;
  const Node *start = array->rows ? array->rows->start : array->base.expression;
  for (int d = 0; d < array_row_depth(array); d++) {
    const Var *counter = array->rows->counters[d];
    start = node_substitute(arena, start, counter,
                            node_text(arena, counter->type, arena_format(arena, "loopgp_r%d", d)));
  }
  const Type *element = start->type->element;
  const char *base = printed(watcher, start);
  /* A subscript that counts the bytes within a struct covers all of them. */
  const Polynomial *last = array->dimension_count ? &array->strides[array->dimension_count - 1] : NULL;
  bool counts_bytes =
      last && last->term_count == 1 && !last->terms[0].degree && last->terms[0].coefficient == 1;
  long long bytes = counts_bytes ? 1 : type_innermost(element)->size;
  if (!counts_bytes && access->type && access->type->size && access->type->size < bytes)
    bytes = access->type->size;
  Text name = text_new(watcher->out.arena);
  for (const char *c = array->name; *c; c++) text_format(&name, "\\%03o", (unsigned char)*c);
  text_format(&watcher->out, "loopgp_watch(\"%s\", %d, %s, loopgp_low, loopgp_high + %lld, 1); ", name.bytes,
              tables_shape(watcher->tables, element), base, bytes);
}

static void watch_access(Watcher *watcher, const Statement *statement, const Access *access) {
  const Array *array = &watcher->region->arrays[access->array];
  isl_set *elements = written_elements(watcher, statement, access);
  watcher->has_failed |= array->kind == ARRAY_ANYWHERE || isl_set_is_bounded(elements) != isl_bool_true;
  if (watcher->has_failed || isl_set_is_empty(elements) == isl_bool_true) {
    isl_set_free(elements);
    return;
  }
  isl_set *occurs = isl_set_params(isl_set_copy(elements));
  isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_set_get_space(occurs)));
  text_add(&watcher->out, "if ");
  add_expression(watcher, isl_ast_build_expr_from_set(build, isl_set_copy(occurs)));
  build = isl_ast_build_restrict(build, occurs);
  text_add(&watcher->out, " { loopgp_low = loopgp_high = 0; ");
  for (int d = array->dimension_count - 1; d >= 0; d--) {
    add_range(watcher, build, elements, d);
    if (d < array_row_depth(array)) {
      text_format(&watcher->out,
                  "for (loopgp_r%d = loopgp_a, loopgp_z%d = loopgp_b; loopgp_r%d <= loopgp_z%d; "
                  "loopgp_r%d++) { ",
                  d, d, d, d, d);
      continue;
    }
    text_add(&watcher->out, "loopgp_step = ");
    add_stride(watcher, &array->strides[d]);
    text_add(&watcher->out, "; loopgp_low += loopgp_min(loopgp_a * loopgp_step, loopgp_b * loopgp_step); "
                            "loopgp_high += loopgp_max(loopgp_a * loopgp_step, loopgp_b * loopgp_step); ");
  }
  add_watch_call(watcher, array, access);
  for (int d = 0; d <= array_row_depth(array); d++) text_add(&watcher->out, "} ");
  isl_ast_build_free(build);
  isl_set_free(elements);
}

static bool is_written_variable(const Region *region, const Var *variable) {
  for (const Statement *at = region->statements; at < region->statements + region->statement_count; at++)
    for (const Access *access = at->accesses; access < at->accesses + at->access_count; access++)
      if (access->writes && region->arrays[access->array].kind == ARRAY_VARIABLE &&
          region->arrays[access->array].variable == variable)
        return true;
  return false;
}

/* Every scalar is watched, since counters and walking pointers are not among the accesses. */
static void watch_variables(Watcher *watcher, const Inputs *inputs) {
  for (const Variable *input = inputs->variables.items;
       input < inputs->variables.items + inputs->variables.count; input++) {
    const Var *variable = input->variable;
    if (variable->type->kind == TYPE_ARRAY && !is_written_variable(watcher->region, variable)) continue;
    text_format(&watcher->out, "loopgp_watch(\"%s\", %d, &%s, 0, sizeof %s, %d); ", variable->name,
                tables_shape(watcher->tables, variable->type), variable->name, variable->name,
                input->lives_on);
  }
}

const char *watches_statement(TableWriter *tables, const Inputs *inputs) {
  const Region *region = inputs->region;
  Watcher watcher = {text_new(tables->arena), tables, region, sets_context_new(ISL_OPERATIONS)};
  text_add(&watcher.out, "{ long loopgp_a, loopgp_b, loopgp_step, loopgp_low, loopgp_high, "
                         "loopgp_r0, loopgp_z0, loopgp_r1, loopgp_z1");
  for (int p = 0; p < region->parameter_count; p++)
    text_format(&watcher.out, ", loopgp_p%d = (long)%s", p,
                printed(&watcher, region->parameters[p].value.expression));
  text_add(&watcher.out, "; ");
  watch_variables(&watcher, inputs);
  for (const Statement *at = region->statements; at < region->statements + region->statement_count; at++)
    for (const Access *access = at->accesses; access < at->accesses + at->access_count; access++) {
      const Array *array = &region->arrays[access->array];
      if (access->writes && array->kind != ARRAY_VARIABLE && !array->is_temporary &&
          !inputs_own_scratch(inputs, array))
        watch_access(&watcher, at, (Access[]){access_in_memory(access)});
    }
  text_add(&watcher.out, "loopgp_fast_path(); }");
  isl_ctx_free(watcher.isl);
  return watcher.has_failed ? NULL : watcher.out.bytes;
}
