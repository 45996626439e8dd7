/* An array's strides and the subscripts of its references, in the region's affine terms. */
#include "loopir/lift/delinearize.h"
#include "loopir/lift/direction_tables.h"

/* `y > 0 ? a[y - 1] : 0` never reads before the array, but its subscript alone says so, and the guard would
   then see an overlap with whatever lies there. Where nothing depends on the place, the limit serves better.
 */
static const Poly *without_overshoot(const Delinearization *work, int r, const Poly *poly, Side side,
                                     const Poly *bound) {
  Lifter *l = work->lifter;
  Reference *reference = work->references[r];
  const Path *outside = reference->statement_path;
  if (work->base->is_written || work->base->kind == ARRAY_VARIABLE || !bound || !outside ||
      (reference->path == outside && !reference->is_blurred))
    return bound;
  const Poly *limit = bound_of(l, poly, side, reference->path, 0),
             *reach = bound_of(l, bound, side, outside, 0);
  const Poly *overshoot =
      side == SIDE_LOW ? poly_add(l->scratch, limit, -1, reach) : poly_add(l->scratch, reach, -1, limit);
  if (!overshoot || !overshoot->count || proves(l, poly_linear(l->scratch, -1, overshoot, 0), outside))
    return bound;
  reference->is_blurred = true;
  commit_needs(l, reference->path->needs);
  return limit;
}

static bool write_bound(const Delinearization *work, int r, const Poly *poly, Side side, Affine *affine) {
  Lifter *l = work->lifter;
  const Poly *bound = without_overshoot(work, r, poly, side, bound_for(work, r, poly, side));
  return to_affine(l, bound, affine) ||
         (bound && to_affine(l, bound_of(l, bound, side, work->references[r]->path, 0), affine));
}

/* `width` is how many places the access covers from there. */
static Subscript write_subscript(const Delinearization *work, int r, const Poly *poly, int64_t width) {
  Lifter *l = work->lifter;
  Reference *reference = work->references[r];
  const Poly *start = poly;
  if (reference->sweep != NO_SYMBOL && poly && poly_coefficient(poly, reference->sweep) == width)
    start = poly_substitute(l->scratch, poly, reference->sweep, poly_constant(l->scratch, 0));
  if (!is_affine(l, start) || !poly_equal(bound_for(work, r, start, SIDE_LOW), start))
    reference->is_blurred = true;
  if (reference->is_blurred) commit_needs(l, reference->path->needs);
  Subscript subscript;
  subscript.has_low = write_bound(work, r, poly, SIDE_LOW, &subscript.low);
  subscript.has_high =
      write_bound(work, r, poly_linear(l->scratch, 1, poly, width - 1), SIDE_HIGH, &subscript.high);
  return subscript;
}

static bool is_one_piece(const Delinearization *work) {
  const Base *base = work->base;
  if (base->kind != ARRAY_VARIABLE || base->variable->var->type->kind == TYPE_ARRAY) return false;
  for (int r = 0; r < work->count; r++)
    if (work->references[r]->address.poly->count || work->references[r]->size != base->element->size)
      return false;
  return true;
}

/* For an array whose one reference is a plain store. */
static void unshift_store(const Delinearization *work, int first, int64_t unit) {
  Lifter *l = work->lifter;
  Reference *store = work->references[0];
  const Poly *subscripts[MAX_DIMENSIONS] = {first > 1 ? store->address.plane : store->address.row,
                                            store->address.row};
  int last = first + work->stride_count;
  for (int d = first; d < last; d++) subscripts[d] = work->splits[0].subscripts[d - first];
  subscripts[last] = poly_divide(l->scratch, work->splits[0].rest, unit);
  if (store->reads || store->size != unit || store->sweep != NO_SYMBOL ||
      !drop_table_shifts(l, store, subscripts, last + 1))
    return;
  store->shifted = COPY_ARRAY(l->arena, Subscript, store->subscripts, MAX_DIMENSIONS);
  for (int d = 0; d <= last; d++) store->subscripts[d] = write_subscript(work, 0, subscripts[d], 1);
}

void lay_out(Lifter *l, const Base *base, Reference *const *references, int count, Array *array) {
  Delinearization work = {l, base, references, count};
  if (base->kind == ARRAY_ANYWHERE || is_one_piece(&work)) return;
  for (int r = 0; r < count; r++) work.is_loose |= references[r]->address.is_loose;
  choose_strides(&work);
  int first = base->row_depth, last = first + work.stride_count;
  int64_t unit = choose_unit(&work);
  array->dimension_count = last + 1;
  for (int d = 0; d < first; d++) {
    to_polynomial(l, poly_constant(l->scratch, l->unit->pointer_bytes), &array->strides[d]);
    array->typed_dimensions |= bit(d + 1);
  }
  for (int d = 0; d < work.stride_count; d++) {
    to_polynomial(l, work.strides[d], &array->strides[first + d]);
    if (is_typed(&work, d + 1)) array->typed_dimensions |= bit(first + d + 1);
  }
  to_polynomial(l, poly_constant(l->scratch, unit), &array->strides[last]);
  for (int r = 0; r < count; r++) {
    Subscript *subscripts = references[r]->subscripts;
    const Split *split = &work.splits[r];
    if (first > 1) subscripts[0] = write_subscript(&work, r, references[r]->address.plane, 1);
    if (first) subscripts[first - 1] = write_subscript(&work, r, references[r]->address.row, 1);
    for (int d = 0; d < work.stride_count; d++)
      subscripts[first + d] = write_subscript(&work, r, split->subscripts[d], 1);
    subscripts[last] =
        write_subscript(&work, r, poly_divide(l->scratch, split->rest, unit), references[r]->size / unit);
  }
  if (count == 1 && references[0]->writes && !base_is_unaliased(base)) unshift_store(&work, first, unit);
}
