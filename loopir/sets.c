#include "loopir/sets.h"

#include <isl/constraint.h>
#include <isl/local_space.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/val.h>
#include <stdio.h>
#include <stdlib.h>

isl_ctx *sets_context_new(unsigned long operations) {
  isl_ctx *context = isl_ctx_alloc();
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context, operations);
  return context;
}

isl_space *sets_space(isl_ctx *context, int parameter_count, int depth) {
  isl_space *space = isl_space_set_alloc(context, (unsigned)parameter_count, (unsigned)depth);
  for (int p = 0; p < parameter_count; p++) {
    char name[16];
    snprintf(name, sizeof name, "p%d", p);
    space = isl_space_set_dim_name(space, isl_dim_param, (unsigned)p, name);
  }
  return space;
}

isl_aff *sets_affine(isl_space *space, const Affine *a) {
  isl_aff *aff = isl_aff_zero_on_domain_space(isl_space_copy(space));
  FOR_EACH_BIT (c, affine_counters(a)) aff = isl_aff_set_coefficient_si(aff, isl_dim_in, c, a->counter[c]);
  FOR_EACH_BIT (p, affine_parameters(a))
    aff = isl_aff_set_coefficient_si(aff, isl_dim_param, p, a->parameter[p]);
  return isl_aff_set_constant_si(aff, a->constant);
}

static bool read_coefficient(isl_val *value, int32_t *coefficient) {
  bool fits = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, MAX_COEFFICIENT) <= 0 &&
              isl_val_cmp_si(value, -MAX_COEFFICIENT) >= 0;
  if (fits) *coefficient = (int32_t)isl_val_get_num_si(value);
  isl_val_free(value);
  return fits;
}

bool sets_read_affine(isl_aff *aff, Affine *a) {
  *a = (Affine){0};
  int counters = isl_aff_dim(aff, isl_dim_in), parameters = isl_aff_dim(aff, isl_dim_param);
  if (counters < 0 || counters > MAX_COUNTERS || parameters > MAX_PARAMETERS ||
      isl_aff_involves_locals(aff) != isl_bool_false)
    return false;
  bool fits = read_coefficient(isl_aff_get_constant_val(aff), &a->constant);
  for (int c = 0; c < counters; c++)
    fits &= read_coefficient(isl_aff_get_coefficient_val(aff, isl_dim_in, c), &a->counter[c]);
  for (int p = 0; p < parameters; p++)
    fits &= read_coefficient(isl_aff_get_coefficient_val(aff, isl_dim_param, p), &a->parameter[p]);
  return fits;
}

/* Constraints are handed to isl all at once, since it simplifies the whole set after each that is added. The
   columns are the constant, the parameters, the counters, and the coordinates of an access. */
typedef struct {
  int parameter_count, depth, outputs;
  isl_mat *equalities, *inequalities;
} System;

static System system_new(isl_ctx *context, int parameter_count, int depth, int outputs) {
  unsigned columns = (unsigned)(1 + parameter_count + depth + outputs);
  return (System){parameter_count, depth, outputs, isl_mat_alloc(context, 0, columns),
                  isl_mat_alloc(context, 0, columns)};
}

/* Adds `sign` times `a`, less the coordinate `output` unless that is -1. */
static isl_mat *add_row(const System *system, isl_mat *rows, int sign, const Affine *a, int output) {
  int row = isl_mat_rows(rows), first_counter = 1 + system->parameter_count;
  rows = isl_mat_set_element_si(isl_mat_add_zero_rows(rows, 1), row, 0, sign * a->constant);
  FOR_EACH_BIT (p, affine_parameters(a))
    rows = p < system->parameter_count ? isl_mat_set_element_si(rows, row, 1 + p, sign * a->parameter[p])
                                       : isl_mat_free(rows);
  FOR_EACH_BIT (c, affine_counters(a))
    rows = c < system->depth ? isl_mat_set_element_si(rows, row, first_counter + c, sign * a->counter[c])
                             : isl_mat_free(rows);
  return output < 0 ? rows : isl_mat_set_element_si(rows, row, first_counter + system->depth + output, -sign);
}

static void require(System *system, int sign, const Affine *a, int output) {
  system->inequalities = add_row(system, system->inequalities, sign, a, output);
}

isl_basic_set *sets_domain(isl_ctx *context, int parameter_count, const Domain *domain) {
  System system = system_new(context, parameter_count, domain->depth, 0);
  for (int c = 0; c < domain->constraint_count; c++) require(&system, 1, &domain->constraints[c], -1);
  return isl_basic_set_from_constraint_matrices(sets_space(context, parameter_count, domain->depth),
                                                system.equalities, system.inequalities, isl_dim_cst,
                                                isl_dim_param, isl_dim_set, isl_dim_div);
}

isl_basic_map *sets_access(isl_ctx *context, const Region *region, const Statement *statement,
                           const Access *access) {
  const Array *array = &region->arrays[access->array];
  const Domain *domain = &statement->domain;
  int copies = array->is_temporary ? array->private_depth : 0;
  System system =
      system_new(context, region->parameter_count, domain->depth, copies + array->dimension_count);
  for (int c = 0; c < domain->constraint_count; c++) require(&system, 1, &domain->constraints[c], -1);
  for (int d = 0; d < system.outputs; d++) {
    Subscript subscript = d < copies ? (Subscript){affine_counter(d), affine_counter(d), true, true}
                                     : access->subscripts[d - copies];
    if (subscript_is_exact(&subscript)) {
      system.equalities = add_row(&system, system.equalities, 1, &subscript.low, d);
      continue;
    }
    if (subscript.has_low) require(&system, -1, &subscript.low, d);
    if (subscript.has_high) require(&system, 1, &subscript.high, d);
  }
  isl_space *space = isl_space_from_domain(sets_space(context, region->parameter_count, domain->depth));
  return isl_basic_map_from_constraint_matrices(
      isl_space_add_dims(space, isl_dim_out, (unsigned)system.outputs), system.equalities,
      system.inequalities, isl_dim_cst, isl_dim_param, isl_dim_in, isl_dim_out, isl_dim_div);
}

typedef struct {
  Arena *arena;
  LIST(Affine) constraints;
} Constraints;

static isl_stat add_constraint(isl_constraint *constraint, void *context) {
  Constraints *list = context;
  isl_aff *aff = isl_constraint_get_aff(constraint);
  Affine row;
  bool is_read = aff && sets_read_affine(aff, &row);
  if (is_read) PUSH(list->arena, list->constraints, row);
  if (is_read && isl_constraint_is_equality(constraint) == isl_bool_true)
    PUSH(list->arena, list->constraints, affine_scale(-1, &row));
  isl_aff_free(aff);
  isl_constraint_free(constraint);
  return is_read ? isl_stat_ok : isl_stat_error;
}

bool sets_add_constraints(Arena *arena, isl_basic_set *piece, Domain *domain) {
  Constraints list = {arena};
  for (int c = 0; c < domain->constraint_count; c++) PUSH(arena, list.constraints, domain->constraints[c]);
  bool is_plain = isl_basic_set_dim(piece, isl_dim_div) == 0 &&
                  isl_basic_set_foreach_constraint(piece, add_constraint, &list) == isl_stat_ok;
  isl_basic_set_free(piece);
  domain->constraints = list.constraints.items;
  domain->constraint_count = list.constraints.count;
  return is_plain;
}
