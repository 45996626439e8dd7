#include "loopir/analysis/basis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DENOMINATOR = 64, MAX_STEP = 1 << 12 };
static const double NEGLIGIBLE = 1e-9;

/* Gauss-Jordan elimination: `counters` is the combination `loops` of the rows. */
typedef struct {
  double counters[MAX_COUNTERS], loops[MAX_NEST_DEPTH];
} Equation;

static void subtract(Equation *from, double factor, const Equation *other) {
  if (factor == 0) return;
  for (int c = 0; c < MAX_COUNTERS; c++) from->counters[c] -= factor * other->counters[c];
  for (int d = 0; d < MAX_NEST_DEPTH; d++) from->loops[d] -= factor * other->loops[d];
}

/* Solves the row for one more counter, and returns its coefficient; 0 if the row adds nothing. */
static double add_row(Equation *solved, Bits *known, const Affine *row, int depth) {
  Equation equation = {0};
  for (int c = 0; c < MAX_COUNTERS; c++) equation.counters[c] = row->counter[c];
  equation.loops[depth] = 1;
  FOR_EACH_BIT (c, *known) subtract(&equation, equation.counters[c], &solved[c]);
  int pivot = 0;
  while (pivot < MAX_COUNTERS && fabs(equation.counters[pivot]) < NEGLIGIBLE) pivot++;
  if (pivot == MAX_COUNTERS) return 0;
  solved[pivot] = (Equation){0};
  subtract(&solved[pivot], -1 / equation.counters[pivot], &equation);
  FOR_EACH_BIT (c, *known) subtract(&solved[c], solved[c].counters[pivot], &solved[pivot]);
  *known |= bit(pivot);
  return equation.counters[pivot];
}

/* Rounding must not reach the output, so the result is checked in integers. */
static bool is_inverse(const FlatNest *flat, int statement, const Basis *basis) {
  FOR_EACH_BIT (row, basis->pivots) {
    const Affine *affine = flat_row(flat, statement, row);
    FOR_EACH_BIT (column, basis->pivots)
      if (basis_slope(basis, column, affine) != (row == column ? basis->denominator : 0)) return false;
  }
  return true;
}

/* Mostly each row brings in one more counter, in steps of one, so that substitution is enough. */
static bool solve_by_substitution(const FlatNest *flat, int statement, Basis *basis) {
  Bits known = 0;
  *basis = (Basis){.denominator = 1};
  for (int d = 0; d < flat->places[statement].depth; d++) {
    if (flat_tree(flat, statement, d)->tile) continue;
    const Affine *row = flat_row(flat, statement, d);
    Bits counters = affine_counters(row), fresh = counters & ~known;
    if (!fresh) continue;
    int c = bits_first(fresh), sign = row->counter[c];
    if (fresh != bit(c) || abs(sign) != 1) return false;
    FOR_EACH_BIT (l, counters == fresh ? 0 : basis->pivots) {
      int64_t step = -sign * basis_slope(basis, l, row);
      if (llabs(step) > MAX_STEP) return false;
      basis->steps[l][c] = (int32_t)step;
    }
    basis->steps[d][c] = sign;
    basis->pivots |= bit(d);
    known |= fresh;
  }
  return known == bits_below(flat->region->statements[statement].domain.depth);
}

static bool solve_by_elimination(const FlatNest *flat, int statement, Basis *basis) {
  Equation solved[MAX_COUNTERS];
  Bits known = 0;
  double determinant = 1;
  *basis = (Basis){0};
  for (int d = 0; d < flat->places[statement].depth; d++) {
    if (flat_tree(flat, statement, d)->tile) continue;
    double pivot = add_row(solved, &known, flat_row(flat, statement, d), d);
    if (pivot == 0) continue;
    basis->pivots |= bit(d);
    determinant *= fabs(pivot);
  }
  if (known != bits_below(flat->region->statements[statement].domain.depth) || determinant > MAX_DENOMINATOR)
    return false;
  basis->denominator = (int32_t)lround(determinant);
  FOR_EACH_BIT (d, basis->pivots)
    FOR_EACH_BIT (c, known) {
      double step = solved[c].loops[d] * basis->denominator;
      if (fabs(step) > MAX_STEP) return false;
      basis->steps[d][c] = (int32_t)(step + (step < 0 ? -0.5 : 0.5));
    }
  return basis->denominator > 0 && is_inverse(flat, statement, basis);
}

bool basis_of(const FlatNest *flat, int statement, Basis *basis) {
  return solve_by_substitution(flat, statement, basis) || solve_by_elimination(flat, statement, basis);
}

Affine basis_rest(const FlatNest *flat, int statement, const Basis *basis, const Affine *a) {
  static const int32_t none[MAX_PARAMETERS + 1];
  Affine rest = basis->denominator == 1 ? *a : affine_scale(basis->denominator, a);
  FOR_EACH_BIT (d, basis->pivots) {
    const Affine *row = flat_row(flat, statement, d);
    if (row->constant || memcmp(row->parameter, none, sizeof row->parameter))
      rest = affine_add(&rest, -basis_slope(basis, d, a), row);
  }
  memset(rest.counter, 0, sizeof rest.counter);
  return rest;
}
