/* The range of bytes that the accesses to an array may touch. */
#include "emit/guard/array_extent.h"

enum { MAX_CORNERS = 4 };

/* One end of the range. */
typedef struct {
  int sign;
  Peaks peaks[MAX_DIMENSIONS];
} Corner;

/* A type is no limit, since a subscript may leave its row. */
bool extent_has_limit(const ArrayExtent *extent, int sign) {
  for (int d = extent->first; d < extent->array->dimension_count; d++)
    for (int u = 0; u < extent->uses.count; u++)
      if (!extent_subscript(extent, &extent->uses.items[u], d, sign)) return false;
  return extent->array->kind != ARRAY_ANYWHERE;
}

static bool whole_ratio(const Polynomial *outer, const Polynomial *inner, Linear *steps) {
  int64_t unit = 0;
  return polynomial_ratio(outer, inner, steps, &unit) && unit == 1;
}

/* Whether one step past the peak of this dimension is the start of the next step of the one before. */
static bool fills_step(const ArrayExtent *extent, const Corner *corner, int dimension) {
  Peaks peaks = corner->peaks[dimension];
  Linear steps;
  if (peaks.count != 1 || !ceiling_is_linear(peaks.items[0].ceilings[0]) ||
      !whole_ratio(&extent->strides[dimension - 1], &extent->strides[dimension], &steps))
    return false;
  Linear gap = linear_add(steps, -1, peaks.items[0].ceilings[0].items[0].numerator);
  return !linear_parameters(&gap) && gap.constant == 1;
}

static bool is_zero(Number number) { return number.form == FORM_CONSTANT && !number.low; }

/* Neighbouring dimensions share a factor where they can, as in `8.0 * ((m - 1.0) * stride + n)`. */
static Number corner_offset(Builder *builder, const ArrayExtent *extent, const Corner *corner) {
  Number terms[MAX_DIMENSIONS + 1], steps = number_constant(0);
  int count = 0, depth = extent->array->dimension_count;
  Linear ratio;
  bool takes_step = corner->sign > 0 && depth > extent->first &&
                    whole_ratio(&extent->strides[depth - 1], &extent->element, &ratio) &&
                    !linear_parameters(&ratio) && ratio.constant == 1;
  while (takes_step && depth - 1 > extent->first && fills_step(extent, corner, depth - 1)) depth--;
  for (int d = extent->first; d < depth; d++) {
    bool is_last = d == depth - 1;
    steps = number_add(builder, steps,
                       peaks_number(builder, corner->peaks[d], corner->sign, is_last && takes_step));
    if (is_zero(steps)) continue;
    if (!is_last && whole_ratio(&extent->strides[d], &extent->strides[d + 1], &ratio)) {
      steps = number_product(builder, steps, number_linear(builder, &ratio));
      continue;
    }
    terms[count++] = number_product(builder, number_polynomial(builder, &extent->strides[d]), steps);
    steps = number_constant(0);
  }
  if (corner->sign > 0 && !takes_step) terms[count++] = number_polynomial(builder, &extent->element);
  return number_sum(builder, terms, count);
}

static Number box_offset(Builder *builder, const ArrayExtent *extent, int sign, int depth) {
  Corner corner = {sign};
  for (int d = extent->first; d < depth; d++) corner.peaks[d] = extent_peaks(builder, extent, d, sign);
  return corner_offset(builder, extent, &corner);
}

static Number peak_offset(Builder *builder, const ArrayExtent *extent, int sign, int depth,
                          const Peak *peak) {
  Corner corner = {sign};
  Peak singles[MAX_DIMENSIONS];
  for (int d = extent->first; d < depth; d++) {
    singles[d] = (Peak){{peak->ceilings[d - extent->first]}};
    corner.peaks[d] = (Peaks){&singles[d], 1};
  }
  return corner_offset(builder, extent, &corner);
}

/* The box around all uses stays inside an array whose type gives its rows. In a flat one its corner could
   stick out into a neighbour, so there each use has a corner of its own. */
static Number end_offset(Builder *builder, const ArrayExtent *extent, int sign) {
  int depth = extent->array->dimension_count;
  if (!(bits_below(depth) & ~bits_below(extent->first + 1) & ~extent->array->typed_dimensions))
    return box_offset(builder, extent, sign, depth);
  Peaks peaks = {0};
  for (int u = 0; u < extent->uses.count; u++) {
    const Use *use = &extent->uses.items[u];
    Ceiling ceilings[MAX_DIMENSIONS];
    for (int d = extent->first; d < depth; d++)
      ceilings[d - extent->first] = extent_ceiling(builder, extent, use, d, sign);
    peaks_add(builder, &peaks, ceilings, depth - extent->first, use->domain);
  }
  if (peaks.count > MAX_CORNERS) return box_offset(builder, extent, sign, depth);
  Number offset = peak_offset(builder, extent, sign, depth, &peaks.items[0]);
  for (int p = 1; p < peaks.count; p++)
    offset =
        number_extreme(builder, sign, offset, peak_offset(builder, extent, sign, depth, &peaks.items[p]));
  return offset;
}

const Node *extent_end(Builder *builder, const ArrayExtent *extent, int sign) {
  builder->goal = arena_format(builder->arena, "the subscripts of `%s` have limits", extent->array->name);
  if (!extent_has_limit(extent, sign))
    return build_real(builder->arena, sign * 1e30, sign > 0 ? "1e30" : "-1e30");
  return number_node(builder, end_offset(builder, extent, sign));
}
