/* Loops in the guard that find the least and the greatest entry of an index array. */
#include "emit/guard/number.h"

#include "loopir/ast/node.h"
#include "loopir/ast/print.h"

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
  const char *type = declared(builder, counter->type, "");
  const char *from = names_fresh(builder->code->names, "first"),
             *to = names_fresh(builder->code->names, "last");
  Code code = builder_statements(builder), update = builder_statements(builder);
  code_line(&code, "const double %s = %s, %s = %s;", from, number_text(builder, first), to,
            number_text(builder, last));
  code_open(&code, "if (%s <= %s)", from, to);
  code_line(&code, "%s = (%s)%s;", declared(builder, counter->type, counter->name), type, from);
  add_results(builder, inspection, &code, &update);
  code_open(&code, "while (%s < (%s)%s)", counter->name, type, to);
  code_line(&code, "%s++;", counter->name);
  code_add(&code, update.text.bytes);
  code_close(&code);
  code_close(&code);
  builder_run(builder, &code);
}
