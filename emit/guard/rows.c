#include "emit/guard/rows.h"

#include "ast/node.h"

/* How many statements, run as vectors, take about as long as testing one row, and as sorting it. */
enum { INSTANCES_PER_ROW = 32, INSTANCES_PER_SORTED_ROW = 256 };

static bool reads_table_of(const Array *array, const Array *rows) {
  if (array == rows) return true;
  return array->kind != ARRAY_ANYWHERE && array->dimension_count >= 1 &&
         (array->kind == ARRAY_ROWS || array->dimension_count == 1) && array->base.expression &&
         node_equal(array->base.expression, rows->base.expression);
}

/* The values up to `sign` times the entry that the access reads. */
static isl_set *values_up_to(const Builder *builder, const Statement *statement, const Affine *entry,
                             int sign) {
  isl_set *points = isl_set_from_basic_set(domain_set(builder, &statement->domain));
  isl_space *space = isl_set_get_space(points);
  Affine value = affine_scale(sign, entry);
  isl_set *entries = isl_set_apply(points, isl_map_from_aff(sets_affine(space, &value)));
  isl_space_free(space);
  return isl_set_apply(entries,
                       isl_map_lex_ge(sets_space(builder->isl, builder->region->parameter_count, 1)));
}

static isl_set *certain_reach(const Builder *builder, const ArrayExtent *extent, int sign) {
  const Region *region = builder->region;
  isl_set *reach = isl_set_empty(sets_space(builder->isl, region->parameter_count, 1));
  for (int s = 0; s < region->statement_count; s++)
    for (int a = 0; a < region->statements[s].access_count; a++) {
      const Access *access = &region->statements[s].accesses[a];
      if (access->is_certain && reads_table_of(&region->arrays[access->array], extent->array) &&
          subscript_is_exact(&access->subscripts[0]))
        reach = isl_set_union(
            reach, values_up_to(builder, &region->statements[s], &access->subscripts[0].low, sign));
    }
  return isl_set_coalesce(reach);
}

static Peaks certain_peaks(Builder *builder, const ArrayExtent *extent, int sign) {
  Peaks peaks = extent_peaks(builder, extent, 0, sign);
  isl_set *inspected = isl_set_empty(sets_space(builder->isl, builder->region->parameter_count, 1));
  for (int p = 0; p < peaks.count; p++)
    inspected = isl_set_union(inspected, ceiling_set(builder, peaks.items[p].ceilings[0]));
  forbid_values(builder, where_not_empty(isl_set_subtract(inspected, certain_reach(builder, extent, sign))));
  return peaks;
}

RowRange rows_used(Builder *builder, const ArrayExtent *extent) {
  builder->goal = arena_format(builder->arena, "the row pointers of `%s` may be read before the nest",
                               extent->array->name);
  require_no_asserts(builder, extent->array->base.expression);
  bool had_failed = builder->failure.reason;
  Peaks lows = certain_peaks(builder, extent, -1), highs = certain_peaks(builder, extent, 1);
  RowRange range = {.first = peaks_number(builder, lows, -1, 0)};
  range.end = peaks_number(builder, highs, 1, 1);
  range.count = span_number(builder, lows, highs);
  require_at_least(builder, range.first, INT32_MIN);
  require_at_most(builder, range.end, INT32_MAX);
  if (builder->failure.reason && !had_failed) {
    builder->failure.reason = REASON_MAY_ALIAS;
    builder->failure.where = extent->uses.items[0].access->cause->where;
  }
  return range;
}

void require_rows_are_few(Builder *builder, Number rows, bool are_sorted, const Statement *busiest) {
  Number instances = instances_number(builder, busiest, bits_below(MAX_COUNTERS));
  Number cost = number_product(
      builder, number_constant(are_sorted ? INSTANCES_PER_SORTED_ROW : INSTANCES_PER_ROW), rows);
  if (instances.low >= cost.high) return;
  if (instances.high < cost.low)
    builder_fail(builder, REASON_NO_GAIN, builder->region->span,
                 "testing its rows for overlap would cost more than the nest");
  else
    builder_add_for_profit(builder,
                           build_binary(builder->arena, OP_GE, number_double_node(builder, instances),
                                        number_double_node(builder, cost)));
}

const Node *rows_loop(Builder *builder, RowRange rows, const Node *row, const Node *more, const Node *body) {
  Arena *arena = builder->arena;
  const Node *first = number_node(builder, rows.first);
  if (first->type->kind == TYPE_FLOAT) first = build_cast(arena, row->type, "long", first);
  const Node *is_inside = build_binary(arena, OP_LT, row, number_double_node(builder, rows.end));
  return build_for(arena, build_statement(arena, build_assign(arena, OP_NONE, row, first)),
                   build_and(arena, more, is_inside), build_unary(arena, OP_POST_INCREMENT, row), body);
}
