/* From symbols and polynomials to the region's parameters, domains and facts. */
#include "loopir/lift/safe_loads.h"

#include <stdlib.h>
#include <string.h>

enum { GUESSED_SIZE = 1000 };

static int parameter_of(Lifter *l, int id);

/* Numbers the invariants of `poly`, and returns a domain in which the guard has them all, or NULL. */
static const Domain *number_parts(Lifter *l, const Poly *poly) {
  int last = -1;
  for (const Term *term = poly->terms; term < poly->terms + poly->count; term++) {
    for (int f = 0; f < term->degree; f++) {
      const Symbol *symbol = symbol_at(l, term->factors[f]);
      if (term->factors[f] >= FIRST_VARIANT || !(symbol->is_risky || symbol->made_from)) continue;
      if (!symbol->is_risky && !number_parts(l, symbol->made_from)) continue;
      int parameter = parameter_of(l, term->factors[f]);
      if (parameter > last) last = parameter;
    }
  }
  return last < 0 || l->has_failed || last >= l->parameters.count
             ? NULL
             : l->parameters.items[last].value.evaluated_in;
}

Invariant to_invariant(Lifter *l, int id) {
  Symbol *symbol = symbol_at(l, id);
  Invariant invariant = {.expression = symbol->node};
  commit_needs(l, symbol->needs);
  if (symbol->made_from) invariant.evaluated_in = number_parts(l, symbol->made_from);
  if (!symbol->is_risky) return invariant;
  const Path *path = symbol->evaluated_on ? symbol->evaluated_on
                     : symbol->holder     ? symbol->holder->touched_on
                                          : NULL;
  if (!symbol->inspection.element) path = weakest_safe_path(l, symbol->node, path);
  if (!path || symbol->is_being_numbered) {
    learn_lesson(l, LESSON_VARIANT, node_hash(symbol->node));
    give_up(l, REASON_UNSUPPORTED, symbol->node, "`%s` cannot be evaluated before the loop",
            quote_node(l, symbol->node));
    return invariant;
  }
  symbol->is_being_numbered = true;
  commit_needs(l, path->needs);
  Domain domain = to_domain(l, path);
  symbol->is_being_numbered = false;
  invariant.evaluated_in = COPY(l->arena, Domain, &domain);
  return invariant;
}

static int parameter_of(Lifter *l, int id) {
  Symbol *symbol = symbol_at(l, id);
  if (symbol->parameter) return symbol->parameter - 1;
  Parameter parameter = {to_invariant(l, id), symbol->estimate, !symbol->estimate};
  if (parameter.is_guess) parameter.estimate = symbol->is_flag ? 1 : GUESSED_SIZE;
  if (symbol->inspection.element) {
    Inspection inspection = symbol->inspection;
    to_affine(l, symbol->inspected[SIDE_LOW], &inspection.first);
    to_affine(l, symbol->inspected[SIDE_HIGH], &inspection.last);
    inspection.parameter = l->parameters.count;
    PUSH(l->arena, l->inspections, inspection);
  }
  if (l->parameters.count == MAX_PARAMETERS) {
    give_up(l, REASON_LIMIT, NULL, "the nest depends on more than %d sizes and offsets", MAX_PARAMETERS);
    return 0;
  }
  PUSH(l->arena, l->parameters, parameter);
  symbol->parameter = l->parameters.count;
  return symbol->parameter - 1;
}

/* A product of invariants, or a large number, as one symbol. */
static int product_symbol(Lifter *l, const Term *term) {
  const Poly *poly = poly_term(l->scratch, term);
  int count = l->invariants.count, id = symbol_derived(l, express_wide(l, poly), poly);
  if (id < count || !term->degree) return id;
  bool is_small = term->degree == 2 && term->coefficient == 1;
  for (int f = 0; f < term->degree; f++) is_small &= symbol_at(l, term->factors[f])->type->size <= 4;
  Need fact = {NEED_FACT, .poly = poly, .low = INT64_MIN / 2, .high = INT64_MAX / 2, .path = l->state.path};
  if (!is_small) commit_needs(l, need_new(l, fact));
  return id;
}

bool to_affine(Lifter *l, const Poly *poly, Affine *affine) {
  *affine = (Affine){0};
  for (int t = 0; poly && t < poly->count; t++) {
    const Term *term = &poly->terms[t];
    if (term_is_variant(term) && (term->degree > 1 || symbol_at(l, term->factors[0])->depth < 0 ||
                                  llabs(term->coefficient) > MAX_COEFFICIENT))
      return false;
  }
  for (int t = 0; poly && t < poly->count; t++) {
    Term term = poly->terms[t];
    int64_t factor = llabs(term.coefficient) <= MAX_COEFFICIENT ? term.coefficient
                     : term.coefficient < 0                     ? -1
                                                                : 1;
    term.coefficient /= factor;
    Affine unit = affine_constant(1);
    if (term_is_variant(&term))
      unit = affine_counter(symbol_at(l, term.factors[0])->depth);
    else if (term.degree > 1 || term.coefficient != 1)
      unit = affine_parameter(parameter_of(l, product_symbol(l, &term)));
    else if (term.degree)
      unit = affine_parameter(parameter_of(l, term.factors[0]));
    *affine = affine_add(affine, factor, &unit);
  }
  return poly && affine_fits(affine);
}

static bool to_monomial(Lifter *l, const Term *term, int first_factor, Monomial *monomial) {
  if (term->degree - first_factor > MAX_DEGREE) return false;
  *monomial = (Monomial){term->coefficient};
  for (int f = first_factor; f < term->degree; f++) {
    int8_t parameter = (int8_t)parameter_of(l, term->factors[f]), at = monomial->degree++;
    for (; at && monomial->factors[at - 1] > parameter; at--)
      monomial->factors[at] = monomial->factors[at - 1];
    monomial->factors[at] = parameter;
  }
  return true;
}

bool to_polynomial(Lifter *l, const Poly *poly, Polynomial *polynomial) {
  *polynomial = (Polynomial){.term_count = poly->count};
  for (int t = 0; t < poly->count; t++)
    if (t == MAX_TERMS || !to_monomial(l, &poly->terms[t], 0, &polynomial->terms[t])) return false;
  return true;
}

/* A condition that is not affine is left out, which only adds points. */
Domain to_domain(Lifter *l, const Path *path) {
  if (!path->parent) return (Domain){0};
  uint64_t key = (uintptr_t)path;
  const Domain *known = table_get(&l->domains, key);
  if (known) return *known;
  Domain domain = to_domain(l, path->parent);
  domain.depth = path->depth;
  if (!path->is_implied && is_affine(l, path->constraint)) {
    Affine *constraints = NEW_ARRAY(l->arena, Affine, domain.constraint_count + 1);
    for (int c = 0; c < domain.constraint_count; c++) constraints[c] = domain.constraints[c];
    if (!to_affine(l, path->constraint, &constraints[domain.constraint_count++]))
      give_up(l, REASON_LIMIT, NULL, "a bound of the nest has too large a coefficient");
    domain.constraints = constraints;
  }
  table_put(l->scratch, &l->domains, key, COPY(l->scratch, Domain, &domain));
  return domain;
}

static bool to_fact(Lifter *l, const Need *need, Fact *fact) {
  const Poly *poly = need->poly;
  FactTerm *terms = NEW_ARRAY(l->arena, FactTerm, poly->count + 1);
  int count = 1;
  terms[0].scale.coefficient = 1;
  for (const Term *term = poly->terms; term < poly->terms + poly->count; term++) {
    bool is_variant = term_is_variant(term);
    Affine part;
    if (term->degree <= 1 && llabs(term->coefficient) <= MAX_COEFFICIENT) {
      if (!to_affine(l, poly_term(l->scratch, term), &part)) return false;
      terms[0].factor = affine_add(&terms[0].factor, 1, &part);
      continue;
    }
    int depth = is_variant ? symbol_at(l, term->factors[0])->depth : 0;
    if (depth < 0 || !to_monomial(l, term, is_variant, &terms[count].scale)) return false;
    terms[count++].factor = is_variant ? affine_counter(depth) : affine_constant(1);
  }
  int skipped = count > 1 && affine_equal(&terms[0].factor, &(Affine){0});
  *fact = (Fact){to_domain(l, need->path), terms + skipped, count - skipped, need->low, need->high};
  fact->is_check = need->is_check;
  return true;
}

static bool is_within(const Path *inner, const Path *outer) {
  while (outer->parent && (outer->is_implied || !outer->constraint) && outer->depth == outer->parent->depth)
    outer = outer->parent;
  return path_common(inner, outer) == outer;
}

/* Whether `a` makes `b` needless. */
static bool covers(const Need *a, const Need *b) {
  if (b->is_check && !a->is_check) return false;
  return poly_equal(a->poly, b->poly) && a->low >= b->low && a->high <= b->high &&
         is_within(b->path, a->path);
}

void write_facts(Lifter *l, Region *region) {
  LIST(Fact) facts = {0};
  for (int f = 0; f < l->facts.count && spend_effort(l, f); f++) {
    const Need *need = l->facts.items[f];
    bool is_needless = false;
    for (int g = 0; g < l->facts.count; g++)
      is_needless |= g != f && covers(l->facts.items[g], need) && (g < f || !covers(need, l->facts.items[g]));
    if (is_needless) continue;
    Fact fact;
    if (to_fact(l, need, &fact))
      PUSH(l->arena, facts, fact);
    else
      give_up(l, REASON_LIMIT, NULL, "a subscript is too intricate to test for wrapping");
  }
  region->facts = facts.items;
  region->fact_count = facts.count;
}

void number_evaluated(Lifter *l) {
  for (int e = 0; e < l->evaluated.count; e++) number_parts(l, l->evaluated.items[e]);
}
