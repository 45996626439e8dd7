/* Affine conditions on the parameters, without those that earlier ones imply. */
#include "emit/guard/number.h"

#include <isl/constraint.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

/* Expressions that are each at least zero, or each less than zero; the context says which. */
typedef LIST(Linear) Linears;

Linear linear_from_affine(const Affine *affine) {
  Linear linear = {.constant = affine->constant};
  for (int p = 0; p < MAX_PARAMETERS; p++) linear.parameter[p] = affine->parameter[p];
  return linear;
}

Linear linear_add(Linear a, int64_t factor, Linear b) {
  for (int p = 0; p < MAX_PARAMETERS; p++) a.parameter[p] += factor * b.parameter[p];
  a.constant += factor * b.constant;
  return a;
}

Bits linear_parameters(const Linear *linear) {
  Bits used = 0;
  for (int p = 0; p < MAX_PARAMETERS; p++) used |= (Bits)(linear->parameter[p] != 0) << p;
  return used;
}

isl_aff *linear_to_isl(const Builder *builder, const Linear *linear, int depth) {
  isl_aff *aff =
      isl_aff_zero_on_domain_space(sets_space(builder->isl, builder->region->parameter_count, depth));
  FOR_EACH_BIT (p, linear_parameters(linear))
    aff = isl_aff_set_coefficient_val(aff, isl_dim_param, p,
                                      isl_val_int_from_si(builder->isl, linear->parameter[p]));
  return isl_aff_set_constant_val(aff, isl_val_int_from_si(builder->isl, linear->constant));
}

static int64_t saturated(isl_val *value) {
  double near = value ? isl_val_get_d(value) : INFINITY;
  isl_val_free(value);
  return (int64_t)fmax(-LARGEST_CONSTANT, fmin(near, LARGEST_CONSTANT));
}

bool linear_from_constraint(isl_constraint *constraint, Linear *linear) {
  *linear = (Linear){.constant = saturated(isl_constraint_get_constant_val(constraint))};
  bool fits = constraint != NULL;
  for (int p = 0; p < isl_constraint_dim(constraint, isl_dim_param); p++) {
    linear->parameter[p] = saturated(isl_constraint_get_coefficient_val(constraint, isl_dim_param, p));
    fits &= llabs(linear->parameter[p]) <= INT32_MAX;
  }
  isl_constraint_free(constraint);
  return fits;
}

isl_basic_set *domain_set(const Builder *builder, const Domain *domain) {
  return sets_domain(builder->isl, builder->region->parameter_count, domain);
}

isl_set *where_not_empty(isl_set *set) { return isl_set_from_params(isl_set_params(set)); }

static isl_set *known_set(const Builder *builder) {
  return isl_set_from_basic_set(isl_basic_set_copy(builder->known));
}

bool is_known(const Builder *builder, isl_set *values) {
  isl_set *known = known_set(builder);
  bool holds = isl_set_is_subset(known, values) == isl_bool_true;
  isl_set_free(known);
  isl_set_free(values);
  return holds;
}

static isl_basic_set *where_nonnegative(const Builder *builder, const Linear *linear) {
  return isl_basic_set_from_constraint(isl_inequality_from_aff(linear_to_isl(builder, linear, 0)));
}

bool is_known_nonnegative(const Builder *builder, const Linear *linear) {
  return is_known(builder, isl_set_from_basic_set(where_nonnegative(builder, linear)));
}

static Linear opposite(Linear linear) { return linear_add((Linear){.constant = -1}, -1, linear); }

/* A literal of type int is safe only where it cannot be converted to unsigned or lie outside the type. */
static const Node *limit_condition(Builder *builder, int parameter, const Linear *linear) {
  Arena *arena = builder->arena;
  bool is_lower = linear->parameter[parameter] > 0;
  double limit = (double)(is_lower ? -linear->constant : linear->constant);
  bool is_plain = parameter_fixed_type(builder, parameter) || (limit >= is_lower && limit < INT8_MAX);
  const Node *value = parameter_node(builder, parameter);
  if (is_lower && limit == 1) return build_binary(arena, OP_GT, value, build_int(arena, 0));
  return build_binary(arena, is_lower ? OP_GE : OP_LE, value, number_limit(arena, value, limit, !is_plain));
}

/* `lesser <= greater`, or `lesser < greater`, if C compares their types without a surprise. */
static const Node *plain_comparison(Builder *builder, int lesser, int greater, bool is_strict) {
  const Type *a = parameter_fixed_type(builder, lesser), *b = parameter_fixed_type(builder, greater);
  if (!a || !b || a->is_signed != b->is_signed || a->is_enum || b->is_enum) return NULL;
  const Node *left = parameter_node(builder, lesser), *right = parameter_node(builder, greater);
  return build_binary(builder->arena, is_strict ? OP_LT : OP_LE, left, right);
}

/* Without arithmetic, or NULL. */
static const Node *plain_condition(Builder *builder, const Linear *linear) {
  Bits used = linear_parameters(linear);
  int first = bits_first(used), second = bits_next(used, first);
  if (first >= MAX_PARAMETERS || bits_count(used) > 2 || llabs(linear->parameter[first]) != 1) return NULL;
  if (second >= MAX_PARAMETERS) return limit_condition(builder, first, linear);
  if (linear->parameter[second] != -linear->parameter[first] || linear->constant > 0 || linear->constant < -1)
    return NULL;
  return linear->parameter[first] < 0 ? plain_comparison(builder, first, second, linear->constant)
                                      : plain_comparison(builder, second, first, linear->constant);
}

const Node *nonnegative_condition(Builder *builder, Linear linear) {
  const Node *plain = plain_condition(builder, &linear);
  if (plain) return plain;
  double limit = (double)-linear.constant;
  linear.constant = 0;
  return number_comparison(builder, number_linear(builder, &linear), OP_GE, limit);
}

static const Node *joined(Builder *builder, Linears linears, Op op) {
  const Node *all = nonnegative_condition(builder, linears.items[0]);
  for (int i = 1; i < linears.count; i++)
    all = build_binary(builder->arena, op, all, nonnegative_condition(builder, linears.items[i]));
  return all;
}

/* Takes the place of a weaker test of the same sum, where that has one. */
static void add_nonnegative(Builder *builder, Linear linear) {
  Condition added = {nonnegative_condition(builder, linear), COPY(builder->arena, Linear, &linear)};
  /* A plain comparison of two parameters comes without the limits that keep their difference exact. */
  if (bits_count(linear_parameters(&linear)) > 1 && plain_condition(builder, &linear))
    added.nonnegative = NULL;
  for (int c = builder->stage_start; added.nonnegative && c < builder->conditions.count; c++) {
    Condition *earlier = &builder->conditions.items[c];
    if (!earlier->nonnegative) continue;
    Linear gap = linear_add(*earlier->nonnegative, -1, linear);
    if (linear_parameters(&gap) || gap.constant < 0) continue;
    *earlier = added;
    builder->safety_count++;
    return;
  }
  PUSH(builder->arena, builder->conditions, added);
  builder->safety_count++;
}

void require_nonnegative(Builder *builder, Linear linear) {
  if (is_known_nonnegative(builder, &linear)) return;
  if (linear.constant > LARGEST_CONSTANT) linear.constant = LARGEST_CONSTANT;
  Linear fails = opposite(linear);
  if (linear.constant <= -LARGEST_CONSTANT || is_known_nonnegative(builder, &fails)) {
    builder_fail_goal(builder);
    return;
  }
  add_nonnegative(builder, linear);
  builder->known = isl_basic_set_intersect(builder->known, where_nonnegative(builder, &linear));
  builder->surveys.count = 0;
}

void require_limit(Builder *builder, int parameter, int sign, int64_t limit) {
  Linear slack = {.constant = limit};
  slack.parameter[parameter] = -sign;
  if (is_known_nonnegative(builder, &slack)) return;
  /* A round limit reads better, and one this low also keeps sums exact. */
  const int64_t generous = 1000000000000, billion = 1000000000;
  for (int64_t unit = 10; limit <= billion && limit >= unit; unit *= 10) slack.constant = limit / unit * unit;
  if (limit > billion) slack.constant = limit > generous ? generous : limit / billion * billion;
  require_nonnegative(builder, slack);
}

/* The inequalities that are left of a set without divisions, given what is known. They hold together for
   exactly its values, but for saturated constants. Borrows `set`. */
static bool read_inequalities(Builder *builder, isl_basic_set *set, Linears *linears) {
  isl_basic_set *rest = isl_basic_set_gist(isl_basic_set_copy(set), isl_basic_set_copy(builder->known));
  isl_constraint_list *list = isl_basic_set_get_constraint_list(rest);
  bool is_read = list && !isl_basic_set_dim(rest, isl_dim_div);
  for (int c = 0; is_read && c < isl_constraint_list_size(list); c++) {
    isl_constraint *constraint = isl_constraint_list_get_at(list, c);
    bool is_equality = isl_constraint_is_equality(constraint) == isl_bool_true;
    Linear linear;
    is_read = linear_from_constraint(constraint, &linear);
    PUSH(builder->arena, *linears, linear);
    if (is_equality) PUSH(builder->arena, *linears, linear_add((Linear){0}, -1, linear));
  }
  isl_constraint_list_free(list);
  isl_basic_set_free(rest);
  return is_read;
}

static bool read_convex(Builder *builder, isl_set *set, Linears *linears) {
  isl_basic_set_list *parts = isl_set_get_basic_set_list(set);
  isl_basic_set *part = isl_basic_set_list_size(parts) == 1 ? isl_basic_set_list_get_at(parts, 0) : NULL;
  bool is_read = part && !isl_basic_set_dim(part, isl_dim_div) && read_inequalities(builder, part, linears);
  isl_basic_set_free(part);
  isl_basic_set_list_free(parts);
  return is_read;
}

void require_values(Builder *builder, isl_set *good) {
  Linears linears = {0};
  good = isl_set_coalesce(isl_set_compute_divs(good));
  if (!read_convex(builder, good, &linears)) {
    forbid_values(builder, isl_set_complement(good));
    return;
  }
  isl_set_free(good);
  for (int i = 0; i < linears.count; i++) require_nonnegative(builder, linears.items[i]);
}

const Node *condition_for(Builder *builder, isl_set *values) {
  Linears linears = {0};
  values = isl_set_coalesce(values);
  bool is_exact = read_convex(builder, values, &linears) && linears.count;
  isl_set_free(values);
  for (int i = 0; i < linears.count; i++) is_exact &= llabs(linears.items[i].constant) < LARGEST_CONSTANT;
  return is_exact ? joined(builder, linears, OP_LOGICAL_AND) : NULL;
}

/* Demands that one of the part's inequalities fails, unless it takes more than `most` tests to say so.
   Returns whether the part is dealt with. Borrows it. */
static bool forbid_part(Builder *builder, isl_basic_set *part, int most) {
  if (isl_basic_set_is_disjoint(part, builder->known) == isl_bool_true) return true;
  Linears inequalities = {0}, escapes = {0};
  bool is_read = read_inequalities(builder, part, &inequalities);
  for (int i = 0; is_read && i < inequalities.count; i++) {
    Linear escape = opposite(inequalities.items[i]);
    if (escape.constant <= -LARGEST_CONSTANT || is_known_nonnegative(builder, &inequalities.items[i]))
      continue;
    if (escape.constant == LARGEST_CONSTANT - 1) escape.constant = LARGEST_CONSTANT / 10;
    PUSH(builder->arena, escapes, escape);
  }
  if (escapes.count > most) return false;
  if (!escapes.count)
    builder_fail_goal(builder);
  else if (escapes.count == 1)
    require_nonnegative(builder, escapes.items[0]);
  else
    builder_add(builder, joined(builder, escapes, OP_LOGICAL_OR));
  return true;
}

void forbid_values(Builder *builder, isl_set *bad) {
  bad = isl_set_coalesce(isl_set_intersect(isl_set_remove_divs(bad), known_set(builder)));
  isl_basic_set_list *parts = isl_set_get_basic_set_list(bad);
  int count = isl_basic_set_list_size(parts);
  if (count < 0) builder_fail_goal(builder);
  bool *is_done = NEW_ARRAY(builder->arena, bool, count > 0 ? count : 1);
  /* Single tests go first, since they may make the others needless. */
  for (int pass = 0; pass < 2; pass++)
    for (int p = 0; p < count; p++) {
      if (is_done[p]) continue;
      isl_basic_set *part = isl_basic_set_remove_divs(isl_basic_set_list_get_at(parts, p));
      is_done[p] = forbid_part(builder, part, pass ? INT32_MAX : 1);
      isl_basic_set_free(part);
    }
  isl_basic_set_list_free(parts);
  isl_set_free(bad);
}
