/* The partial tables in which threads count, as for a histogram. */
#include "ast/flow/summary.h"
#include "emit/loops/emitter.h"

#include <math.h>
#include <string.h>

/* A length that only the run tells may be this many times the likely one, and at least LEAST_LIMIT. Beyond
   that, clearing and merging the tables could cost more than the counting. */
enum { MAX_STACK_BYTES = 64 << 10, LIMIT_FACTOR = 4, LEAST_LIMIT = 1 << 16 };

/* Where only the array's declared length bounds the subscript, another -D could make it longer. */
static void pin_length(Emitter *e, const Reduction *table) {
  if (!table->variable) return;
  const Type *type = table->variable->type;
  if (type->kind != TYPE_ARRAY || !type->length || type->length > table->length) return;
  const Node *size = build_form(e->arena, type_integer(8, false), PRECEDENCE_UNARY, "sizeof @0",
                                NODES(node_var(e->arena, table->variable)));
  add_pin(e, build_binary(e->arena, OP_LE, size, build_int(e->arena, table->length * table->element->size)));
}

static void find_plain_char(const Node *node, void *found) {
  if (node->type && node->type->canonical && !strcmp(node->type->canonical, "char"))
    *(const Type **)found = node->type;
}

/* A compiler's flag can give a plain char another range than the table has. */
static void pin_sign_of_char(Emitter *e) {
  const Type *plain = NULL;
  for (int s = 0; s < e->region->statement_count; s++)
    summary_visit(e->region->statements[s].body, find_plain_char, (void *)&plain);
  if (plain)
    add_pin(e, node_text(e->arena, type_int(), plain->is_signed ? "((char)-1 < 0)" : "((char)-1 > 0)"));
}

static Extent table_extent(Emitter *e, const Reduction *table, bool is_outside) {
  Sum ends[2];
  e->is_outside = is_outside;
  for (int side = 0; side < 2; side++) {
    const Affine *end = side ? &table->high : &table->low;
    ends[side] = sum_constant(end->constant);
    FOR_EACH_BIT (p, affine_parameters(end)) {
      ends[side] = sum_add(e->arena, ends[side], end->parameter[p], parameter_sum(e, p));
      e->own_limits[p] = (int64_t)fmax(LEAST_LIMIT, LIMIT_FACTOR * fabs(e->flat->body->estimates[p]));
    }
  }
  e->is_outside = false;
  return (Extent){ends[0], sum_offset(sum_add(e->arena, ends[1], -1, ends[0]), 1), .may_be_empty = true};
}

static void put_entry_loop(Emitter *e, const char *entry, Sum first, Sum count, const Node *body) {
  Sum last = sum_offset(sum_add(e->arena, first, 1, count), -1);
  put_loop(e, (Directive){0}, loop_control(e, entry, first, last, 1, 1), body);
}

static bool fits_stack(const Reduction *table) {
  return affine_is_constant(&table->low) && affine_is_constant(&table->high) &&
         table->length * table->element->size <= MAX_STACK_BYTES;
}

static void declare_on_stack(Emitter *e, const Reduction *table, const char *name) {
  put_declaration(e, table->element->canonical,
                  arena_format(e->arena, "%s[%lld]", name, (long long)table->length),
                  build_name(e->arena, type_other(), name),
                  build_form(e->arena, type_other(), PRECEDENCE_POSTFIX, "{0}", (Nodes){0}));
  e->result->stack_bytes += table->length * table->element->size;
}

static void declare_in_heap(Emitter *e, const Reduction *table, const char *name) {
  Buffer buffer = {name, table->element->canonical, table->element, {table_extent(e, table, false)}, 1};
  Extent outside = table_extent(e, table, true);
  buffer_place_per_thread(e, &buffer, &outside);
  buffer_declare(e, &buffer);
}

void table_open(Emitter *e, const Reduction *table) {
  Arena *arena = e->arena;
  Extent extent = table_extent(e, table, false);
  const char *stem = table->member ? table->member->field->name : table->variable->name;
  const char *name = variable_name(e, arena_format(arena, "%s_part", stem));
  bool is_shifted = extent.low.count || extent.low.constant;
  const char *room = is_shifted ? variable_name(e, arena_format(arena, "%s_room", stem)) : name;
  const Node *start = build_name(arena, type_other(), room);
  (fits_stack(table) ? declare_on_stack : declare_in_heap)(e, table, room);
  if (is_shifted)
    put_declaration(e, table->element->canonical, arena_format(arena, "*const %s", name),
                    build_name(arena, type_other(), name),
                    build_binary(arena, OP_ADD, start, sum_node(e, sum_scale(arena, -1, extent.low))));
  e->table_names[e->tables.count] = name;
  e->tables.items[e->tables.count++] = *table;
  pin_length(e, table);
  pin_sign_of_char(e);
}

void table_clear(Emitter *e, const Reduction *table, const char *name) {
  Extent extent = table_extent(e, table, false);
  if (fits_stack(table)) return;
  const char *entry = variable_name(e, "entry");
  const Node *part =
      build_index(e->arena, table->element, build_name(e->arena, type_other(), name), index_name(e, entry));
  put_entry_loop(e, entry, extent.low, extent.extent,
                 build_statement(e->arena, build_assign(e->arena, OP_NONE, part, build_int(e->arena, 0))));
}

void table_merge(Emitter *e, const Reduction *table, const char *name) {
  Arena *arena = e->arena;
  Extent extent = table_extent(e, table, false);
  const char *entry = variable_name(e, "entry");
  const Node *part =
      build_index(arena, table->element, build_name(arena, type_other(), name), index_name(e, entry));
  const Node *base = table->member ? table->member : node_var(arena, table->variable);
  const Node *total = build_index(arena, table->element, base, index_name(e, entry));
  const Node *update = build_statement(arena, build_assign(arena, update_op(table->update), total, part));
  const Node *is_counted = build_binary(arena, OP_NE, part, build_int(arena, 0));
  put_entry_loop(e, entry, extent.low, extent.extent,
                 build_if(arena, is_counted, atomically(e, update), NULL));
}
