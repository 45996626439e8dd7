/* isl's expressions as sums, and sums as C, in the index type. */
#include "ast/flow/effects.h"
#include "ast/node.h"
#include "emit/loops/emitter.h"

#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_OPERANDS = 32 };

static bool is_cheap_to_repeat(const Node *node) {
  node = node_without_conversions(node);
  /* gcc sees through the cast of an unsigned value, and warns where the bounds test its sign. */
  if (!node->type->is_signed) return false;
  if (node->kind == NODE_VAR) return var_is_automatic(node->var) && !node->var->is_address_taken;
  return node->kind == NODE_INTEGER;
}

/* A counter's value is written into the statements, whose locals may have a parameter's name. */
static bool is_hidden(const Region *region, const Node *node) {
  for (int s = 0; s < region->statement_count; s++)
    if (flow_hides(region->statements[s].body, node)) return true;
  return false;
}

/* Whether it has the index type under any -D. */
static bool is_index(const Emitter *e, const Node *node) {
  const Node *bare = node_without_conversions(node);
  if (bare->macro || node->macro || !type_equal(node->type, e->index_type)) return false;
  if (bare->kind == NODE_INTEGER) return !bare->is_macro_fragment;
  return bare->kind == NODE_VAR && !bare->var->type_may_change && !bare->type->is_enum &&
         type_equal(bare->type, e->index_type);
}

static const Node *parameter_local(Emitter *e, int parameter) {
  const Node *bare = node_without_conversions(e->region->parameters[parameter].value.expression);
  const char *stem = bare->var ? bare->var->name : NULL;
  if (bare->field) stem = bare->field->name;
  if (!e->parameter_locals[parameter])
    e->parameter_locals[parameter] =
        index_name(e, names_fresh(e->code->names, stem ? arena_format(e->arena, "%s_value", stem) : "bound"));
  return e->parameter_locals[parameter];
}

Sum parameter_sum(Emitter *e, int parameter) {
  const Node *node = e->region->parameters[parameter].value.expression;
  if (bits_has(e->plan->fixed_parameters, parameter))
    return sum_constant((int64_t)e->flat->body->estimates[parameter]);
  e->used_parameters |= bit(parameter);
  if (!e->is_outside && (!is_cheap_to_repeat(node) || is_hidden(e->region, node)))
    node = parameter_local(e, parameter);
  else if (is_index(e, node))
    node = node_without_conversions(node);
  else
    node = build_cast(e->arena, e->index_type, e->index_type->canonical, node);
  return sum_value(e->arena, node, (Magnitude){1, 0});
}

static void note_magnitude(Emitter *e, Magnitude magnitude) {
  double greatest = e->index_type->size == 4 ? INT32_MAX : 0x1p62;
  if (magnitude.offset >= greatest) emitter_fail(e, "the new loops' bounds would overflow");
  if (magnitude.slope > 0)
    e->parameter_limit = fmin(e->parameter_limit, floor((greatest - magnitude.offset) / magnitude.slope));
}

void sum_must_fit(Emitter *e, Sum sum) {
  bool is_computed = sum.count != 1 || sum.constant || sum.terms[0].coefficient != 1;
  if (is_computed) note_magnitude(e, sum_magnitude(sum));
}

static const Node *call_helper(Emitter *e, Helper helper, const Node *a, const Node *b) {
  return build_call(e->arena, e->index_type, code_helper(e->code, helper), NODES(a, b));
}

static const Node *atom_node(Emitter *e, const Atom *atom) {
  const Node *divisor = build_int(e->arena, atom->divisor);
  if (atom->kind == ATOM_VALUE) return build_binary(e->arena, OP_DIV, atom->node, divisor);
  const Node *a = sum_node(e, atom->a);
  if (atom->kind == ATOM_QUOTIENT) return build_binary(e->arena, OP_DIV, a, divisor);
  if (atom->kind != ATOM_FLOOR)
    return call_helper(e, atom->kind == ATOM_MIN ? HELPER_MIN : HELPER_MAX, a, sum_node(e, atom->b));
  note_magnitude(e,
                 sum_magnitude(sum_offset(atom->a, atom->a.constant < 0 ? -atom->divisor : atom->divisor)));
  return call_helper(e, HELPER_FLOOR_DIVIDE, a, divisor);
}

static const Node *term_node(Emitter *e, int64_t factor, const Atom *atom) {
  bool divides = atom->kind == ATOM_VALUE && factor % atom->divisor == 0;
  const Node *node = divides ? atom->node : atom_node(e, atom);
  if (divides) factor /= atom->divisor;
  if (factor == -1) return build_unary(e->arena, OP_NEGATE, node);
  return factor == 1 ? node : build_binary(e->arena, OP_MUL, build_int(e->arena, factor), node);
}

static const Node *with_constant(Arena *arena, const Node *node, int64_t constant) {
  if (!node) return build_int(arena, constant);
  return constant
             ? build_binary(arena, constant > 0 ? OP_ADD : OP_SUB, node, build_int(arena, llabs(constant)))
             : node;
}

/* Positive terms come first, so that no sum starts with a minus if it can be helped. */
const Node *sum_node(Emitter *e, Sum sum) {
  sum = sum_distributed(e->arena, sum);
  sum_must_fit(e, sum);
  const Node *node = NULL;
  for (int i = 0; i < sum.count; i++) {
    if (sum.terms[i].coefficient < 0) continue;
    const Node *term = term_node(e, sum.terms[i].coefficient, sum.terms[i].atom);
    node = node ? build_binary(e->arena, OP_ADD, node, term) : term;
  }
  if (!node && sum.constant > 0) {
    node = build_int(e->arena, sum.constant);
    sum.constant = 0;
  }
  for (int i = 0; i < sum.count; i++) {
    int64_t coefficient = sum.terms[i].coefficient;
    if (coefficient > 0) continue;
    const Node *term = term_node(e, node ? -coefficient : coefficient, sum.terms[i].atom);
    node = node ? build_binary(e->arena, OP_SUB, node, term) : term;
  }
  return with_constant(e->arena, node, sum.constant);
}

Sum sum_within(Emitter *e, Sum sum, Sum extent) {
  if (!sum.count) return sum;
  int64_t constant = sum.constant, unit = sum_denominator(sum);
  sum.constant = 0;
  Magnitude magnitude =
      sum_magnitude(sum_offset(extent, extent.constant < 0 ? -llabs(constant) : llabs(constant)));
  const Node *node = sum_node(e, sum_scale(e->arena, unit, sum));
  return sum_offset(sum_exact_quotient(e->arena, node, unit, magnitude), constant);
}

static Sum operand_sum(Emitter *e, isl_ast_expr *expression, int index, int sign) {
  isl_ast_expr *operand = isl_ast_expr_op_get_arg(expression, index);
  Sum sum = expression_sum(e, operand, sign);
  isl_ast_expr_free(operand);
  return sum;
}

static const Node *operand_condition(Emitter *e, isl_ast_expr *expression, int index) {
  isl_ast_expr *operand = isl_ast_expr_op_get_arg(expression, index);
  const Node *condition = expression_condition(e, operand);
  isl_ast_expr_free(operand);
  return condition;
}

static Sum quotient_sum(Emitter *e, isl_ast_expr *expression, enum isl_ast_expr_op_type type) {
  Sum dividend = operand_sum(e, expression, 0, 1);
  int64_t divisor = operand_sum(e, expression, 1, 1).constant;
  if (divisor < 1) return sum_constant(0);
  if (type != isl_ast_expr_op_pdiv_r && type != isl_ast_expr_op_zdiv_r)
    return sum_divide(e->arena, type == isl_ast_expr_op_fdiv_q ? ATOM_FLOOR : ATOM_QUOTIENT, dividend,
                      divisor);
  const Node *remainder = build_binary(e->arena, OP_REM, sum_node(e, dividend), build_int(e->arena, divisor));
  return sum_value(e->arena, remainder, (Magnitude){0, (double)divisor});
}

/* Halves the operands, since the macros repeat their arguments. */
static Sum extreme_of(Emitter *e, AtomKind kind, const Sum *sums, int count) {
  if (count == 1) return sums[0];
  Sum a = extreme_of(e, kind, sums, count / 2);
  return sum_extreme(e->arena, kind, a, extreme_of(e, kind, sums + count / 2, count - count / 2));
}

static Sum operation_sum(Emitter *e, isl_ast_expr *expression, int sign) {
  enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(expression);
  switch (type) {
  case isl_ast_expr_op_minus: return operand_sum(e, expression, 0, -sign);
  case isl_ast_expr_op_add:
  case isl_ast_expr_op_sub: {
    Sum left = operand_sum(e, expression, 0, sign);
    return sum_add(e->arena, left, 1,
                   operand_sum(e, expression, 1, type == isl_ast_expr_op_add ? sign : -sign));
  }
  case isl_ast_expr_op_mul: {
    Sum left = operand_sum(e, expression, 0, sign), right = operand_sum(e, expression, 1, 1);
    if (left.count && right.count) break;
    return left.count ? sum_scale(e->arena, right.constant, left) : sum_scale(e->arena, left.constant, right);
  }
  case isl_ast_expr_op_min:
  case isl_ast_expr_op_max: {
    Sum operands[MAX_OPERANDS];
    int count = isl_ast_expr_op_get_n_arg(expression);
    if (count < 1 || count > MAX_OPERANDS) break;
    for (int i = 0; i < count; i++) operands[i] = operand_sum(e, expression, i, sign);
    return extreme_of(e, (type == isl_ast_expr_op_min) == (sign > 0) ? ATOM_MIN : ATOM_MAX, operands, count);
  }
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_fdiv_q:
  case isl_ast_expr_op_pdiv_q:
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r: return sum_scale(e->arena, sign, quotient_sum(e, expression, type));
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select: {
    const Node *condition = operand_condition(e, expression, 0);
    Sum then = operand_sum(e, expression, 1, sign), otherwise = operand_sum(e, expression, 2, sign);
    return sum_value(e->arena,
                     build_conditional(e->arena, condition, sum_node(e, then), sum_node(e, otherwise)),
                     magnitude_either(sum_magnitude(then), sum_magnitude(otherwise)));
  }
  default: break;
  }
  emitter_fail(e, "the new loops' bounds are too intricate to derive");
  return sum_constant(0);
}

Sum expression_sum(Emitter *e, isl_ast_expr *expression, int sign) {
  enum isl_ast_expr_type type = isl_ast_expr_get_type(expression);
  if (type == isl_ast_expr_int) {
    isl_val *value = isl_ast_expr_int_get_val(expression);
    bool fits = isl_val_cmp_si(value, INT32_MAX) < 0 && isl_val_cmp_si(value, -INT32_MAX) > 0;
    Sum sum = sum_constant(fits ? sign * isl_val_get_num_si(value) : 0);
    isl_val_free(value);
    if (!fits) emitter_fail(e, "the new loops' bounds would overflow");
    return sum;
  }
  if (type != isl_ast_expr_id) return operation_sum(e, expression, sign);
  isl_id *id = isl_ast_expr_id_get_id(expression);
  const char *name = isl_id_get_name(id);
  int index = (int)strtol(name + 1, NULL, 10);
  Sum sum = name[0] == 'p' ? parameter_sum(e, index) : e->values[index];
  isl_id_free(id);
  return sum_scale(e->arena, sign, sum);
}

static bool counts_tiles(Sum sum) {
  for (int i = 0; i < sum.count; i++)
    if (sum.terms[i].atom->kind != ATOM_VALUE || sum.terms[i].atom->divisor == 1) return false;
  return true;
}

static const Node *comparison_node(Emitter *e, isl_ast_expr *expression, Op op, Op mirrored) {
  Sum left = operand_sum(e, expression, 0, 1), right = operand_sum(e, expression, 1, 1);
  Sum difference = sum_add(e->arena, left, -1, right);
  if (!difference.count) {
    int64_t gap = difference.constant;
    bool allows_equal = op == OP_EQ || op == OP_LE || op == OP_GE;
    return build_int(e->arena, gap ? op != OP_EQ && (gap < 0) == (op == OP_LT || op == OP_LE) : allows_equal);
  }
  int64_t factor = counts_tiles(difference) ? sum_denominator(difference) : 1;
  if (left.count && left.terms[0].coefficient < 0 && (!right.count || right.terms[0].coefficient < 0)) {
    factor = -factor;
    op = mirrored;
  }
  const Node *first = sum_node(e, sum_scale(e->arena, factor, left));
  return build_binary(e->arena, op, first, sum_node(e, sum_scale(e->arena, factor, right)));
}

/* The values of one term for which a comparison holds. */
typedef struct {
  const Atom *term; /* NULL unless it compares a lone term with a constant */
  double low, high;
} Interval;

static Interval operand_interval(Emitter *e, isl_ast_expr *expression, int index) {
  isl_ast_expr *operand = isl_ast_expr_op_get_arg(expression, index);
  enum isl_ast_expr_op_type type = isl_ast_expr_get_type(operand) == isl_ast_expr_op
                                       ? isl_ast_expr_op_get_type(operand)
                                       : isl_ast_expr_op_error;
  Sum gap = sum_constant(0);
  if (type >= isl_ast_expr_op_eq && type <= isl_ast_expr_op_gt)
    gap = sum_add(e->arena, operand_sum(e, operand, 0, 1), -1, operand_sum(e, operand, 1, 1));
  isl_ast_expr_free(operand);
  if (gap.count != 1 || llabs(gap.terms[0].coefficient) != 1) return (Interval){0};
  double constant = (double)gap.constant;
  double low =
      type == isl_ast_expr_op_le || type == isl_ast_expr_op_lt ? -INFINITY : type == isl_ast_expr_op_gt;
  double high = type >= isl_ast_expr_op_ge ? INFINITY : -(type == isl_ast_expr_op_lt);
  return gap.terms[0].coefficient > 0 ? (Interval){gap.terms[0].atom, low - constant, high - constant}
                                      : (Interval){gap.terms[0].atom, constant - high, constant - low};
}

/* With an unrolled counter put in, `i >= 9 && i == 2` can result, of which clang warns. */
static bool is_settled(Emitter *e, isl_ast_expr *expression, bool is_conjunction) {
  Interval a = operand_interval(e, expression, 0), b = operand_interval(e, expression, 1);
  if (!a.term || !b.term || !atom_equal(a.term, b.term)) return false;
  double gap = fmax(a.low, b.low) - fmin(a.high, b.high);
  return is_conjunction ? gap > 0 : gap <= 1 && isinf(fmin(a.low, b.low)) && isinf(fmax(a.high, b.high));
}

static const Node *logical_node(Emitter *e, isl_ast_expr *expression, bool is_conjunction) {
  if (is_settled(e, expression, is_conjunction)) return build_int(e->arena, !is_conjunction);
  const Node *left = operand_condition(e, expression, 0), *right = operand_condition(e, expression, 1);
  if (left->kind == NODE_INTEGER) return (left->value != 0) == is_conjunction ? right : left;
  if (right->kind == NODE_INTEGER) return (right->value != 0) == is_conjunction ? left : right;
  return is_conjunction ? build_and(e->arena, left, right)
                        : build_binary(e->arena, OP_LOGICAL_OR, left, right);
}

const Node *expression_condition(Emitter *e, isl_ast_expr *expression) {
  if (isl_ast_expr_get_type(expression) != isl_ast_expr_op)
    return sum_node(e, expression_sum(e, expression, 1));
  switch (isl_ast_expr_op_get_type(expression)) {
  case isl_ast_expr_op_eq: return comparison_node(e, expression, OP_EQ, OP_EQ);
  case isl_ast_expr_op_le: return comparison_node(e, expression, OP_LE, OP_GE);
  case isl_ast_expr_op_lt: return comparison_node(e, expression, OP_LT, OP_GT);
  case isl_ast_expr_op_ge: return comparison_node(e, expression, OP_GE, OP_LE);
  case isl_ast_expr_op_gt: return comparison_node(e, expression, OP_GT, OP_LT);
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then: return logical_node(e, expression, true);
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else: return logical_node(e, expression, false);
  default: return sum_node(e, expression_sum(e, expression, 1));
  }
}

static isl_ast_build *ast_build_in(isl_set *context, isl_space *space) {
  return isl_ast_build_from_context(isl_set_align_params(isl_set_copy(context), space));
}

const Node *condition_node(Emitter *e, isl_set *condition, isl_set *context) {
  if (e->has_failed || implies(context, condition)) return NULL;
  isl_set *rest = isl_set_coalesce(isl_set_gist(isl_set_copy(condition), isl_set_copy(context)));
  isl_ast_build *build = ast_build_in(context, isl_set_get_space(rest));
  isl_ast_expr *expression = isl_ast_build_expr_from_set(build, rest);
  const Node *node = expression_condition(e, expression);
  isl_ast_expr_free(expression);
  isl_ast_build_free(build);
  return node;
}

Sum values_extreme(Emitter *e, isl_set *values, isl_set *context, bool is_greatest, int sign) {
  isl_set *known = both(e, kept(e, isl_set_params(isl_set_copy(values))), context);
  if (e->has_failed || isl_set_is_empty(known) == isl_bool_true) return sum_constant(0);
  isl_set *relevant = isl_set_gist_params(isl_set_copy(values), isl_set_copy(known));
  isl_pw_aff *extreme = is_greatest ? isl_set_dim_max(relevant, 0) : isl_set_dim_min(relevant, 0);
  extreme = isl_pw_aff_coalesce(isl_pw_aff_gist_params(extreme, isl_set_copy(known)));
  isl_ast_build *build = ast_build_in(known, isl_pw_aff_get_domain_space(extreme));
  isl_ast_expr *expression = isl_ast_build_expr_from_pw_aff(build, extreme);
  Sum sum = expression_sum(e, expression, sign);
  isl_ast_expr_free(expression);
  isl_ast_build_free(build);
  return sum;
}
