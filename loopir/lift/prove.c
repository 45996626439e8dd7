/* Bounds and signs of polynomials, by replacing the newest symbol with one of its bounds. */
#include "loopir/lift/lifter.h"

#include <stdlib.h>

enum { PROOF_STEPS = 120, MAX_CANDIDATES = 12 };

typedef struct {
  Bound items[MAX_CANDIDATES + MAX_BOUNDS + 1];
  int count;
} Candidates;

typedef struct {
  Lifter *lifter;
  const Path *path;
  int steps;
  bool prefers_invariants; /* as a clamp's limits are its tightest bounds over a whole nest */
} Search;

/* The guard refuses a parameter beyond INT64_MAX, so that stands for the largest unsigned value too. */
int64_t type_limit(const Type *type, Side side) {
  int64_t high = type->size == 8 ? INT64_MAX : (int64_t)bits_below((int)type->size * 8 - type->is_signed);
  return side == SIDE_HIGH ? high : type->is_signed ? -high - 1 : 0;
}

static void move_invariants_first(Candidates *found) {
  for (int b = 0, placed = 0; b < found->count; b++) {
    Bound bound = found->items[b];
    if (!poly_is_invariant(bound.poly)) continue;
    for (int at = b; at > placed; at--) found->items[at] = found->items[at - 1];
    found->items[placed++] = bound;
  }
}

static Candidates candidates(const Search *search, int id, Side side, int widest_type) {
  Lifter *l = search->lifter;
  const Symbol *symbol = symbol_at(l, id);
  Candidates found = {.count = 0};
  for (const Path *path = search->path; path && found.count < MAX_CANDIDATES; path = path->parent) {
    const Poly *slope, *rest;
    if (!path->constraint || poly_newest(path->constraint) != id ||
        !poly_split(l->scratch, path->constraint, id, &slope, &rest) || !poly_is_constant(slope))
      continue;
    int64_t factor = poly_constant_term(slope);
    if ((factor < 0) == (side == SIDE_HIGH))
      found.items[found.count++] =
          (Bound){poly_linear(l->scratch, factor < 0 ? 1 : -1, rest, 0), llabs(factor)};
  }
  for (int b = 0; b < symbol->bound_count[side]; b++) found.items[found.count++] = symbol->bounds[side][b];
  if (search->prefers_invariants) move_invariants_first(&found);
  bool is_beyond_limit = side == SIDE_HIGH && id >= FIRST_VARIANT && symbol->depth < 0 && symbol->type &&
                         symbol->type->size == 8 && !symbol->type->is_signed;
  if (symbol->type && is_integer(symbol->type) && !is_beyond_limit &&
      (symbol->type->size <= widest_type || !type_limit(symbol->type, side)))
    found.items[found.count++] = (Bound){poly_constant(l->scratch, type_limit(symbol->type, side)), 1};
  return found;
}

static bool is_nonnegative(Search *search, const Poly *poly);

/* The side of the symbol that gives the low side of `slope * symbol`; false if the sign is unknown. */
static bool lowering_side(Search *search, const Poly *slope, Side *side) {
  *side = is_nonnegative(search, slope) ? SIDE_LOW : SIDE_HIGH;
  return *side == SIDE_LOW || is_nonnegative(search, poly_linear(search->lifter->scratch, -1, slope, 0));
}

static bool is_nonnegative(Search *search, const Poly *poly) {
  if (!poly) return false;
  if (poly_is_constant(poly)) return poly_constant_term(poly) >= 0;
  Arena *arena = search->lifter->scratch;
  int id = poly_newest(poly);
  const Poly *slope, *rest;
  Side side;
  if (search->steps-- <= 0 || !poly_split(arena, poly, id, &slope, &rest) ||
      !lowering_side(search, slope, &side))
    return false;
  Candidates found = candidates(search, id, side, 8);
  for (const Bound *bound = found.items; bound < found.items + found.count; bound++) {
    const Poly *scaled = poly_linear(arena, bound->divisor, rest, bound->divisor - 1);
    if (is_nonnegative(search, poly_add(arena, scaled, 1, poly_multiply(arena, slope, bound->poly))))
      return true;
  }
  const Poly *const *operands = symbol_at(search->lifter, id)->operands;
  return operands[0] && is_nonnegative(search, poly_substitute(arena, poly, id, operands[0])) &&
         is_nonnegative(search, poly_substitute(arena, poly, id, operands[1]));
}

bool proves(Lifter *l, const Poly *nonnegative, const Path *path) {
  Search search = {l, path, PROOF_STEPS};
  bool holds = is_nonnegative(&search, nonnegative);
  spend_effort(l, PROOF_STEPS - search.steps);
  return holds;
}

static int newest_to_eliminate(const Lifter *l, const Poly *poly, int depth) {
  for (int t = 0; t < poly->count && term_is_variant(&poly->terms[t]); t++) {
    int id = poly->terms[t].factors[0], own_depth = symbol_at(l, id)->depth;
    if (own_depth < 0 || own_depth >= depth) return id;
  }
  return NO_SYMBOL;
}

static const Poly *least(Search *search, const Poly *poly, int depth) {
  if (!poly) return NULL;
  Lifter *l = search->lifter;
  int id = newest_to_eliminate(l, poly, depth);
  if (id == NO_SYMBOL) return poly;
  const Poly *slope, *rest;
  Side side;
  if (search->steps-- <= 0 || !poly_split(l->scratch, poly, id, &slope, &rest) ||
      !lowering_side(search, slope, &side))
    return NULL;
  Candidates found = candidates(search, id, side, 2);
  const Poly *best = NULL;
  for (const Bound *bound = found.items; bound < found.items + found.count; bound++) {
    const Poly *share = poly_divide(l->scratch, slope, bound->divisor);
    const Poly *low =
        least(search, poly_add(l->scratch, rest, 1, poly_multiply(l->scratch, share, bound->poly)), depth);
    if (is_affine(l, low)) return low;
    if (!best) best = low;
  }
  return best;
}

const Poly *bound_of(Lifter *l, const Poly *poly, Side side, const Path *path, int depth) {
  Search search = {l, path, PROOF_STEPS, .prefers_invariants = !depth};
  int sign = side == SIDE_LOW ? 1 : -1;
  const Poly *bound = least(&search, poly_linear(l->scratch, sign, poly, 0), depth);
  spend_effort(l, PROOF_STEPS - search.steps);
  return poly_linear(l->scratch, sign, bound, 0);
}

static bool require_side(Lifter *l, const Poly *poly, Side side, int64_t limit, Need **needs) {
  if (!poly) return false;
  if (l->rehearsals) return true;
  const Path *path = l->state.path;
  /* The least 64-bit value has no negation, and in a Fact the extremes mean no limit. */
  if (limit == INT64_MIN) limit++;
  const Poly *room =
      side == SIDE_LOW ? poly_linear(l->scratch, 1, poly, -limit) : poly_linear(l->scratch, -1, poly, limit);
  *needs = need_both(l, *needs, path->needs);
  if (proves(l, room, path)) return true;
  /* Near the ends of 64 bits the room itself may overflow, where a stricter claim does not. */
  int sign = side == SIDE_LOW ? 1 : -1;
  if (llabs(limit) == INT64_MAX) {
    int64_t slack = sign * poly_constant_term(poly) > 0 ? poly_constant_term(poly) : 0;
    if (proves(l, poly_linear(l->scratch, sign, poly_linear(l->scratch, 1, poly, -slack), INT64_MAX), path) ||
        proves(l, poly_linear(l->scratch, sign, poly, INT64_MAX / 2), path))
      return true;
  }
  const Poly *bound = bound_of(l, poly, side, path, path->depth);
  if (!bound || poly_is_constant(bound)) return false;
  Need fact = {.kind = NEED_FACT, .poly = bound, .low = INT64_MIN, .high = INT64_MAX, .path = path};
  *(side == SIDE_LOW ? &fact.low : &fact.high) = llabs(limit) == INT64_MAX ? limit / 2 : limit;
  *needs = need_both(l, *needs, need_new(l, fact));
  return true;
}

bool demand_at_least(Lifter *l, const Poly *poly, int64_t low, Need **needs) {
  return require_side(l, poly, SIDE_LOW, low, needs);
}

bool require_within(Lifter *l, const Poly *poly, const Type *type, Need **needs) {
  return require_side(l, poly, SIDE_LOW, type_limit(type, SIDE_LOW), needs) &&
         require_side(l, poly, SIDE_HIGH, type_limit(type, SIDE_HIGH), needs);
}
