/* The test for overlap where rows are written: all written areas are sorted in a table on the heap, and each
   area that is only read must then lie in a gap between them. */
#include "emit/guard/overlap.h"

typedef struct {
  Builder *builder;
  const Node *table, *next, *near;
  RowCounters row;
  Nodes statements;
} Sorter;

static const Node *declare_ranges(Builder *builder, const Node *name, const Node *value) {
  const char *type = code_helper(builder->code, HELPER_RANGE);
  return build_declaration(builder->arena, name,
                           arena_format(builder->arena, "%s *%s", type, name->var->name), value);
}

static const Node *set_flag(Builder *builder, const Node *value) {
  return build_statement(builder->arena, build_assign(builder->arena, OP_NONE, builder_flag(builder), value));
}

static void note_written(Sorter *sorter, Area area) {
  Builder *builder = sorter->builder;
  Arena *arena = builder->arena;
  Area one = area.has_rows ? area_row(builder, area, &sorter->row) : area;
  const Node *slot = build_unary(arena, OP_POST_INCREMENT, sorter->next);
  const Node *note = build_statement(
      arena, builder_call(builder, type_other(), HELPER_NOTE, NODES(slot, one.base, one.from, one.to)));
  if (area.has_rows) note = rows_loop(builder, &area.rows, &sorter->row, NULL, note);
  PUSH(arena, sorter->statements, area.condition ? build_if(arena, area.condition, note, NULL) : note);
}

static const Node *avoids_written(Sorter *sorter, Area area) {
  Arena *arena = sorter->builder->arena;
  const Node *test =
      builder_call(sorter->builder, type_int(), HELPER_AVOIDS,
                   NODES(sorter->table, sorter->next, build_unary(arena, OP_ADDRESS, sorter->near), area.base,
                         area.from, area.to));
  test = unless_in_place(sorter->builder, area, test);
  if (!area.condition) return test;
  return build_binary(arena, OP_LOGICAL_OR, build_unary(arena, OP_NOT, area.condition), test);
}

static Number count_areas(Builder *builder, const Area *areas, int count, bool only_written) {
  LIST(Number) counts = {0};
  for (const Area *area = areas; area < areas + count; area++)
    if (area->is_written || !only_written)
      PUSH(builder->arena, counts, area->has_rows ? area->rows.count : number_constant(1));
  return number_sum(builder, counts.items, counts.count);
}

static void add_tests(Sorter *sorter, const Area *areas, int count, const Node *sorting_pays) {
  Builder *builder = sorter->builder;
  Arena *arena = builder->arena;
  for (const Area *area = areas; area < areas + count; area++)
    if (area->is_written) note_written(sorter, *area);
  const Node *tests =
      builder_call(builder, type_int(), HELPER_ALL_APART, NODES(sorter->table, sorter->next, sorting_pays));
  for (const Area *area = areas; area < areas + count; area++)
    if (!area->is_written && !area->has_rows) tests = build_and(arena, tests, avoids_written(sorter, *area));
  PUSH(arena, sorter->statements, set_flag(builder, tests));
  for (const Area *area = areas; area < areas + count; area++) {
    if (area->is_written || !area->has_rows) continue;
    const Node *test = set_flag(builder, avoids_written(sorter, area_row(builder, *area, &sorter->row)));
    PUSH(arena, sorter->statements,
         rows_loop(builder, &area->rows, &sorter->row, builder_flag(builder), test));
  }
}

static const Node *allocation(Builder *builder, const Node *table, Number count) {
  Arena *arena = builder->arena;
  const Node *size = build_form(arena, type_integer(8, false), PRECEDENCE_UNARY, "sizeof *@0", NODES(table));
  const Node *room = number_double_node(builder, number_product(builder, number_constant(2), count));
  const Node *bytes = build_binary(arena, OP_MUL, size, room);
  return build_cast(arena, type_other(),
                    arena_format(arena, "%s *", code_helper(builder->code, HELPER_RANGE)),
                    builder_call(builder, type_other(), HELPER_ALLOCATE, NODES(bytes)));
}

void test_by_sorting(Builder *builder, Extents extents, const Statement *busiest) {
  Arena *arena = builder->arena;
  Area *areas = NEW_ARRAY(arena, Area, extents.count);
  Sorter sorter = {builder};
  bool has_reads = false;
  for (int e = 0; e < extents.count; e++) {
    areas[e] = area_of(builder, &extents.items[e]);
    if (areas[e].has_rows) name_row_counters(builder, &areas[e].rows, &sorter.row);
    has_reads |= !areas[e].is_written;
  }
  Number written = count_areas(builder, areas, extents.count, true);
  if (busiest) require_rows_are_few(builder, count_areas(builder, areas, extents.count, false), busiest);
  const Node *sorting_pays = busiest ? sorting_condition(builder, written, busiest) : build_int(arena, 1);

  sorter.table = builder_name(builder, type_other(), "ranges");
  sorter.next = builder_name(builder, type_other(), "next");
  PUSH(arena, sorter.statements, declare_ranges(builder, sorter.next, sorter.table));
  if (has_reads) {
    sorter.near = builder_name(builder, type_other(), "nearby");
    PUSH(arena, sorter.statements, declare_ranges(builder, sorter.near, sorter.table));
  }
  declare_row_counters(builder, &sorter.row, &sorter.statements);
  add_tests(&sorter, areas, extents.count, sorting_pays);
  PUSH(arena, sorter.statements,
       build_statement(arena, builder_call(builder, type_other(), HELPER_RELEASE, NODES(sorter.table))));
  builder_run(builder,
              NODES(declare_ranges(builder, sorter.table, allocation(builder, sorter.table, written)),
                    set_flag(builder, build_int(arena, 0)),
                    build_if(arena, sorter.table, build_block(arena, sorter.statements), NULL)));
}
