/* Tests that no written array shares a byte with another array. */
#include "emit/guard/rows.h"

#include "ast/node.h"
#include "ast/print.h"
#include "loopir/lift/lift.h"

/* Bytes at one base, or in each row of a table. */
typedef struct {
  bool is_written;
  const char *base, *extent;
  const char *condition; /* without which the base must not be evaluated and nothing is touched; or NULL */
  bool has_rows;
  RowRange rows;
} Area;

typedef LIST(ArrayExtent) Shapes;
typedef LIST(Area) Areas;

static bool is_exempt(const ArrayExtent *extent) {
  const Array *array = extent->array;
  if (!extent->uses.count || array->is_temporary || array->is_unaliased) return true;
  /* A restrict table says nothing about its rows. */
  if (array->kind != ARRAY_VARIABLE) return array->is_restrict && array->kind != ARRAY_ROWS;
  return array->variable->is_register || (type_is_read_only(array->variable->type) && !extent->is_written);
}

static bool is_distinct_variable(const Array *array) {
  return array->kind == ARRAY_VARIABLE && !array->variable->may_be_alias;
}

static bool may_clash(const ArrayExtent *a, const ArrayExtent *b) {
  if (!a->is_written && !b->is_written) return false;
  if (a->array == b->array) return a->array->kind == ARRAY_ROWS;
  return !is_distinct_variable(a->array) || !is_distinct_variable(b->array);
}

/* A variable that `sizeof` can measure. */
static bool is_sized_variable(const Array *array) {
  if (array->kind != ARRAY_VARIABLE) return false;
  return array->variable->type->size > 0 || array->variable->storage == STORAGE_LOCAL;
}

static bool is_unbounded(const ArrayExtent *extent) {
  return !is_sized_variable(extent->array) && !extent_has_limit(extent, -1) && !extent_has_limit(extent, 1);
}

/* The access that a message names. */
static const Access *culprit_of(const ArrayExtent *extent) {
  for (int u = 0; u < extent->uses.count; u++) {
    const Use *use = &extent->uses.items[u];
    for (int d = extent->first; d < extent->array->dimension_count; d++)
      if (!extent_subscript(extent, use, d, -1) || !extent_subscript(extent, use, d, 1)) return use->access;
  }
  for (int u = 0; u < extent->uses.count; u++)
    if (extent->uses.items[u].access->writes) return extent->uses.items[u].access;
  return extent->uses.items[0].access;
}

static void fail_unbounded(Builder *builder, const ArrayExtent *unbounded, const ArrayExtent *other) {
  if (builder->failure.reason) return;
  Arena *arena = builder->arena;
  const Access *culprit = culprit_of(unbounded), *partner = culprit_of(other);
  const char *trouble = unbounded->array->kind == ARRAY_ANYWHERE
                            ? "goes through a pointer that changes in the loop"
                            : "has a subscript whose range is not known beforehand";
  builder_fail(
      builder, REASON_MAY_ALIAS, culprit->cause->where,
      arena_format(arena, "%s %s, so it may overlap %s", access_describe(arena, builder->region, culprit),
                   trouble,
                   other == unbounded ? "another row" : access_describe(arena, builder->region, partner)));
  builder->failure.other = partner->cause->where;
}

/* Cheap tests come first: they may spare a scan, and they show that its bounds hold. */
typedef enum { RANK_WRITTEN, RANK_READ, RANK_ROWS, RANK_INSPECTED, RANK_COUNT } Rank;

static Rank rank_of(const Builder *builder, const ArrayExtent *extent) {
  if (extent->is_written) return RANK_WRITTEN;
  if (extent_parameters(extent) & parameters_inspected(builder->region)) return RANK_INSPECTED;
  return extent->array->kind == ARRAY_ROWS ? RANK_ROWS : RANK_READ;
}

/* The arrays that have a partner to be tested against, by rank. */
static Shapes shapes_to_test(Builder *builder) {
  Shapes all = {0}, tested = {0};
  for (int a = 0; a < builder->region->array_count; a++) {
    ArrayExtent extent = array_extent_of(builder, a);
    if (!is_exempt(&extent)) PUSH(builder->arena, all, extent);
  }
  for (Rank rank = RANK_WRITTEN; rank < RANK_COUNT; rank++)
    for (int a = 0; a < all.count; a++) {
      const ArrayExtent *extent = &all.items[a], *partner = NULL;
      if (rank != rank_of(builder, extent)) continue;
      for (int b = 0; b < all.count; b++)
        if (may_clash(extent, &all.items[b]) && (!partner || partner == extent)) partner = &all.items[b];
      if (!partner) continue;
      if (is_unbounded(extent)) fail_unbounded(builder, extent, partner);
      PUSH(builder->arena, tested, *extent);
    }
  return tested;
}

static isl_set *where_domain(const Builder *builder, const Domain *domain) {
  return where_not_empty(isl_set_from_basic_set(domain_set(builder, domain)));
}

/* Makes the base safe to evaluate, or returns the condition under which it is safe and needed. */
static const char *base_condition(Builder *builder, const ArrayExtent *extent) {
  const Domain *domain = extent->array->base.evaluated_in;
  if (!domain || is_known(builder, where_domain(builder, domain))) return NULL;
  builder->goal = arena_format(builder->arena, "`%s` may be evaluated before the nest", extent->array->name);
  isl_set *safe = where_domain(builder, domain);
  bool is_needed_only_there = extent->array->kind != ARRAY_ROWS;
  for (int u = 0; is_needed_only_there && u < extent->uses.count; u++) {
    isl_set *needed = where_domain(builder, extent->uses.items[u].domain);
    is_needed_only_there = isl_set_is_subset(needed, safe) == isl_bool_true;
    isl_set_free(needed);
  }
  const char *condition = is_needed_only_there ? condition_for(builder, isl_set_copy(safe)) : NULL;
  if (!condition) require_values(builder, isl_set_copy(safe));
  isl_set_free(safe);
  return condition;
}

static Area area_of(Builder *builder, const ArrayExtent *extent) {
  const Array *array = extent->array;
  Area area = {.is_written = extent->is_written, .has_rows = array->kind == ARRAY_ROWS};
  if (is_sized_variable(array)) {
    area.base = arena_format(builder->arena, "&%s", array->variable->name);
    area.extent = arena_format(builder->arena, "0, sizeof %s", array->variable->name);
    return area;
  }
  area.condition = base_condition(builder, extent);
  if (area.has_rows) area.rows = rows_used(builder, extent);
  area.base = builder_operand(builder, array->base.expression);
  area.extent = extent_text(builder, extent);
  return area;
}

static bool table_is_an_array(const Region *region, const Array *rows) {
  for (int a = 0; a < region->array_count; a++) {
    const Array *array = &region->arrays[a];
    if ((array->kind == ARRAY_MEMORY || array->kind == ARRAY_VARIABLE) && array->base.expression &&
        node_equal(array->base.expression, rows->base.expression))
      return true;
  }
  return false;
}

static Area table_area(Builder *builder, const Area *rows) {
  Number size = {FORM_OPERAND, arena_format(builder->arena, "sizeof *%s", rows->base), .low = 1, .high = 16};
  const char *from = number_text(builder, number_product(builder, size, rows->rows.first));
  const char *to = number_text(builder, number_product(builder, size, rows->rows.end));
  return (Area){.base = rows->base, .extent = arena_format(builder->arena, "%s, %s", from, to)};
}

/* The array's own area, and for rows that of their table, unless it is an array in its own right. */
static void add_areas(Builder *builder, const ArrayExtent *extent, Areas *areas) {
  Area area = area_of(builder, extent);
  if (area.has_rows && !table_is_an_array(builder->region, extent->array))
    PUSH(builder->arena, *areas, table_area(builder, &area));
  PUSH(builder->arena, *areas, area);
}

static const char *row_loop(Builder *builder, const Area *area, const char *row, const char *flag) {
  const char *first = number_text(builder, area->rows.first);
  return arena_format(builder->arena,
                      area->rows.first.is_double || area->rows.first.is_negated
                          ? "for (%s = (long)(%s); %s%s%s < %s; %s++)"
                          : "for (%s = %s; %s%s%s < %s; %s++)",
                      row, first, flag ? flag : "", flag ? " && " : "", row,
                      number_double_text(builder, area->rows.end), row);
}

static void test_area(Builder *builder, const Area *area, const char *table, int slot,
                      const Statement *busiest) {
  Arena *arena = builder->arena;
  const char *call = arena_format(arena, "%s(%s, %d", code_helper(builder->code, HELPER_APART), table, slot);
  if (area->has_rows) {
    if (busiest) require_rows_are_few(builder, area->rows.count, busiest);
    Code code = builder_statements(builder);
    const char *row = names_fresh(code.names, "row"), *flag = builder_flag(builder);
    code_line(&code, "long %s;\n%s", row, row_loop(builder, area, row, flag));
    code_line(&code, "\t%s = %s, %s[%s], %s);", flag, call, area->base, row, area->extent);
    builder_run(builder, &code);
    return;
  }
  const char *test = arena_format(arena, "%s, %s, %s)", call, area->base, area->extent);
  if (area->condition)
    test = arena_format(arena, "(%s ? %s : %s)", area->condition, test,
                        area->is_written ? arena_format(arena, "%s, 0, 0, 0)", call) : "1");
  builder_add(builder, test);
}

/* Each written area takes a slot of a small table; each other one is compared with those, from the last slot.
 */
static void test_one_by_one(Builder *builder, Shapes extents, const Statement *busiest) {
  const char *table = names_fresh(builder->code->names, "ranges");
  int slot = 0;
  for (int s = 0; s < extents.count; s++) {
    Areas areas = {0};
    add_areas(builder, &extents.items[s], &areas);
    for (int a = 0; a < areas.count; a++) test_area(builder, &areas.items[a], table, slot, busiest);
    slot += extents.items[s].is_written;
  }
  builder_declare(builder,
                  arena_format(builder->arena, "%s %s[%d];", code_helper(builder->code, HELPER_RANGE), table,
                               slot + (slot < extents.count)));
}

static void note_area(Builder *builder, Code *code, const Area *area, const char *next, const char *row) {
  const char *base = area->has_rows ? arena_format(code->arena, "%s[%s]", area->base, row) : area->base;
  const char *head = "";
  if (area->has_rows) head = arena_format(code->arena, "%s\n\t", row_loop(builder, area, row, NULL));
  if (area->condition) head = arena_format(code->arena, "if (%s)\n\t", area->condition);
  code_line(code, "%s%s(%s++, %d, %s, %s);", head, code_helper(code, HELPER_NOTE), next, area->is_written,
            base, area->extent);
}

/* Written rows are too many for a small table, so all areas go to one on the heap, which is sorted. */
static void test_by_sorting(Builder *builder, Shapes extents, const Statement *busiest) {
  Areas areas = {0};
  for (int s = 0; s < extents.count; s++) add_areas(builder, &extents.items[s], &areas);
  Number *counts = NEW_ARRAY(builder->arena, Number, areas.count);
  for (int a = 0; a < areas.count; a++)
    counts[a] = areas.items[a].has_rows ? areas.items[a].rows.count : number_constant(1);
  Number count = number_sum(builder, counts, areas.count);
  if (busiest) require_rows_are_few(builder, count, busiest);

  Code code = builder_statements(builder);
  const char *type = code_helper(&code, HELPER_RANGE), *flag = builder_flag(builder);
  const char *table = names_fresh(code.names, "ranges"), *next = names_fresh(code.names, "next");
  const char *row = names_fresh(code.names, "row");
  code_line(&code, "%s *%s = (%s *)%s(sizeof *%s * (%s));", type, table, type,
            code_helper(&code, HELPER_ALLOCATE), table, number_double_text(builder, count));
  code_line(&code, "%s = 0;", flag);
  code_open(&code, "if (%s)", table);
  code_line(&code, "%s *%s = %s;\nlong %s;", type, next, table, row);
  for (int a = 0; a < areas.count; a++) note_area(builder, &code, &areas.items[a], next, row);
  code_line(&code, "%s = %s(%s, %s);", flag, code_helper(&code, HELPER_ALL_APART), table, next);
  code_line(&code, "%s(%s);", code_helper(&code, HELPER_RELEASE), table);
  code_close(&code);
  builder_run(builder, &code);
}

static void require_strides(Builder *builder, Shapes extents) {
  for (int s = 0; s < extents.count; s++) {
    const ArrayExtent *extent = &extents.items[s];
    builder->goal = arena_format(builder->arena, "the strides of `%s` are positive", extent->array->name);
    if (!is_sized_variable(extent->array)) require_forward_strides(builder, extent);
  }
}

/* Whether the array may hold a bound or a base of a scan: at a fixed place, or as the result of an earlier
 * one. */
static bool may_steer_scan(const Builder *builder, const ArrayExtent *extent, Bits pending) {
  const Region *region = builder->region;
  for (const Inspection *done = region->inspections; done < region->inspections + region->inspection_count;
       done++)
    if (!bits_has(pending, done->parameter) &&
        node_equal(done->element->kids[0], extent->array->base.expression))
      return true;
  for (int u = 0; u < extent->uses.count; u++) {
    const Access *access = extent->uses.items[u].access;
    bool is_fixed = !access->type || (access->type->kind != TYPE_FLOAT && access->type->kind != TYPE_COMPLEX);
    for (int d = 0; d < extent->array->dimension_count; d++) {
      const Subscript *subscript = &access->subscripts[d];
      is_fixed &= subscript->has_low && subscript->has_high && !affine_counters(&subscript->low) &&
                  !(affine_parameters(&subscript->low) & parameters_inspected(region));
    }
    if (is_fixed) return true;
  }
  return false;
}

/* C lets no store of a floating-point value change an integer or a pointer. */
static bool may_store_bound(const ArrayExtent *extent) {
  for (int u = 0; u < extent->uses.count; u++) {
    const Access *access = extent->uses.items[u].access;
    if (access->writes &&
        (!access->type || (access->type->kind != TYPE_FLOAT && access->type->kind != TYPE_COMPLEX)))
      return true;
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
  for (int p = 0; p < region->parameter_count; p++)
    feeds |= may_read(region->parameters[p].value.expression, array);
  for (const Array *other = region->arrays; other < region->arrays + region->array_count; other++)
    feeds |= other->kind != ARRAY_VARIABLE && may_read(other->base.expression, array);
  return feeds;
}

/* Tests each written row against the bounds before it reads the pointer to the next. The original reads the
   first row that hits one, so the table reaches that far. */
static void test_rows_in_step(Builder *builder, const ArrayExtent *rows, Shapes bounds) {
  const char *table = names_fresh(builder->code->names, "bounds");
  builder_declare(builder, arena_format(builder->arena, "%s %s[%d];",
                                        code_helper(builder->code, HELPER_RANGE), table, bounds.count + 1));
  for (int b = 0; b < bounds.count; b++) {
    Area area = area_of(builder, &bounds.items[b]);
    /* Each fills the first slot of its own part of the table, so that they may overlap one another. */
    area.is_written = true;
    test_area(builder, &area, arena_format(builder->arena, "%s + %d", table, b), 0, NULL);
  }
  Area area = area_of(builder, rows);
  require_at_least(builder, area.rows.first, 0);
  test_area(builder, &area, table, bounds.count, NULL);
}

/* For the stores whose range only a scan can tell: they could lower its bound, and it would read too far. */
static void require_sparing_stores(Builder *builder, Shapes all, Bits pending) {
  Shapes stores = {0}, bounds = {0};
  for (const ArrayExtent *extent = all.items; extent < all.items + all.count; extent++) {
    bool is_scanned = extent->array->kind == ARRAY_ROWS || extent_parameters(extent) & pending;
    if (is_scanned && may_store_bound(extent)) PUSH(builder->arena, stores, *extent);
    if (!is_scanned && may_steer_scan(builder, extent, pending) &&
        may_feed_guard(builder->region, extent->array, pending))
      PUSH(builder->arena, bounds, *extent);
  }
  if (!stores.count || !bounds.count || builder->failure.reason) return;
  if (stores.count == 1 && !pending) {
    test_rows_in_step(builder, stores.items, bounds);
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
  Shapes all = shapes_to_test(builder), extents = {0};
  bool has_store = false, has_bound = false;
  for (const ArrayExtent *extent = all.items; extent < all.items + all.count && !builder->failure.reason;
       extent++) {
    if (extent->array->kind == ARRAY_ROWS || extent_parameters(extent) & pending) continue;
    bool steers = may_steer_scan(builder, extent, pending);
    if (!extent->is_written && !steers) continue;
    PUSH(builder->arena, extents, *extent);
    has_store |= extent->is_written;
    has_bound |= steers;
  }
  const char *goal = builder->goal;
  if (has_store && has_bound && extents.count >= 2 && extents.count > builder->steadied_count) {
    builder->steadied_count = extents.count;
    require_strides(builder, extents);
    test_one_by_one(builder, extents, NULL);
  }
  require_sparing_stores(builder, all, pending);
  builder->goal = goal;
}

void require_no_overlap(Builder *builder, const Statement *busiest) {
  if (builder->region->options && builder->region->options->assume_no_alias) return;
  Shapes extents = shapes_to_test(builder);
  if (!extents.count || builder->failure.reason) return;
  bool writes_rows = false;
  for (int s = 0; s < extents.count; s++)
    writes_rows |= extents.items[s].is_written && extents.items[s].array->kind == ARRAY_ROWS;
  require_strides(builder, extents);
  if (writes_rows) require_steady_scan(builder, parameters_inspected(builder->region) & ~builder->ready);
  (writes_rows ? test_by_sorting : test_one_by_one)(builder, extents, busiest);
}
