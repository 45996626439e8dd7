/* The loops over one axis, from isl's AST generator. */
#include "emit/loops/emitter.h"
#include "loopir/analysis/short_loops.h"
#include "loopir/tree.h"

#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 256 }; /* in a team of the run-time's */

typedef struct {
  Emitter *e;
  const Scan *scan;
  isl_set *context;
  bool is_in_loop;
} Scanner;

static void emit_node(Scanner s, isl_ast_node *node);

/* Takes the node. */
static const Node *block_for(Scanner s, isl_ast_node *node) {
  Nodes outer = scope_open(s.e);
  emit_node(s, node);
  isl_ast_node_free(node);
  return scope_close(s.e, outer);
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

static void emit_user(Scanner s, isl_ast_node *node) {
  Emitter *e = s.e;
  int position = s.scan->position;
  Sum saved = e->values[position];
  isl_ast_expr *call = isl_ast_node_user_get_expr(node), *value = isl_ast_expr_op_get_arg(call, 1);
  e->values[position] = expression_sum(e, value, 1);
  isl_ast_expr_free(value);
  isl_ast_expr_free(call);
  isl_set *cell = s.scan->cells[cell_of(node)];
  if (isl_set_n_basic_set(cell) > 1)
    cell = kept(e, isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(cell))));
  bool was_in_team = e->is_in_team;
  e->is_in_team |= s.scan->is_shared_out && s.is_in_loop;
  Nodes outer = scope_open(e);
  s.scan->body(e, s.scan, both(e, as_condition(e, cell, position), s.context));
  const Node *body = scope_close(e, outer);
  e->is_in_team = was_in_team;
  e->values[position] = saved;
  /* A loop of one iteration is not written, so one thread must take it. */
  bool is_single = s.scan->is_shared_out && !s.is_in_loop && e->is_in_team;
  put(e, is_single ? build_pragma(e->arena, "omp single", (Nodes){0}, body) : body);
}

/* The values of the axis, or of minus the axis for a downward loop. */
typedef struct {
  Sum first, last;
  int64_t step;
} Progression;

static Progression read_range(Scanner s, isl_ast_node *node) {
  Emitter *e = s.e;
  int sign = s.scan->is_downward ? -1 : 1;
  isl_ast_expr *init = isl_ast_node_for_get_init(node), *test = isl_ast_node_for_get_cond(node);
  isl_ast_expr *step = isl_ast_node_for_get_inc(node), *bound = isl_ast_expr_op_get_arg(test, 1);
  enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(test);
  if (type != isl_ast_expr_op_lt && type != isl_ast_expr_op_le)
    emitter_fail(e, "the new loops' bounds are too intricate to derive");
  Progression range = {.first = expression_sum(e, init, sign)};
  range.last = sum_offset(expression_sum(e, bound, sign), type == isl_ast_expr_op_lt ? -sign : 0);
  range.step = expression_sum(e, step, sign).constant;
  isl_ast_expr_free(init);
  isl_ast_expr_free(test);
  isl_ast_expr_free(step);
  isl_ast_expr_free(bound);
  return range;
}

LoopControl loop_control(Emitter *e, const char *name, Sum first, Sum last, int64_t step, int64_t stride) {
  LoopControl control = {name, sum_node(e, sum_scale(e->arena, stride, first)), .step = step * stride};
  /* The variable ends one step past its last value. */
  sum_must_fit(e, sum_scale(e->arena, stride, sum_offset(last, step)));
  Sum bound = last;
  if (step < 0) {
    bool is_exclusive = last.count && last.constant > 0;
    control.comparison = is_exclusive ? OP_GT : OP_GE;
    bound = sum_offset(last, -is_exclusive);
  } else if (stride == 1 && last.count && !last.constant && !sum_is_extreme(last)) {
    control.comparison = OP_LE;
  } else {
    control.comparison = OP_LT;
    bound = sum_end(e->arena, last, stride);
  }
  control.bound = sum_node(e, bound);
  return control;
}

int axis_stride(const Emitter *e, Axis axis) {
  const LaidLoop *loop = &e->flat->loops[axis.loop];
  if (axis.kind != AXIS_LOOP) return 1;
  /* A diagonal is a sum of tiles' numbers, and the tiles around it appear in its bounds as numbers too. */
  for (int l = 0; l < e->flat->loop_count && loop->tree->tile; l++)
    if (e->plan->loops[l].threads == THREADS_WAVEFRONT &&
        (e->flat->loops[l].tree->statements & loop->tree->statements))
      return 1;
  bool is_on_diagonal = e->plan->loops[axis.loop].threads == THREADS_WAVEFRONT ||
                        (loop->parent >= 0 && e->plan->loops[loop->parent].threads == THREADS_WAVEFRONT);
  return is_on_diagonal ? 1 : tree_stride(loop->tree);
}

static Sum loop_variable(Scanner s, const Progression *range, int stride) {
  Magnitude magnitude = magnitude_either(sum_magnitude(range->first), sum_magnitude(range->last));
  return sum_exact_quotient(s.e->arena, index_name(s.e, s.scan->name), stride, magnitude);
}

static const Node *body_at(Scanner s, isl_ast_node *loop, Sum variable) {
  Emitter *e = s.e;
  e->values[s.scan->position] = sum_scale(e->arena, s.scan->is_downward ? -1 : 1, variable);
  e->variable_positions[e->variable_count] = s.scan->position;
  e->variables[e->variable_count++] = s.scan->name;
  s.is_in_loop = true;
  const Node *body = block_for(s, isl_ast_node_for_get_body(loop));
  e->variable_count--;
  return body;
}

/* The one cell that the loop runs over, or -1. */
static int cell_of_loop(Scanner s, isl_ast_node *loop) {
  isl_ast_node *body = isl_ast_node_for_get_body(loop);
  int cell = s.scan->cell_count == 1 ? 0 : -1;
  if (isl_ast_node_get_type(body) == isl_ast_node_user) cell = cell_of(body);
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

static Partials open_partials(Scanner s, const Copies *copies, int64_t count) {
  return partials_open(s.e, copies->accumulating, &copies->reductions,
                       count < MAX_PARTIALS ? (int)count : MAX_PARTIALS);
}

static const Node *copies_from(Scanner s, const Copies *copies, const Partials *partials, Sum first,
                               int count) {
  Nodes outer = scope_open(s.e);
  for (int i = 0; i < count; i++) {
    partials_select(s.e, partials, i);
    put(s.e, body_at(s, copies->node, sum_offset(first, i * copies->step)));
  }
  return scope_close(s.e, outer);
}

static void emit_in_full(Scanner s, const Copies *copies, Sum first, int count) {
  Partials partials = open_partials(s, copies, (count + 1) / 2);
  put(s.e, copies_from(s, copies, &partials, first, count));
  partials_close(s.e, &partials);
}

/* The iterations that come `count` at a time. The variable is declared already. */
static void emit_groups(Scanner s, const Copies *copies, const Progression *range, int count) {
  Emitter *e = s.e;
  LoopControl control = loop_control(e, s.scan->name, range->first,
                                     sum_offset(range->last, -(count - 1) * range->step), range->step, 1);
  control.first = NULL;
  control.step *= count;
  Nodes outer = scope_open(e);
  Partials partials = open_partials(s, copies, count);
  put_loop(e, (Directive){0}, control, copies_from(s, copies, &partials, loop_variable(s, range, 1), count));
  partials_close(e, &partials);
  const Node *has_room =
      build_binary(e->arena, control.comparison, index_name(e, control.name), control.bound);
  put_if(e, copies->accumulating ? has_room : NULL, scope_close(e, outer), NULL);
}

static void emit_unrolled(Scanner s, isl_ast_node *node, const Progression *range) {
  Emitter *e = s.e;
  int count = s.scan->unroll ? s.scan->unroll : MAX_SHORT_TRIPS;
  int cell = s.scan->unroll ? cell_of_loop(s, node) : -1;
  int64_t step = range->step;
  Copies copies = {node, step};
  if (cell >= 0) copies.accumulating = s.scan->accumulators(e, s.scan, cell, s.context, &copies.reductions);
  if (!copies.accumulating) copies.reductions.count = 0;
  Sum span = sum_add(e->arena, range->last, -1, range->first);
  if (!span.count && span.constant / step >= 0 && span.constant / step < count) {
    emit_in_full(s, &copies, range->first, (int)(span.constant / step) + 1);
    return;
  }
  LoopControl rest = loop_control(e, s.scan->name, range->first, range->last, step, 1);
  put_declaration(e, e->index_type->canonical, rest.name, index_name(e, rest.name), rest.first);
  rest.first = NULL;
  emit_groups(s, &copies, range, count);
  if (span.count || (span.constant / step + 1) % count)
    put_loop(e, (Directive){0}, rest, body_at(s, node, loop_variable(s, range, 1)));
}

/* OpenMP collapses only a body that is one loop, whose bounds do not mention the outer variable. */
static bool is_one_independent_loop(const Node *body, const Node *outer) {
  while (body->kind == NODE_BLOCK && body->kid_count == 1) body = body->kids[0];
  return body->kind == NODE_FOR && body->kids[0] && !node_mentions(body->kids[0], outer->var) &&
         !node_mentions(body->kids[1], outer->var);
}

/* OpenMP counts the iterations by subtracting the bounds. */
static void count_must_fit(Emitter *e, const Progression *range, int stride) {
  Sum count = sum_offset(sum_add(e->arena, range->last, -1, range->first), range->step);
  if (stride > 1) count = sum_offset(count, range->step);
  sum_must_fit(e, sum_scale(e->arena, stride, count));
}

static bool has_bare_body(isl_ast_node *loop) {
  isl_ast_node *body = isl_ast_node_for_get_body(loop);
  bool is_bare = isl_ast_node_get_type(body) == isl_ast_node_user;
  isl_ast_node_free(body);
  return is_bare;
}

static void emit_range(Scanner s, isl_ast_node *node, Progression range) {
  Emitter *e = s.e;
  Sum span = sum_add(e->arena, range.last, -1, range.first);
  bool is_short = s.scan->unrolls_if_short && !span.count && span.constant / range.step < MAX_SHORT_TRIPS;
  if ((s.scan->unroll || is_short) && !s.scan->is_shared_out) {
    emit_unrolled(s, node, &range);
    return;
  }
  int cell = cell_of_loop(s, node), stride = s.scan->stride ? s.scan->stride : 1;
  if (s.scan->as_calls && cell >= 0 && range.step == 1 && !s.scan->is_shared_out &&
      s.scan->as_calls(e, s.scan, cell, s.context, range.first, range.last))
    return;
  Directive directive = s.scan->directive && cell >= 0 ? s.scan->directive(e, s.scan, cell) : (Directive){0};
  LoopControl control = loop_control(e, s.scan->name, range.first, range.last, range.step, stride);
  if (s.scan->is_shared_out || (stride > 1 && e->is_in_team)) count_must_fit(e, &range, stride);
  e->last_loop_position = -1;
  Nodes outer = scope_open(e);
  bool may_load = s.scan->row_pointers && !s.scan->is_shared_out && cell >= 0 && has_bare_body(node);
  const Replacements *rows = may_load ? s.scan->row_pointers(e, s.scan, cell, s.context) : NULL;
  const Node *test = may_load ? s.scan->invariant_test(e, s.scan, cell, s.context) : NULL;
  e->row_pointers = rows;
  const Node *body = body_at(s, node, loop_variable(s, &range, stride));
  e->row_pointers = NULL;
  e->tested = 0;
  /* A child of one iteration is not written, and the loop that then comes next may be serial. */
  if (s.scan->may_collapse && e->last_loop_position == s.scan->position + 1 &&
      is_one_independent_loop(body, index_name(e, control.name)))
    PUSH(e->arena, directive.clauses,
         build_call(e->arena, type_other(), "collapse", NODES(build_int(e->arena, 2))));
  e->last_loop_position = s.scan->position;
  bool may_align = may_load && stride == 1 && range.step == 1 && !s.scan->is_downward;
  VectorLoop loop = {s.scan->position, s.scan->name, range.first, range.last, directive, body};
  if (!may_align || !s.scan->put_aligned(e, s.scan, cell, s.context, &loop))
    put_loop(e, directive, control, body);
  const Node *runs =
      rows || test ? build_binary(e->arena, control.comparison, control.first, control.bound) : NULL;
  put_if(e, build_and(e->arena, runs, test), scope_close(e, outer), NULL);
}

/* Declares the value at which the share of thread `turn` starts. */
static Sum share_start(Scanner s, const Progression *range, const Node *turn, const char *suffix) {
  Emitter *e = s.e;
  Arena *arena = e->arena;
  Sum span = sum_add(arena, range->last, -1, range->first);
  Sum count = sum_offset(sum_scale(arena, range->step < 0 ? -1 : 1, span), llabs(range->step));
  if (llabs(range->step) > 1) count = sum_divide(arena, ATOM_FLOOR, count, llabs(range->step));
  if (e->index_type->size > 4) sum_must_fit(e, sum_scale(arena, MOST_THREADS, count));
  const Node *wide = build_cast(arena, type_integer(8, true), "long", sum_node(e, count));
  const Node *before = build_binary(arena, OP_DIV, build_binary(arena, OP_MUL, wide, turn), team_size(e));
  if (e->index_type->size == 4) before = build_cast(arena, e->index_type, "int", before);
  Sum start = sum_add(arena, range->first, range->step, sum_value(arena, before, sum_magnitude(count)));
  const char *name = variable_name(e, arena_format(arena, "%s_%s", s.scan->name, suffix));
  return sum_value(arena, put_constant(e, name, sum_node(e, start)), sum_magnitude(start));
}

static void emit_relay(Scanner s, isl_ast_node *node, const Progression *range) {
  Emitter *e = s.e;
  Directive directive = turns_directive(e);
  LoopControl control = {variable_name(e, "turn"), build_int(e->arena, 0), OP_LT, team_size(e), 1};
  const Node *turn = index_name(e, control.name);
  Scan own = *s.scan;
  own.is_shared_out = own.is_relayed = false;
  own.directive = NULL;
  bool was_in_team = e->is_in_team;
  e->is_in_team = true;
  Nodes outer = scope_open(e);
  Sum first = share_start(s, range, turn, "from");
  Sum end = share_start(s, range, build_binary(e->arena, OP_ADD, turn, build_int(e->arena, 1)), "to");
  emit_range((Scanner){e, &own, s.context}, node,
             (Progression){first, sum_offset(end, -range->step), range->step});
  const Node *body = build_block(e->arena, NODES(in_turn(e, scope_close(e, outer))));
  e->is_in_team = was_in_team;
  put_loop(e, directive, control, body);
}

static void emit_for(Scanner s, isl_ast_node *node) {
  Progression range = read_range(s, node);
  if (s.e->has_failed) return;
  if (s.scan->is_relayed)
    emit_relay(s, node, &range);
  else
    emit_range(s, node, range);
}

static void emit_if(Scanner s, isl_ast_node *node) {
  isl_ast_expr *test = isl_ast_node_if_get_cond(node);
  const Node *condition = expression_condition(s.e, test), *otherwise = NULL;
  isl_ast_expr_free(test);
  const Node *then = block_for(s, isl_ast_node_if_get_then_node(node));
  if (isl_ast_node_if_has_else_node(node) == isl_bool_true)
    otherwise = block_for(s, isl_ast_node_if_get_else_node(node));
  put_if(s.e, condition, then, otherwise);
}

static void emit_node(Scanner s, isl_ast_node *node) {
  if (s.e->has_failed) return;
  switch (isl_ast_node_get_type(node)) {
  case isl_ast_node_user: emit_user(s, node); break;
  case isl_ast_node_for: emit_for(s, node); break;
  case isl_ast_node_if: emit_if(s, node); break;
  case isl_ast_node_block: {
    isl_ast_node_list *children = isl_ast_node_block_get_children(node);
    for (int i = 0; i < isl_ast_node_list_size(children); i++)
      put(s.e, block_for(s, isl_ast_node_list_get_at(children, i)));
    isl_ast_node_list_free(children);
    break;
  }
  default: emitter_fail(s.e, "the new loops' bounds are too intricate to derive");
  }
}

static isl_ast_node *generate(Emitter *e, const Scan *scan, isl_set *context) {
  isl_union_map *schedule = isl_union_map_empty_ctx(e->isl);
  for (int i = 0; i < scan->cell_count; i++) {
    isl_map *identity = isl_set_identity(isl_set_copy(scan->cells[i]));
    schedule = isl_union_map_add_map(
        schedule, isl_map_set_tuple_name(identity, isl_dim_in, arena_format(e->scratch, "S%d", i)));
  }
  isl_ast_build *build = isl_ast_build_from_context(
      isl_set_align_params(isl_set_copy(context), isl_union_map_get_space(schedule)));
  isl_id *iterator = isl_id_alloc(e->isl, arena_format(e->scratch, "c%d", scan->position), NULL);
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
  Text request = text_new(e->scratch);
  text_format(&request, "%d", scan->position);
  add_set(&request, context);
  for (int i = 0; i < scan->cell_count; i++) add_set(&request, scan->cells[i]);
  for (int i = 0; i < e->scanned.count; i++)
    if (strcmp(e->scanned.items[i].request, request.bytes) == 0) return e->scanned.items[i].loops;
  isl_ast_node *loops = generate(e, scan, context);
  arena_defer(e->scratch, free_node, loops);
  PUSH(e->scratch, e->scanned, (Scanned){request.bytes, loops});
  return loops;
}

void scan_axis(Emitter *e, const Scan *scan, isl_set *context) {
  if (!e->has_failed)
    put(e, block_for((Scanner){e, scan, context, false}, isl_ast_node_copy(loops_for(e, scan, context))));
}
