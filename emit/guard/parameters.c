/* What is known of a parameter before any test, and what must come before it is evaluated. */
#include "emit/guard/builder.h"

#include "ast/node.h"
#include "ast/print.h"

#include <isl/constraint.h>
#include <isl/val.h>
#include <string.h>

static const Node *expression_of(const Builder *builder, int parameter) {
  return builder->region->parameters[parameter].value.expression;
}

static bool find_macro(const Node *node, void *found) {
  *(bool *)found |= node->macro || node->is_macro_fragment;
  return true;
}

static const Type *present_type(const Builder *builder, int parameter) {
  const Type *type = node_without_conversions(expression_of(builder, parameter))->type;
  if (!type || type->size < 1 || type->size > 8) return NULL;
  return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL ? type : NULL;
}

const Type *parameter_fixed_type(const Builder *builder, int parameter) {
  bool may_change = false;
  node_visit(expression_of(builder, parameter), find_macro, &may_change);
  return may_change ? NULL : present_type(builder, parameter);
}

/* The tree keeps a `sizeof` as a leaf with its spelling. */
bool parameter_is_sizeof(const Builder *builder, int parameter) {
  const Node *node = node_without_conversions(expression_of(builder, parameter));
  bool is_leaf = node->kind == NODE_INTEGER || node->kind == NODE_TEXT;
  if (node->macro || !is_leaf || !node->name) return false;
  return !strncmp(node->name, "sizeof", 6) &&
         (node->name[6] == ' ' || node->name[6] == '(' || node->name[6] == '*');
}

/* sign * parameter <= limit */
static isl_basic_set *with_limit(const Builder *builder, isl_basic_set *set, int parameter, int sign,
                                 isl_val *limit) {
  Linear linear = {0};
  linear.parameter[parameter] = -sign;
  isl_aff *slack = isl_aff_add_constant_val(linear_to_isl(builder, &linear, 0), limit);
  return isl_basic_set_add_constraint(set, isl_inequality_from_aff(slack));
}

static isl_val *power_of_two(const Builder *builder, int exponent) {
  return isl_val_2exp(isl_val_int_from_si(builder->isl, exponent));
}

static isl_basic_set *with_type(const Builder *builder, isl_basic_set *set, int parameter, const Type *type) {
  if (!type) return set;
  /* Whether a plain char has a sign is up to the compiler's flags. */
  bool is_plain_char = type->canonical && !strcmp(type->canonical, "char");
  int bits = type->kind == TYPE_BOOL ? 1 : 8 * (int)type->size;
  isl_val *below =
      type->is_signed || is_plain_char ? power_of_two(builder, bits - 1) : isl_val_zero(builder->isl);
  isl_val *above = isl_val_sub_ui(power_of_two(builder, bits - (type->is_signed && !is_plain_char)), 1);
  return with_limit(builder, with_limit(builder, set, parameter, -1, below), parameter, 1, above);
}

static isl_basic_set *with_value(const Builder *builder, isl_basic_set *set, int parameter) {
  const Node *node = node_without_conversions(expression_of(builder, parameter));
  if (node->kind != NODE_INTEGER || node->value < 0) return set;
  return isl_basic_set_fix_val(set, isl_dim_param, (unsigned)parameter,
                               isl_val_int_from_si(builder->isl, node->value));
}

static bool is_literal(const Node *node) {
  return node->kind == NODE_INTEGER && !node->is_symbolic && !node->macro && !node->is_macro_fragment;
}

/* Such as `(long)u / 2`, whose sign gcc warns of testing. */
static bool is_widened_unsigned(const Node *node) {
  if (node->kind == NODE_PAREN) return is_widened_unsigned(node->kids[0]);
  if (node->kind == NODE_CAST) {
    const Type *from = node->kids[0]->type;
    return from->kind == TYPE_INTEGER && !from->is_signed && !from->is_enum && from->size > 1 &&
           from->size < node->type->size;
  }
  if (node->kind != NODE_BINARY || (node->op != OP_DIV && node->op != OP_REM && node->op != OP_SHR))
    return false;
  const Node *right = node_without_conversions(node->kids[1]);
  return is_literal(right) && right->value > 0 && is_widened_unsigned(node->kids[0]);
}

isl_basic_set *parameters_by_type(const Builder *builder) {
  isl_basic_set *set = isl_basic_set_universe(sets_space(builder->isl, builder->region->parameter_count, 0));
  for (int p = 0; p < builder->region->parameter_count; p++) {
    if (is_literal(expression_of(builder, p))) set = with_value(builder, set, p);
    if (!parameter_is_sizeof(builder, p)) {
      const Type *type = parameter_fixed_type(builder, p);
      set = with_type(builder, set, p, type);
      if (type && is_widened_unsigned(expression_of(builder, p)))
        set = with_limit(builder, set, p, -1, isl_val_zero(builder->isl));
      continue;
    }
    /* No row or element takes terabytes. */
    set = with_limit(builder, set, p, -1, isl_val_negone(builder->isl));
    set = with_limit(builder, set, p, 1, isl_val_int_from_si(builder->isl, LARGEST_CONSTANT / 2));
  }
  return set;
}

isl_basic_set *parameters_in_this_build(const Builder *builder, bool has_values) {
  isl_basic_set *set = isl_basic_set_copy(builder->known);
  for (int p = 0; p < builder->region->parameter_count; p++) {
    set = with_type(builder, set, p, present_type(builder, p));
    if (has_values) set = with_value(builder, set, p);
  }
  return set;
}

Bits parameters_inspected(const Region *region) {
  Bits inspected = 0;
  for (int i = 0; i < region->inspection_count; i++) inspected |= bit(region->inspections[i].parameter);
  return inspected;
}

void parameter_prepare(Builder *builder, int parameter) {
  if (bits_has(builder->ready, parameter)) return;
  const Region *region = builder->region;
  const Invariant *value = &region->parameters[parameter].value;
  const char *goal = builder->goal;
  builder->ready |= bit(parameter);
  builder->goal = arena_format(builder->arena, "`%s` may be evaluated before the nest",
                               node_describe(builder->arena, region->unit, value->expression));
  if (value->evaluated_in) {
    require_before_asserts(builder, value->expression);
    require_values(builder,
                   where_not_empty(isl_set_from_basic_set(domain_set(builder, value->evaluated_in))));
  }
  for (int i = 0; i < region->inspection_count; i++)
    if (region->inspections[i].parameter == parameter) inspection_run(builder, &region->inspections[i]);
  builder->goal = goal;
}

const Node *parameter_node(Builder *builder, int parameter) {
  parameter_prepare(builder, parameter);
  return builder_operand(builder, expression_of(builder, parameter));
}
