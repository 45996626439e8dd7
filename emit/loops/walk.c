/* The walk over the tree: a scan for each axis, and at the bottom the statements under their own conditions.
 */
#include "ast/print.h"
#include "emit/guard/guard.h"
#include "emit/loops/alignment.h"
#include "emit/loops/cells.h"
#include "emit/loops/emitter.h"
#include "emit/loops/lane_extremes.h"
#include "loopir/analysis/additions.h"
#include "loopir/analysis/short_loops.h"
#include "loopir/tree.h"

/* One axis of some statements, and what stands inside it. */
typedef struct {
  Bits statements;
  int position;
  Axis axis;
  Cells cells;
  Turns turns;            /* with the reductions of any loop that is shared out */
  bool mixes_full_blocks; /* each iteration looks for a stretch of full blocks that starts there */
} Level;

static void emit_axis(Emitter *e, Bits statements, int position, isl_set *context, bool mixes_full_blocks);

static bool is_empty(isl_set *set) { return isl_set_is_empty(set) == isl_bool_true; }

/* Compilers warn of a memset or memcpy in a branch where its length is negative, though the guard shuts it.
 */
static bool is_shut_out(Emitter *e, int statement, isl_set *where) {
  const Statement *own = &e->region->statements[statement];
  bool has_block = false;
  for (int a = 0; a < own->access_count; a++) has_block |= own->accesses[a].writes && !own->accesses[a].node;
  if (!has_block) return false;
  if (!e->too_low) e->too_low = kept(e, guard_too_low(e->isl, e->region));
  return implies(where, e->too_low);
}

/* Takes the statements at the start of `*rest` that share a condition. */
static void emit_alike(Emitter *e, Bits *rest, isl_set *const *conditions, isl_set *context) {
  isl_set *shared = conditions[flat_next(e->flat, *rest, -1)];
  const Node *condition = condition_node(e, shared, context);
  Bits alike = 0;
  do {
    alike |= bit(flat_next(e->flat, *rest, -1));
    *rest &= ~alike;
  } while (*rest && isl_set_is_equal(shared, conditions[flat_next(e->flat, *rest, -1)]) == isl_bool_true);
  Nodes outer = scope_open(e);
  emit_instances(e, alike, e->row_pointers, false);
  put_if(e, condition, scope_close(e, outer), NULL);
}

static void emit_guarded(Emitter *e, Bits run, isl_set *context) {
  isl_set *conditions[MAX_STATEMENTS];
  Bits present = 0;
  FOR_EACH_BIT (s, run) {
    conditions[s] = as_condition(e, e->spaces[s], 0);
    isl_set *where = both(e, conditions[s], context);
    if (!is_empty(where) && !is_shut_out(e, s, where)) present |= bit(s);
  }
  Nodes outer = scope_open(e);
  declare_local(e, present);
  while (present) emit_alike(e, &present, conditions, context);
  put(e, scope_close(e, outer));
}

static bool is_downward(const Emitter *e, Axis axis) {
  const Tree *tree = e->flat->loops[axis.loop].tree;
  if (axis.kind == AXIS_WAVE || (axis.kind == AXIS_LOOP && tree_stride(tree) > 1)) return false;
  const Affine *row = tree_row(tree, body_heaviest(e->flat->body, tree->statements));
  return bits_count(affine_counters(row)) == 1 && row->counter[bits_first(affine_counters(row))] < 0;
}

static int first_point(const Emitter *e, Bits run) {
  return e->axes[bits_first(run)].count - bits_count(e->flat->places[bits_first(run)].jams);
}

static void emit_points(Emitter *e, Bits run, int position, isl_set *context) {
  if (position == e->axes[bits_first(run)].count)
    emit_guarded(e, run, context);
  else
    emit_axis(e, run, position, context, false);
}

/* The general code for the axes from `position` on, with the lanes innermost. */
static void emit_remainder(Emitter *e, Bits run, int position, isl_set *context) {
  Remainder remainder = remainder_open(e, run, position);
  emit_points(e, run, position, context);
  remainder_close(e, &remainder);
}

/* From the present iteration of the inner loop, runs on through the full blocks, and leaves its variable on
 * the last. */
static void emit_stretch(Emitter *e, const FullBlocks *blocks, int position, isl_set *context) {
  Axis axis = e->axes[blocks->kernel.leader].items[position];
  int sign = is_downward(e, axis) ? -1 : 1;
  Sum variable = sum_scale(e->arena, sign, e->values[position]);
  Sum last = values_extreme(e, axis_values(e, blocks->space, position), context, true, sign);
  const char *stem = counter_name(e, axis.loop);
  const Node *end =
      put_constant(e, variable_name(e, arena_format(e->arena, "%s_last", stem)), sum_node(e, last));
  emit_full_blocks(e, blocks, variable, sum_value(e->arena, end, sum_magnitude(last)), sign < 0,
                   variable_name(e, arena_format(e->arena, "%s_full", stem)));
  put_assignment(e, sum_node(e, variable), end);
}

/* Whether the inner loop stands here as a plain variable of its own. */
static bool has_own_variable(const Emitter *e, int position) {
  const Var *variable = sum_variable(e->values[position], 1);
  if (!variable) variable = sum_variable(e->values[position], -1);
  return variable && e->variable_count && variable->name == e->variables[e->variable_count - 1] &&
         e->variable_positions[e->variable_count - 1] == position;
}

/* Each kind of full blocks from the `next` on gets a branch, and the general code the last. */
static void emit_run(Emitter *e, Bits run, isl_set *context, bool mixes_full_blocks, int next) {
  int position = first_point(e, run);
  for (; next < e->blocks.count && !e->has_failed; next++) {
    const FullBlocks *blocks = &e->blocks.items[next];
    bool has_inner = blocks->kernel.inner >= 0;
    if (!(blocks->kernel.statements & run) ||
        (has_inner && !(mixes_full_blocks && has_own_variable(e, position - 1))))
      continue;
    isl_set *full = as_condition(e, blocks->space, 0), *inside = both(e, full, context);
    if (is_empty(inside)) continue;
    const Node *condition = condition_node(e, full, context);
    Nodes outer = scope_open(e);
    if (has_inner)
      emit_stretch(e, blocks, position - 1, inside);
    else
      emit_full_blocks(e, blocks, sum_constant(0), sum_constant(0), false, NULL);
    const Node *then = scope_close(e, outer);
    outer = scope_open(e);
    if (condition) emit_run(e, run, context, mixes_full_blocks, next + 1);
    put_if(e, condition, then, scope_close(e, outer));
    return;
  }
  emit_remainder(e, run, position, context);
}

static void emit_body(Emitter *e, int loop, isl_set *context, bool mixes_full_blocks, Bits tail);

static void level_body(Emitter *e, const Scan *scan, isl_set *context) {
  const Level *level = scan->data;
  /* A loop of one iteration is not written, and has no turns to take. */
  bool is_written = e->variable_count && e->variable_positions[e->variable_count - 1] == level->position;
  if (level->axis.kind == AXIS_LOOP && !e->is_in_remainder)
    emit_body(e, level->axis.loop, context, level->mixes_full_blocks, is_written ? level->turns.tail : 0);
  else
    emit_points(e, level->statements, level->position + 1, context);
}

static bool is_last_axis(const Emitter *e, const Level *level) {
  FOR_EACH_BIT (s, level->statements)
    if (e->axes[s].count != level->position + 1) return false;
  return true;
}

static bool has_lanes(const Emitter *e, const Level *level, Bits statements) {
  const LanePlan *lanes = &e->plan->lanes[bits_first(statements)];
  return (is_last_axis(e, level) || e->plan->loops[level->axis.loop].is_flat) &&
         !(statements & (e->laneless | ~lanes->statements)) &&
         lanes->depth == e->flat->loops[level->axis.loop].depth;
}

static Directive level_directive(Emitter *e, const Scan *scan, int cell) {
  const Level *level = scan->data;
  Bits statements = level->cells.statements[cell];
  if (scan->is_shared_out)
    return sharing_directive(e, level->axis.loop, &level->turns.reductions,
                             has_lanes(e, level, statements) && !level->turns.extremes.count);
  if (!has_lanes(e, level, statements)) return (Directive){0};
  if (level->axis.kind == AXIS_POINT) return simd_directive(e, statements, NULL, false);
  Reductions reductions = lane_reductions(e, statements, level->axis.loop);
  return simd_directive(e, statements, &reductions, true);
}

static Bits level_accumulators(Emitter *e, const Scan *scan, int cell, isl_set *context,
                               Reductions *reductions) {
  const Level *level = scan->data;
  Bits statements = level->cells.statements[cell];
  if (!is_last_axis(e, level)) return 0;
  /* Adding the parts up writes the variable, which only a loop that has an update of it may do. */
  FOR_EACH_BIT (s, statements)
    if (!implies(both(e, scan->cells[cell], context), axis_values(e, e->spaces[s], level->position)))
      return 0;
  bool has_partials = find_partials(e->flat, statements, e->flat->loops[level->axis.loop].depth, reductions);
  return has_partials && e->tables.count + reductions->count <= MAX_REDUCTIONS ? statements : 0;
}

static bool level_as_calls(Emitter *e, const Scan *scan, int cell, isl_set *context, Sum first, Sum last) {
  const Level *level = scan->data;
  if (level->axis.kind != AXIS_LOOP || e->is_in_remainder ||
      level->cells.statements[cell] != level->statements || !loop_only_adds_up(e->flat, level->axis.loop))
    return false;
  FOR_EACH_BIT (s, level->statements)
    if (!implies(both(e, scan->cells[cell], context), axis_values(e, e->spaces[s], level->position)))
      return false;
  return put_additions(e, level->axis.loop, level->position, first, last);
}

static const Replacements *level_row_pointers(Emitter *e, const Scan *scan, int cell, isl_set *context) {
  const Level *level = scan->data;
  Bits statements = level->cells.statements[cell];
  if (level->axis.kind != AXIS_LOOP || !is_last_axis(e, level) || !has_lanes(e, level, statements))
    return NULL;
  return load_row_pointers(e, statements, level->axis.loop, level->position,
                           both(e, scan->cells[cell], context));
}

static const Node *level_invariant_test(Emitter *e, const Scan *scan, int cell, isl_set *context) {
  const Level *level = scan->data;
  int s = bits_first(level->statements);
  Bits varies = test_depths(&conditions_of(e->flat->body)[s], &e->bases[s]);
  if (level->statements != bit(s) || !is_last_axis(e, level) ||
      bits_has(varies, e->flat->loops[level->axis.loop].depth) ||
      !implies(both(e, scan->cells[cell], context), axis_values(e, e->spaces[s], level->position)))
    return NULL;
  /* Its text may still name the loop's counter, in terms that cancel. */
  e->values[level->position] = sum_constant(0);
  const Node *test = test_node(e, s);
  if (!node_print(e->scratch, e->region->unit, test)) return NULL;
  e->tested = bit(s);
  return test;
}

static bool level_put_aligned(Emitter *e, const Scan *scan, int cell, isl_set *context,
                              const VectorLoop *loop) {
  const Level *level = scan->data;
  Bits statements = level->cells.statements[cell];
  const LaidLoop *laid = &e->flat->loops[level->axis.loop];
  if (level->axis.kind != AXIS_LOOP || !is_last_axis(e, level) || !has_lanes(e, level, statements) ||
      laid->carries || laid->carries_update)
    return false;
  AlignedStore store = store_to_align(e, statements, laid->depth);
  return store.access &&
         implies(both(e, scan->cells[cell], context),
                 axis_values(e, e->spaces[store.statement], level->position)) &&
         put_aligned_loop(e, &store, loop);
}

static void emit_axis(Emitter *e, Bits statements, int position, isl_set *context, bool mixes_full_blocks) {
  if (e->has_failed) return;
  Level level = {statements, position, e->axes[bits_first(statements)].items[position],
                 .mixes_full_blocks = mixes_full_blocks};
  const LoopPlan *plan = &e->plan->loops[level.axis.loop];
  const Tree *tree = e->flat->loops[level.axis.loop].tree;
  bool is_shared_out = level.axis.kind == AXIS_LOOP && plan->threads != THREADS_NONE;
  level.cells = cells_of_axis(e, statements, position, is_last_axis(e, &level), is_shared_out, context);
  bool is_loop = level.axis.kind == AXIS_LOOP;
  Scan scan = {.position = position,
               .name = axis_name(e, level.axis),
               .is_downward = is_downward(e, level.axis),
               .stride = axis_stride(e, level.axis),
               .unroll = is_loop ? tree->unroll : 0,
               .cells = level.cells.values,
               .cell_count = level.cells.count,
               .is_shared_out = is_shared_out,
               .is_relayed = is_loop && plan->threads == THREADS_RELAY,
               .may_collapse = is_loop && plan->collapses,
               .directive = level_directive,
               .accumulators = level_accumulators,
               .as_calls = level_as_calls,
               .row_pointers = level_row_pointers,
               .invariant_test = level_invariant_test,
               .put_aligned = level_put_aligned,
               .body = level_body,
               .data = &level};
  for (int outer = e->flat->loops[level.axis.loop].parent; outer >= 0; outer = e->flat->loops[outer].parent)
    scan.unrolls_if_short |= e->plan->loops[outer].is_flat;
  if (scan.is_shared_out && plan->takes_turns)
    loop_may_take_turns(e->flat, level.axis.loop, &level.turns);
  else if (scan.is_shared_out && plan->threads != THREADS_WAVEFRONT && !scan.is_relayed)
    loop_may_thread(e->flat, level.axis.loop, &level.turns.reductions);
  FOR_EACH_BIT (s, scan.is_shared_out && !plan->collapses ? statements : 0)
    e->result->needs.dealers[s] = tree;
  bool opens_team =
      !e->is_in_team && ((is_loop && team_surrounds(e, level.axis.loop)) || level.axis.kind == AXIS_WAVE ||
                         reductions_have_table(&level.turns.reductions) || level.turns.extremes.count);
  Nodes outer = opens_team ? team_open(e, &level.turns.reductions) : (Nodes){0};
  int tables = e->tables.count;
  Nodes around = scope_open(e);
  extremes_open(e, statements, &level.turns.extremes);
  Nodes mends = is_loop && !scan.is_shared_out ? lane_extremes_open(e, level.axis.loop) : (Nodes){0};
  scan_axis(e, &scan, context);
  for (int m = 0; m < mends.count; m++) put(e, mends.items[m]);
  extremes_close(e, statements, &level.turns.extremes, tables);
  const Node *loops = scope_close(e, around);
  put(e, opens_team && is_loop && plan->holds_team ? without_barriers(e, level.axis.loop, loops) : loops);
  if (opens_team) team_close(e, outer);
}

/* Writes `if (all blocks are full) kernel else the general code`, if the inner loop is either all full blocks
   or has none. */
static bool emit_if_all_full(Emitter *e, const FullBlocks *blocks, Bits run, int position, isl_set *context) {
  isl_set *full = axis_values(e, blocks->space, position), *any = kept(e, isl_set_params(isl_set_copy(full)));
  isl_set *inside = both(e, any, context);
  if (is_empty(inside)) return false;
  FOR_EACH_BIT (s, run)
    if (!implies(both(e, axis_values(e, e->spaces[s], position), inside), full)) return false;
  Axis axis = e->axes[blocks->kernel.leader].items[position];
  int sign = is_downward(e, axis) ? -1 : 1;
  const Node *condition = condition_node(e, any, context);
  Sum first = values_extreme(e, full, inside, false, sign),
      last = values_extreme(e, full, inside, true, sign);
  e->values[position] = sum_constant(0);
  Nodes outer = scope_open(e);
  emit_full_blocks(e, blocks, first, last, sign < 0, axis_name(e, axis));
  const Node *then = scope_close(e, outer);
  outer = scope_open(e);
  if (condition && blocks->lanes == blocks->kernel.inner)
    emit_remainder(e, run, position, context);
  else if (condition)
    emit_axis(e, run, position, context, false);
  put_if(e, condition, then, scope_close(e, outer));
  return true;
}

static void emit_loop(Emitter *e, int loop, isl_set *context) {
  const Tree *tree = e->flat->loops[loop].tree;
  AxisKind kind = e->plan->loops[loop].threads == THREADS_WAVEFRONT ? AXIS_WAVE : AXIS_LOOP;
  int position = axes_find(&e->axes[bits_first(tree->statements)], kind, loop), versions = 0;
  const FullBlocks *blocks = NULL;
  for (int i = 0; i < e->blocks.count; i++) {
    const Kernel *kernel = &e->blocks.items[i].kernel;
    if (kernel->inner < 0 || e->flat->places[kernel->leader].loops[kernel->inner] != loop) continue;
    blocks = &e->blocks.items[i];
    versions++;
  }
  /* What lives in the loop's body is declared there, where only the general code reaches. */
  if (houses_any(e, loop)) versions = 0;
  Nodes outer = scope_open(e);
  comments_before_loop(&e->comments, tree->sources, &e->statements);
  emit_packings(e, loop, context);
  if (versions != 1 || !emit_if_all_full(e, blocks, tree->statements, position, context))
    emit_axis(e, tree->statements, position, context, versions > 0);
  put(e, scope_close(e, outer));
}

static bool has_run_time_stride(const Region *region, const Array *array) {
  for (const Polynomial *stride = array->strides; stride < array->strides + array->dimension_count; stride++)
    for (const Monomial *term = stride->terms; term < stride->terms + stride->term_count; term++)
      for (int f = 0; f < term->degree; f++)
        if (node_without_conversions(region->parameters[term->factors[f]].value.expression)->kind !=
            NODE_INTEGER)
          return true;
  return false;
}

/* gcc 12 misreads dependences through a stride that is no constant, and then jams or interchanges loops that
   must keep their order. */
static bool misleads_gcc(const Emitter *e, int loop) {
  const Dependences *all = &e->flat->body->dependences;
  for (int i = 0; loop >= 0 && !e->flat->loops[loop].tree->tile && i < all->count; i++)
    if (flat_turns_back(e->flat, loop, i) &&
        has_run_time_stride(e->region, &e->region->arrays[all->items[i].array]))
      return true;
  return false;
}

/* A short loop that is written out inside a loop with lanes, which an `asm` would keep scalar. */
static bool vanishes_in_lanes(const Emitter *e, int loop) {
  const Tree *tree = e->flat->loops[loop].tree;
  int first = bits_first(tree->statements);
  bool is_in_lanes = false;
  for (int outer = e->flat->loops[loop].parent; outer >= 0; outer = e->flat->loops[outer].parent)
    is_in_lanes |= e->plan->loops[outer].is_flat;
  FOR_EACH_BIT (s, is_in_lanes ? tree->statements : 0) {
    ShortBounds bounds = short_bounds(e->flat->body, s, bits_first(affine_counters(tree_row(tree, s))));
    if ((bounds != BOUNDS_LITERAL && bounds != BOUNDS_ARGUMENT) ||
        e->region->statements[s].loop != e->region->statements[first].loop ||
        !affine_equal(tree_row(tree, s), tree_row(tree, first)))
      return false;
  }
  return is_in_lanes;
}

static void emit_body(Emitter *e, int loop, isl_set *context, bool mixes_full_blocks, Bits tail) {
  const Tree *tree = loop < 0 ? e->flat->nest->root : e->flat->loops[loop].tree;
  Nodes outer = scope_open(e), head = {0};
  bool is_in_tail = false;
  declare_housed(e, loop);
  int next_loop = loop + 1;
  for (int c = 0; c < tree->child_count && !e->has_failed;) {
    const Tree *child = tree->children[c];
    if (!is_in_tail && (child->statements & tail)) {
      head = scope_open(e);
      is_in_tail = true;
    }
    if (tree_is_loop(child)) {
      emit_loop(e, next_loop, context);
      next_loop = e->flat->loops[next_loop].end;
      c++;
    } else {
      Bits run = e->flat->places[bits_first(child->statements)].run;
      emit_run(e, run, context, mixes_full_blocks, 0);
      c += bits_count(run);
    }
  }
  if (is_in_tail) {
    const Node *turn = in_turn(e, scope_close(e, head));
    put(e, turn);
  }
  if (misleads_gcc(e, loop) && !vanishes_in_lanes(e, loop)) put_keep_loop(e);
  put(e, scope_close(e, outer));
}

void emit_root(Emitter *e) { emit_body(e, -1, e->given, false, 0); }
