/* What depends on the row that the guard is looking at. The row's indices become further parameters, so the
   usual arithmetic applies. */
#include "emit/guard/rows.h"

#include "ast/node.h"

static bool has_room(const Builder *builder, const RowStarts *rows) {
  return builder->region->parameter_count + rows->depth <= MAX_PARAMETERS;
}

static isl_space *parameter_space(const Builder *builder) {
  return isl_space_params(sets_space(builder->isl, builder->region->parameter_count, 0));
}

static Builder open_row(const Builder *outer, const RowStarts *rows) {
  Arena *arena = outer->arena;
  int count = outer->region->parameter_count;
  Region *region = COPY(arena, Region, outer->region);
  Parameter *parameters = NEW_ARRAY(arena, Parameter, count + rows->depth);
  for (int p = 0; p < count + rows->depth; p++)
    parameters[p] =
        p < count ? region->parameters[p] : (Parameter){{node_var(arena, rows->counters[p - count])}};
  region->parameters = parameters;
  region->parameter_count += rows->depth;
  Builder inner = {arena, outer->code, region, outer->isl, outer->sets, .goal = outer->goal};
  inner.ready = outer->ready | (bits_below(rows->depth) << count);
  inner.known = isl_basic_set_align_params(isl_basic_set_copy(outer->known), parameter_space(&inner));
  for (int p = count; p < region->parameter_count; p++)
    for (int sign = -1; sign <= 1; sign += 2) {
      Linear slack = {.constant = INT32_MAX + (int64_t)(sign > 0)};
      slack.parameter[p] = sign;
      inner.known = isl_basic_set_add_constraint(inner.known,
                                                 isl_inequality_from_aff(linear_to_isl(&inner, &slack, 0)));
    }
  return inner;
}

/* Hands over what the arithmetic has demanded; false if some of that depends on the row. */
static bool close_row(Builder *outer, Builder *inner, const RowStarts *rows) {
  isl_basic_set_free(inner->known);
  bool is_sound = !inner->failure.reason && !inner->stages.count;
  for (int c = 0; c < inner->conditions.count; c++)
    for (int d = 0; d < rows->depth; d++)
      is_sound &= !node_mentions(inner->conditions.items[c].node, rows->counters[d]);
  for (int c = 0; is_sound && c < inner->conditions.count; c++)
    builder_add(outer, inner->conditions.items[c].node);
  return is_sound;
}

static isl_set *as_parameters(const Builder *inner, const RowStarts *rows, isl_set *set) {
  unsigned first = (unsigned)(inner->region->parameter_count - rows->depth);
  set = isl_set_move_dims(set, isl_dim_param, first, isl_dim_set, 0, (unsigned)rows->depth);
  return isl_set_reset_space(set, sets_space(inner->isl, inner->region->parameter_count, 0));
}

const Node *row_condition(Builder *builder, const RowStarts *array, isl_set *rows, isl_set *box) {
  if (!has_room(builder, array)) {
    isl_set_free(rows);
    isl_set_free(box);
    builder_fail_goal(builder);
    return NULL;
  }
  Builder inner = open_row(builder, array);
  box = isl_set_intersect(as_parameters(&inner, array, box),
                          isl_set_from_basic_set(isl_basic_set_copy(inner.known)));
  rows = isl_set_coalesce(isl_set_intersect(as_parameters(&inner, array, rows), isl_set_copy(box)));
  rows = isl_set_gist(rows, box);
  isl_basic_set_list *parts = isl_set_get_basic_set_list(rows);
  const Node *any = NULL;
  bool is_all = false, is_spelled = isl_basic_set_list_size(parts) >= 0;
  for (int p = 0; p < isl_basic_set_list_size(parts) && !is_all; p++) {
    isl_set *part = isl_set_from_basic_set(isl_basic_set_list_get_at(parts, p));
    is_all = is_known(&inner, isl_set_copy(part));
    const Node *test = condition_for(&inner, part);
    is_spelled &= test || is_all;
    if (test) any = any ? build_binary(builder->arena, OP_LOGICAL_OR, any, test) : test;
  }
  isl_basic_set_list_free(parts);
  isl_set_free(rows);
  if (!close_row(builder, &inner, array) || !is_spelled) builder_fail_goal(builder);
  return is_all ? NULL : any ? any : build_int(builder->arena, 0);
}

/* The iterations in which the use may touch the row. */
static const Domain *domain_at_row(const Builder *inner, const RowStarts *rows, const Use *use) {
  Domain domain = *use->domain;
  Affine *constraints = NEW_ARRAY(inner->arena, Affine, domain.constraint_count + 2 * rows->depth);
  for (int c = 0; c < domain.constraint_count; c++) constraints[c] = domain.constraints[c];
  for (int d = 0; d < rows->depth; d++) {
    Affine row = affine_parameter(inner->region->parameter_count - rows->depth + d);
    const Subscript *subscript = &use->access->subscripts[d];
    if (subscript->has_low) constraints[domain.constraint_count++] = affine_add(&row, -1, &subscript->low);
    if (subscript->has_high) constraints[domain.constraint_count++] = affine_add(&subscript->high, -1, &row);
  }
  domain.constraints = constraints;
  return COPY(inner->arena, Domain, &domain);
}

static bool may_be_ragged(const ArrayExtent *extent) {
  for (const Use *use = extent->uses.items; use < extent->uses.items + extent->uses.count; use++)
    for (int c = 0; c < use->domain->constraint_count; c++)
      if (bits_count(affine_counters(&use->domain->constraints[c])) > 1) return true;
  return !extent->array->rows->has_table;
}

/* Whether the row decides this end for every use. */
static bool follows_row(Builder *inner, const ArrayExtent *extent, int sign) {
  Bits counters = bits_below(extent->first) << (inner->region->parameter_count - extent->first);
  Peaks peaks = extent_peaks(inner, extent, extent->first, sign);
  for (const Peak *peak = peaks.items; peak < peaks.items + peaks.count; peak++) {
    Bits used = 0;
    for (int b = 0; b < peak->ceilings[0].count; b++)
      used |= linear_parameters(&peak->ceilings[0].items[b].numerator);
    if (!(used & counters)) return false;
  }
  return peaks.count > 0;
}

const Node *ragged_row_end(Builder *builder, const ArrayExtent *extent, int sign) {
  const RowStarts *rows = extent->array->rows;
  if (!has_room(builder, rows) || !extent_has_limit(extent, sign) || !may_be_ragged(extent) ||
      extent_parameters(extent) & ~builder->ready)
    return NULL;
  Builder inner = open_row(builder, rows);
  ArrayExtent single = *extent;
  single.uses.items = COPY_ARRAY(builder->arena, Use, extent->uses.items, extent->uses.count);
  for (Use *use = single.uses.items; use < single.uses.items + single.uses.count; use++)
    use->domain = domain_at_row(&inner, rows, use);
  const Node *end = follows_row(&inner, &single, sign) ? extent_end(&inner, &single, sign) : NULL;
  return close_row(builder, &inner, rows) ? end : NULL;
}
