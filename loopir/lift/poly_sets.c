#include "loopir/lift/poly_sets.h"

#include <isl/constraint.h>
#include <isl/local_space.h>
#include <isl/val.h>
#include <string.h>

static int column_of(Columns columns, const Term *term) {
  for (int c = 0; c < columns.count; c++)
    if (columns.items[c].degree == term->degree &&
        !memcmp(columns.items[c].factors, term->factors, sizeof(int) * (size_t)term->degree))
      return c;
  return -1;
}

void columns_add(Arena *arena, Columns *columns, Constraints constraints, int first_bound) {
  for (int c = 0; c < constraints.count; c++) {
    const Poly *poly = constraints.items[c];
    for (const Term *term = poly->terms; term < poly->terms + poly->count; term++)
      if (term->degree && term->factors[0] < first_bound && column_of(*columns, term) < 0)
        PUSH(arena, *columns, *term);
  }
}

bool constraints_are_linear(Constraints constraints, int first_bound) {
  for (int c = 0; c < constraints.count; c++) {
    const Poly *poly = constraints.items[c];
    if (!poly) return false;
    for (const Term *term = poly->terms; term < poly->terms + poly->count; term++)
      if (term->degree > 1 && term->factors[0] >= first_bound) return false;
  }
  return true;
}

isl_set *constraints_set(Arena *arena, isl_ctx *context, Columns columns, Constraints constraints) {
  Columns all = {COPY_ARRAY(arena, Term, columns.items, columns.count), columns.count, columns.count};
  columns_add(arena, &all, constraints, INT32_MAX);
  isl_space *space = isl_space_set_alloc(context, 0, (unsigned)all.count);
  isl_basic_set *set = isl_basic_set_universe(isl_space_copy(space));
  for (int c = 0; c < constraints.count; c++) {
    const Poly *poly = constraints.items[c];
    isl_constraint *row = isl_constraint_alloc_inequality(isl_local_space_from_space(isl_space_copy(space)));
    for (const Term *term = poly->terms; term < poly->terms + poly->count; term++) {
      isl_val *factor = isl_val_int_from_si(context, term->coefficient);
      row = term->degree ? isl_constraint_set_coefficient_val(row, isl_dim_set, column_of(all, term), factor)
                         : isl_constraint_set_constant_val(row, factor);
    }
    set = isl_basic_set_add_constraint(set, row);
  }
  isl_space_free(space);
  return isl_set_from_basic_set(isl_basic_set_project_out(set, isl_dim_set, (unsigned)columns.count,
                                                          (unsigned)(all.count - columns.count)));
}

/* Takes `value`. */
static const Poly *add_term(Arena *arena, const Poly *sum, Term term, isl_val *value) {
  bool fits =
      value && isl_val_cmp_si(value, MAX_COEFFICIENT) < 0 && isl_val_cmp_si(value, -MAX_COEFFICIENT) > 0;
  term.coefficient = fits ? isl_val_get_num_si(value) : 0;
  isl_val_free(value);
  return fits ? poly_add(arena, sum, 1, poly_term(arena, &term)) : NULL;
}

Constraints constraints_of(Arena *arena, Columns columns, isl_basic_set *set) {
  Constraints found = {0};
  isl_constraint_list *rows = isl_basic_set_get_constraint_list(set);
  for (int r = 0; r < isl_constraint_list_size(rows); r++) {
    isl_constraint *row = isl_constraint_list_get_at(rows, r);
    const Poly *poly =
        add_term(arena, poly_constant(arena, 0), (Term){0}, isl_constraint_get_constant_val(row));
    for (int c = 0; c < columns.count; c++)
      poly = add_term(arena, poly, columns.items[c], isl_constraint_get_coefficient_val(row, isl_dim_set, c));
    if (poly) PUSH(arena, found, poly);
    if (poly && isl_constraint_is_equality(row) == isl_bool_true)
      PUSH(arena, found, poly_linear(arena, -1, poly, 0));
    isl_constraint_free(row);
  }
  isl_constraint_list_free(rows);
  return found;
}
