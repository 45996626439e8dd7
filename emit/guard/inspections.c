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

/* Declares the results that this pass gives, and adds the statements that start and that update them. */
static void add_results(Builder *builder, const Inspection *inspection, Nodes *start, Nodes *update) {
  Arena *arena = builder->arena;
  const Region *region = builder->region;
  const Node *element = builder_operand(builder, inspection->element);
  for (int i = 0; i < region->inspection_count; i++) {
    const Inspection *other = &region->inspections[i];
    if (!reads_same_elements(inspection, other)) continue;
    const Node *result = region->parameters[other->parameter].value.expression, *zero = build_int(arena, 0);
    /* C++ turns no integer into an enum by itself. */
    if (result->type->is_enum)
      zero = build_cast(arena, result->type, declared(builder, result->type, ""), zero);
    builder->ready |= bit(other->parameter);
    builder_declare(builder, result, declared(builder, result->type, result->var->name), zero);
    const Node *extreme = builder_call(builder, result->type, other->is_greatest ? HELPER_MAX : HELPER_MIN,
                                       NODES(result, element));
    PUSH(arena, *start, build_statement(arena, build_assign(arena, OP_NONE, result, element)));
    PUSH(arena, *update, build_statement(arena, build_assign(arena, OP_NONE, result, extreme)));
  }
}

/* `name` starts at an end of the counter's range. */
static const Node *declare_end(Builder *builder, const Node *name, const char *qualifier, Number end) {
  Arena *arena = builder->arena;
  const Node *value = number_node(builder, end);
  if (value->type->kind == TYPE_FLOAT)
    value = build_cast(arena, name->type, declared(builder, name->type, ""), value);
  return build_declaration(
      arena, name, arena_format(arena, "%s%s", qualifier, declared(builder, name->type, name->var->name)),
      value);
}

static void run_scan(Builder *builder, const Inspection *inspection) {
  Arena *arena = builder->arena;
  const Region *region = builder->region;
  require_no_asserts(builder, inspection->loaded);
  FOR_EACH_BIT (p, affine_parameters(&inspection->first)) parameter_prepare(builder, p);
  require_steady_scan(builder, (parameters_inspected(region) & ~builder->ready) | bit(inspection->parameter));
  Nodes pass = {0};
  for (int s = 0; s < inspection->scan->kid_count; s++) PUSH(arena, pass, inspection->scan->kids[s]);
  for (const Inspection *other = region->inspections; other < region->inspections + region->inspection_count;
       other++) {
    if (other->scan != inspection->scan) continue;
    const Node *result = region->parameters[other->parameter].value.expression;
    builder->ready |= bit(other->parameter);
    builder_declare(builder, result, declared(builder, result->type, result->var->name), build_int(arena, 0));
    PUSH(arena, pass, build_statement(arena, build_assign(arena, OP_NONE, result, other->element)));
  }
  if (!node_print(arena, region->unit, inspection->scan)) builder_fail_goal(builder);
  builder_run(builder, pass);
}

void inspection_run(Builder *builder, const Inspection *inspection) {
  Arena *arena = builder->arena;
  if (inspection->scan) {
    run_scan(builder, inspection);
    return;
  }
  require_no_asserts(builder, inspection->element->kids[0]);
  Number first = counter_end(builder, inspection, &inspection->first, -1);
  Number last = counter_end(builder, inspection, &inspection->last, 1);
  require_steady_scan(builder,
                      (parameters_inspected(builder->region) & ~builder->ready) | bit(inspection->parameter));
  bool is_single = affine_equal(&inspection->first, &inspection->last);
  const Node *counter = node_var(arena, inspection->counter);
  const Node *end = is_single ? NULL : builder_name(builder, counter->type, "last");
  Nodes pass = {0}, update = {0};
  if (end) PUSH(arena, pass, declare_end(builder, end, "const ", last));
  PUSH(arena, pass, declare_end(builder, counter, "", first));
  PUSH(arena, update, build_statement(arena, build_unary(arena, OP_POST_INCREMENT, counter)));
  add_results(builder, inspection, &pass, &update);
  if (end) {
    const Node *parts[] = {build_binary(arena, OP_LT, counter, end), build_block(arena, update)};
    PUSH(arena, pass, node_new(arena, NODE_WHILE, NULL, parts, COUNT_OF(parts)));
  }
  if (is_single || first.high <= last.low) {
    builder_run(builder, pass);
    return;
  }
  const Node *has_elements =
      build_binary(arena, OP_LE, number_double_node(builder, first), number_double_node(builder, last));
  builder_run(builder, NODES(build_if(arena, has_elements, build_block(arena, pass), NULL)));
}
