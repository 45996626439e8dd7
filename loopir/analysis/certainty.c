#include "loopir/analysis/certainty.h"

enum { OPERATIONS_PER_QUESTION = 100000 };

/* A range is known too if all of it is touched, as by memcpy or by a loop in a callee. */
static bool has_known_place(const Region *region, const Access *access) {
  if (access_is_exact(region, access)) return true;
  const Array *array = &region->arrays[access->array];
  bool is_known = access->is_certain && array->kind != ARRAY_ANYWHERE;
  for (int d = 0; d < array->dimension_count; d++)
    is_known &= access->subscripts[d].has_low && access->subscripts[d].has_high;
  return is_known;
}

static Bits bounding_parameters(const Domain *domain) {
  Bits parameters = 0;
  for (int c = 0; c < domain->constraint_count; c++) parameters |= affine_parameters(&domain->constraints[c]);
  return parameters;
}

/* The pairs must exist at every value of the parameters that bound no loop. */
static Doubt doubt_of_pairs(isl_basic_map *pairs, const Region *region, const Dependence *d) {
  Bits sizes = bounding_parameters(&region->statements[d->source].domain) |
               bounding_parameters(&region->statements[d->target].domain);
  isl_basic_set *values = isl_basic_set_params(isl_basic_map_wrap(isl_basic_map_copy(pairs)));
  FOR_EACH_BIT (p, sizes) values = isl_basic_set_eliminate(values, isl_dim_param, (unsigned)p, 1);
  Doubt doubt = {isl_basic_map_is_empty(pairs) == isl_bool_false ? DOUBT_NONE : DOUBT_EFFORT};
  if (doubt.kind == DOUBT_NONE && isl_basic_set_is_universe(values) != isl_bool_true) {
    doubt.kind = DOUBT_EFFORT;
    FOR_EACH_BIT (p, bits_below(region->parameter_count) & ~sizes)
      if (isl_basic_set_involves_dims(values, isl_dim_param, (unsigned)p, 1) == isl_bool_true)
        doubt = (Doubt){DOUBT_PARAMETER, .parameter = p};
  }
  isl_basic_set_free(values);
  return doubt;
}

/* Takes from `readers` those before which statement `writer` stores anew, in the same iteration of the loop
   that carries `d`. */
static isl_set *without_covered(isl_set *readers, const Region *region, const Dependence *d, int writer) {
  const Statement *statement = &region->statements[writer];
  int common = statements_common_depth(statement, &region->statements[d->target]);
  for (int a = 0; a < statement->access_count; a++) {
    const Access *store = &statement->accesses[a];
    if (store->array != d->array || !store->writes || store->reads || !store->is_certain) continue;
    Dependence cover = {writer, d->target, d->array, a, d->target_access};
    for (cover.level = d->level + 1; readers && cover.level < common + (writer < d->target); cover.level++) {
      isl_basic_map *pairs = dependence_relation(isl_set_get_ctx(readers), region, &cover);
      readers = isl_set_subtract(readers, isl_set_from_basic_set(isl_basic_map_range(pairs)));
    }
  }
  return readers;
}

static bool is_overwritten(isl_basic_map *pairs, const Region *region, const Dependence *d) {
  isl_set *readers = isl_set_from_basic_set(isl_basic_map_range(isl_basic_map_copy(pairs)));
  for (int s = 0; s < region->statement_count; s++) readers = without_covered(readers, region, d, s);
  bool is_empty = isl_set_is_empty(readers) == isl_bool_true;
  isl_set_free(readers);
  return is_empty;
}

Doubt dependence_doubt(const Region *region, const Dependence *dependence) {
  const Access *ends[] = {&region->statements[dependence->target].accesses[dependence->target_access],
                          &region->statements[dependence->source].accesses[dependence->source_access]};
  for (int k = 0; k < COUNT_OF(ends); k++)
    if (!has_known_place(region, ends[k])) return (Doubt){DOUBT_PLACE, ends[k]};
  for (int k = 0; k < COUNT_OF(ends); k++)
    if (!ends[k]->is_certain) return (Doubt){DOUBT_CONDITION, ends[k]};
  isl_ctx *context = sets_context_new(OPERATIONS_PER_QUESTION);
  isl_basic_map *pairs = dependence_relation(context, region, dependence);
  Doubt doubt = doubt_of_pairs(pairs, region, dependence);
  if (doubt.kind == DOUBT_NONE && dependence->is_flow && is_overwritten(pairs, region, dependence))
    doubt.kind = DOUBT_OVERWRITTEN;
  isl_basic_map_free(pairs);
  isl_ctx_free(context);
  return doubt;
}
