/* The conditions that lead to a point of the walk. */
#include "loopir/lift/lifter.h"

#include <stdlib.h>

bool is_affine(const Lifter *l, const Poly *poly) {
  for (int t = 0; poly && t < poly->count; t++) {
    const Term *term = &poly->terms[t];
    if (term->degree && llabs(term->coefficient) > MAX_COEFFICIENT) return false;
    if (term_is_variant(term) && (term->degree > 1 || symbol_at(l, term->factors[0])->depth < 0))
      return false;
  }
  return poly != NULL;
}

static Path *extend(Lifter *l, const Path *path, const Poly *constraint, Need *needs) {
  Path *longer = COPY(l->scratch, Path, path);
  longer->parent = path;
  longer->constraint = poly_tighten(l->scratch, constraint);
  longer->is_implied = false;
  longer->test = NULL;
  longer->counter = 0;
  longer->length++;
  longer->needs = need_both(l, path->needs, needs);
  return longer;
}

const Path *path_with(Lifter *l, const Path *path, const Poly *constraint, Need *needs) {
  Path *longer = extend(l, path, constraint, needs);
  longer->is_exact &= is_affine(l, longer->constraint);
  return longer;
}

const Path *path_implying(Lifter *l, const Path *path, const Poly *constraint, Need *needs) {
  Path *longer = extend(l, path, constraint, needs);
  longer->is_implied = true;
  return longer;
}

const Path *path_into_loop(Lifter *l, const Loop *loop) {
  Path *longer = extend(l, loop->outside, NULL, NULL);
  longer->is_implied = true;
  longer->depth += loop->is_affine;
  longer->counter = loop->counter;
  longer->is_downward = loop->is_downward;
  return longer;
}

const Path *path_common(const Path *a, const Path *b) {
  while (a != b) {
    if (a->length > b->length)
      a = a->parent;
    else
      b = b->parent;
  }
  return a;
}

bool clause_add_convex(Lifter *l, Clause *clause, const Poly *constraint) {
  if (!constraint || clause->count == MAX_CLAUSE) return false;
  for (int t = 0; t < constraint->count; t++) {
    const Term *term = &constraint->terms[t];
    if (term->degree != 1) continue;
    int id = term->factors[0];
    const Symbol *symbol = symbol_at(l, id);
    const Poly *others = poly_add(l->scratch, constraint, -1, poly_term(l->scratch, term));
    /* An invariant one serves as it is, and leaves the loop with a single limit. */
    if (id < FIRST_VARIANT || !symbol->operands[0] || symbol->is_maximum != (term->coefficient < 0) ||
        poly_mentions(others, id))
      continue;
    return clause_add_convex(l, clause,
                             poly_add(l->scratch, others, term->coefficient, symbol->operands[0])) &&
           clause_add_convex(l, clause, poly_add(l->scratch, others, term->coefficient, symbol->operands[1]));
  }
  clause->items[clause->count++] = poly_tighten(l->scratch, constraint);
  return true;
}

const Path *path_with_clause(Lifter *l, const Path *path, const Clause *clause, Need *needs) {
  for (int c = 0; c < clause->count; c++) {
    Clause parts = {0};
    if (!clause_add_convex(l, &parts, clause->items[c])) parts = (Clause){{clause->items[c]}, 1};
    for (int p = 0; p < parts.count; p++) path = path_with(l, path, parts.items[p], needs);
  }
  return path;
}
