/* The order of the guard's tests. */
#include "emit/guard/array_extent.h"
#include "emit/guard/trial.h"
#include "loopir/analysis/premise.h"
#include "loopir/lift/operations.h"
#include "loopir/trips.h"

enum { ISL_OPERATIONS = 5000000 };

/* Lifting calls the run-time's tests of macros by their usual names, which this file may have taken. */
static const Node *with_helpers(Builder *builder, const Node *pin) {
  static const struct {
    const char *name;
    Helper helper;
  } TESTS[] = {{"loopgp_same_text", HELPER_SAME_TEXT},
               {"loopgp_is_literal", HELPER_IS_LITERAL},
               {"loopgp_is_like", HELPER_IS_LIKE}};
  Arena *arena = builder->arena;
  if (pin->op == OP_LOGICAL_OR && !span_exists(pin->where))
    return build_binary(arena, pin->op, with_helpers(builder, pin->kids[0]),
                        with_helpers(builder, pin->kids[1]));
  for (int t = 0; pin->kind == NODE_FORM && pin->kid_count == 1 && t < COUNT_OF(TESTS); t++)
    if (node_equal(pin, build_call(arena, type_int(), TESTS[t].name, NODES(pin->kids[0]))))
      return builder_call(builder, type_int(), TESTS[t].helper, NODES(pin->kids[0]));
  return builder_operand(builder, pin);
}

static void require_pins(Builder *builder, const LoopNeeds *needs) {
  const Region *region = builder->region;
  for (int p = 0; p < region->pin_count; p++) builder_add(builder, with_helpers(builder, region->pins[p]));
  for (int p = 0; p < needs->pins.count; p++)
    builder_add(builder, builder_operand(builder, needs->pins.items[p]));
}

/* Only `assert` itself can tell, since NDEBUG counts where its header is included. */
static void require_idle_assert(Builder *builder) {
  Arena *arena = builder->arena;
  const Node *name = builder_name(builder, type_int(), "asserts"), *zero = build_int(arena, 0);
  builder_declare(builder, name, arena_format(arena, "int %s", name->var->name), zero);
  const Node *probe =
      build_binary(arena, OP_NE, build_assign(arena, OP_NONE, name, build_int(arena, 1)), zero);
  builder_add(builder, build_binary(arena, OP_COMMA, build_call(arena, type_other(), "assert", NODES(probe)),
                                    build_unary(arena, OP_NOT, name)));
}

static void require_point(Builder *builder, const Domain *domain) {
  builder->goal = "its loops run";
  require_values(builder,
                 isl_set_remove_divs(where_not_empty(isl_set_from_basic_set(domain_set(builder, domain)))));
}

/* Where the busiest statement never runs there is little to gain, and knowing that it runs shortens the rest.
 */
static void require_running(Builder *builder, const Statement *busiest) {
  if (!busiest || domain_is_optional(&busiest->domain)) return;
  isl_set *runs = where_not_empty(isl_set_from_basic_set(domain_set(builder, &busiest->domain)));
  if (!is_known(builder, isl_set_complement(runs))) require_point(builder, &busiest->domain);
}

/* The fast path may evaluate any parameter up front, and must not overflow in the bounds that it makes of
   them. Only an inspection waits until something needs its result. */
static void require_parameters(Builder *builder, const LoopNeeds *needs) {
  const Region *region = builder->region;
  FOR_EACH_BIT (p, bits_below(region->parameter_count) & ~parameters_inspected(region))
    parameter_prepare(builder, p);
  builder->goal = "the new bounds do not overflow";
  for (int p = 0; p < region->parameter_count; p++) {
    if (!needs->parameter_limits[p]) continue;
    parameter_prepare(builder, p);
    require_limit(builder, p, -1, needs->parameter_limits[p]);
    require_limit(builder, p, 1, needs->parameter_limits[p]);
  }
}

static void require_facts(Builder *builder, bool about_products) {
  for (int f = 0; f < builder->region->fact_count; f++)
    if (fact_is_about_product(&builder->region->facts[f]) == about_products)
      require_fact(builder, &builder->region->facts[f]);
}

static bool reads_only_safely(const Region *region, const Fact *fact) {
  Bits used = affine_parameters(&fact->terms[0].factor);
  for (int c = 0; c < fact->domain.constraint_count; c++)
    used |= affine_parameters(&fact->domain.constraints[c]);
  FOR_EACH_BIT (p, used)
    if (region->parameters[p].value.evaluated_in) return false;
  return true;
}

/* The program's own checks protect what it loads and divides after them, so they come first, in their order.
 */
static void require_checks(Builder *builder) {
  const Region *region = builder->region;
  for (int pass = 0; pass < 2; pass++)
    for (const Fact *fact = region->facts; fact < region->facts + region->fact_count; fact++) {
      if (!fact->is_check || reads_only_safely(region, fact) == pass) continue;
      if (!domain_is_optional(&fact->domain)) require_point(builder, &fact->domain);
      require_fact(builder, fact);
    }
}

static bool may_hold_in_this_build(const Builder *builder) {
  isl_basic_set *values = parameters_in_this_build(builder, true);
  bool is_empty = isl_basic_set_is_empty(values) == isl_bool_true;
  isl_basic_set_free(values);
  return !is_empty;
}

/* Returns whether rows took a test, and all written arrays are flat. gcc must see the limits of a typed row
   from the fast path, or it warns of branches that they rule out. */
static bool require_ranges(Builder *builder) {
  const Region *region = builder->region;
  bool could_hold = may_hold_in_this_build(builder);
  require_facts(builder, false);
  int before = builder->safety_count;
  for (int a = 0; a < region->array_count; a++) require_fit(builder, a);
  if (could_hold && !may_hold_in_this_build(builder))
    builder_fail(builder, REASON_UNSUPPORTED, region->span,
                 "with the sizes of this build, a subscript may leave its row or its arithmetic may wrap");
  for (int a = 0; a < region->array_count; a++)
    if (array_is_written(region, a) && region->arrays[a].typed_dimensions) return false;
  return builder->safety_count > before;
}

/* Last, since the tests for overlap show that no store changes what it reads. */
static void require_premise(Builder *builder, const Premise *premise) {
  Arena *arena = builder->arena;
  builder_run(builder,
              NODES(node_substitute(arena, premise->scan, premise->holds->var, builder_flag(builder))));
}

typedef struct {
  Guard guard;
  Refusal failure;
  int safety_count;
  int running_count; /* how many of those tests only serve to shorten the others */
} Attempt;

static Attempt add_conditions(Builder *builder, const LoopNeeds *needs, Thresholds thresholds,
                              bool demands_running) {
  WorkThreshold work = thresholds.fast_path;
  const Region *region = builder->region;
  bool has_threshold = work.instances > 0;
  const Statement *busiest =
      has_threshold && work.statement >= 0 ? &region->statements[work.statement] : busiest_statement(region);
  require_pins(builder, needs);
  if (region->lacks_asserts) require_idle_assert(builder);
  require_checks(builder);
  require_facts(builder, true);
  if (needs->running) require_point(builder, needs->running);
  int before = builder->safety_count;
  if (demands_running) require_running(builder, busiest);
  int running_count = builder->safety_count - before;
  require_parameters(builder, needs);
  if (thresholds.timing.variable && busiest)
    builder->choice = trial_choice(builder, busiest, thresholds.timing);
  /* A range may take an inspection, which small work should be spared. */
  if (region->inspection_count) require_work(builder, busiest, thresholds);
  bool tests_rows = require_ranges(builder);
  if (!region->inspection_count) require_work(builder, busiest, thresholds);
  const Node *team = needs->uses_threads ? team_condition(builder, needs, thresholds) : NULL;
  require_no_overlap(builder, has_threshold ? busiest : NULL);
  if (region->premise) require_premise(builder, region->premise);
  Attempt attempt = {builder_finish(builder), builder->failure, builder->safety_count, running_count};
  attempt.guard.team_condition = team;
  attempt.guard.tests_rows = tests_rows;
  return attempt;
}

static Attempt build(Code *code, const Region *region, const LoopNeeds *needs, Thresholds work,
                     bool demands_running) {
  Builder builder = {code->arena, code,
                     region,      sets_context_new(ISL_OPERATIONS),
                     arena_new(), .has_narrow_vectors = work.has_narrow_vectors};
  builder.known = parameters_by_type(&builder);
  Attempt attempt = add_conditions(&builder, needs, work, demands_running);
  if (isl_ctx_last_error(builder.isl) != isl_error_none)
    attempt.failure =
        (Refusal){REASON_LIMIT, region->span, .text = "its run-time test is too hard to derive"};
  isl_basic_set_free(builder.known);
  arena_free(builder.sets);
  operations_count_and_free(builder.isl, region);
  return attempt;
}

bool guard_build(Code *code, const Region *region, const LoopNeeds *needs, Thresholds work, Guard *guard,
                 Refusal *why) {
  Attempt attempt = build(code, region, needs, work, true);
  if (!attempt.failure.reason && attempt.running_count && attempt.running_count == attempt.safety_count) {
    Attempt shorter = build(code, region, needs, work, false);
    if (!shorter.failure.reason && !shorter.safety_count) attempt = shorter;
  }
  *guard = attempt.guard;
  if (attempt.failure.reason && why) *why = attempt.failure;
  return !attempt.failure.reason;
}
