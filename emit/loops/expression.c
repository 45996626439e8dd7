/* isl's expressions as C, in the index type. */
#include "ast/flow/effects.h"
#include "ast/node.h"
#include "ast/print.h"
#include "emit/loops/emitter.h"

#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

Sum parameter_sum(Emitter *e, int parameter) {
  const Node *node = e->region->parameters[parameter].value.expression;
  const Node *bare = node_without_conversions(node);
  const char *text = node_print_operand(e->arena, e->region->unit, node);
  if (!text) emitter_fail(e, "a bound cannot be written outside its macro");
  if (bits_has(e->plan->fixed_parameters, parameter))
    return sum_constant((int64_t)e->flat->body->estimates[parameter]);
  e->used_parameters |= bit(parameter);
  if (!e->is_outside && (!is_cheap_to_repeat(node) || is_hidden(e->region, node))) {
    const char **local = &e->parameter_locals[parameter];
    const char *name = bare->field ? bare->field->name : bare->var ? bare->var->name : "bound";
    if (!*local)
      *local = names_fresh(e->code->names,
                           arena_format(e->arena, bare->field || bare->var ? "%s_value" : "%s", name));
    e->used_locals |= bit(parameter);
    text = *local;
  } else if (bare->kind != NODE_VAR || bare->macro || bare->var->type_may_change || bare->type->is_enum ||
             !type_equal(bare->type, e->index_type) || !type_equal(node->type, e->index_type)) {
    /* A macro may have another type under another -D. */
    text = arena_format(e->arena, "(%s)%s", e->index_type->canonical, text ? text : "");
  }
  return sum_atom(e->arena, text ? text : "", (Magnitude){1, 0});
}

/* Lowers the limit on the parameters so that a value of this magnitude fits the index type. */
static void note_magnitude(Emitter *e, Magnitude magnitude) {
  double greatest = e->index_type->size == 4 ? INT32_MAX : 0x1p62;
  if (magnitude.offset >= greatest) emitter_fail(e, "the new loops' bounds would overflow");
  if (magnitude.slope > 0)
    e->parameter_limit = fmin(e->parameter_limit, floor((greatest - magnitude.offset) / magnitude.slope));
}

const char *sum_text(Emitter *e, Sum sum) {
  if (!sum_is_atom(sum)) note_magnitude(e, sum_magnitude(sum));
  return sum_print(e->arena, sum);
}

const char *sum_operand(Emitter *e, Sum sum) {
  const char *text = sum_text(e, sum);
  return sum_is_atom(sum) || (!sum.count && sum.constant >= 0) ? text : arena_format(e->arena, "(%s)", text);
}

Sum sum_extreme(Emitter *e, Helper which, const Sum *sums, int count) {
  if (count == 1) return sums[0];
  Sum a = sum_extreme(e, which, sums, count / 2),
      b = sum_extreme(e, which, sums + count / 2, count - count / 2);
  Sum difference = sum_add(e->arena, a, -1, b);
  if (!difference.count) return (difference.constant < 0) == (which == HELPER_MIN) ? a : b;
  return sum_atom(
      e->arena,
      arena_format(e->arena, "%s(%s, %s)", code_helper(e->code, which), sum_text(e, a), sum_text(e, b)),
      magnitude_either(sum_magnitude(a), sum_magnitude(b)));
}

static Magnitude divided(Sum sum, int64_t divisor) {
  Magnitude magnitude = sum_magnitude(sum);
  return (Magnitude){magnitude.slope / (double)divisor, magnitude.offset / (double)divisor + 1};
}

Sum sum_floor(Emitter *e, Sum sum, int64_t divisor) {
  note_magnitude(e, sum_magnitude(sum_offset(sum, sum.constant < 0 ? -divisor : divisor)));
  const char *text = arena_format(e->arena, "%s(%s, %lld)", code_helper(e->code, HELPER_FLOOR_DIVIDE),
                                  sum_text(e, sum), (long long)divisor);
  return sum_atom(e->arena, text, divided(sum, divisor));
}

static Sum operand_sum(Emitter *e, isl_ast_expr *expression, int index, int sign) {
  isl_ast_expr *operand = isl_ast_expr_op_get_arg(expression, index);
  Sum sum = expression_sum(e, operand, sign);
  isl_ast_expr_free(operand);
  return sum;
}

static const char *operand_condition(Emitter *e, isl_ast_expr *expression, int index) {
  isl_ast_expr *operand = isl_ast_expr_op_get_arg(expression, index);
  const char *text = expression_condition(e, operand);
  enum isl_ast_expr_op_type type = isl_ast_expr_get_type(operand) == isl_ast_expr_op
                                       ? isl_ast_expr_op_get_type(operand)
                                       : isl_ast_expr_op_eq;
  bool is_logical = type >= isl_ast_expr_op_and && type <= isl_ast_expr_op_or_else;
  isl_ast_expr_free(operand);
  return is_logical && type != isl_ast_expr_op_get_type(expression) ? arena_format(e->arena, "(%s)", text)
                                                                    : text;
}

static Sum quotient_sum(Emitter *e, isl_ast_expr *expression, enum isl_ast_expr_op_type type) {
  Sum dividend = operand_sum(e, expression, 0, 1);
  int64_t divisor = operand_sum(e, expression, 1, 1).constant;
  if (divisor < 1) return sum_constant(0);
  if (type == isl_ast_expr_op_fdiv_q) return sum_floor(e, dividend, divisor);
  bool is_remainder = type == isl_ast_expr_op_pdiv_r || type == isl_ast_expr_op_zdiv_r;
  const char *text = arena_format(e->arena, "(%s %c %lld)", sum_operand(e, dividend),
                                  is_remainder ? '%' : '/', (long long)divisor);
  return sum_atom(e->arena, text,
                  is_remainder ? (Magnitude){0, (double)divisor} : divided(dividend, divisor));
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
    return sum_extreme(e, (type == isl_ast_expr_op_min) == (sign > 0) ? HELPER_MIN : HELPER_MAX, operands,
                       count);
  }
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_fdiv_q:
  case isl_ast_expr_op_pdiv_q:
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r: return sum_scale(e->arena, sign, quotient_sum(e, expression, type));
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select: {
    const char *condition = operand_condition(e, expression, 0);
    Sum then = operand_sum(e, expression, 1, sign), otherwise = operand_sum(e, expression, 2, sign);
    return sum_atom(
        e->arena,
        arena_format(e->arena, "(%s ? %s : %s)", condition, sum_text(e, then), sum_text(e, otherwise)),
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

static const char *comparison_text(Emitter *e, isl_ast_expr *expression, const char *sign,
                                   const char *mirrored) {
  Sum left = operand_sum(e, expression, 0, 1), right = operand_sum(e, expression, 1, 1);
  if (left.count && left.terms[0].coefficient < 0 && (!right.count || right.terms[0].coefficient < 0)) {
    left = sum_scale(e->arena, -1, left);
    right = sum_scale(e->arena, -1, right);
    sign = mirrored;
  }
  /* Compilers warn of a comparison of something with itself. */
  Sum difference = sum_add(e->arena, left, -1, right);
  if (!difference.count) left = difference, right = sum_constant(0);
  return arena_format(e->arena, "%s %s %s", sum_text(e, left), sign, sum_text(e, right));
}

/* The values of one term for which a comparison holds. */
typedef struct {
  const char *term; /* NULL unless it compares a lone term with a constant */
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
  return gap.terms[0].coefficient > 0 ? (Interval){gap.terms[0].text, low - constant, high - constant}
                                      : (Interval){gap.terms[0].text, constant - high, constant - low};
}

/* With an unrolled counter put in, `i >= 9 && i == 2` can result, of which clang warns. Else returns NULL. */
static const char *settled_text(Emitter *e, isl_ast_expr *expression, bool is_conjunction) {
  Interval a = operand_interval(e, expression, 0), b = operand_interval(e, expression, 1);
  if (!a.term || !b.term || strcmp(a.term, b.term) != 0) return NULL;
  double gap = fmax(a.low, b.low) - fmin(a.high, b.high);
  if (is_conjunction) return gap > 0 ? "0" : NULL;
  return gap <= 1 && isinf(fmin(a.low, b.low)) && isinf(fmax(a.high, b.high)) ? "1" : NULL;
}

const char *expression_condition(Emitter *e, isl_ast_expr *expression) {
  if (isl_ast_expr_get_type(expression) != isl_ast_expr_op)
    return sum_text(e, expression_sum(e, expression, 1));
  enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(expression);
  switch (type) {
  case isl_ast_expr_op_eq: return comparison_text(e, expression, "==", "==");
  case isl_ast_expr_op_le: return comparison_text(e, expression, "<=", ">=");
  case isl_ast_expr_op_lt: return comparison_text(e, expression, "<", ">");
  case isl_ast_expr_op_ge: return comparison_text(e, expression, ">=", "<=");
  case isl_ast_expr_op_gt: return comparison_text(e, expression, ">", "<");
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else: {
    const char *settled = settled_text(e, expression, type <= isl_ast_expr_op_and_then);
    if (settled) return settled;
    const char *left = operand_condition(e, expression, 0), *right = operand_condition(e, expression, 1);
    return arena_format(e->arena, "%s %s %s", left, type <= isl_ast_expr_op_and_then ? "&&" : "||", right);
  }
  default: return sum_text(e, expression_sum(e, expression, 1));
  }
}

static isl_ast_build *build_for(isl_set *context, isl_space *space) {
  return isl_ast_build_from_context(isl_set_align_params(isl_set_copy(context), space));
}

const char *condition_text(Emitter *e, isl_set *condition, isl_set *context) {
  if (e->has_failed || implies(context, condition)) return NULL;
  isl_set *rest = isl_set_coalesce(isl_set_gist(isl_set_copy(condition), isl_set_copy(context)));
  isl_ast_build *build = build_for(context, isl_set_get_space(rest));
  isl_ast_expr *expression = isl_ast_build_expr_from_set(build, rest);
  const char *text = expression_condition(e, expression);
  isl_ast_expr_free(expression);
  isl_ast_build_free(build);
  return text;
}

Sum values_extreme(Emitter *e, isl_set *values, isl_set *context, bool is_greatest, int sign) {
  isl_set *known = both(e, kept(e, isl_set_params(isl_set_copy(values))), context);
  if (e->has_failed || isl_set_is_empty(known) == isl_bool_true) return sum_constant(0);
  isl_set *relevant = isl_set_gist_params(isl_set_copy(values), isl_set_copy(known));
  isl_pw_aff *extreme = is_greatest ? isl_set_dim_max(relevant, 0) : isl_set_dim_min(relevant, 0);
  extreme = isl_pw_aff_coalesce(isl_pw_aff_gist_params(extreme, isl_set_copy(known)));
  isl_ast_build *build = build_for(known, isl_pw_aff_get_domain_space(extreme));
  isl_ast_expr *expression = isl_ast_build_expr_from_pw_aff(build, extreme);
  Sum sum = expression_sum(e, expression, sign);
  isl_ast_expr_free(expression);
  isl_ast_build_free(build);
  return sum;
}
