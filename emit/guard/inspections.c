/* Loops in the guard that find the least and the greatest entry of an index array. */
#include "emit/guard/number.h"

#include "ast/node.h"
#include "ast/print.h"

#include <math.h>

static bool reads_same_elements(const Inspection *a, const Inspection *b) {
  return a->counter == b->counter && node_equal(a->element, b->element) &&
         affine_equal(&a->first, &b->first) && affine_equal(&a->last, &b->last);
}

static const char *declared(Builder *builder, const Type *type, const char *name) {
  const char *text = type_declare(builder->arena, type, name);
  if (!text) builder_fail_goal(builder);
  return text ? text : "";
}

/* An end of the counter's range, which must fit its type wherever the original reaches it. */
static Number counter_end(Builder *builder, const Inspection *inspection, const Affine *end, int sign) {
  const Type *type = inspection->counter->type;
  Linear linear = linear_from_affine(end);
  Number value = number_linear(builder, &linear);
  double values = ldexp(1, 8 * (int)type->size - type->is_signed);
  if (sign > 0)
    require_at_most(builder, value, values - 1);
  else
    require_at_least(builder, value, type->is_signed ? -values : 0);
  return value;
}

/* Declares the results that this pass gives, and adds the lines that start and that update them. */
static void add_results(Builder *builder, const Inspection *inspection, Code *start, Code *update) {
  const Region *region = builder->region;
  const char *element = builder_operand(builder, inspection->element);
  for (int i = 0; i < region->inspection_count; i++) {
    const Inspection *other = &region->inspections[i];
    if (!reads_same_elements(inspection, other)) continue;
    const Var *result = region->parameters[other->parameter].value.expression->var;
    builder->ready |= bit(other->parameter);
    builder_declare(builder,
                    arena_format(builder->arena, "%s = 0;", declared(builder, result->type, result->name)));
    code_line(start, "%s = %s;", result->name, element);
    code_line(update, "%s = %s(%s, %s);", result->name,
              code_helper(update, other->is_greatest ? HELPER_MAX : HELPER_MIN), result->name, element);
  }
}

void inspection_run(Builder *builder, const Inspection *inspection) {
  const Var *counter = inspection->counter;
  Number first = counter_end(builder, inspection, &inspection->first, -1);
  Number last = counter_end(builder, inspection, &inspection->last, 1);
  require_steady_scan(builder,
                      (parameters_inspected(builder->region) & ~builder->ready) | bit(inspection->parameter));
  const char *type = declared(builder, counter->type, "");
  bool is_single = affine_equal(&inspection->first, &inspection->last);
  bool may_be_empty = !is_single && first.high > last.low;
  Code code = builder_statements(builder), update = builder_statements(builder);
  if (may_be_empty)
    code_open(&code, "if (%s <= %s)", number_double_text(builder, first), number_double_text(builder, last));
  /* The counter may have the name of a variable that an end mentions. */
  const char *from = names_fresh(code.names, "first"),
             *to = is_single ? NULL : names_fresh(code.names, "last");
  code_line(&code, "const %s = (%s)(%s);", declared(builder, counter->type, from), type,
            number_text(builder, first));
  if (to)
    code_line(&code, "const %s = (%s)(%s);", declared(builder, counter->type, to), type,
              number_text(builder, last));
  code_line(&code, "%s = %s;", declared(builder, counter->type, counter->name), from);
  add_results(builder, inspection, &code, &update);
  if (to) {
    code_open(&code, "while (%s < %s)", counter->name, to);
    code_line(&code, "%s++;", counter->name);
    code_add(&code, update.text.bytes);
    code_close(&code);
  }
  if (may_be_empty) code_close(&code);
  builder_run(builder, &code);
}
