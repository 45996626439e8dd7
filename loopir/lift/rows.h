/* Arrays whose rows lie anywhere: behind pointers in a table, at offsets from a table, or packed. */
#ifndef LOOPGP_LOOPIR_LIFT_ROWS_H
#define LOOPGP_LOOPIR_LIFT_ROWS_H

#include "loopir/lift/lifter.h"

/* rows.c */

/* What stands for the index of a row in the expression for its start; `level` counts from the outermost. */
const Node *row_counter(Lifter *l, int level);
/* The pointer that `load` takes from a table, or no value. */
Value load_row(Lifter *l, const Reference *load, const Type *type);
/* Whether a load at a fixed place in this table gives one of its rows, and no pointer of its own. */
bool has_fixed_rows(const Lifter *l, const Base *table);
/* Whether a store may change the `size` bytes at `offset` in any element of the table. */
bool table_may_change(Lifter *l, const Base *table, int64_t offset, int64_t size);
/* After the walk: notes which entries of its tables the original reads, and learns what was misjudged. */
void settle_rows(Lifter *l);
const RowStarts *describe_rows(Lifter *l, const Base *base);

/* row_offsets.c */

/* Gives `result` of `op` on two operands a formula, if both follow from one counter. */
void note_formula(Lifter *l, Op op, const Value *operands, const Type *type, Value *result);
/* Turns an array into rows where all its subscripts start from one function of a counter. */
void find_computed_rows(Lifter *l);

#endif
