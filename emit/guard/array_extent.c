#include "emit/guard/array_extent.h"

static bool is_backward(const Polynomial *stride) {
  for (int t = 0; t < stride->term_count; t++)
    if (stride->terms[t].coefficient > 0) return false;
  return stride->term_count > 0;
}

/* Where -D can change the element's type, the last stride has a `sizeof` among its factors. */
static bool find_sizeof(const Builder *builder, const Polynomial *stride, Polynomial *size) {
  for (int f = 0; stride->term_count && f < stride->terms[0].degree; f++) {
    int8_t factor = stride->terms[0].factors[f];
    if (!parameter_is_sizeof(builder, factor)) continue;
    *size = (Polynomial){{{1, 1, {factor}}}, 1};
    return true;
  }
  return false;
}

static Polynomial element_size(const Builder *builder, const ArrayExtent *extent) {
  int last = extent->array->dimension_count - 1;
  int64_t stride = 0, most = 1;
  Polynomial size;
  if (last >= extent->first && find_sizeof(builder, &extent->strides[last], &size)) return size;
  bool is_constant = last >= extent->first && polynomial_is_constant(&extent->strides[last], &stride);
  for (int u = 0; u < extent->uses.count; u++) {
    const Access *access = extent->uses.items[u].access;
    int64_t bytes = access->type && access->type->size ? access->type->size : stride;
    /* A range of subscripts already spans all of a value that is longer than one step. */
    if (is_constant && bytes > stride && !subscript_is_exact(&access->subscripts[last])) bytes = stride;
    if (bytes > most) most = bytes;
  }
  return (Polynomial){{{most}}, 1};
}

ArrayExtent array_extent_of(Builder *builder, int array) {
  const Region *region = builder->region;
  ArrayExtent extent = {.array = &region->arrays[array], .first = array_row_depth(&region->arrays[array])};
  for (int s = 0; s < region->statement_count; s++) {
    const Statement *statement = &region->statements[s];
    for (int a = 0; a < statement->access_count; a++) {
      if (statement->accesses[a].array != array) continue;
      const Access *access = &statement->accesses[a];
      if (access->shifted) access = COPY(builder->arena, Access, (Access[]){access_in_memory(access)});
      PUSH(builder->arena, extent.uses, (Use){&statement->domain, access, statement});
      extent.is_written |= statement->accesses[a].writes;
    }
  }
  for (int d = extent.first; d < extent.array->dimension_count; d++) {
    Polynomial *stride = &extent.strides[d];
    *stride = extent.array->strides[d];
    if (!is_backward(stride)) continue;
    extent.flipped |= bit(d);
    for (int t = 0; t < stride->term_count; t++) stride->terms[t].coefficient *= -1;
  }
  extent.element = element_size(builder, &extent);
  return extent;
}

const Affine *extent_subscript(const ArrayExtent *extent, const Use *use, int dimension, int sign) {
  const Subscript *subscript = &use->access->subscripts[dimension];
  if ((sign > 0) != bits_has(extent->flipped, dimension))
    return subscript->has_high ? &subscript->high : NULL;
  return subscript->has_low ? &subscript->low : NULL;
}

Ceiling extent_ceiling(Builder *builder, const ArrayExtent *extent, const Use *use, int dimension, int sign) {
  return ceiling_of(builder, use->domain, bits_has(extent->flipped, dimension) ? -sign : sign,
                    extent_subscript(extent, use, dimension, sign));
}

static bool repeats_earlier_use(const ArrayExtent *extent, int index, int dimension, int sign) {
  const Use *use = &extent->uses.items[index];
  const Affine *subscript = extent_subscript(extent, use, dimension, sign);
  for (int u = index - 1; subscript && u >= 0 && extent->uses.items[u].domain == use->domain; u--) {
    const Affine *earlier = extent_subscript(extent, &extent->uses.items[u], dimension, sign);
    if (earlier && affine_equal(earlier, subscript)) return true;
  }
  return false;
}

Peaks extent_peaks(Builder *builder, const ArrayExtent *extent, int dimension, int sign) {
  Peaks peaks = {0};
  for (int u = 0; u < extent->uses.count; u++) {
    if (repeats_earlier_use(extent, u, dimension, sign)) continue;
    Ceiling ceiling = extent_ceiling(builder, extent, &extent->uses.items[u], dimension, sign);
    peaks_add(builder, &peaks, &ceiling, 1, extent->uses.items[u].domain);
  }
  return peaks;
}

Bits extent_parameters(const ArrayExtent *extent) {
  const RowStarts *rows = extent->array->rows;
  Bits used = rows && rows->is_scanned ? affine_parameters(&rows->first) | affine_parameters(&rows->last) : 0;
  for (int d = 0; d < extent->array->dimension_count; d++) {
    for (int t = 0; t < extent->strides[d].term_count; t++)
      for (int f = 0; f < extent->strides[d].terms[t].degree; f++)
        used |= bit(extent->strides[d].terms[t].factors[f]);
    for (int u = 0; u < extent->uses.count; u++)
      for (int sign = -1; sign <= 1; sign += 2) {
        const Affine *subscript = extent_subscript(extent, &extent->uses.items[u], d, sign);
        if (subscript) used |= affine_parameters(subscript);
      }
  }
  return used;
}

ArrayExtent extent_without(Builder *builder, const ArrayExtent *extent, Bits parameters) {
  ArrayExtent rest = *extent, single = *extent;
  rest.uses.items = NULL;
  rest.uses.count = rest.uses.capacity = 0;
  rest.is_written = false;
  single.uses.count = 1;
  for (int u = 0; u < extent->uses.count; u++) {
    single.uses.items = &extent->uses.items[u];
    if (extent_parameters(&single) & parameters) continue;
    PUSH(builder->arena, rest.uses, extent->uses.items[u]);
    rest.is_written |= extent->uses.items[u].access->writes;
  }
  return rest;
}

static void require_stride(Builder *builder, const Polynomial *stride, int least) {
  Linear linear;
  if (stride->term_count == 1) {
    for (int f = 0; f < stride->terms[0].degree; f++)
      require_limit(builder, stride->terms[0].factors[f], -1, -least);
  } else if (polynomial_to_linear(stride, &linear)) {
    linear.constant -= least;
    require_nonnegative(builder, linear);
  } else {
    require_at_least(builder, number_polynomial(builder, stride), least);
  }
}

void require_typed_strides(Builder *builder, const ArrayExtent *extent) {
  for (int d = extent->first + 1; d < extent->array->dimension_count; d++)
    if (bits_has(extent->array->typed_dimensions, d)) require_stride(builder, &extent->strides[d - 1], 1);
}

void require_forward_strides(Builder *builder, const ArrayExtent *extent) {
  require_typed_strides(builder, extent);
  for (int d = extent->first; d < extent->array->dimension_count; d++)
    require_stride(builder, &extent->strides[d], 0);
}
