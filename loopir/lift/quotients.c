#include "loopir/lift/quotients.h"

const Path *assume_forward_strides(Lifter *l, const Poly *poly, Need **needs) {
  const Path *path = l->state.path;
  for (int t = 0; poly && t < poly->count && term_is_variant(&poly->terms[t]); t++)
    for (int f = 1; f < poly->terms[t].degree; f++) {
      const Poly *stride = poly_symbol(l->scratch, poly->terms[t].factors[f]);
      if (!proves(l, stride, path) && demand_at_least(l, stride, 0, needs))
        path = path_implying(l, path, stride, NULL);
    }
  return path;
}

/* The original may never divide, so a divisor of zero must not trap. */
static const Node *safe_quotient(Lifter *l, const Poly *dividend, const Poly *divisor) {
  const Type *truth = type_integer(4, true);
  const Node *above = express_wide(l, dividend), *below = express_wide(l, divisor);
  const Node *quotient = node_binary(l->arena, OP_DIV, above->type, above, below);
  if (poly_is_constant(divisor)) return quotient;
  const Node *zero = node_integer(l->arena, truth, 0);
  const Node *arms[] = {node_binary(l->arena, OP_GT, truth, below, zero), quotient, zero};
  return node_new(l->arena, NODE_CONDITIONAL, above->type, arms, 3);
}

void bound_by_greatest_quotient(Lifter *l, int id, const Poly *dividend, const Poly *divisor,
                                const Path *path, Need **needs) {
  const Poly *greatest = bound_of(l, dividend, SIDE_HIGH, path, 0);
  if (!poly_is_invariant(greatest) || !poly_is_invariant(divisor)) return;
  if (poly_is_constant(divisor) && poly_constant_term(divisor) <= 0) return;
  if (poly_is_constant(greatest) && poly_is_constant(divisor)) {
    int64_t limit = poly_constant_term(greatest) / poly_constant_term(divisor);
    symbol_bound(l, id, SIDE_HIGH, poly_constant(l->scratch, limit), 1);
    return;
  }
  /* Any polynomial in which no symbol of either cancels. */
  const Poly *parts = poly_add(l->scratch, poly_linear(l->scratch, 1009, divisor, 0), 1, greatest);
  const Type *wide = type_integer(8, true);
  Need *exactness = *needs;
  if (!parts || !require_within(l, greatest, wide, &exactness) ||
      !require_within(l, divisor, wide, &exactness))
    return;
  *needs = exactness;
  int limit = symbol_derived(l, safe_quotient(l, greatest, divisor), parts);
  symbol_bound(l, id, SIDE_HIGH, poly_symbol(l->scratch, limit), 1);
}
