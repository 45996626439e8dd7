/* Tests that no written array shares a byte with another array. */
#include "emit/guard/overlap.h"

#include "loopir/lift/lift.h"

static bool is_exempt(const ArrayExtent *extent) {
  const Array *array = extent->array;
  if (!extent->uses.count || array->is_temporary || array->is_unaliased) return true;
  /* A restrict table says nothing about its rows. */
  if (array->kind != ARRAY_VARIABLE) return array->is_restrict && array->kind != ARRAY_ROWS;
  return array->variable->is_register || (type_is_read_only(array->variable->type) && !extent->is_written);
}

static bool is_distinct_variable(const Array *array) {
  return array->kind == ARRAY_VARIABLE && !array->variable->may_be_alias;
}

bool may_clash(const ArrayExtent *a, const ArrayExtent *b) {
  if (!a->is_written && !b->is_written) return false;
  if (a->array == b->array) return a->array->kind == ARRAY_ROWS;
  return !is_distinct_variable(a->array) || !is_distinct_variable(b->array);
}

bool is_sized_variable(const Array *array) {
  if (array->kind != ARRAY_VARIABLE) return false;
  return array->variable->type->size > 0 || array->variable->storage == STORAGE_LOCAL;
}

static bool is_unbounded(const ArrayExtent *extent) {
  return !is_sized_variable(extent->array) && !extent_has_limit(extent, -1) && !extent_has_limit(extent, 1);
}

const Access *culprit_of(const ArrayExtent *extent) {
  for (int u = 0; u < extent->uses.count; u++) {
    const Use *use = &extent->uses.items[u];
    for (int d = extent->first; d < extent->array->dimension_count; d++)
      if (!extent_subscript(extent, use, d, -1) || !extent_subscript(extent, use, d, 1)) return use->access;
  }
  for (int u = 0; u < extent->uses.count; u++)
    if (extent->uses.items[u].access->writes) return extent->uses.items[u].access;
  return extent->uses.items[0].access;
}

static void fail_unbounded(Builder *builder, const ArrayExtent *unbounded, const ArrayExtent *other) {
  if (builder->failure.reason) return;
  Arena *arena = builder->arena;
  const Access *culprit = culprit_of(unbounded), *partner = culprit_of(other);
  const char *trouble = unbounded->array->kind == ARRAY_ANYWHERE
                            ? "goes through a pointer that changes in the loop"
                            : "has a subscript whose range is not known beforehand";
  builder_fail(
      builder, REASON_MAY_ALIAS, culprit->cause->where,
      arena_format(arena, "%s %s, so it may overlap %s", access_describe(arena, builder->region, culprit),
                   trouble,
                   other == unbounded ? "another row" : access_describe(arena, builder->region, partner)));
  builder->failure.other = partner->cause->where;
}

/* Cheap tests come first: they may spare a scan, and they show that its bounds hold. */
typedef enum { RANK_WRITTEN, RANK_READ, RANK_ROWS, RANK_INSPECTED, RANK_COUNT } Rank;

static Rank rank_of(const Builder *builder, const ArrayExtent *extent) {
  if (extent->is_written) return RANK_WRITTEN;
  if (extent_parameters(extent) & parameters_inspected(builder->region)) return RANK_INSPECTED;
  return extent->array->kind == ARRAY_ROWS ? RANK_ROWS : RANK_READ;
}

Extents extents_to_test(Builder *builder) {
  Extents all = {0}, tested = {0};
  for (int a = 0; a < builder->region->array_count; a++) {
    ArrayExtent extent = array_extent_of(builder, a);
    if (!is_exempt(&extent)) PUSH(builder->arena, all, extent);
  }
  for (Rank rank = RANK_WRITTEN; rank < RANK_COUNT; rank++)
    for (int a = 0; a < all.count; a++) {
      const ArrayExtent *extent = &all.items[a], *partner = NULL;
      if (rank != rank_of(builder, extent)) continue;
      for (int b = 0; b < all.count; b++)
        if (may_clash(extent, &all.items[b]) && (!partner || partner == extent)) partner = &all.items[b];
      if (!partner) continue;
      if (is_unbounded(extent)) fail_unbounded(builder, extent, partner);
      PUSH(builder->arena, tested, *extent);
    }
  return tested;
}

void require_strides(Builder *builder, Extents extents) {
  for (int s = 0; s < extents.count; s++) {
    const ArrayExtent *extent = &extents.items[s];
    builder->goal = arena_format(builder->arena, "the strides of `%s` are positive", extent->array->name);
    if (!is_sized_variable(extent->array)) require_forward_strides(builder, extent);
  }
}

void require_no_overlap(Builder *builder, const Statement *busiest) {
  if (builder->region->options && builder->region->options->assume_no_alias) return;
  Extents extents = extents_to_test(builder);
  if (!extents.count || builder->failure.reason) return;
  bool writes_rows = false;
  for (int s = 0; s < extents.count; s++)
    writes_rows |= extents.items[s].is_written && extents.items[s].array->kind == ARRAY_ROWS;
  require_strides(builder, extents);
  if (writes_rows) require_steady_scan(builder, parameters_inspected(builder->region) & ~builder->ready);
  (writes_rows ? test_by_sorting : test_one_by_one)(builder, extents, busiest);
}
