/* Small tables of constant offsets in subscripts, as in `f[x + cx[q]][y + cy[q]][q]`. */
#ifndef LOOPGP_LOOPIR_LIFT_DIRECTION_TABLES_H
#define LOOPGP_LOOPIR_LIFT_DIRECTION_TABLES_H

#include "loopir/lift/lifter.h"

/* `value`, a new symbol that `load` gave, within the range of the table's initializer if it has one. The
   guard confirms that range. */
Value with_table_range(Lifter *l, const Reference *load, Value value);
bool has_table_shift(const Lifter *l, const Poly *poly);
/* A store to `g[x + cx[q]][q]` reaches one element twice only where one to `g[x][q]` would. If that holds for
   some of these subscripts, which are all of one store, replaces them and returns true. */
bool drop_table_shifts(Lifter *l, const Reference *store, const Poly **subscripts, int count);

#endif
