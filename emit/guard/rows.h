/* The rows of an array that the guard must look at, one by one. */
#ifndef LOOPGP_EMIT_GUARD_ROWS_H
#define LOOPGP_EMIT_GUARD_ROWS_H

#include "emit/guard/array_extent.h"

/* A box of row indices, each from `first` up to but without `end`; all fit a long. */
typedef struct {
  const RowStarts *rows;
  Number first[MAX_ROW_DEPTH], end[MAX_ROW_DEPTH];
  Number count;
  const Node *is_used; /* in the counters of `rows`: which rows of the box may be looked at; NULL for all */
} RowRange;

/* The variables of the loops over a range. */
typedef struct {
  const Node *at[MAX_ROW_DEPTH];
} RowCounters;

/* rows.c */

/* Also demands that the original reads each table at least as far on both sides. */
RowRange rows_used(Builder *builder, const ArrayExtent *extent);
/* Demands that a look at each of `rows` costs little beside the instances of `busiest`. */
void require_rows_are_few(Builder *builder, Number rows, const Statement *busiest);
/* The test that even sorting them does. */
const Node *sorting_condition(Builder *builder, Number rows, const Statement *busiest);
/* Names the counters that `range` needs and that have no name yet. */
void name_row_counters(Builder *builder, const RowRange *range, RowCounters *counters);
/* Adds their declarations. */
void declare_row_counters(Builder *builder, const RowCounters *counters, Nodes *statements);
/* `node` with `counters` in place of those of `rows`. */
const Node *at_row(Arena *arena, const RowStarts *rows, const RowCounters *counters, const Node *node);
/* Loops that run `body` for each row, while `more` holds unless that is NULL. */
const Node *rows_loop(Builder *builder, const RowRange *range, const RowCounters *counters, const Node *more,
                      const Node *body);

/* single_row.c. The results are in terms of the array's row counters. */

/* A test of whether the row is among `rows`, which is right within `box`; NULL if all are. Takes both. */
const Node *row_condition(Builder *builder, const RowStarts *array, isl_set *rows, isl_set *box);
/* Like extent_end, where the rows differ in length as those of a triangle do; else NULL. */
const Node *ragged_row_end(Builder *builder, const ArrayExtent *extent, int sign);

#endif
