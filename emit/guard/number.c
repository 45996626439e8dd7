#include "emit/guard/number.h"

#include <isl/ilp.h>
#include <isl/val.h>
#include <math.h>
#include <string.h>

/* Dozens of terms of this size still add up to far less than NUMBER_REACH. */
static const double small = 1e13;
/* Beyond every integer type. */
static const double unbounded = 1e20;
static const char cast[] = "(double)";

Number number_constant(double value) { return (Number){.form = FORM_CONSTANT, .low = value, .high = value}; }

const char *number_literal(Arena *arena, double value, bool as_double) {
  if (!value) value = 0; /* without a sign */
  int exponent = 0;
  double digits = value;
  for (; digits && !fmod(digits, 10); exponent++) digits /= 10;
  if (exponent >= 6) return arena_format(arena, "%.0fe%d", digits, exponent);
  return arena_format(arena, as_double || fabs(value) > INT32_MAX ? "%.1f" : "%.0f", value);
}

Number number_negate(Number a) {
  return (Number){a.form, a.text, !a.is_negated, a.is_double, -a.high, -a.low};
}

static bool is_negative(Number a) { return a.form == FORM_CONSTANT ? a.low < 0 : a.is_negated; }

/* The number without its sign, as an operand of `*`. */
static const char *magnitude(Builder *builder, Number a, bool as_double) {
  if (a.form == FORM_CONSTANT) return number_literal(builder->arena, fabs(a.low), as_double);
  if (a.form == FORM_SUM) return arena_format(builder->arena, "(%s)", a.text);
  return as_double && !a.is_double ? arena_format(builder->arena, "%s%s", cast, a.text) : a.text;
}

const char *number_double_text(Builder *builder, Number a) {
  if (is_negative(a)) return arena_format(builder->arena, "-%s", magnitude(builder, a, true));
  return a.form == FORM_SUM ? a.text : magnitude(builder, a, true);
}

const char *number_text(Builder *builder, Number a) {
  if (a.form == FORM_CONSTANT) return number_literal(builder->arena, a.low, false);
  return a.is_negated ? number_double_text(builder, a) : a.text;
}

Number number_product(Builder *builder, Number a, Number b) {
  if (b.form == FORM_CONSTANT && a.form == FORM_CONSTANT) return number_constant(a.low * b.low);
  if (b.form == FORM_CONSTANT) return number_product(builder, b, a);
  if (a.form == FORM_CONSTANT && fabs(a.low) <= 1) return !a.low ? a : a.low > 0 ? b : number_negate(b);
  const char *right = magnitude(builder, b, false);
  if (b.is_double && !strncmp(right, cast, strlen(cast))) right += strlen(cast);
  double corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
  return (Number){.form = FORM_PRODUCT,
                  .text = arena_format(builder->arena, "%s * %s", magnitude(builder, a, true), right),
                  .is_negated = is_negative(a) != is_negative(b),
                  .is_double = true,
                  .low = fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                  .high = fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3]))};
}

static bool may_cancel(const Number *terms, int count) {
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++)
      if (i != j && terms[i].high > small && terms[j].low < -small) return true;
  return false;
}

/* Positive terms first, and one constant last. Returns how many there are. */
static int order_terms(const Number *terms, int count, Number *ordered) {
  double constant = 0;
  int kept = 0;
  for (int pass = 0; pass < 2; pass++)
    for (int t = 0; t < count; t++)
      if (terms[t].form != FORM_CONSTANT && terms[t].is_negated == pass) ordered[kept++] = terms[t];
  for (int t = 0; t < count; t++)
    if (terms[t].form == FORM_CONSTANT) constant += terms[t].low;
  if (constant || !kept) ordered[kept++] = number_constant(constant);
  return kept;
}

Number number_sum(Builder *builder, const Number *terms, int count) {
  Number *ordered = NEW_ARRAY(builder->arena, Number, count + 1);
  count = order_terms(terms, count, ordered);
  if (count == 1) return ordered[0];
  bool needs_bounds = may_cancel(ordered, count);
  Number sum = {.form = FORM_SUM, .is_double = true};
  Text text = text_new(builder->arena);
  for (int t = 0; t < count; t++) {
    Number term = ordered[t];
    if (needs_bounds) require_at_least(builder, term, -small);
    sum.low += needs_bounds ? fmax(term.low, -small) : term.low;
    sum.high += term.high;
    if (t)
      text_format(&text, " %c %s", is_negative(term) ? '-' : '+',
                  magnitude(builder, term, term.form == FORM_CONSTANT));
    else if (ordered[1].form == FORM_CONSTANT || ordered[1].is_double)
      text_add(&text, number_text(builder, term));
    else
      text_add(&text, number_double_text(builder, term));
  }
  sum.text = text.bytes;
  return sum;
}

Number number_add(Builder *builder, Number a, Number b) { return number_sum(builder, (Number[]){a, b}, 2); }

static double greatest_value(const Builder *builder, const Linear *linear) {
  isl_aff *aff = linear_to_isl(builder, linear, 0);
  isl_val *value = isl_basic_set_max_val(builder->known, aff);
  double greatest = isl_val_is_int(value) == isl_bool_true ? isl_val_get_d(value) : INFINITY;
  isl_val_free(value);
  isl_aff_free(aff);
  return greatest;
}

static Number with_known_range(const Builder *builder, Number a, const Linear *linear) {
  Linear negated = linear_add((Linear){0}, -1, *linear);
  a.low = fmax(a.low, -greatest_value(builder, &negated));
  a.high = fmin(a.high, greatest_value(builder, linear));
  return a;
}

static Number number_parameter(Builder *builder, int parameter) {
  Number a = {FORM_OPERAND, parameter_text(builder, parameter), .low = -unbounded, .high = unbounded};
  Linear linear = {0};
  linear.parameter[parameter] = 1;
  return with_known_range(builder, a, &linear);
}

static int linear_terms(Builder *builder, const Linear *linear, Number terms[MAX_PARAMETERS + 1]) {
  int count = 0;
  FOR_EACH_BIT (p, linear_parameters(linear))
    terms[count++] =
        number_product(builder, number_constant((double)linear->parameter[p]), number_parameter(builder, p));
  terms[count++] = number_constant((double)linear->constant);
  return count;
}

Number number_linear(Builder *builder, const Linear *linear) {
  Number terms[MAX_PARAMETERS + 1];
  int count = linear_terms(builder, linear, terms);
  if (may_cancel(terms, count)) {
    /* A limit on a parameter, unlike one on a term, is remembered for later sums. */
    int t = 0;
    FOR_EACH_BIT (p, linear_parameters(linear))
      if (terms[t++].low < -small)
        require_limit(builder, p, linear->parameter[p] > 0 ? -1 : 1,
                      (int64_t)(small / fabs((double)linear->parameter[p])));
    linear_terms(builder, linear, terms);
  }
  Number sum = number_sum(builder, terms, count);
  return count > 2 ? with_known_range(builder, sum, linear) : sum;
}

Number number_polynomial(Builder *builder, const Polynomial *polynomial) {
  Number terms[MAX_TERMS];
  for (int t = 0; t < polynomial->term_count; t++) {
    const Monomial *term = &polynomial->terms[t];
    terms[t] = number_constant((double)term->coefficient);
    for (int f = 0; f < term->degree; f++)
      terms[t] = number_product(builder, terms[t], number_parameter(builder, term->factors[f]));
  }
  return number_sum(builder, terms, polynomial->term_count);
}

Number number_extreme(Builder *builder, int sign, Number a, Number b) {
  if (a.low >= b.high) return sign > 0 ? a : b;
  if (b.low >= a.high) return sign > 0 ? b : a;
  double (*pick)(double, double) = sign > 0 ? fmax : fmin;
  const char *text = arena_format(builder->arena, "%s(%s, %s)",
                                  code_helper(builder->code, sign > 0 ? HELPER_MAX : HELPER_MIN),
                                  number_double_text(builder, a), number_double_text(builder, b));
  return (Number){FORM_OPERAND, text, .is_double = true, pick(a.low, b.low), pick(a.high, b.high)};
}

Number number_quotient(Builder *builder, Number a, int64_t divisor) {
  if (divisor == 1) return a;
  if (a.form == FORM_CONSTANT) return number_constant(floor(a.low / (double)divisor));
  require_at_least(builder, a, -NUMBER_REACH);
  require_at_most(builder, a, NUMBER_REACH);
  const char *text = arena_format(builder->arena, "%s(%s, %lld)", code_helper(builder->code, HELPER_QUOTIENT),
                                  number_text(builder, a), (long long)divisor);
  return (Number){FORM_OPERAND, text, .is_double = true, floor(a.low / (double)divisor),
                  ceil(a.high / (double)divisor)};
}

void require_at_most(Builder *builder, Number a, double limit) {
  limit = fmin(limit, NUMBER_REACH);
  if (a.high <= limit && limit >= -NUMBER_REACH) return;
  if (a.low > limit || limit < -NUMBER_REACH) {
    builder_fail_goal(builder);
    return;
  }
  bool turns = a.is_negated;
  if (turns) a = number_negate(a);
  builder_add(builder, arena_format(builder->arena, "%s %s %s", a.text, turns ? ">=" : "<=",
                                    number_literal(builder->arena, turns ? -limit : limit, !a.is_double)));
}

void require_at_least(Builder *builder, Number a, double limit) {
  require_at_most(builder, number_negate(a), -limit);
}
