/* The ranges of bytes that arrays take, and the tests that they do not meet. */
#ifndef LOOPGP_EMIT_GUARD_OVERLAP_H
#define LOOPGP_EMIT_GUARD_OVERLAP_H

#include "emit/guard/rows.h"

typedef LIST(ArrayExtent) Extents;

/* Bytes at one base, or in each row of an array, in terms of its row counters. */
typedef struct {
  const ArrayExtent *extent;
  bool is_written;
  const Node *base, *from, *to;
  const Node *condition; /* without which the base must not be evaluated and nothing is touched; or NULL */
  bool has_rows;
  RowRange rows;
} Area;

/* overlap.c */

bool may_clash(const ArrayExtent *a, const ArrayExtent *b);
/* A variable that `sizeof` can measure. */
bool is_sized_variable(const Array *array);
/* The access that a message names. */
const Access *culprit_of(const ArrayExtent *extent);
/* The arrays that have a partner to be tested against, the written ones first. */
Extents extents_to_test(Builder *builder);
void require_strides(Builder *builder, Extents extents);

/* areas.c */

Area area_of(Builder *builder, const ArrayExtent *extent);
/* One row of an area that has rows. */
Area area_row(Builder *builder, Area area, const RowCounters *row);
const Node *areas_are_disjoint(Builder *builder, Area a, Area b);
/* `test`, which the area need not pass where the nest works in place on it. */
const Node *unless_in_place(Builder *builder, Area area, const Node *test);
/* Adds a stage that goes through the rows while `test`, which mentions `row`, holds. */
void require_of_each_row(Builder *builder, const RowRange *rows, const RowCounters *row, const Node *test);
/* The written extents come first, and none of them has rows. `busiest` is as for require_no_overlap. */
void test_one_by_one(Builder *builder, Extents extents, const Statement *busiest);

/* sorted_areas.c */

/* For written rows, which are too many for that. */
void test_by_sorting(Builder *builder, Extents extents, const Statement *busiest);

#endif
