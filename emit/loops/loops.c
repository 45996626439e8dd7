#include "ast/flow/words.h"
#include "ast/node.h"
#include "ast/print.h"
#include "emit/loops/emitter.h"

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

static void prepare_statements(Emitter *e) {
  for (int s = 0; s < e->region->statement_count; s++) {
    if (!basis_of(e->flat, s, &e->bases[s])) emitter_fail(e, "the loops do not tell all iterations apart");
    e->axes[s] = axes_of(e->flat, e->plan, s);
    isl_basic_set *space = isl_basic_map_range(order_of(e->isl, e->flat, &e->axes[s], s));
    e->spaces[s] = kept(
        e, isl_set_from_basic_set(isl_basic_set_remove_redundancies(isl_basic_set_detect_equalities(space))));
  }
}

static void pin_fixed_parameters(Emitter *e) {
  FOR_EACH_BIT (p, e->plan->fixed_parameters) {
    const Var *variable = node_without_conversions(e->region->parameters[p].value.expression)->var;
    PUSH(e->code->arena, e->needs->pins,
         arena_format(e->code->arena, "%s == %.0f", variable->name, e->flat->body->estimates[p]));
  }
}

static void add_nodes(Emitter *e, const Node *const *nodes, int count) {
  for (int i = 0; i < count; i++) {
    const char *text = node_print(e->arena, e->region->unit, nodes[i]);
    if (text)
      code_line(e->code, "%s", text);
    else
      emitter_fail(e, "a last value cannot be written outside its macro");
  }
}

/* A bound that was derived may have been left out of `loops`, and its local would then draw a warning. */
static void declare_parameters(Emitter *e, const char *loops) {
  e->is_outside = true;
  FOR_EACH_BIT (p, e->used_locals)
    if (words_in_text(loops, e->parameter_locals[p]))
      code_line(e->code, "const %s %s = %s;", e->index_type->canonical, e->parameter_locals[p],
                sum_text(e, parameter_sum(e, p)));
}

static void write_all(Emitter *e) {
  Code *outer = e->code, loops = *outer;
  loops.text = text_new(e->arena);
  loops.level = 0;
  e->code = &loops;
  pin_fixed_parameters(e);
  prepare_statements(e);
  if (!e->has_failed) temporaries_prepare(e);
  if (!e->has_failed) blocks_prepare(e);
  if (!e->has_failed) packings_prepare(e);
  if (!e->has_failed) emit_root(e);
  e->code = outer;
  add_nodes(e, e->region->prologue, e->region->prologue_count);
  declare_parameters(e, loops.text.bytes);
  code_add(outer, loops.text.bytes);
  add_nodes(e, e->region->epilogue, e->region->epilogue_count);
}

/* An `int` that is used only as it is can take any value. */
static int64_t limit_for(const Emitter *e, int parameter) {
  const Node *node = node_without_conversions(e->region->parameters[parameter].value.expression);
  bool is_int = node->kind == NODE_VAR && !node->macro && !node->var->type_may_change &&
                node->type->size == 4 && node->type->is_signed;
  return is_int && e->parameter_limit == INT32_MAX ? (int64_t)INT32_MAX + 1
                                                   : (int64_t)fmax(1, e->parameter_limit);
}

bool emit_loops(Code *code, const Nest *nest, const Plan *plan, LoopNeeds *needs, Refusal *why) {
  Arena *arena = arena_new();
  FlatNest *flat = flat_nest_new(arena, nest);
  flat_trace(flat, nest->root->statements);
  Emitter *e = NEW(arena, Emitter);
  *e = (Emitter){arena, code, sets_context_new(OPERATIONS), flat, flat->region, plan, needs, why};
  isl_ctx *isl = e->isl;
  isl_options_set_ast_build_detect_min_max(isl, 1);
  e->index_type = choose_index_type(e->region);
  e->parameter_limit = e->index_type->size == 4 ? INT32_MAX : 0x1p62;
  for (int i = 0; i < e->region->generated_name_count; i++)
    names_take(code->names, e->region->generated_names[i]);
  write_all(e);
  /* A query that ran out of its budget may have been read as a mere "no". */
  if (isl_ctx_last_error(isl) != isl_error_none)
    emitter_fail(e, "the new loops' bounds are too intricate to derive");
  if (e->parameter_limit < LEAST_USEFUL_LIMIT) emitter_fail(e, "the new loops' bounds would overflow");
  FOR_EACH_BIT (p, e->used_parameters) needs->parameter_limits[p] = limit_for(e, p);
  bool is_written = !e->has_failed;
  arena_free(arena);
  isl_ctx_free(isl);
  return is_written;
}
