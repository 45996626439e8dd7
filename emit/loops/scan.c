/* The loops over one axis, from isl's AST generator. */
#include "emit/loops/emitter.h"
#include "loopir/analysis/short_loops.h"

#include <ctype.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Emitter *e;
  const Scan *scan;
  isl_set *context;
  bool is_in_loop;
} Printer;

static void print_node(Printer p, isl_ast_node *node, bool is_alone);

static void print_and_free(Printer p, isl_ast_node *node, bool is_alone) {
  print_node(p, node, is_alone);
  isl_ast_node_free(node);
}

static int cell_of(isl_ast_node *user) {
  isl_ast_expr *call = isl_ast_node_user_get_expr(user), *callee = isl_ast_expr_op_get_arg(call, 0);
  isl_id *id = isl_ast_expr_id_get_id(callee);
  int cell = id ? (int)strtol(isl_id_get_name(id) + 1, NULL, 10) : 0;
  isl_id_free(id);
  isl_ast_expr_free(callee);
  isl_ast_expr_free(call);
  return cell;
}

static void print_user(Printer p, isl_ast_node *node, bool is_alone) {
  Emitter *e = p.e;
  int position = p.scan->position;
  Sum saved = e->values[position];
  isl_ast_expr *call = isl_ast_node_user_get_expr(node), *value = isl_ast_expr_op_get_arg(call, 1);
  e->values[position] = expression_sum(e, value, 1);
  isl_ast_expr_free(value);
  isl_ast_expr_free(call);
  /* A loop of one iteration is not written, so one thread must take it. */
  bool is_single = p.scan->is_shared_out && !p.is_in_loop && e->is_in_team;
  if (is_single) {
    code_line(e->code, "#pragma omp single");
    code_open_block(e->code);
  }
  isl_set *cell = p.scan->cells[cell_of(node)];
  if (isl_set_n_basic_set(cell) > 1)
    cell = kept(e, isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(cell))));
  bool was_in_team = e->is_in_team;
  e->is_in_team |= p.scan->is_shared_out && p.is_in_loop;
  p.scan->body(e, p.scan, both(e, as_condition(e, cell, position), p.context), is_alone || is_single);
  e->is_in_team = was_in_team;
  scope_close(e, is_single);
  e->values[position] = saved;
}

typedef struct {
  Sum first, last; /* of the variable */
  int64_t step;
  const char *test;
} Header;

static Header read_header(Printer p, isl_ast_node *node) {
  Emitter *e = p.e;
  int sign = p.scan->is_downward ? -1 : 1;
  isl_ast_expr *init = isl_ast_node_for_get_init(node), *test = isl_ast_node_for_get_cond(node);
  isl_ast_expr *step = isl_ast_node_for_get_inc(node), *bound = isl_ast_expr_op_get_arg(test, 1);
  enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(test);
  if (type != isl_ast_expr_op_lt && type != isl_ast_expr_op_le)
    emitter_fail(e, "the new loops' bounds are too intricate to derive");
  Header header = {.first = expression_sum(e, init, sign)};
  header.last = sum_offset(expression_sum(e, bound, sign), type == isl_ast_expr_op_lt ? -sign : 0);
  header.step = expression_sum(e, step, sign).constant;
  isl_ast_expr_free(init);
  isl_ast_expr_free(test);
  isl_ast_expr_free(step);
  isl_ast_expr_free(bound);
  /* The variable ends one step past its last value, and OpenMP subtracts the bounds. */
  sum_text(e, sum_offset(header.last, header.step));
  if (p.scan->is_shared_out && (header.first.count || header.first.constant))
    sum_text(e, sum_offset(sum_add(e->arena, header.last, -1, header.first), header.step));
  bool is_exclusive = header.last.count && header.last.constant * sign < 0;
  header.test =
      arena_format(e->arena, "%s %s%s %s", p.scan->name, sign > 0 ? "<" : ">", is_exclusive ? "" : "=",
                   sum_text(e, sum_offset(header.last, is_exclusive ? sign : 0)));
  return header;
}

static const char *step_text(Emitter *e, const char *name, int64_t step) {
  if (llabs(step) == 1) return arena_format(e->arena, "%s%s", name, step > 0 ? "++" : "--");
  return arena_format(e->arena, "%s %c= %lld", name, step > 0 ? '+' : '-', llabs(step));
}

static Sum loop_variable(Printer p, const Header *header) {
  Magnitude magnitude = magnitude_either(sum_magnitude(header->first), sum_magnitude(header->last));
  return sum_atom(p.e->arena, p.scan->name, magnitude);
}

static void print_body_at(Printer p, isl_ast_node *loop, Sum variable, bool is_alone) {
  Emitter *e = p.e;
  e->values[p.scan->position] = sum_scale(e->arena, p.scan->is_downward ? -1 : 1, variable);
  e->variable_positions[e->variable_count] = p.scan->position;
  e->variables[e->variable_count++] = p.scan->name;
  p.is_in_loop = true;
  print_and_free(p, isl_ast_node_for_get_body(loop), is_alone);
  e->variable_count--;
}

/* The one cell that the loop runs over, or -1. */
static int cell_of_loop(Printer p, isl_ast_node *loop) {
  isl_ast_node *body = isl_ast_node_for_get_body(loop);
  int cell = isl_ast_node_get_type(body) == isl_ast_node_user ? cell_of(body)
             : p.scan->cell_count == 1                        ? 0
                                                              : -1;
  isl_ast_node_free(body);
  return cell;
}

/* An unrolled loop, and the accumulators that its copies share out. */
typedef struct {
  isl_ast_node *node;
  int64_t step;
  Bits accumulating;
  Reductions reductions;
} Copies;

static Partials open_partials(Printer p, const Copies *copies, int64_t count) {
  return partials_open(p.e, copies->accumulating, &copies->reductions,
                       count < MAX_PARTIALS ? (int)count : MAX_PARTIALS);
}

static void print_copies(Printer p, const Copies *copies, const Partials *partials, Sum first, int count) {
  for (int i = 0; i < count; i++) {
    partials_select(p.e, partials, i);
    print_body_at(p, copies->node, sum_offset(first, i * copies->step), false);
  }
}

static void print_in_full(Printer p, const Copies *copies, Sum first, int count, bool is_alone) {
  bool is_open = copies->accumulating && scope_open(p.e, is_alone);
  Partials partials = open_partials(p, copies, (count + 1) / 2);
  print_copies(p, copies, &partials, first, count);
  partials_close(p.e, &partials);
  scope_close(p.e, is_open);
}

static void print_unrolled(Printer p, isl_ast_node *node, const Header *header, bool is_alone) {
  Emitter *e = p.e;
  int count = p.scan->unroll ? p.scan->unroll : MAX_SHORT_TRIPS;
  int cell = p.scan->unroll ? cell_of_loop(p, node) : -1;
  int64_t step = header->step;
  Copies copies = {node, step};
  if (cell >= 0) copies.accumulating = p.scan->accumulators(e, p.scan, cell, p.context, &copies.reductions);
  if (!copies.accumulating) copies.reductions.count = 0;
  Sum span = sum_add(e->arena, header->last, -1, header->first);
  if (!span.count && span.constant / step >= 0 && span.constant / step < count) {
    print_in_full(p, &copies, header->first, (int)(span.constant / step) + 1, is_alone);
    return;
  }
  const char *name = p.scan->name;
  Sum variable = loop_variable(p, header);
  bool is_open = scope_open(e, is_alone);
  code_line(e->code, "%s %s = %s;", e->index_type->canonical, name, sum_text(e, header->first));
  const char *has_room =
      arena_format(e->arena, "%s %s %s", name,
                   step > 0 ? "<=" : ">=", sum_text(e, sum_offset(header->last, -(count - 1) * step)));
  if (copies.accumulating) code_open(e->code, "if (%s)", has_room);
  Partials partials = open_partials(p, &copies, count);
  code_open(e->code, "for (; %s; %s)", has_room, step_text(e, name, count * step));
  print_copies(p, &copies, &partials, variable, count);
  code_close(e->code);
  partials_close(e, &partials);
  scope_close(e, copies.accumulating);
  if (span.count || (span.constant / step + 1) % count) {
    code_open(e->code, "for (; %s; %s)", header->test, step_text(e, name, step));
    print_body_at(p, node, variable, true);
    code_close(e->code);
  }
  scope_close(e, is_open);
}

static bool is_name_character(char c) { return isalnum((unsigned char)c) || c == '_' || (c & 0x80); }

/* OpenMP collapses only a body that is one loop, whose bounds do not mention the outer variable. */
static bool is_one_independent_loop(const char *body, const char *outer) {
  size_t header_length = strcspn(body, "\n"), length = strlen(outer);
  const char *close = strstr(body, "\n}");
  if (strncmp(body, "for (", 5) != 0 || !close || strcmp(close, "\n}\n") != 0 || body[5] == ';') return false;
  for (const char *at = body; (at = strstr(at + 1, outer)) && at < body + header_length;)
    if (!is_name_character(at[-1]) && !is_name_character(at[length])) return false;
  return true;
}

static const char *pragma_for(Printer p, isl_ast_node *loop) {
  int cell = cell_of_loop(p, loop);
  return p.scan->pragma && cell >= 0 ? p.scan->pragma(p.e, p.scan, cell) : NULL;
}

static void print_for(Printer p, isl_ast_node *node, bool is_alone) {
  Emitter *e = p.e;
  Header header = read_header(p, node);
  if (e->has_failed) return;
  Sum span = sum_add(e->arena, header.last, -1, header.first);
  bool is_short = p.scan->unrolls_if_short && !span.count && span.constant / header.step < MAX_SHORT_TRIPS;
  if ((p.scan->unroll || is_short) && !p.scan->is_shared_out) {
    print_unrolled(p, node, &header, is_alone);
    return;
  }
  const char *pragma = pragma_for(p, node), *name = p.scan->name, *type = e->index_type->canonical;
  Code *outer = e->code, body = *outer;
  body.text = text_new(e->arena);
  body.level = 0;
  e->code = &body;
  e->last_loop_position = -1;
  print_body_at(p, node, loop_variable(p, &header), true);
  e->code = outer;
  /* A child of one iteration is not written, and the loop that then comes next may be serial. */
  bool collapses = p.scan->may_collapse && e->last_loop_position == p.scan->position + 1 &&
                   is_one_independent_loop(body.text.bytes, name);
  e->last_loop_position = p.scan->position;
  bool is_c89 = e->region->unit->standard < 1999, is_open = is_c89 && scope_open(e, is_alone);
  if (is_c89) code_line(outer, "%s %s;", type, name);
  if (pragma) code_line(outer, "%s%s", pragma, collapses ? " collapse(2)" : "");
  code_open(outer, "for (%s%s%s = %s; %s; %s)", is_c89 ? "" : type, is_c89 ? "" : " ", name,
            sum_text(e, header.first), header.test, step_text(e, name, header.step));
  code_add(outer, body.text.bytes);
  code_close(outer);
  scope_close(e, is_open);
}

static void print_if(Printer p, isl_ast_node *node) {
  isl_ast_expr *condition = isl_ast_node_if_get_cond(node);
  code_open(p.e->code, "if (%s)", expression_condition(p.e, condition));
  isl_ast_expr_free(condition);
  print_and_free(p, isl_ast_node_if_get_then_node(node), true);
  if (isl_ast_node_if_has_else_node(node) == isl_bool_true) {
    code_else(p.e->code);
    print_and_free(p, isl_ast_node_if_get_else_node(node), true);
  }
  code_close(p.e->code);
}

static void print_node(Printer p, isl_ast_node *node, bool is_alone) {
  if (p.e->has_failed) return;
  switch (isl_ast_node_get_type(node)) {
  case isl_ast_node_user: print_user(p, node, is_alone); break;
  case isl_ast_node_for: print_for(p, node, is_alone); break;
  case isl_ast_node_if: print_if(p, node); break;
  case isl_ast_node_block: {
    isl_ast_node_list *children = isl_ast_node_block_get_children(node);
    for (int i = 0; i < isl_ast_node_list_size(children); i++)
      print_and_free(p, isl_ast_node_list_get_at(children, i), false);
    isl_ast_node_list_free(children);
    break;
  }
  default: emitter_fail(p.e, "the new loops' bounds are too intricate to derive");
  }
}

static isl_ast_node *generate(Emitter *e, const Scan *scan, isl_set *context) {
  isl_union_map *schedule = isl_union_map_empty_ctx(e->isl);
  for (int i = 0; i < scan->cell_count; i++) {
    isl_map *identity = isl_set_identity(isl_set_copy(scan->cells[i]));
    schedule = isl_union_map_add_map(
        schedule, isl_map_set_tuple_name(identity, isl_dim_in, arena_format(e->arena, "S%d", i)));
  }
  isl_ast_build *build = isl_ast_build_from_context(
      isl_set_align_params(isl_set_copy(context), isl_union_map_get_space(schedule)));
  isl_id *iterator = isl_id_alloc(e->isl, arena_format(e->arena, "c%d", scan->position), NULL);
  build = isl_ast_build_set_iterators(build, isl_id_list_from_id(iterator));
  const char *option = scan->cell_count > 1 ? "{ [c] -> separate[0] }" : "{ [c] -> atomic[0] }";
  build = isl_ast_build_set_options(build, isl_union_map_read_from_str(e->isl, option));
  isl_ast_node *node = isl_ast_build_node_from_schedule_map(build, schedule);
  isl_ast_build_free(build);
  return node;
}

static void add_set(Text *text, isl_set *set) {
  char *printed = isl_set_to_str(set);
  text_add(text, printed ? printed : "?");
  free(printed);
}

static void free_node(void *node) { isl_ast_node_free(node); }

/* The copies in an unrolled loop ask for the same inner loops, which are dear to derive. */
static isl_ast_node *loops_for(Emitter *e, const Scan *scan, isl_set *context) {
  Text request = text_new(e->arena);
  text_format(&request, "%d", scan->position);
  add_set(&request, context);
  for (int i = 0; i < scan->cell_count; i++) add_set(&request, scan->cells[i]);
  for (int i = 0; i < e->scanned.count; i++)
    if (strcmp(e->scanned.items[i].request, request.bytes) == 0) return e->scanned.items[i].loops;
  isl_ast_node *loops = generate(e, scan, context);
  arena_defer(e->arena, free_node, loops);
  PUSH(e->arena, e->scanned, (Scanned){request.bytes, loops});
  return loops;
}

void scan_axis(Emitter *e, const Scan *scan, isl_set *context, bool is_alone) {
  if (!e->has_failed) print_node((Printer){e, scan, context, false}, loops_for(e, scan, context), is_alone);
}

Sum counted_loop_open(Emitter *e, const char *name, int count, const char *pragma) {
  bool is_c89 = e->region->unit->standard < 1999;
  if (is_c89) {
    code_open_block(e->code);
    code_line(e->code, "%s %s;", e->index_type->canonical, name);
  }
  if (pragma) code_line(e->code, "%s", pragma);
  code_open(e->code, "for (%s%s%s = 0; %s < %d; %s++)", is_c89 ? "" : e->index_type->canonical,
            is_c89 ? "" : " ", name, name, count, name);
  return sum_atom(e->arena, name, (Magnitude){0, count});
}

void counted_loop_close(Emitter *e) {
  code_close(e->code);
  scope_close(e, e->region->unit->standard < 1999);
}
