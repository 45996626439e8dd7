#include "emit/loops/rearrange_conditions.h"

#include "ast/build.h"
#include "ast/flow/effects.h"
#include "ast/node.h"
#include "emit/loops/rearrange.h"

#include <isl/constraint.h>

typedef struct {
  Arena *arena;
  const Region *region;
  LIST(Affine) constraints;
} Given;

static bool has_label(const Node *node) {
  if (node && (node->kind == NODE_LABEL || node->kind == NODE_CASE || node->kind == NODE_UNKNOWN))
    return true;
  for (int k = 0; node && k < node->kid_count; k++)
    if (has_label(node->kids[k])) return true;
  return false;
}

/* Knows only the tests that an earlier step may have written, so that the next does not repeat them. */
static void learn_from_test(Given *given, const Node *test, const Node *branch) {
  if (test->kind != NODE_BINARY || mentions_macro(test)) return;
  for (int k = 0; k < 2 && test->op == OP_LOGICAL_AND; k++) learn_from_test(given, test->kids[k], branch);
  const Node *left = test->kids[0], *limit = node_without_conversions(test->kids[1]);
  if (test->op != OP_GT || left->kind != NODE_VAR || !flow_is_private(left->var) ||
      flow_assigns(branch, left->var) || limit->kind != NODE_INTEGER || limit->is_symbolic ||
      limit->value < 0 || limit->value >= MAX_COEFFICIENT)
    return;
  for (int p = 0; p < given->region->parameter_count; p++) {
    Affine excess = affine_parameter(p);
    excess.constant = (int32_t)(-limit->value - 1);
    if (node_equal(given->region->parameters[p].value.expression, left))
      PUSH(given->arena, given->constraints, excess);
  }
}

static bool learn_around_region(const Node *node, void *context) {
  Given *given = context;
  const Node *branch = node->kind == NODE_IF ? node->kids[1] : NULL;
  if (branch && span_contains(branch->span, given->region->span) && !has_label(branch))
    learn_from_test(given, node->kids[0], branch);
  return span_contains(node->where, given->region->span);
}

Domain given_values(Arena *arena, const Region *region) {
  Given given = {arena, region};
  for (int p = 0; p < region->parameter_count; p++) {
    const Node *value = node_without_conversions(region->parameters[p].value.expression);
    if (value->kind == NODE_VAR && !value->type->is_signed && value->type->size >= 4)
      PUSH(arena, given.constraints, affine_parameter(p));
  }
  node_visit(region->function->body, learn_around_region, &given);
  return (Domain){MAX_COUNTERS, given.constraints.items, given.constraints.count};
}

const Node *spot_operand(const Spot *spot, const Affine *a) {
  Bits counters = affine_counters(a), parameters = affine_parameters(a);
  if (bits_count(counters) + bits_count(parameters) != 1) return NULL;
  int index = bits_first(counters | parameters);
  if ((counters ? a->counter : a->parameter)[index] != 1) return NULL;
  if (counters) return index < spot->depth ? node_var(spot->arena, spot->counters[index]) : NULL;
  const Node *node = spot->region->parameters[index].value.expression;
  while (!node->macro && node->kind == NODE_CAST && node->is_implicit) node = node->kids[0];
  return node->macro || node->kind == NODE_VAR || node->kind == NODE_INTEGER ? node : NULL;
}

/* The terms whose coefficients have this sign, made positive. */
static Affine side_of(const Affine *a, int sign) {
  Affine side = affine_scale(sign, a);
  FOR_EACH_BIT (d, affine_counters(a))
    if (side.counter[d] < 0) side.counter[d] = 0;
  FOR_EACH_BIT (p, affine_parameters(a))
    if (side.parameter[p] < 0) side.parameter[p] = 0;
  return side;
}

/* `operand op limit`. A macro may have any type under another -D, and only `>` means the same in all. */
static const Node *limit_test(const Spot *spot, const Node *operand, Op op, int limit) {
  if (!operand || (limit < 0 && !operand->type->is_signed) ||
      (mentions_macro(operand) && (op != OP_GT || limit < 0)))
    return NULL;
  return build_binary(spot->arena, op, operand, build_int(spot->arena, limit));
}

/* `a >= 0`, or `a == 0` */
static const Node *constraint_test(const Spot *spot, const Affine *a, bool is_equality) {
  Affine greater = side_of(a, 1), lesser = side_of(a, -1);
  const Node *left = spot_operand(spot, &greater), *right = spot_operand(spot, &lesser);
  if (affine_is_constant(&lesser))
    return limit_test(spot, left, is_equality ? OP_EQ : OP_GT, -a->constant - !is_equality);
  if (affine_is_constant(&greater))
    return limit_test(spot, right, is_equality ? OP_EQ : OP_LT, a->constant + !is_equality);
  if (!left || !right || mentions_macro(left) || mentions_macro(right) ||
      !type_equal(left->type, right->type) || a->constant > 0 || a->constant < (is_equality ? 0 : -1))
    return NULL;
  Op inequality = a->constant ? OP_GT : OP_GE;
  return build_binary(spot->arena, is_equality ? OP_EQ : inequality, left, right);
}

static const Node *take_constraint(const Spot *spot, isl_constraint *constraint) {
  isl_aff *aff = isl_constraint_get_aff(constraint);
  bool is_equality = isl_constraint_is_equality(constraint) == isl_bool_true;
  Affine a;
  const Node *test = aff && sets_read_affine(aff, &a) ? constraint_test(spot, &a, is_equality) : NULL;
  isl_aff_free(aff);
  isl_constraint_free(constraint);
  return test;
}

bool spot_condition(const Spot *spot, isl_basic_set *values, const Node **condition) {
  isl_basic_set *rest = isl_basic_set_gist(isl_basic_set_copy(values), isl_basic_set_copy(spot->known));
  bool is_simple = rest && !isl_basic_set_dim(rest, isl_dim_div);
  isl_constraint_list *list = is_simple ? isl_basic_set_get_constraint_list(rest) : NULL;
  *condition = NULL;
  for (int c = 0; list && is_simple && c < isl_constraint_list_size(list); c++) {
    const Node *test = take_constraint(spot, isl_constraint_list_get_at(list, c));
    is_simple = test != NULL;
    *condition = build_and(spot->arena, *condition, test);
  }
  is_simple &= list != NULL;
  isl_constraint_list_free(list);
  isl_basic_set_free(rest);
  return is_simple;
}
