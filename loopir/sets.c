#include "loopir/sets.h"

#include <isl/constraint.h>
#include <isl/local_space.h>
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

static isl_basic_set *require(isl_basic_set *set, isl_aff *nonnegative) {
  return isl_basic_set_add_constraint(set, isl_inequality_from_aff(nonnegative));
}

isl_basic_set *sets_domain(isl_ctx *context, int parameter_count, const Domain *domain) {
  isl_space *space = sets_space(context, parameter_count, domain->depth);
  isl_basic_set *set = isl_basic_set_universe(isl_space_copy(space));
  for (int c = 0; c < domain->constraint_count; c++)
    set = require(set, sets_affine(space, &domain->constraints[c]));
  isl_space_free(space);
  return set;
}

isl_basic_map *sets_access(isl_ctx *context, const Region *region, const Statement *statement,
                           const Access *access) {
  const Array *array = &region->arrays[access->array];
  int depth = statement->domain.depth, copies = array->is_temporary ? array->private_depth : 0;
  int outputs = copies + array->dimension_count;
  isl_basic_set *pairs = sets_domain(context, region->parameter_count, &statement->domain);
  pairs = isl_basic_set_add_dims(pairs, isl_dim_set, (unsigned)outputs);
  isl_space *space = isl_basic_set_get_space(pairs);
  for (int d = 0; d < outputs; d++) {
    Subscript subscript = d < copies ? (Subscript){affine_counter(d), affine_counter(d), true, true}
                                     : access->subscripts[d - copies];
    if (subscript.has_low)
      pairs = require(pairs, isl_aff_set_coefficient_si(isl_aff_neg(sets_affine(space, &subscript.low)),
                                                        isl_dim_in, depth + d, 1));
    if (subscript.has_high)
      pairs = require(
          pairs, isl_aff_set_coefficient_si(sets_affine(space, &subscript.high), isl_dim_in, depth + d, -1));
  }
  isl_space_free(space);
  return isl_basic_map_move_dims(isl_basic_map_from_range(pairs), isl_dim_in, 0, isl_dim_out, 0,
                                 (unsigned)depth);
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
