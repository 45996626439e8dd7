#include "loopir/lift/delinearize.h"

#include "loopir/lift/row_limits.h"

#include <stdlib.h>

/* A constant stride of fewer elements is a dimension only where the subscripts are proved to fit. */
enum { LEAST_GUESSED_STRIDE = 16, MAX_STRIDES = MAX_DIMENSIONS - 2, MAX_DIVISION_STEPS = 24 };

/* The term of the highest degree. */
static const Term *leading_term(const Poly *poly) {
  const Term *lead = poly->terms;
  for (int t = 1; t < poly->count; t++)
    if (poly->terms[t].degree > lead->degree) lead = &poly->terms[t];
  return lead;
}

static int row_symbol(const Lifter *l, const Term *term) {
  for (int f = 0; f < term->degree; f++)
    if (symbol_at(l, term->factors[f])->row_level) return term->factors[f];
  return NO_SYMBOL;
}

static bool is_row_size(const Lifter *l, const Poly *stride) {
  return poly_as_symbol(stride) != NO_SYMBOL && symbol_at(l, poly_as_symbol(stride))->row_level;
}

/* Takes from `rest` the multiples of `stride` whose factor is affine, and returns that factor. */
static const Poly *take_multiples(Arena *arena, const Poly **rest, const Poly *stride, int highest_degree) {
  const Term *lead = leading_term(stride);
  const Poly *quotient = poly_constant(arena, 0);
  for (int t = 0, steps = 0; *rest && t < (*rest)->count && steps < MAX_DIVISION_STEPS; t++) {
    Term factor;
    if (!term_divide(&(*rest)->terms[t], lead, &factor) || factor.degree > highest_degree ||
        (term_is_variant(&factor) && (factor.degree > 1 || factor.coefficient % lead->coefficient)) ||
        !(factor.coefficient /= lead->coefficient))
      continue;
    quotient = poly_add(arena, quotient, 1, poly_term(arena, &factor));
    *rest = poly_add(arena, *rest, -1, poly_multiply(arena, poly_term(arena, &factor), stride));
    t = -1;
    steps++;
  }
  return quotient;
}

typedef LIST(const Poly *) Polys;

/* Adds the stride with a positive lead; multiples of one stride share their common factor. */
static void add_candidate(Arena *arena, Polys *candidates, const Poly *stride) {
  if (!stride || poly_is_constant(stride)) return;
  int64_t content = poly_content(stride);
  const Poly *shape = poly_divide(arena, stride, leading_term(stride)->coefficient < 0 ? -content : content);
  for (int c = 0; c < candidates->count; c++) {
    int64_t known = poly_content(candidates->items[c]);
    if (!poly_equal(poly_divide(arena, candidates->items[c], known), shape)) continue;
    candidates->items[c] = poly_linear(arena, greatest_common_divisor(known, content), shape, 0);
    return;
  }
  PUSH(arena, *candidates, poly_linear(arena, content, shape, 0));
}

/* In a red-black sweep the column moves with the row, which is no part of the row's stride. */
static const Poly *without_skews(Lifter *l, const Poly *offset) {
  const Poly *plain = offset;
  for (int t = 0; t < offset->count && term_is_variant(&offset->terms[t]); t++) {
    int id = offset->terms[t].factors[0];
    const Symbol *counter = symbol_at(l, id);
    Term factor;
    if (!counter->skew || !term_divide(&offset->terms[t], &(Term){1, 1, {id}}, &factor)) continue;
    const Poly *share = poly_divide(l->scratch, poly_term(l->scratch, &factor), counter->skew_step);
    plain = poly_add(l->scratch, plain, -1, poly_multiply(l->scratch, share, counter->skew));
  }
  return plain ? plain : offset;
}

static void add_candidates_of(Lifter *l, Polys *candidates, const Poly *offset) {
  Arena *arena = l->scratch;
  offset = without_skews(l, offset);
  const Poly *flat = offset;
  for (const Term *term = offset->terms; term < offset->terms + offset->count; term++) {
    int row = row_symbol(l, term);
    if (row == NO_SYMBOL) continue;
    add_candidate(arena, candidates, poly_symbol(arena, row));
    Term stride;
    if (term_is_variant(term) && term->degree > 2 &&
        term_divide(term, &(Term){1, 1, {term->factors[0]}}, &stride))
      add_candidate(arena, candidates, poly_term(arena, &stride));
    flat = poly_add(arena, flat, -1, poly_term(arena, term));
  }
  for (const Poly *slope;
       flat && !poly_is_invariant(flat) && poly_split(arena, flat, poly_newest(flat), &slope, &flat);)
    add_candidate(arena, candidates, slope);
}

/* Whether the stride appears in the bounds of something that moves by less, as `n` does in `j < n`. */
static bool bounds_innermost(const Delinearization *work, const Poly *stride) {
  for (int r = 0; r < work->count; r++) {
    const Reference *reference = work->references[r];
    for (const Path *path = reference->path; path; path = path->parent)
      if (path->constraint && !poly_is_invariant(path->constraint) &&
          poly_coefficient(reference->address.poly, poly_newest(path->constraint)) &&
          poly_mentions(path->constraint, poly_newest(stride)))
        return true;
  }
  return false;
}

static int outerness(const Delinearization *work, const Poly *stride) {
  return 2 * leading_term(stride)->degree + !bounds_innermost(work, stride);
}

static bool goes_outside(const Delinearization *work, const Poly *a, const Poly *b) {
  const Lifter *l = work->lifter;
  int row_a = row_symbol(l, leading_term(a)), row_b = row_symbol(l, leading_term(b));
  if (row_a == row_b) return outerness(work, a) >= outerness(work, b);
  return row_b == NO_SYMBOL ||
         (row_a != NO_SYMBOL && symbol_at(l, row_a)->row_level < symbol_at(l, row_b)->row_level);
}

static void insert_stride(Delinearization *work, const Poly *stride) {
  if (work->stride_count == MAX_STRIDES || stride->count > MAX_TERMS ||
      leading_term(stride)->degree > MAX_DEGREE) {
    work->has_failed = true;
    return;
  }
  int at = work->stride_count++;
  for (; at && goes_outside(work, stride, work->strides[at - 1]); at--)
    work->strides[at] = work->strides[at - 1];
  work->strides[at] = stride;
}

/* A candidate that is a sum of simpler ones, as on a diagonal, is no dimension of its own. */
static void choose_symbolic_strides(Delinearization *work) {
  Arena *arena = work->lifter->scratch;
  Polys candidates = {0};
  for (int r = 0; r < work->count; r++) add_candidates_of(work->lifter, &candidates, work->splits[r].rest);
  for (int size = 1; size <= MAX_TERMS + 1; size++) {
    for (int c = 0; c < candidates.count; c++) {
      const Poly *stride = candidates.items[c], *rest = stride;
      if (stride->count != size && (size <= MAX_TERMS || stride->count <= MAX_TERMS)) continue;
      for (int s = 0; s < work->stride_count; s++) take_multiples(arena, &rest, work->strides[s], 0);
      if (!rest || poly_is_constant(rest)) continue;
      Term ignored;
      bool keeps_lead = term_divide(leading_term(rest), leading_term(stride), &ignored);
      insert_stride(work, keeps_lead
                              ? stride
                              : poly_linear(arena, leading_term(rest)->coefficient < 0 ? -1 : 1, rest, 0));
    }
  }
}

static void divide_by_stride(Delinearization *work, int dimension) {
  Lifter *l = work->lifter;
  const Poly *stride = work->strides[dimension];
  for (int r = 0; r < work->count; r++) {
    Split *split = &work->splits[r];
    const Poly **subscript = &split->subscripts[dimension];
    *subscript = take_multiples(l->scratch, &split->rest, stride, MAX_FACTORS);
    work->has_failed |= !*subscript || !split->rest;
    if (work->has_failed) return;
  }
}

/* `i * n + (n - 1 - j)` is in row i, although its terms suggest i + 1. */
static void borrow_where_negative(Delinearization *work, const Reference *reference, Split *split) {
  Lifter *l = work->lifter;
  for (int d = work->stride_count - 1; d >= 0; d--) {
    bool is_last = d == work->stride_count - 1;
    const Poly **inner = is_last ? &split->rest : &split->subscripts[d + 1], *period = work->strides[d];
    if (is_row_size(l, period) || !proves(l, poly_linear(l->scratch, -1, *inner, -1), reference->path))
      continue;
    if (!is_last) {
      const Poly *rest = period;
      period = take_multiples(l->scratch, &rest, work->strides[d + 1], MAX_FACTORS);
      if (!rest || rest->count) continue;
    }
    *inner = poly_add(l->scratch, *inner, 1, period);
    split->subscripts[d] = poly_linear(l->scratch, 1, split->subscripts[d], -1);
  }
}

const Poly *bound_for(const Delinearization *work, int r, const Poly *poly, Side side) {
  const Reference *reference = work->references[r];
  return bound_of(work->lifter, poly, side, reference->path, reference->depth);
}

/* The terms that `stride` divides, but for the constant, go to `outer`. */
static const Poly *inner_part(Arena *arena, const Poly *rest, int64_t stride, const Poly **outer) {
  const Poly *multiples = poly_constant(arena, 0);
  for (const Term *term = rest->terms; term < rest->terms + rest->count; term++)
    if (term->degree && term->coefficient % stride == 0)
      multiples = poly_add(arena, multiples, 1, poly_term(arena, term));
  *outer = poly_divide(arena, multiples, stride);
  return poly_add(arena, rest, -1, multiples);
}

typedef enum { FIT_NO, FIT_MAYBE, FIT_YES } Fit;

static Fit split_at(const Delinearization *work, int r, int64_t stride, bool is_record, Split *split) {
  Lifter *l = work->lifter;
  const Reference *reference = work->references[r];
  const Poly *outer, *inner = inner_part(l->scratch, work->splits[r].rest, stride, &outer);
  if (!inner || !bound_for(work, r, inner, SIDE_LOW) || !bound_for(work, r, inner, SIDE_HIGH)) return FIT_NO;
  const Poly *low = bound_of(l, inner, SIDE_LOW, reference->path, 0),
             *high = bound_of(l, inner, SIDE_HIGH, reference->path, 0);
  int64_t start = poly_is_constant(low) ? poly_constant_term(low)
                                        : poly_constant_term(inner) + (is_record ? 0 : stride / 2);
  int64_t whole = floor_quotient(start, stride);
  *split = work->splits[r];
  split->subscripts[work->stride_count] = poly_linear(l->scratch, 1, outer, whole);
  split->rest = poly_linear(l->scratch, 1, inner, -whole * stride);
  if (!poly_is_constant(low) || !poly_is_constant(high)) return FIT_MAYBE;
  return poly_constant_term(high) - whole * stride + reference->size <= stride ? FIT_YES : FIT_NO;
}

static void try_constant_stride(Delinearization *work, int64_t stride, int64_t record_size) {
  bool is_record = stride == record_size;
  Arena *arena = work->lifter->scratch;
  Split *splits = NEW_ARRAY(arena, Split, work->count);
  Fit fit = FIT_YES;
  bool has_other_member = false;
  for (int r = 0; r < work->count && fit != FIT_NO; r++) {
    Fit own = split_at(work, r, stride, is_record, &splits[r]);
    if (own == FIT_MAYBE && !is_record && stride < LEAST_GUESSED_STRIDE * work->references[r]->size)
      own = FIT_NO;
    if (own < fit) fit = own;
    has_other_member |=
        own != FIT_NO && stride < record_size && poly_is_constant(splits[r].subscripts[work->stride_count]);
  }
  /* The rows of one member of a struct do not line up with the members around it. */
  if (fit == FIT_MAYBE && has_other_member) return;
  if (fit == FIT_NO || work->stride_count == MAX_STRIDES) return;
  work->splits = splits;
  work->strides[work->stride_count++] = poly_constant(arena, stride);
  work->is_last_proven = fit == FIT_YES;
  for (int r = 0; r < work->count && fit == FIT_YES; r++)
    if (!poly_is_constant(splits[r].rest)) commit_needs(work->lifter, work->references[r]->path->needs);
}

/* The greatest constant factor of a symbol, below `limit`, in an offset where another symbol has a lesser
 * one. */
static int64_t next_constant_stride(const Delinearization *work, int64_t limit, int64_t record_size) {
  int64_t best = 0;
  for (int r = 0; r < work->count; r++) {
    const Poly *rest = work->splits[r].rest;
    for (const Term *a = rest->terms; a < rest->terms + rest->count && term_is_variant(a); a++) {
      int64_t stride = llabs(a->coefficient);
      if (record_size && record_size < limit && record_size > best && stride % record_size == 0)
        best = record_size;
      for (const Term *b = rest->terms; b < rest->terms + rest->count && term_is_variant(b); b++)
        if (stride < limit && stride > best && llabs(b->coefficient) < stride) best = stride;
    }
  }
  return best;
}

static const Type *innermost_element(const Base *base) {
  const Type *type = base->element;
  while (type->kind == TYPE_ARRAY) type = type->element;
  return type;
}

int64_t choose_unit(const Delinearization *work) {
  int64_t unit = work->references[0]->size;
  const Type *element = innermost_element(work->base);
  if (element->kind == TYPE_RECORD && element->size != unit) return 1;
  for (int r = 0; r < work->count; r++)
    if (work->references[r]->size != unit || poly_content(work->splits[r].rest) % unit) return 1;
  return unit;
}

static void choose_constant_strides(Delinearization *work) {
  const Type *element = innermost_element(work->base);
  int64_t record_size =
      element->kind == TYPE_RECORD && choose_unit(work) == 1 && element->size > 1 ? element->size : 0;
  int64_t stride = INT64_MAX;
  for (int tries = 0; tries < MAX_DIMENSIONS && (stride = next_constant_stride(work, stride, record_size));
       tries++)
    try_constant_stride(work, stride, record_size);
}

static void start_over(Delinearization *work) {
  work->splits = NEW_ARRAY(work->lifter->scratch, Split, work->count);
  work->stride_count = 0;
  work->has_failed = work->is_last_proven = false;
  for (int r = 0; r < work->count; r++) work->splits[r].rest = work->references[r]->address.poly;
}

bool is_typed(const Delinearization *work, int dimension) {
  if (dimension == work->stride_count && work->is_last_proven) return true;
  const Type *element = innermost_element(work->base);
  for (int d = dimension - 1; d < work->stride_count; d++) {
    const Poly *stride = work->strides[d];
    bool is_record = d >= dimension && element->kind == TYPE_RECORD && poly_is_constant(stride) &&
                     poly_constant_term(stride) == element->size;
    if (!is_row_size(work->lifter, stride) && !is_record) return false;
  }
  return !work->is_loose;
}

/* Whether the guard's test of this dimension could hardly ever pass. */
static bool cannot_fit(const Delinearization *work, int r, int dimension) {
  const Split *split = &work->splits[r];
  const Poly *subscript = dimension == work->stride_count ? split->rest : split->subscripts[dimension];
  const Poly *high = bound_of(work->lifter, subscript, SIDE_HIGH, work->references[r]->path, 0);
  if (!bound_for(work, r, subscript, SIDE_LOW) || !bound_for(work, r, subscript, SIDE_HIGH)) return true;
  const Term *stride = leading_term(work->strides[dimension - 1]);
  for (int t = 0; high && dimension == work->stride_count && stride->degree && t < high->count; t++) {
    Term factor;
    if (term_divide(&high->terms[t], stride, &factor) && factor.degree) return true;
  }
  return false;
}

static bool has_fixed_start(const Split *split, int dimension) {
  for (int d = 0; d < dimension; d++)
    if (!poly_is_invariant(split->subscripts[d])) return false;
  return true;
}

/* Where all references start from one row, they are told apart however far they go. */
static bool share_one_row(const Delinearization *work, int dimension) {
  for (int r = 1; r < work->count; r++)
    for (int d = 0; d < dimension; d++)
      if (!poly_equal(work->splits[r].subscripts[d], work->splits[0].subscripts[d])) return false;
  return has_fixed_start(work->splits, dimension);
}

/* Sees to it that the subscripts stay within the typed dimensions; false if that is hopeless. */
static bool keep_within_rows(const Delinearization *work) {
  Lifter *l = work->lifter;
  RowLimits limits = {0};
  for (int d = 1; d <= work->stride_count; d++) {
    if (!is_row_size(l, work->strides[d - 1]) || !is_typed(work, d) || share_one_row(work, d)) continue;
    bool is_last = d == work->stride_count;
    for (int r = 0; r < work->count; r++) {
      const Split *split = &work->splits[r];
      RowPlace place = {work->references[r], poly_as_symbol(work->strides[d - 1]),
                        is_last ? NULL : work->strides[d], is_last ? split->rest : split->subscripts[d],
                        has_fixed_start(split, d)};
      if (!row_limits_add(l, &limits, &place)) return false;
    }
  }
  row_limits_commit(l, limits);
  return true;
}

void choose_strides(Delinearization *work) {
  start_over(work);
  choose_symbolic_strides(work);
  for (int d = 0; d < work->stride_count && !work->has_failed; d++) divide_by_stride(work, d);
  for (int r = 0; r < work->count && !work->has_failed; r++)
    borrow_where_negative(work, work->references[r], &work->splits[r]);
  for (int r = 0; r < work->count; r++) work->has_failed |= !work->splits[r].rest;
  if (!work->has_failed) choose_constant_strides(work);
  for (int d = 1; d <= work->stride_count && work->base->is_written; d++)
    for (int r = 0; r < work->count && !work->has_failed && !is_typed(work, d); r++)
      work->has_failed = cannot_fit(work, r, d);
  if (work->has_failed || (work->base->is_written && !keep_within_rows(work))) start_over(work);
  if (work->base->row_depth + work->stride_count >= MAX_DIMENSIONS) start_over(work);
}
