/* Tests that sums stay within their limits on a whole domain. */
#include "emit/guard/extremes.h"

#include <isl/val.h>

/* Returns NULL if a term multiplies two unknowns. */
static isl_aff *affine_sum(isl_ctx *isl, const Region *region, const Fact *fact) {
  isl_space *space = sets_space(isl, region->parameter_count, fact->domain.depth);
  isl_aff *sum = isl_aff_zero_on_domain_space(isl_space_copy(space));
  for (int t = 0; sum && t < fact->term_count; t++) {
    const FactTerm *term = &fact->terms[t];
    Affine factor = term->factor;
    if (term->scale.degree == 1 && affine_is_constant(&factor)) {
      Affine parameter = affine_parameter(term->scale.factors[0]);
      factor = affine_scale(factor.constant, &parameter);
    } else if (term->scale.degree) {
      sum = isl_aff_free(sum);
      break;
    }
    isl_val *coefficient = isl_val_int_from_si(isl, term->scale.coefficient);
    sum = isl_aff_add(sum, isl_aff_scale_val(sets_affine(space, &factor), coefficient));
  }
  isl_space_free(space);
  return sum;
}

/* The parameter values for which sign * (sum - limit) is positive anywhere. Borrows `sum`. */
static isl_set *where_exceeded(const Region *region, const Fact *fact, isl_aff *sum, int sign,
                               int64_t limit) {
  isl_ctx *isl = isl_aff_get_ctx(sum);
  isl_aff *excess = isl_aff_add_constant_val(isl_aff_copy(sum), isl_val_neg(isl_val_int_from_si(isl, limit)));
  excess = isl_aff_add_constant_si(sign > 0 ? excess : isl_aff_neg(excess), -1);
  isl_basic_set *bad = isl_basic_set_add_constraint(sets_domain(isl, region->parameter_count, &fact->domain),
                                                    isl_inequality_from_aff(excess));
  return where_not_empty(isl_set_from_basic_set(bad));
}

isl_set *guard_too_low(isl_ctx *isl, const Region *region) {
  isl_set *values = isl_set_empty(sets_space(isl, region->parameter_count, 0));
  for (const Fact *fact = region->facts; fact < region->facts + region->fact_count; fact++) {
    isl_aff *sum = fact->low == 0 ? affine_sum(isl, region, fact) : NULL;
    if (sum) values = isl_set_union(values, where_exceeded(region, fact, sum, -1, 0));
    isl_aff_free(sum);
  }
  return isl_set_params(values);
}

/* The term's greatest value if `sign` is positive, else its least. */
static Number term_extreme(Builder *builder, const Fact *fact, const FactTerm *term, int sign) {
  if (affine_counters(&term->factor))
    for (int f = 0; f < term->scale.degree; f++) require_limit(builder, term->scale.factors[f], -1, 0);
  if (term->scale.coefficient < 0) sign = -sign;
  Number factor = ceiling_number(builder, ceiling_of(builder, &fact->domain, sign, &term->factor), sign);
  if (factor.form == FORM_CONSTANT && !factor.low) return factor;
  return number_product(builder, number_polynomial(builder, &(Polynomial){{term->scale}, 1}), factor);
}

static void limit_polynomial(Builder *builder, const Fact *fact, int sign, int64_t limit) {
  Number *terms = NEW_ARRAY(builder->arena, Number, fact->term_count);
  double rest = (double)limit;
  for (int t = 0; t < fact->term_count; t++) {
    FactTerm term = fact->terms[t];
    if (!term.scale.degree) {
      rest -= (double)term.scale.coefficient * term.factor.constant;
      term.factor.constant = 0;
    }
    terms[t] = term_extreme(builder, fact, &term, sign);
  }
  Number sum = number_sum(builder, terms, fact->term_count);
  (sign > 0 ? require_at_most : require_at_least)(builder, sum, rest);
}

bool fact_is_about_product(const Fact *fact) {
  bool has_product = false;
  for (int t = 0; t < fact->term_count; t++) {
    if (affine_counters(&fact->terms[t].factor)) return false;
    has_product |= fact->terms[t].scale.degree > 1;
  }
  return has_product;
}

void require_fact(Builder *builder, const Fact *fact) {
  builder->goal = "the arithmetic in its bounds and subscripts stays in range";
  isl_aff *sum = affine_sum(builder->isl, builder->region, fact);
  for (int sign = -1; sign <= 1; sign += 2) {
    int64_t limit = sign > 0 ? fact->high : fact->low;
    if (limit == (sign > 0 ? INT64_MAX : INT64_MIN)) continue;
    if (sum)
      forbid_values(builder, where_exceeded(builder->region, fact, sum, sign, limit));
    else
      limit_polynomial(builder, fact, sign, limit);
  }
  isl_aff_free(sum);
}
