#include "emit/guard/extremes.h"

#include <isl/constraint.h>
#include <isl/val.h>
#include <stdlib.h>
#include <string.h>

/* The values of `value`, and perhaps some between them. */
static isl_basic_set *values_of(const Builder *builder, const Domain *domain, const Affine *value) {
  isl_basic_set *points = domain_set(builder, domain);
  isl_space *space = isl_basic_set_get_space(points);
  isl_basic_map *map = isl_basic_map_from_aff(sets_affine(space, value));
  isl_space_free(space);
  isl_basic_set *values = isl_basic_set_remove_divs(isl_basic_set_apply(points, map));
  isl_basic_set *known = isl_basic_set_add_dims(isl_basic_set_copy(builder->known), isl_dim_set, 1);
  return isl_basic_set_remove_redundancies(isl_basic_set_intersect(values, known));
}

/* Leaving a bound out is safe: the ceiling only rises. */
static bool read_bound(isl_constraint *constraint, Bound *bound) {
  isl_val *coefficient = isl_constraint_get_coefficient_val(constraint, isl_dim_set, 0);
  double divisor = coefficient ? -isl_val_get_d(coefficient) : 0;
  isl_val_free(coefficient);
  bool turns = divisor < 0 && isl_constraint_is_equality(constraint) == isl_bool_true;
  if (!linear_from_constraint(constraint, &bound->numerator)) return false;
  if (turns) {
    divisor = -divisor;
    bound->numerator = linear_add((Linear){0}, -1, bound->numerator);
  }
  if (divisor < 1 || divisor > MAX_COEFFICIENT) return false;
  bound->divisor = (int64_t)divisor;
  return llabs(bound->numerator.constant) < LARGEST_CONSTANT;
}

static void free_set(void *set) { isl_set_free(set); }

static isl_set *kept(const Builder *builder, isl_set *set) {
  arena_defer(builder->sets, free_set, set);
  return set;
}

typedef struct {
  Affine value;
  Ceiling ceiling;
} Answer;

/* What has been derived for one domain. The accesses of a nest ask the same few questions many times. */
struct Survey {
  const Domain *domain;
  isl_set *when; /* the parameter values for which it has a point, and perhaps more */
  LIST(Answer) answers;
};

bool domains_are_equal(const Domain *a, const Domain *b) {
  if (a->depth != b->depth || a->constraint_count != b->constraint_count) return false;
  for (int c = 0; c < a->constraint_count; c++)
    if (!affine_equal(&a->constraints[c], &b->constraints[c])) return false;
  return true;
}

static struct Survey *survey_of(Builder *builder, const Domain *domain) {
  for (int s = 0; s < builder->surveys.count; s++)
    if (domains_are_equal(builder->surveys.items[s]->domain, domain)) return builder->surveys.items[s];
  isl_set *when = isl_set_remove_divs(where_not_empty(isl_set_from_basic_set(domain_set(builder, domain))));
  when = isl_set_intersect(when, isl_set_from_basic_set(isl_basic_set_copy(builder->known)));
  struct Survey *survey = NEW(builder->sets, struct Survey);
  *survey = (struct Survey){COPY(builder->sets, Domain, domain), kept(builder, when)};
  PUSH(builder->sets, builder->surveys, survey);
  return survey;
}

static Ceiling derive_ceiling(Builder *builder, const Domain *domain, const Affine *value) {
  Ceiling ceiling = {0};
  isl_basic_set *values = values_of(builder, domain, value);
  isl_constraint_list *list = isl_basic_set_get_constraint_list(values);
  Bound bound = {0};
  for (int c = 0; c < isl_constraint_list_size(list); c++)
    if (read_bound(isl_constraint_list_get_at(list, c), &bound)) PUSH(builder->arena, ceiling, bound);
  if (isl_basic_set_is_empty(values) == isl_bool_true) PUSH(builder->arena, ceiling, (Bound){.divisor = 1});
  isl_constraint_list_free(list);
  isl_basic_set_free(values);
  return ceiling;
}

static int32_t step_of(const Affine *limit) { return -limit->counter[bits_first(affine_counters(limit))]; }

static Linear room_of(const Affine *limit) {
  Affine room = *limit;
  memset(room.counter, 0, sizeof room.counter);
  return linear_from_affine(&room);
}

/* The limit of a loop whose step `value` has as a factor of the counter, or NULL. */
static const Affine *stepped_limit(const Domain *domain, const Affine *value) {
  for (const Affine *limit = domain->constraints; limit < domain->constraints + domain->constraint_count;
       limit++) {
    if (bits_count(affine_counters(limit)) != 1 || !affine_parameters(limit) || step_of(limit) < 2) continue;
    int32_t factor = value->counter[bits_first(affine_counters(limit))];
    if (factor > 0 && factor % step_of(limit) == 0) return limit;
  }
  return NULL;
}

/* With `i += 8` up to n, `a[i + 7]` ends at n if 8 divides that, and not in the array that comes next. */
static void note_shortfall(Builder *builder, const Domain *domain, const Affine *value, Ceiling ceiling) {
  const Affine *limit = ceiling_is_linear(ceiling) ? stepped_limit(domain, value) : NULL;
  if (!limit) return;
  int64_t scale = value->counter[bits_first(affine_counters(limit))] / step_of(limit);
  Affine rest = affine_add(value, scale, limit);
  Ceiling without = affine_fits(&rest) ? ceiling_of(builder, domain, 1, &rest) : (Ceiling){0};
  if (!ceiling_is_linear(without)) return;
  Linear gap = linear_add(without.items[0].numerator, -1, ceiling.items[0].numerator);
  if (linear_parameters(&gap) || gap.constant) return;
  ceiling.items[0].limit = COPY(builder->arena, Affine, limit);
  ceiling.items[0].scale = scale;
}

static Ceiling ceiling_plus(const Builder *builder, Ceiling ceiling, int64_t amount) {
  Ceiling moved = {0};
  for (int b = 0; b < ceiling.count; b++) {
    Bound bound = ceiling.items[b];
    bound.numerator.constant += amount * bound.divisor;
    PUSH(builder->arena, moved, bound);
  }
  return moved;
}

Ceiling ceiling_of(Builder *builder, const Domain *domain, int sign, const Affine *value) {
  Ceiling ceiling = {0};
  if (!value) return ceiling;
  if (!affine_counters(value)) {
    Linear linear = linear_add((Linear){0}, sign, linear_from_affine(value));
    PUSH(builder->arena, ceiling, (Bound){linear, 1});
    return ceiling;
  }
  struct Survey *survey = survey_of(builder, domain);
  Affine varying = affine_scale(sign, value);
  int64_t offset = varying.constant;
  varying.constant = 0;
  int a = 0;
  while (a < survey->answers.count && !affine_equal(&survey->answers.items[a].value, &varying)) a++;
  if (a == survey->answers.count) {
    Ceiling derived = derive_ceiling(builder, domain, &varying);
    PUSH(builder->sets, survey->answers, (Answer){varying, derived});
    note_shortfall(builder, domain, &varying, derived);
  }
  return ceiling_plus(builder, survey->answers.items[a].ceiling, offset);
}

isl_set *ceiling_set(const Builder *builder, Ceiling ceiling) {
  isl_set *set = isl_set_universe(sets_space(builder->isl, builder->region->parameter_count, 1));
  for (int b = 0; b < ceiling.count; b++) {
    const Bound *bound = &ceiling.items[b];
    isl_aff *slack = linear_to_isl(builder, &bound->numerator, 1);
    slack = isl_aff_set_coefficient_si(slack, isl_dim_in, 0, (int)-bound->divisor);
    set = isl_set_add_constraint(set, isl_inequality_from_aff(slack));
  }
  return set;
}

bool ceiling_is_linear(Ceiling ceiling) { return ceiling.count == 1 && ceiling.items[0].divisor == 1; }

static Number without_shortfall(Builder *builder, const Bound *bound) {
  Linear room = room_of(bound->limit), rest = linear_add(bound->numerator, -bound->scale, room);
  Number steps = number_quotient(builder, number_linear(builder, &room), step_of(bound->limit));
  return number_add(builder,
                    number_product(builder, number_constant(bound->scale * step_of(bound->limit)), steps),
                    number_linear(builder, &rest));
}

static Number bound_number(Builder *builder, const Bound *bound, int sign) {
  /* Up to the loop's own limit, the shorter text serves. */
  if (bound->limit && sign > 0 && bound->numerator.constant > 0) return without_shortfall(builder, bound);
  if (bound->divisor == 1) {
    Linear linear = linear_add((Linear){0}, sign, bound->numerator);
    return number_linear(builder, &linear);
  }
  Number quotient = number_quotient(builder, number_linear(builder, &bound->numerator), bound->divisor);
  return sign > 0 ? quotient : number_negate(quotient);
}

Number ceiling_number(Builder *builder, Ceiling ceiling, int sign) {
  if (!ceiling.count) {
    builder_fail_goal(builder);
    return number_constant(0);
  }
  Number value = bound_number(builder, &ceiling.items[0], sign);
  for (int b = 1; b < ceiling.count; b++)
    value = number_extreme(builder, -sign, value, bound_number(builder, &ceiling.items[b], sign));
  return value;
}

static isl_set *set_where(const Builder *builder, Ceiling ceiling, isl_set *when) {
  return isl_set_intersect_params(ceiling_set(builder, ceiling), isl_set_params(isl_set_copy(when)));
}

/* Whether each bound of `upper` is one of `lower`, or that plus a constant. */
static bool plainly_covers(Ceiling upper, Ceiling lower) {
  for (const Bound *high = upper.items; high < upper.items + upper.count; high++) {
    bool is_matched = false;
    for (const Bound *low = lower.items; low < lower.items + lower.count && !is_matched; low++) {
      Linear gap = linear_add(high->numerator, -1, low->numerator);
      is_matched = high->divisor == low->divisor && !linear_parameters(&gap) && gap.constant >= 0;
    }
    if (!is_matched) return false;
  }
  return true;
}

static bool ceiling_covers(const Builder *builder, Ceiling upper, Ceiling lower, isl_set *when) {
  if (!upper.count || (lower.count && plainly_covers(upper, lower))) return true;
  if (ceiling_is_linear(upper) && ceiling_is_linear(lower)) {
    Linear gap = linear_add(upper.items[0].numerator, -1, lower.items[0].numerator);
    if (!linear_parameters(&gap)) return gap.constant >= 0;
  }
  isl_set *values = set_where(builder, lower, when), *allowed = ceiling_set(builder, upper);
  bool covers = isl_set_is_subset(values, allowed) == isl_bool_true;
  isl_set_free(values);
  isl_set_free(allowed);
  return covers;
}

/* If `upper` covers `lower`, it comes to matter wherever that did. */
static bool absorb(const Builder *builder, Peak *upper, const Peak *lower, int count) {
  for (int d = 0; d < count; d++)
    if (!ceiling_covers(builder, upper->ceilings[d], lower->ceilings[d], lower->when)) return false;
  for (int d = 0; d < count; d++) {
    Ceiling *own = &upper->ceilings[d], other = lower->ceilings[d];
    if (!own->count || !own->items[0].limit ||
        (other.count && other.items[0].limit && affine_equal(own->items[0].limit, other.items[0].limit) &&
         own->items[0].scale == other.items[0].scale))
      continue;
    *own = ceiling_plus(builder, *own, 0);
    own->items[0].limit = NULL;
  }
  if (upper->when != lower->when && isl_set_plain_is_equal(upper->when, lower->when) != isl_bool_true)
    upper->when =
        kept(builder, isl_set_coalesce(isl_set_union(isl_set_copy(upper->when), isl_set_copy(lower->when))));
  return true;
}

void peaks_add(Builder *builder, Peaks *peaks, const Ceiling *ceilings, int count, const Domain *domain) {
  Peak peak = {.when = survey_of(builder, domain)->when};
  if (count) memcpy(peak.ceilings, ceilings, sizeof *ceilings * (size_t)count);
  for (int p = 0; p < peaks->count; p++)
    if (absorb(builder, &peaks->items[p], &peak, count)) return;
  int left = 0;
  for (int p = 0; p < peaks->count; p++)
    if (!absorb(builder, &peak, &peaks->items[p], count)) peaks->items[left++] = peaks->items[p];
  peaks->count = left;
  PUSH(builder->arena, *peaks, peak);
}

/* Halving keeps the macros for minima and maxima from nesting deeply. */
Number peaks_number(Builder *builder, Peaks peaks, int sign, int64_t amount) {
  if (!peaks.count) return number_constant(0);
  if (peaks.count == 1)
    return ceiling_number(builder, ceiling_plus(builder, peaks.items[0].ceilings[0], amount), sign);
  int half = peaks.count / 2;
  Number first = peaks_number(builder, (Peaks){peaks.items, half}, sign, amount);
  Number second = peaks_number(builder, (Peaks){peaks.items + half, peaks.count - half}, sign, amount);
  return number_extreme(builder, sign, first, second);
}

isl_set *peaks_set(const Builder *builder, Peaks peaks) {
  isl_set *set = isl_set_empty(sets_space(builder->isl, builder->region->parameter_count, 1));
  for (int p = 0; p < peaks.count; p++)
    set = isl_set_union(set, set_where(builder, peaks.items[p].ceilings[0], peaks.items[p].when));
  return set;
}

static bool is_one_linear(Peaks peaks) {
  return peaks.count == 1 && ceiling_is_linear(peaks.items[0].ceilings[0]);
}

Number span_number(Builder *builder, Peaks lows, Peaks highs) {
  if (is_one_linear(lows) && is_one_linear(highs)) {
    Linear span = linear_add(highs.items[0].ceilings[0].items[0].numerator, 1,
                             lows.items[0].ceilings[0].items[0].numerator);
    span.constant++;
    return number_linear(builder, &span);
  }
  Number end = peaks_number(builder, highs, 1, 1);
  return number_add(builder, end, peaks_number(builder, lows, 1, 0));
}

bool counter_range(Builder *builder, const Statement *statement, int depth, Linear *count) {
  Affine counter = affine_counter(depth);
  Ceiling low = ceiling_of(builder, &statement->domain, -1, &counter);
  Ceiling high = ceiling_of(builder, &statement->domain, 1, &counter);
  if (!ceiling_is_linear(low) || !ceiling_is_linear(high)) return false;
  *count = linear_add(high.items[0].numerator, 1, low.items[0].numerator);
  count->constant++;
  return true;
}

Number instances_number(Builder *builder, const Statement *statement, Bits counters) {
  Number product = number_constant(1);
  FOR_EACH_BIT (c, counters & bits_below(statement->domain.depth)) {
    Affine counter = affine_counter(c);
    Peak low = {{ceiling_of(builder, &statement->domain, -1, &counter)}};
    Peak high = {{ceiling_of(builder, &statement->domain, 1, &counter)}};
    product = number_product(builder, product, span_number(builder, (Peaks){&low, 1}, (Peaks){&high, 1}));
  }
  return product;
}
