/* Two ways to test ranges for overlap: in pairs, and through a small table. */
#include "emit/guard/overlap.h"

#include "loopir/in_place.h"

#include <string.h>

enum {
  MOST_PAIRS = 4,     /* beyond these, a table is shorter */
  NAMING_SAVINGS = 24 /* the nodes that naming a size must save */
};

typedef LIST(Area) Areas;

static isl_set *where_domain(const Builder *builder, const Domain *domain) {
  return where_not_empty(isl_set_from_basic_set(domain_set(builder, domain)));
}

/* Makes the base safe to evaluate, or returns the condition under which it is safe and needed. */
static const Node *base_condition(Builder *builder, const ArrayExtent *extent) {
  const Domain *domain = extent->array->base.evaluated_in;
  if (domain) require_before_asserts(builder, extent->array->base.expression);
  if (!domain || is_known(builder, where_domain(builder, domain))) return NULL;
  builder->goal = arena_format(builder->arena, "`%s` may be evaluated before the nest", extent->array->name);
  isl_set *safe = where_domain(builder, domain);
  bool is_needed_only_there = extent->array->kind != ARRAY_ROWS;
  for (int u = 0; is_needed_only_there && u < extent->uses.count; u++) {
    isl_set *needed = where_domain(builder, extent->uses.items[u].domain);
    is_needed_only_there = isl_set_is_subset(needed, safe) == isl_bool_true;
    isl_set_free(needed);
  }
  const Node *condition = is_needed_only_there ? condition_for(builder, isl_set_copy(safe)) : NULL;
  if (!condition) require_values(builder, isl_set_copy(safe));
  isl_set_free(safe);
  return condition;
}

static const Node *size_of(Arena *arena, const Node *operand) {
  const char *pattern = operand->op == OP_DEREFERENCE ? "sizeof `0" : "sizeof @0";
  return build_form(arena, type_integer(8, false), PRECEDENCE_UNARY, pattern, NODES(operand));
}

static const Node *area_end(Builder *builder, const ArrayExtent *extent, int sign) {
  const Node *end = extent->array->rows ? ragged_row_end(builder, extent, sign) : NULL;
  return end ? end : extent_end(builder, extent, sign);
}

Area area_of(Builder *builder, const ArrayExtent *extent) {
  Arena *arena = builder->arena;
  const Array *array = extent->array;
  Area area = {extent, extent->is_written, .has_rows = array->kind == ARRAY_ROWS};
  if (is_sized_variable(array)) {
    const Node *variable = node_var(arena, array->variable);
    area.base = build_unary(arena, OP_ADDRESS, variable);
    area.from = build_int(arena, 0);
    area.to = size_of(arena, variable);
    return area;
  }
  area.condition = base_condition(builder, extent);
  if (area.has_rows) area.rows = rows_used(builder, extent);
  area.base = builder_operand(builder, area.has_rows ? array->rows->start : array->base.expression);
  area.from = area_end(builder, extent, -1);
  area.to = area_end(builder, extent, 1);
  return area;
}

Area area_row(Builder *builder, Area area, const RowCounters *row) {
  area.base = at_row(builder->arena, area.rows.rows, row, area.base);
  area.from = at_row(builder->arena, area.rows.rows, row, area.from);
  area.to = at_row(builder->arena, area.rows.rows, row, area.to);
  area.has_rows = false;
  return area;
}

void require_of_each_row(Builder *builder, const RowRange *rows, const RowCounters *row, const Node *test) {
  Arena *arena = builder->arena;
  const Node *flag = builder_flag(builder);
  Nodes stage = {0};
  declare_row_counters(builder, row, &stage);
  PUSH(arena, stage, rows_loop(builder, rows, row, flag, node_assignment(arena, flag, test)));
  builder_run(builder, stage);
}

const Node *areas_are_disjoint(Builder *builder, Area a, Area b) {
  Arena *arena = builder->arena;
  const Node *test =
      builder_call(builder, type_int(), HELPER_DISJOINT, NODES(a.base, a.from, a.to, b.base, b.from, b.to));
  const Node *are_touched = build_and(arena, a.condition, b.condition);
  return are_touched ? build_binary(arena, OP_LOGICAL_OR, build_unary(arena, OP_NOT, are_touched), test)
                     : test;
}

const Node *unless_in_place(Builder *builder, Area area, const Node *test) {
  Arena *arena = builder->arena;
  const Array *own = area.extent->array, *place = array_in_place_of(builder->region, own);
  if (!place) return test;
  const Node *bases[] = {place->base.expression, own->base.expression};
  const Type *first = bases[0]->type, *second = bases[1]->type;
  /* C compares pointers to numbers whatever their `const`, but not pointers to rows. */
  bool are_comparable = first->element->kind == TYPE_FLOAT ? type_equal(first->element, second->element)
                                                           : !strcmp(first->canonical, second->canonical);
  for (int b = 0; b < COUNT_OF(bases); b++) {
    bases[b] = builder_operand(builder, bases[b]);
    if (!are_comparable) bases[b] = build_cast(arena, type_other(), "const void *", bases[b]);
  }
  return build_binary(arena, OP_LOGICAL_OR, build_binary(arena, OP_EQ, bases[0], bases[1]), test);
}

/* Whether it can be computed ahead of all tests. An integer operation could trap or overflow there, and a
   macro must be pinned first. */
static bool is_harmless(const Node *node) {
  if (node->macro) return false;
  bool is_wrapper = node->kind == NODE_PAREN || node->is_implicit;
  if (node->type != type_double() && !is_wrapper) return node->kind == NODE_VAR || node->kind == NODE_INTEGER;
  for (int k = 0; k < node->kid_count; k++)
    if (!is_harmless(node->kids[k])) return false;
  return true;
}

/* Gives a name to each long size that several areas have. */
static void name_sizes(Builder *builder, Areas areas) {
  for (Area *area = areas.items; area < areas.items + areas.count; area++) {
    const Node *size = area->to;
    int repeats = 0;
    for (const Area *later = area + 1; later < areas.items + areas.count; later++)
      repeats += node_equal(later->to, size);
    if (repeats * (node_size(size) - 1) < NAMING_SAVINGS || !is_harmless(size)) continue;
    const Node *name = builder_name(builder, type_double(), "bytes");
    builder_declare(builder, name, arena_format(builder->arena, "const double %s", name->var->name), size);
    for (Area *user = area; user < areas.items + areas.count; user++)
      if (node_equal(user->to, size)) user->to = name;
  }
}

static bool areas_may_clash(const Area *a, const Area *b) { return may_clash(a->extent, b->extent); }

/* Returns false, having done nothing, if there are too many pairs. */
static bool test_in_pairs(Builder *builder, Areas areas) {
  int pairs = 0;
  for (int b = 1; b < areas.count; b++)
    for (int a = 0; a < b; a++) pairs += areas_may_clash(&areas.items[a], &areas.items[b]);
  if (pairs > MOST_PAIRS) return false;
  for (int b = 1; b < areas.count; b++)
    for (int a = 0; a < b; a++)
      if (areas_may_clash(&areas.items[a], &areas.items[b]))
        builder_add(builder, unless_in_place(builder, areas.items[b],
                                             areas_are_disjoint(builder, areas.items[a], areas.items[b])));
  return true;
}

static const Node *fill_slot(Builder *builder, const Node *table, int slot, Area area) {
  return builder_call(builder, type_int(), HELPER_APART,
                      NODES(table, build_int(builder->arena, slot), area.base, area.from, area.to));
}

/* Puts the area in a slot of the table, and tests it against the slots before. */
static void test_in_slot(Builder *builder, Area area, const Node *table, int slot, const Statement *busiest) {
  if (area.has_rows) {
    if (busiest) require_rows_are_few(builder, area.rows.count, busiest);
    RowCounters row = {0};
    name_row_counters(builder, &area.rows, &row);
    require_of_each_row(builder, &area.rows, &row,
                        fill_slot(builder, table, slot, area_row(builder, area, &row)));
    return;
  }
  const Node *test = unless_in_place(builder, area, fill_slot(builder, table, slot, area));
  if (area.condition) {
    const Node *zero = build_int(builder->arena, 0);
    const Node *untouched = area.is_written
                                ? fill_slot(builder, table, slot, (Area){.base = zero, zero, zero})
                                : build_int(builder->arena, 1);
    test = build_conditional(builder->arena, area.condition, test, untouched);
  }
  builder_add(builder, test);
}

static bool takes_scan(const Builder *builder, Extents extents) {
  for (const ArrayExtent *extent = extents.items; extent < extents.items + extents.count; extent++)
    if (extent->array->kind == ARRAY_ROWS ||
        extent_parameters(extent) & parameters_inspected(builder->region))
      return true;
  return false;
}

/* Each written area takes a slot of a small table; each other one is compared with those, from the last slot.
   An area that takes a scan is found only after the tests before it, which may spare that scan. */
void test_one_by_one(Builder *builder, Extents extents, const Statement *busiest) {
  Areas areas = {0};
  bool is_lazy = takes_scan(builder, extents);
  if (!is_lazy) {
    for (int e = 0; e < extents.count; e++) PUSH(builder->arena, areas, area_of(builder, &extents.items[e]));
    name_sizes(builder, areas);
    if (test_in_pairs(builder, areas)) return;
  }
  const Node *table = builder_name(builder, type_other(), "ranges");
  int slot = 0;
  for (int e = 0; e < extents.count; e++) {
    test_in_slot(builder, is_lazy ? area_of(builder, &extents.items[e]) : areas.items[e], table, slot,
                 busiest);
    slot += extents.items[e].is_written;
  }
  builder_declare(builder, table,
                  arena_format(builder->arena, "%s %s[%d]", code_helper(builder->code, HELPER_RANGE),
                               table->var->name, slot + (slot < extents.count)),
                  NULL);
}
