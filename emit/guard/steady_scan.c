/* Tests that the nest's own stores leave alone what tells a scan how far to read. Their types are no excuse.
 */
#include "emit/guard/overlap.h"

#include "ast/parts.h"
#include "loopir/lift/lift.h"

static bool is_floating(const Type *type) {
  return type && (type->kind == TYPE_FLOAT || type->kind == TYPE_COMPLEX);
}

static bool find_floating(const Node *node, void *found) {
  *(bool *)found |= is_floating(node->type);
  return true;
}

static bool has_floating_parameter(const Region *region) {
  bool found = false;
  for (int p = 0; p < region->parameter_count; p++)
    node_visit(region->parameters[p].value.expression, find_floating, &found);
  return found;
}

/* Whether the array may hold a bound or a base of a scan: at a fixed place, or as the result of an earlier
 * one. */
static bool may_steer_scan(const Builder *builder, const ArrayExtent *extent, Bits pending) {
  const Region *region = builder->region;
  for (const Inspection *done = region->inspections; done < region->inspections + region->inspection_count;
       done++)
    if (done->scan ? bits_has(done->steering, (int)(extent->array - region->arrays))
                   : !bits_has(pending, done->parameter) &&
                         node_equal(done->element->kids[0], extent->array->base.expression))
      return true;
  for (int u = 0; u < extent->uses.count; u++) {
    const Access *access = extent->uses.items[u].access;
    bool is_fixed = !is_floating(access->type) || has_floating_parameter(region);
    for (int d = 0; d < extent->array->dimension_count; d++) {
      const Subscript *subscript = &access->subscripts[d];
      is_fixed &= subscript->has_low && subscript->has_high && !affine_counters(&subscript->low) &&
                  !(affine_parameters(&subscript->low) & parameters_inspected(region));
    }
    if (is_fixed) return true;
  }
  return false;
}

/* Whether the guard loads through the pointers in this table: to the rows of a plane, or in a scan. */
static bool is_followed_table(const Region *region, const Array *table) {
  if (table->kind > ARRAY_VARIABLE) return false;
  for (const Array *array = region->arrays; array < region->arrays + region->array_count; array++) {
    if (!array->rows || !array->rows->has_table ||
        !node_equal(array->base.expression, table->base.expression))
      continue;
    if (array->rows->depth > 1) return true;
    for (int i = 0; i < region->inspection_count; i++)
      if (node_has_equal_part(region->inspections[i].scan, table->base.expression)) return true;
  }
  return false;
}

static bool find_load(const Node *node, void *found) {
  *(bool *)found |= node->kind == NODE_INDEX || node->kind == NODE_MEMBER || node->kind == NODE_CALL ||
                    node->kind == NODE_UNKNOWN || node->op == OP_DEREFERENCE;
  return true;
}

static bool may_read(const Node *expression, const Array *array) {
  bool loads = array->variable && node_mentions(expression, array->variable);
  if (expression) node_visit(expression, find_load, &loads);
  return loads;
}

/* Whether a size, a base or a finished scan could come from the array at all. */
static bool may_feed_guard(const Region *region, const Array *array, Bits pending) {
  bool feeds = parameters_inspected(region) & ~pending;
  for (int i = 0; i < region->inspection_count; i++) feeds |= region->inspections[i].steering != 0;
  for (int p = 0; p < region->parameter_count; p++)
    feeds |= may_read(region->parameters[p].value.expression, array);
  for (const Array *other = region->arrays; other < region->arrays + region->array_count; other++)
    feeds |= other->kind != ARRAY_VARIABLE && may_read(other->base.expression, array);
  return feeds;
}

static const Use *first_store(const ArrayExtent *extent) {
  const Use *use = extent->uses.items;
  while (!use->access->writes) use++;
  return use;
}

/* Whether each iteration of one upward loop stores to the next row of every table, in the order of the text.
 */
static bool move_together(Extents tables) {
  const Use *model = first_store(tables.items);
  const Affine *row = &model->access->subscripts[0].low;
  if (affine_counters(row) != bit(0) || row->counter[0] != 1) return false;
  const SourceLoop *loop = statement_loop(model->statement, 0);
  for (const ArrayExtent *table = tables.items; table < tables.items + tables.count; table++)
    for (const Use *use = table->uses.items; use < table->uses.items + table->uses.count; use++) {
      if (table->first != tables.items->first || statement_loop(use->statement, 0) != loop) return false;
      for (int d = 0; d < table->first; d++) {
        const Subscript *own = &use->access->subscripts[d];
        if (!subscript_is_exact(own) || !affine_equal(&own->low, &model->access->subscripts[d].low))
          return false;
      }
      if (use->access->writes && !(use->access->is_certain && domains_are_equal(use->domain, model->domain)))
        return false;
    }
  return !loop->is_downward;
}

static bool may_test_in_step(Extents stores, Bits pending) {
  for (const ArrayExtent *store = stores.items; store < stores.items + stores.count; store++)
    if (store->array->kind != ARRAY_ROWS || extent_parameters(store) & pending) return false;
  return stores.count == 1 || move_together(stores);
}

/* Tests each written row against the bounds before it reads the pointer to the next. The original reads the
   first row that hits one, so the table reaches that far. */
static void test_rows_in_step(Builder *builder, Extents tables, Extents bounds) {
  const Region *region = builder->region;
  const Node *test = NULL;
  RowCounters row = {0};
  RowRange range = {0};
  require_strides(builder, tables);
  require_strides(builder, bounds);
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const ArrayExtent *table = tables.items; table < tables.items + tables.count; table++) {
      if (first_store(table)->statement != s) continue;
      Area rows = area_of(builder, table);
      if (!test) range = rows.rows;
      name_row_counters(builder, &range, &row);
      for (int b = 0; b < bounds.count; b++)
        test = build_and(
            builder->arena, test,
            areas_are_disjoint(builder, area_row(builder, rows, &row), area_of(builder, &bounds.items[b])));
    }
  require_at_least(builder, range.first[0], 0);
  require_of_each_row(builder, &range, &row, test);
}

static int count_uses(Extents extents) {
  int count = 0;
  for (int e = 0; e < extents.count; e++) count += extents.items[e].uses.count;
  return count;
}

static int count_stores(const ArrayExtent *extent) {
  int count = 0;
  for (int u = 0; u < extent->uses.count; u++) count += extent->uses.items[u].access->writes;
  return count;
}

static bool stores_pointers(const ArrayExtent *extent) {
  for (const Use *use = extent->uses.items; use < extent->uses.items + extent->uses.count; use++)
    if (use->access->writes && use->access->type->kind != TYPE_INTEGER && !is_floating(use->access->type))
      return true;
  return false;
}

static bool has_scanned_stores(Builder *builder, const ArrayExtent *extent, Bits pending) {
  ArrayExtent known = extent_without(builder, extent, pending);
  return extent->array->kind == ARRAY_ROWS || count_stores(&known) < count_stores(extent);
}

/* For the stores whose range only a scan can tell: they could lower its bound, and it would read too far. */
static void require_sparing_stores(Builder *builder, Extents all, Bits pending) {
  Extents stores = {0}, bounds = {0};
  bool may_set_pointers = false;
  for (const ArrayExtent *extent = all.items; extent < all.items + all.count; extent++) {
    if (!extent->is_written || !has_scanned_stores(builder, extent, pending)) continue;
    PUSH(builder->arena, stores, *extent);
    may_set_pointers |= stores_pointers(extent);
  }
  for (const ArrayExtent *extent = all.items; stores.count && extent < all.items + all.count; extent++) {
    ArrayExtent known = extent_without(builder, extent, pending);
    if (!known.uses.count || has_scanned_stores(builder, extent, pending)) continue;
    if ((may_steer_scan(builder, &known, pending) &&
         may_feed_guard(builder->region, extent->array, pending)) ||
        (may_set_pointers && is_followed_table(builder->region, extent->array)))
      PUSH(builder->arena, bounds, known);
  }
  if (!stores.count || !bounds.count || builder->failure.reason) return;
  if (may_test_in_step(stores, pending)) {
    if (count_uses(bounds) > builder->spared_count) test_rows_in_step(builder, stores, bounds);
    builder->spared_count = count_uses(bounds);
    return;
  }
  const Access *store = culprit_of(stores.items);
  builder_fail(builder, REASON_MAY_ALIAS, store->cause->where,
               arena_format(builder->arena, "%s may change %s, so its range cannot be found beforehand",
                            access_describe(builder->arena, builder->region, store),
                            access_describe(builder->arena, builder->region, culprit_of(bounds.items))));
}

void require_steady_scan(Builder *builder, Bits pending) {
  if (builder->region->options && builder->region->options->assume_no_alias) return;
  Extents all = extents_to_test(builder), extents = {0};
  bool has_store = false, has_bound = false;
  for (const ArrayExtent *extent = all.items; extent < all.items + all.count && !builder->failure.reason;
       extent++) {
    ArrayExtent known = extent_without(builder, extent, pending);
    if (extent->array->kind == ARRAY_ROWS || !known.uses.count) continue;
    bool steers =
        may_steer_scan(builder, &known, pending) || is_followed_table(builder->region, extent->array);
    if (!known.is_written && !steers) continue;
    PUSH(builder->arena, extents, known);
    has_store |= known.is_written;
    has_bound |= steers;
  }
  const char *goal = builder->goal;
  if (has_store && has_bound && extents.count >= 2 && count_uses(extents) > builder->steadied_count) {
    builder->steadied_count = count_uses(extents);
    require_strides(builder, extents);
    test_one_by_one(builder, extents, NULL);
  }
  require_sparing_stores(builder, all, pending);
  builder->goal = goal;
}
