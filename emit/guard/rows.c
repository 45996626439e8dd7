#include "emit/guard/rows.h"

#include "ast/node.h"
#include "loopir/trips.h"

#include <isl/val.h>
#include <math.h>

/* How many statements, run as vectors, take about as long as testing one row, and as sorting it. */
enum { INSTANCES_PER_ROW = 64, INSTANCES_PER_SORTED_ROW = 256 };
enum { LOOP_WEIGHT = 16, CALL_WEIGHT = 4, PLAIN_USES = 3, MOST_STATEMENTS = 4 };

static isl_space *index_space(const Builder *builder, int depth) {
  return sets_space(builder->isl, builder->region->parameter_count, depth);
}

static isl_set *indices_on(const Builder *builder, const Domain *domain, const Subscript *indices,
                           int depth) {
  Access access = {0};
  for (int d = 0; d < depth; d++) access.subscripts[d] = indices[d];
  Region region = {.parameter_count = builder->region->parameter_count,
                   .arrays = &(Array){.dimension_count = depth}};
  return isl_set_from_basic_set(
      isl_basic_map_range(sets_access(builder->isl, &region, &(Statement){.domain = *domain}, &access)));
}

/* The entries that are as far up their table as a used one if `sign` is negative, else as far down. */
static isl_set *certain_reach(const Builder *builder, const RowStarts *rows, int sign) {
  isl_set *reach = isl_set_empty(index_space(builder, rows->depth));
  for (const TableUse *use = rows->uses; use && use < rows->uses + rows->use_count; use++) {
    Subscript indices[MAX_ROW_DEPTH];
    for (int d = 0; d < rows->depth; d++) {
      bool is_last = d == rows->depth - 1;
      indices[d] = (Subscript){use->index[d], use->index[d], !is_last || sign < 0, !is_last || sign > 0};
    }
    reach = isl_set_union(reach, indices_on(builder, &use->domain, indices, rows->depth));
  }
  return isl_set_coalesce(reach);
}

/* The indices that the peaks of one dimension allow. */
static isl_set *side_of_box(const Builder *builder, Peaks peaks, int sign) {
  isl_set *values = isl_set_empty(index_space(builder, 1));
  for (int p = 0; p < peaks.count; p++)
    values = isl_set_union(values, ceiling_set(builder, peaks.items[p].ceilings[0]));
  return sign > 0 ? values : isl_set_neg(values);
}

static bool repeats_indices(const ArrayExtent *extent, int index) {
  const Use *use = &extent->uses.items[index];
  for (const Use *earlier = extent->uses.items; earlier < use; earlier++) {
    bool is_same = domains_are_equal(earlier->domain, use->domain);
    for (int d = 0; d < extent->first; d++) {
      const Subscript *a = &earlier->access->subscripts[d], *b = &use->access->subscripts[d];
      is_same &= subscript_is_exact(a) && subscript_is_exact(b) && affine_equal(&a->low, &b->low);
    }
    if (is_same) return true;
  }
  return false;
}

static isl_set *needed_rows(const Builder *builder, const ArrayExtent *extent) {
  isl_set *rows = isl_set_empty(index_space(builder, extent->first));
  for (int u = 0; u < extent->uses.count; u++) {
    const Use *use = &extent->uses.items[u];
    if (!repeats_indices(extent, u))
      rows = isl_set_union(rows, indices_on(builder, use->domain, use->access->subscripts, extent->first));
  }
  return isl_set_intersect_params(
      rows, isl_set_from_basic_set(isl_basic_set_params(isl_basic_set_copy(builder->known))));
}

/* Where only every second plane is used, say, adds the test for that to `range`, and returns those planes
   with all rows. Borrows `rows`. */
static isl_set *planes_in_step(Builder *builder, isl_set *rows, RowRange *range) {
  isl_stride_info *info = isl_set_get_stride_info(rows, 0);
  isl_val *stride = isl_stride_info_get_stride(info);
  isl_aff *offset = isl_stride_info_get_offset(info);
  isl_stride_info_free(info);
  Affine start;
  int64_t step = isl_val_get_num_si(stride);
  isl_set *planes = isl_set_universe(isl_set_get_space(rows));
  if (step > 1 && sets_read_affine(offset, &start) && affine_is_constant(&start)) {
    Affine distance = affine_counter(0);
    distance.constant = -start.constant;
    isl_space *space = isl_set_get_space(rows);
    isl_aff *rest = isl_aff_mod_val(sets_affine(space, &distance), isl_val_copy(stride));
    planes = isl_set_intersect(planes, isl_set_from_basic_set(isl_aff_zero_basic_set(rest)));
    isl_space_free(space);
    Arena *arena = builder->arena;
    const Node *plane = node_var(arena, range->rows->counters[0]);
    if (start.constant) plane = build_binary(arena, OP_SUB, plane, build_int(arena, start.constant));
    range->is_used = build_binary(arena, OP_EQ, build_binary(arena, OP_REM, plane, build_int(arena, step)),
                                  build_int(arena, 0));
  }
  isl_val_free(stride);
  isl_aff_free(offset);
  return planes;
}

/* A stencil leaves out the edges of its box, and a flag its ends. A table may be missing or shorter there.
   Takes `box`. */
static void require_used_rows(Builder *builder, const ArrayExtent *extent, isl_set *box, RowRange *range) {
  isl_set *safe =
      isl_set_intersect(certain_reach(builder, range->rows, -1), certain_reach(builder, range->rows, 1));
  isl_set *unsafe = where_not_empty(isl_set_subtract(isl_set_copy(box), isl_set_copy(safe)));
  if (is_known(builder, isl_set_complement(unsafe))) {
    isl_set_free(safe);
    isl_set_free(box);
    return;
  }
  isl_set *needed = needed_rows(builder, extent), *planes = planes_in_step(builder, needed, range);
  needed = isl_set_coalesce(isl_set_remove_divs(needed));
  forbid_values(builder,
                where_not_empty(isl_set_subtract(isl_set_intersect(planes, isl_set_copy(needed)), safe)));
  range->is_used =
      build_and(builder->arena, range->is_used, row_condition(builder, range->rows, needed, box));
}

/* Whether one test of the whole range would rule out some setting of a flag that the nest looks at. */
static bool has_optional_use(const ArrayExtent *extent) {
  for (int u = 0; u < extent->uses.count; u++)
    if (domain_is_optional(extent->uses.items[u].domain)) return true;
  return false;
}

/* Both ends are used, unless the first lies after the last. */
static RowRange scanned_rows(Builder *builder, const RowStarts *rows) {
  Linear first = linear_from_affine(&rows->first), end = linear_from_affine(&rows->last);
  end.constant++;
  RowRange range = {rows, {number_linear(builder, &first)}, {number_linear(builder, &end)}};
  require_at_least(builder, range.first[0], INT32_MIN);
  require_at_most(builder, range.end[0], INT32_MAX);
  Linear count = linear_add(end, -1, first);
  range.count = number_extreme(builder, 1, number_linear(builder, &count), number_constant(0));
  return range;
}

RowRange rows_used(Builder *builder, const ArrayExtent *extent) {
  const RowStarts *rows = extent->array->rows;
  builder->goal = arena_format(builder->arena, "the row pointers of `%s` may be read before the nest",
                               extent->array->name);
  require_no_asserts(builder, extent->array->base.expression);
  if (rows->is_scanned) return scanned_rows(builder, rows);
  bool had_failed = builder->failure.reason;
  bool is_whole = rows->has_table && rows->depth == 1 && !has_optional_use(extent);
  RowRange range = {rows, .count = number_constant(1)};
  isl_set *box = isl_set_universe(index_space(builder, 0));
  for (int d = 0; d < rows->depth; d++) {
    Peaks peaks[2];
    isl_set *values = isl_set_universe(index_space(builder, 1));
    for (int sign = -1; sign <= 1; sign += 2) {
      isl_set *side = side_of_box(builder, peaks[sign > 0] = extent_peaks(builder, extent, d, sign), sign);
      if (is_whole)
        forbid_values(builder, where_not_empty(
                                   isl_set_subtract(isl_set_copy(side), certain_reach(builder, rows, sign))));
      values = isl_set_intersect(values, side);
    }
    box = isl_set_flat_product(box, values);
    range.first[d] = peaks_number(builder, peaks[0], -1, 0);
    range.end[d] = peaks_number(builder, peaks[1], 1, 1);
    Number count = span_number(builder, peaks[0], peaks[1]);
    if (count.low < 0 && !is_whole) count = number_extreme(builder, 1, count, number_constant(0));
    range.count = number_product(builder, range.count, count);
    require_at_least(builder, range.first[d], INT32_MIN);
    require_at_most(builder, range.end[d], INT32_MAX);
  }
  if (rows->has_table && !is_whole && !builder->failure.reason)
    require_used_rows(builder, extent, isl_set_copy(box), &range);
  isl_set_free(box);
  if (builder->failure.reason && !had_failed) {
    builder->failure.reason = REASON_MAY_ALIAS;
    builder->failure.where = extent->uses.items[0].access->cause->where;
  }
  return range;
}

/* How many plain statements one instance is guessed to be worth, for its own loops and calls. */
static double weight_of(const Node *node, int call_depth) {
  if (!node) return 1;
  double weight = 1;
  if (node->kind == NODE_CALL)
    weight =
        node->function->body && call_depth ? weight_of(node->function->body, call_depth - 1) : CALL_WEIGHT;
  for (int k = 0; k < node->kid_count; k++) weight = fmax(weight, weight_of(node->kids[k], call_depth));
  return node_is_loop(node) ? LOOP_WEIGHT * weight : weight;
}

/* The same for all that runs in the loop of `busiest` and those beside it, by its uses of rows. */
static double weight_beside(const Region *region, const Statement *busiest) {
  int uses = 0;
  double weight = 1;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++) {
    if (!s->loop || !busiest->loop || s->loop->parent != busiest->loop->parent) continue;
    weight = fmax(weight, weight_of(s->body, 1));
    for (int a = 0; a < s->access_count; a++) uses += region->arrays[s->accesses[a].array].kind == ARRAY_ROWS;
  }
  return weight * fmin(fmax(1, uses / (double)PLAIN_USES), MOST_STATEMENTS);
}

/* The test that the nest has `per_row` statements' worth of work for each row; or 0 or 1, if that is known.
 */
static const Node *enough_for_rows(Builder *builder, Number rows, double per_row, const Statement *busiest) {
  Number instances = instances_number(builder, busiest, bits_below(MAX_COUNTERS));
  Number cost = number_product(
      builder, number_constant(floor(per_row / weight_beside(builder->region, busiest))), rows);
  if (instances.low >= cost.high || !cost.high) return build_int(builder->arena, 1);
  if (instances.high < cost.low) return build_int(builder->arena, 0);
  return build_binary(builder->arena, OP_GE, number_double_node(builder, instances),
                      number_double_node(builder, cost));
}

void require_rows_are_few(Builder *builder, Number rows, const Statement *busiest) {
  const Node *test =
      enough_for_rows(builder, rows, INSTANCES_PER_ROW / (builder->has_narrow_vectors ? 2.0 : 1), busiest);
  if (test->kind != NODE_INTEGER)
    builder_add_for_profit(builder, test);
  else if (!test->value)
    builder_fail(builder, REASON_NO_GAIN, builder->region->span,
                 "testing its rows for overlap would cost more than the nest");
}

const Node *sorting_condition(Builder *builder, Number rows, const Statement *busiest) {
  const Node *test = enough_for_rows(builder, rows, INSTANCES_PER_SORTED_ROW, busiest);
  return test->kind == NODE_INTEGER && test->value
             ? test
             : builder_call(builder, type_int(), HELPER_PAYS, NODES(test));
}

/* Rows behind one table take the inner counter, as the rows of a plane do. */
static int counter_index(const RowStarts *rows, int dimension) {
  return MAX_ROW_DEPTH - rows->depth + dimension;
}

void name_row_counters(Builder *builder, const RowRange *range, RowCounters *counters) {
  static const char *const WISHES[MAX_ROW_DEPTH] = {"plane", "row"};
  for (int c = counter_index(range->rows, 0); c < MAX_ROW_DEPTH; c++)
    if (!counters->at[c]) counters->at[c] = builder_name(builder, type_integer(8, true), WISHES[c]);
}

void declare_row_counters(Builder *builder, const RowCounters *counters, Nodes *statements) {
  Arena *arena = builder->arena;
  for (int c = 0; c < MAX_ROW_DEPTH; c++) {
    const Node *name = counters->at[c];
    if (name)
      PUSH(arena, *statements,
           build_declaration(arena, name, arena_format(arena, "long %s", name->var->name), NULL));
  }
}

const Node *at_row(Arena *arena, const RowStarts *rows, const RowCounters *counters, const Node *node) {
  for (int d = 0; d < rows->depth; d++)
    node = node_substitute(arena, node, rows->counters[d], counters->at[counter_index(rows, d)]);
  return node;
}

const Node *rows_loop(Builder *builder, const RowRange *range, const RowCounters *counters, const Node *more,
                      const Node *body) {
  Arena *arena = builder->arena;
  if (range->is_used)
    body = build_if(arena, at_row(arena, range->rows, counters, range->is_used), body, NULL);
  for (int d = range->rows->depth - 1; d >= 0; d--) {
    const Node *row = counters->at[counter_index(range->rows, d)],
               *first = number_node(builder, range->first[d]);
    if (first->type->kind == TYPE_FLOAT) first = build_cast(arena, row->type, "long", first);
    const Node *is_inside = build_binary(arena, OP_LT, row, number_double_node(builder, range->end[d]));
    body = build_for(arena, build_statement(arena, build_assign(arena, OP_NONE, row, first)),
                     build_and(arena, more, is_inside), build_unary(arena, OP_POST_INCREMENT, row), body);
  }
  return body;
}
