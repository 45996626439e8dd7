#include "emit/loops/cells.h"

#include <isl/constraint.h>

static bool is_empty(isl_set *set) { return isl_set_is_empty(set) == isl_bool_true; }

static isl_stat add_if_on_axes(isl_constraint *constraint, void *context) {
  isl_basic_set **set = context;
  bool is_on_axes = isl_constraint_involves_dims(constraint, isl_dim_set, 0, 1) == isl_bool_true;
  for (int p = 0; p < isl_constraint_dim(constraint, isl_dim_param); p++)
    is_on_axes |= isl_constraint_get_dim_name(constraint, isl_dim_param, (unsigned)p)[0] == 'c' &&
                  isl_constraint_involves_dims(constraint, isl_dim_param, (unsigned)p, 1) == isl_bool_true;
  if (is_on_axes)
    *set = isl_basic_set_add_constraint(*set, constraint);
  else
    isl_constraint_free(constraint);
  return isl_stat_ok;
}

/* A plain superset of the values, since the statements test their own conditions in the end. */
static isl_set *simple_cover(Emitter *e, Bits statements, isl_set *const *values, bool is_innermost) {
  isl_set *all = isl_set_empty(isl_set_get_space(values[bits_first(statements)]));
  FOR_EACH_BIT (s, statements) all = isl_set_union(all, isl_set_remove_divs(isl_set_copy(values[s])));
  all = kept(e, isl_set_coalesce(all));
  isl_basic_set *hull = isl_set_simple_hull(isl_set_copy(all)),
                *loose = isl_basic_set_universe(isl_basic_set_get_space(hull));
  isl_basic_set_foreach_constraint(hull, add_if_on_axes, &loose);
  isl_set *tight = kept(e, isl_set_from_basic_set(hull)), *cover = kept(e, isl_set_from_basic_set(loose));
  if (isl_set_dim_is_bounded(cover, isl_dim_set, 0) != isl_bool_true) return all;
  return is_innermost ? tight : cover;
}

/* Parts the values by which statements run there, so that the innermost loops need no conditions. */
static int separate_cells(Emitter *e, Bits statements, isl_set *const *values, isl_set *context,
                          Cells *cells) {
  int count = 0;
  FOR_EACH_BIT (s, statements) {
    isl_set *own = both(e, values[s], context), *rest = own;
    for (int c = 0, before = count; c < before; c++) {
      isl_set *shared = both(e, cells->values[c], own);
      if (is_empty(shared)) continue;
      rest = kept(e, isl_set_subtract(isl_set_copy(rest), isl_set_copy(shared)));
      if (!implies(cells->values[c], own)) {
        if (count == MAX_CELLS) return -1;
        cells->statements[count] = cells->statements[c];
        cells->values[count++] =
            kept(e, isl_set_coalesce(isl_set_subtract(isl_set_copy(cells->values[c]), isl_set_copy(own))));
        cells->values[c] = shared;
      }
      cells->statements[c] |= bit(s);
    }
    if (is_empty(rest)) continue;
    if (count == MAX_CELLS) return -1;
    cells->statements[count] = bit(s);
    cells->values[count++] = kept(e, isl_set_coalesce(isl_set_copy(rest)));
  }
  return count;
}

/* A cell of several pieces would hand its body only their hull, so each piece becomes a cell. */
static int split_pieces(Emitter *e, Cells *cells, int count) {
  for (int c = 0, before = count; c < before; c++) {
    if (isl_set_n_basic_set(cells->values[c]) < 2) continue;
    isl_basic_set_list *pieces =
        isl_set_get_basic_set_list(kept(e, isl_set_make_disjoint(isl_set_copy(cells->values[c]))));
    int piece_count = isl_basic_set_list_size(pieces);
    for (int p = 0; p < piece_count && count + piece_count - (p ? p : 1) <= MAX_CELLS; p++) {
      int at = p ? count++ : c;
      cells->statements[at] = cells->statements[c];
      cells->values[at] = kept(e, isl_set_from_basic_set(isl_basic_set_list_get_at(pieces, p)));
    }
    isl_basic_set_list_free(pieces);
  }
  return count;
}

Cells cells_of_axis(Emitter *e, Bits statements, int position, bool is_innermost, bool is_shared_out,
                    isl_set *context) {
  isl_set *values[MAX_STATEMENTS] = {0};
  FOR_EACH_BIT (s, statements) values[s] = axis_values(e, e->spaces[s], position);
  Cells cells = {.count = -1};
  if (is_innermost && !is_shared_out && bits_count(statements) > 1)
    cells.count = separate_cells(e, statements, values, context, &cells);
  if (cells.count > 0) cells.count = split_pieces(e, &cells, cells.count);
  if (cells.count < 0) cells = (Cells){{simple_cover(e, statements, values, is_innermost)}, {statements}, 1};
  return cells;
}
