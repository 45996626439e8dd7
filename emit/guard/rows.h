/* The rows behind a table of pointers that the guard must look at. */
#ifndef LOOPGP_EMIT_GUARD_ROWS_H
#define LOOPGP_EMIT_GUARD_ROWS_H

#include "emit/guard/array_extent.h"

/* Rows `first` up to but without `end`; both fit a long. */
typedef struct {
  Number first, end, count;
} RowRange;

/* Also demands that the original reads the table at least as far on both sides. */
RowRange rows_used(Builder *builder, const ArrayExtent *extent);
/* Demands that a look at each of `rows`, or sorting them, costs little beside the instances of `busiest`. */
void require_rows_are_few(Builder *builder, Number rows, bool are_sorted, const Statement *busiest);
/* A loop that runs `body` for each row, while `more` holds unless that is NULL. */
const Node *rows_loop(Builder *builder, RowRange rows, const Node *row, const Node *more, const Node *body);

#endif
