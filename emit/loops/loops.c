#include "emit/loops/emitter.h"
#include "loopir/trips.h"

#include <isl/ast_build.h>
#include <math.h>

/* A guard that only tiny sizes pass is of no use. */
enum { OPERATIONS = 6000000, LEAST_USEFUL_LIMIT = 1 << 16 };

/* Loops count in `int` where the source does, which vectorizes best; the guard keeps the parameters small
 * enough. */
static const Type *choose_index_type(const Region *region) {
  static const Type LONG_LONG = {
      .kind = TYPE_INTEGER, .size = 8, .is_signed = true, .spelling = "long long", .canonical = "long long"};
  bool is_wide = false;
  for (int l = 0; l < region->loop_count; l++) is_wide |= region->loops[l]->counter->type->size > 4;
  return !is_wide                        ? type_integer(4, true)
         : region->unit->long_bytes == 8 ? type_integer(8, true)
                                         : &LONG_LONG;
}

isl_set *axes_space(Emitter *e, int statement) {
  isl_basic_set *space = isl_basic_map_range(order_of(e->isl, e->flat, &e->axes[statement], statement));
  return kept(
      e, isl_set_from_basic_set(isl_basic_set_remove_redundancies(isl_basic_set_detect_equalities(space))));
}

static void prepare_statements(Emitter *e) {
  for (int s = 0; s < e->region->statement_count; s++) {
    if (!basis_of(e->flat, s, &e->bases[s])) emitter_fail(e, "the loops do not tell all iterations apart");
    e->axes[s] = axes_of(e->flat, e->plan, s);
    e->spaces[s] = axes_space(e, s);
  }
}

static void pin_fixed_parameters(Emitter *e) {
  FOR_EACH_BIT (p, e->plan->fixed_parameters) {
    const Node *variable = node_without_conversions(e->region->parameters[p].value.expression);
    add_pin(e, build_binary(e->arena, OP_EQ, variable, sum_node(e, parameter_sum(e, p))));
  }
}

/* Knowing that the busiest statement runs spares the loops their tests for empty ranges. */
static isl_set *given_values(Emitter *e) {
  int count = e->region->parameter_count;
  isl_set *given = isl_set_universe(isl_space_params(sets_space(e->isl, count, 0)));
  const Domain *domain = e->style.busiest ? &e->style.busiest->domain : NULL;
  if (domain && !domain_is_optional(domain)) {
    e->result->needs.running = domain;
    isl_set *runs = isl_set_params(isl_set_from_basic_set(sets_domain(e->isl, count, domain)));
    given = isl_set_intersect(given, isl_set_remove_divs(runs));
  }
  FOR_EACH_BIT (p, e->plan->fixed_parameters)
    given = isl_set_fix_si(given, isl_dim_param, (unsigned)p, (int)e->flat->body->estimates[p]);
  return kept(e, given);
}

static void declare_parameters(Emitter *e) {
  e->is_outside = true;
  for (int p = 0; p < e->region->parameter_count; p++)
    if (e->parameter_locals[p])
      put_constant(e, e->parameter_locals[p]->var->name, sum_node(e, parameter_sum(e, p)));
}

static int64_t deepest_stack(const Region *region) {
  int64_t most = 0;
  for (int s = 0; s < region->statement_count; s++)
    if (region->statements[s].stack_bytes > most) most = region->statements[s].stack_bytes;
  return most;
}

static const Node *all_loops(Emitter *e) {
  pin_fixed_parameters(e);
  e->given = given_values(e);
  prepare_statements(e);
  if (!e->has_failed) temporaries_prepare(e);
  if (!e->has_failed) blocks_prepare(e);
  if (!e->has_failed) packings_prepare(e);
  Nodes outer = scope_open(e);
  if (!e->has_failed) emit_root(e);
  const Node *loops = scope_close(e, outer);
  comments_left_over(&e->comments, &e->statements);
  declare_parameters(e);
  put(e, loops);
  return scope_close(e, (Nodes){0});
}

/* An `int` that is used only as it is can take any value. */
static int64_t limit_for(const Emitter *e, int parameter) {
  if (e->own_limits[parameter]) return (int64_t)fmin((double)e->own_limits[parameter], e->parameter_limit);
  const Node *node = node_without_conversions(e->region->parameters[parameter].value.expression);
  bool is_int = node->kind == NODE_VAR && !node->macro && !node->var->type_may_change &&
                node->type->size == 4 && node->type->is_signed;
  return is_int && e->parameter_limit == INT32_MAX ? (int64_t)INT32_MAX + 1
                                                   : (int64_t)fmax(1, e->parameter_limit);
}

bool emit_loops(Code *code, const Nest *nest, const Plan *plan, LoopStyle style, Loops *loops, Refusal *why) {
  Arena *scratch = arena_new();
  FlatNest *flat = flat_nest_new(scratch, nest);
  flat_trace(flat, nest->root->statements);
  isl_ctx *isl = sets_context_new(OPERATIONS);
  isl_options_set_ast_build_detect_min_max(isl, 1);
  *loops = (Loops){.threads = style.threads, .stack_bytes = deepest_stack(flat->region)};
  Emitter *e = NEW(scratch, Emitter);
  *e = (Emitter){code->arena, scratch, code, isl, flat, flat->region, plan, style, loops, why};
  if (style.carries_comments) e->comments = comments_of(e->arena, e->region);
  e->comments.arena = e->arena;
  e->index_type = choose_index_type(e->region);
  e->parameter_limit = e->index_type->size == 4 ? INT32_MAX : 0x1p62;
  loops->block = all_loops(e);
  /* A query that ran out of its budget may have been read as a mere "no". */
  if (isl_ctx_last_error(isl) != isl_error_none)
    emitter_fail(e, "the new loops' bounds are too intricate to derive");
  if (e->parameter_limit < LEAST_USEFUL_LIMIT) emitter_fail(e, "the new loops' bounds would overflow");
  FOR_EACH_BIT (p, e->used_parameters) loops->needs.parameter_limits[p] = limit_for(e, p);
  bool is_written = !e->has_failed;
  arena_free(scratch);
  isl_ctx_free(isl);
  return is_written;
}
