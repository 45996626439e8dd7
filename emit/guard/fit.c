/* Tests that different subscripts of a written array mean different bytes. */
#include "emit/guard/array_extent.h"
#include "loopir/analysis/storage.h"

#include <isl/val.h>

/* count * inner <= outer */
static void require_product_fits(Builder *builder, Number count, const Polynomial *inner,
                                 const Polynomial *outer) {
  Number needed = number_product(builder, count, number_polynomial(builder, inner));
  Number room = number_polynomial(builder, outer);
  require_at_least(builder, number_add(builder, room, number_negate(needed)), 0);
}

static void require_element_fits(Builder *builder, const ArrayExtent *extent) {
  const Polynomial *stride = &extent->strides[extent->array->dimension_count - 1];
  Linear steps;
  int64_t unit = 0;
  if (!polynomial_ratio(stride, &extent->element, &steps, &unit)) {
    require_product_fits(builder, number_constant(1), &extent->element, stride);
    return;
  }
  steps.constant -= unit;
  require_nonnegative(builder, steps);
}

/* All subscripts in this dimension, each with all that lies inside it, fit in one step of the one before. */
static void require_dimension_fits(Builder *builder, const ArrayExtent *extent, int dimension) {
  const Polynomial *inner = &extent->strides[dimension], *outer = &extent->strides[dimension - 1];
  Peaks lows = extent_peaks(builder, extent, dimension, -1),
        highs = extent_peaks(builder, extent, dimension, 1);
  Linear steps;
  int64_t unit = 0;
  if (!polynomial_ratio(outer, inner, &steps, &unit)) {
    require_product_fits(builder, span_number(builder, lows, highs), inner, outer);
    return;
  }
  /* Bad are the distances between two subscripts with unit * (distance + 1) > steps. */
  isl_set *distances = isl_set_sum(peaks_set(builder, highs), peaks_set(builder, lows));
  Linear rest = linear_add((Linear){.constant = unit - 1}, -1, steps);
  isl_aff *excess = isl_aff_set_coefficient_si(linear_to_isl(builder, &rest, 1), isl_dim_in, 0, (int)unit);
  forbid_values(builder, where_not_empty(isl_set_add_constraint(distances, isl_inequality_from_aff(excess))));
}

void require_fit(Builder *builder, int array) {
  /* Its strides are only estimates: its buffer is sized from the real subscripts. */
  const Array *own = &builder->region->arrays[array];
  if (array_is_made_up(own)) return;
  ArrayExtent extent = array_extent_of(builder, array);
  int count = extent.array->dimension_count;
  if (!extent.is_written || count <= extent.first) return;
  builder->goal =
      arena_format(builder->arena, "the rows of `%s` do not run into each other", extent.array->name);
  require_element_fits(builder, &extent);
  require_typed_strides(builder, &extent);
  Bits untyped = bits_below(count) & ~bits_below(extent.first + 1) & ~extent.array->typed_dimensions;
  for (int d = count - 1; d > extent.first; d--)
    if (bits_has(untyped, d)) require_dimension_fits(builder, &extent, d);
}
