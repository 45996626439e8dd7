/* The order of the guard's tests. */
#include "emit/guard/array_extent.h"

#include "ast/print.h"
#include "emit/runtime/helpers.h"

#include <math.h>
#include <string.h>

enum { ISL_OPERATIONS = 5000000, LINE_WIDTH = 96 };

static void require_pins(Builder *builder, const LoopNeeds *needs) {
  const Region *region = builder->region;
  for (int p = 0; p < region->pin_count; p++) {
    const Node *pin = region->pins[p];
    bool binds_tightly = pin->kind == NODE_BINARY && pin->op >= OP_LT && pin->op <= OP_NE && !pin->macro;
    const char *text = binds_tightly ? node_print(builder->arena, region->unit, pin) : NULL;
    builder_add(builder,
                text ? text : without_needless_parens(builder->arena, builder_operand(builder, pin)));
  }
  for (int p = 0; p < needs->pins.count; p++) {
    const char *pin = needs->pins.items[p];
    builder_add(builder, strpbrk(pin, "|?") ? arena_format(builder->arena, "(%s)", pin) : pin);
  }
}

/* Only `assert` itself can tell, since NDEBUG counts where its header is included. */
static void require_idle_assert(Builder *builder) {
  const char *name = names_fresh(builder->code->names, "asserts");
  builder_declare(builder, arena_format(builder->arena, "int %s = 0;", name));
  builder_add(builder, arena_format(builder->arena, "(assert((%s = 1) != 0), !%s)", name, name));
}

/* Whether an `if` on the parameters alone stands around the statement. */
static bool is_optional(const Statement *statement) {
  for (int c = 0; c < statement->domain.constraint_count; c++)
    if (!affine_counters(&statement->domain.constraints[c])) return true;
  return false;
}

/* A rough count of a counter's values at the estimated sizes, with outer counters at their middles. */
static double estimated_trips(const Domain *domain, int depth, double *counters, const double *parameters) {
  double low = -INFINITY, high = INFINITY;
  for (int c = 0; c < domain->constraint_count; c++) {
    const Affine *constraint = &domain->constraints[c];
    if (affine_counters(constraint) >> depth != 1) continue;
    double limit = -affine_value(constraint, counters, parameters) / constraint->counter[depth];
    if (constraint->counter[depth] > 0)
      low = fmax(low, limit);
    else
      high = fmin(high, limit);
  }
  if (!isfinite(high - low)) return 1;
  counters[depth] = (low + high) / 2;
  return fmax(high - low + 1, 1.5);
}

static const Statement *busiest_statement(const Region *region) {
  double parameters[MAX_PARAMETERS] = {0}, most = 0;
  for (int p = 0; p < region->parameter_count; p++) parameters[p] = region->parameters[p].estimate;
  const Statement *busiest = NULL;
  for (int s = 0; s < region->statement_count; s++) {
    const Domain *domain = &region->statements[s].domain;
    double counters[MAX_COUNTERS] = {0}, instances = 1;
    for (int d = 0; d < domain->depth; d++) instances *= estimated_trips(domain, d, counters, parameters);
    if (instances <= most) continue;
    most = instances;
    busiest = &region->statements[s];
  }
  return busiest;
}

/* Where the busiest statement never runs there is little to gain, and knowing that it runs shortens the rest.
 */
static void require_running(Builder *builder, const Statement *busiest) {
  if (!busiest || is_optional(busiest)) return;
  isl_set *runs = where_not_empty(isl_set_from_basic_set(domain_set(builder, &busiest->domain)));
  if (is_known(builder, isl_set_complement(isl_set_copy(runs)))) {
    isl_set_free(runs);
    return;
  }
  builder->goal = "its loops run";
  require_values(builder, isl_set_remove_divs(runs));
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

/* A threshold on a single count is an affine test, which makes that of an empty domain needless. */
static bool require_simple_work(Builder *builder, const Statement *statement, WorkThreshold work) {
  Bits counters = statement ? work.counters & bits_below(statement->domain.depth) : 0;
  Linear count;
  if (work.instances <= 1 || work.instances > INT32_MAX || bits_count(counters) != 1 ||
      !counter_range(builder, statement, bits_first(counters), &count) || !linear_parameters(&count))
    return false;
  builder->goal = "it does enough work";
  count.constant -= (int64_t)ceil(work.instances);
  require_nonnegative(builder, count);
  return true;
}

static void require_work(Builder *builder, const Statement *statement, WorkThreshold work) {
  if (!statement || work.instances <= 1) return;
  Number instances = instances_number(builder, statement, work.counters);
  if (instances.high < work.instances)
    builder_fail(builder, REASON_NO_GAIN, builder->region->span, "it does too little work to gain");
  require_at_least(builder, instances, fmin(ceil(work.instances), NUMBER_REACH));
}

static const char *team_test(Builder *builder, WorkThreshold work) {
  Number instances = instances_number(builder, &builder->region->statements[work.statement], work.counters);
  double least = fmin(ceil(work.instances), NUMBER_REACH);
  if (instances.low >= least || instances.high < least) return instances.low >= least ? "1" : "0";
  return arena_format(builder->arena, "%s >= %s", number_double_text(builder, instances),
                      number_literal(builder->arena, least, true));
}

static void require_facts(Builder *builder, bool about_products) {
  for (int f = 0; f < builder->region->fact_count; f++)
    if (fact_is_about_product(&builder->region->facts[f]) == about_products)
      require_fact(builder, &builder->region->facts[f]);
}

static void require_ranges(Builder *builder) {
  require_facts(builder, false);
  for (int a = 0; a < builder->region->array_count; a++) require_fit(builder, a);
}

static void require_buffers(Builder *builder, const LoopNeeds *needs) {
  for (int b = 0; b < needs->buffers.count; b++) {
    const HeapBuffer *buffer = &needs->buffers.items[b];
    builder_declare(builder, arena_format(builder->arena, "%s *%s = 0;", buffer->element_type, buffer->name));
    builder_add(builder, arena_format(builder->arena, "(%s = %s(%s)) != 0", buffer->name,
                                      code_helper(builder->code, HELPER_ALLOCATE), buffer->bytes));
  }
}

/* Returns how many of the conditions only serve to shorten the others. */
static int add_conditions(Builder *builder, const LoopNeeds *needs, Thresholds thresholds,
                          bool demands_running) {
  WorkThreshold work = thresholds.fast_path;
  const Region *region = builder->region;
  bool has_threshold = work.instances > 0;
  const Statement *busiest =
      has_threshold && work.statement >= 0 ? &region->statements[work.statement] : busiest_statement(region);
  require_pins(builder, needs);
  if (region->lacks_asserts) require_idle_assert(builder);
  require_facts(builder, true);
  if (require_simple_work(builder, busiest, work)) work.instances = 0;
  int before = builder->condition_count;
  if (demands_running) require_running(builder, busiest);
  int optional = builder->condition_count - before;
  require_parameters(builder, needs);
  /* A range may take an inspection, which small work should be spared. */
  if (region->inspection_count) require_work(builder, busiest, work);
  require_ranges(builder);
  if (!region->inspection_count) require_work(builder, busiest, work);
  if (needs->team_switch && needs->uses_threads)
    builder->guard.team_test = team_test(builder, thresholds.team);
  require_no_overlap(builder, has_threshold ? busiest : NULL);
  require_buffers(builder, needs);
  return optional;
}

static Builder build(Code *code, const Region *region, const LoopNeeds *needs, Thresholds work,
                     bool demands_running, bool *may_be_needless) {
  Builder builder = {code->arena, code, region, sets_context_new(ISL_OPERATIONS), arena_new()};
  PUSH(builder.arena, builder.guard.stages, (GuardStage){0});
  builder.known = parameters_by_type(&builder);
  int optional = add_conditions(&builder, needs, work, demands_running);
  *may_be_needless = optional && optional == builder.condition_count;
  if (isl_ctx_last_error(builder.isl) != isl_error_none)
    builder.failure =
        (Refusal){REASON_LIMIT, region->span, .text = "its run-time test is too hard to derive"};
  isl_basic_set_free(builder.known);
  arena_free(builder.sets);
  isl_ctx_free(builder.isl);
  return builder;
}

static void add_trees(Code *code, Guard *guard);

bool guard_build(Code *code, const Region *region, const LoopNeeds *needs, Thresholds work, Guard *guard,
                 Refusal *why) {
  bool may_be_needless = false;
  Builder builder = build(code, region, needs, work, true, &may_be_needless);
  if (may_be_needless) {
    Builder other = build(code, region, needs, work, false, &may_be_needless);
    if (!other.failure.reason && !other.condition_count) builder = other;
  }
  *guard = builder.guard;
  add_trees(code, guard);
  if (builder.failure.reason && why) *why = builder.failure;
  return !builder.failure.reason;
}

bool guard_is_empty(const Guard *guard) {
  return guard->stages.count == 1 && !guard->stages.items[0].conditions.count;
}

/* `head`, then `first` (unless NULL) and the stage's conditions, on as many lines as they need. */
static const char *conjunction(Arena *arena, const char *head, const char *first, const GuardStage *stage) {
  Text text = text_new(arena);
  text_format(&text, "%s%s", head, first ? first : stage->conditions.count ? "" : "1");
  size_t line_start = 0;
  bool follows_call = false;
  for (int c = 0; c < stage->conditions.count; c++) {
    const char *condition = stage->conditions.items[c];
    bool is_call = strstr(condition, HELPER_PREFIX "apart") != NULL;
    if (c || first) {
      bool breaks = is_call || follows_call || text.length - line_start + strlen(condition) > LINE_WIDTH;
      if (breaks) line_start = text.length + strlen(" &&\n");
      text_add(&text, breaks ? " &&\n    " : " && ");
    }
    text_add(&text, condition);
    follows_call = is_call;
  }
  return text.bytes;
}

void guard_open(Code *code, const Guard *guard) {
  for (int d = 0; d < guard->declarations.count; d++) code_add(code, guard->declarations.items[d]);
  int last = guard->stages.count - 1;
  for (int s = 0; s < last; s++) {
    const GuardStage *stage = &guard->stages.items[s];
    const char *head = arena_format(code->arena, "%s%s = ", s ? "" : "int ", guard->flag);
    if (!s || stage->conditions.count)
      code_line(code, "%s;", conjunction(code->arena, head, s ? guard->flag : NULL, stage));
    code_open(code, "if (%s)", guard->flag);
    code_add(code, stage->statements);
    code_close(code);
  }
  code_open(code, "%s)",
            conjunction(code->arena, "if (", last ? guard->flag : NULL, &guard->stages.items[last]));
}

static void add_trees(Code *code, Guard *guard) {
  Arena *arena = code->arena;
  for (int d = 0; d < guard->declarations.count; d++)
    PUSH(arena, guard->setup, node_text(arena, NULL, guard->declarations.items[d]));
  int last = guard->stages.count - 1;
  for (int s = 0; s < last; s++) {
    const GuardStage *stage = &guard->stages.items[s];
    const char *head = arena_format(arena, "%s%s = ", s ? "" : "int ", guard->flag);
    const char *text =
        arena_format(arena, "%s;\nif (%s) {\n%s}", conjunction(arena, head, s ? guard->flag : NULL, stage),
                     guard->flag, stage->statements);
    PUSH(arena, guard->setup, node_text(arena, NULL, text));
  }
  if (!guard_is_empty(guard))
    guard->condition = node_text(
        arena, type_int(), conjunction(arena, "", last ? guard->flag : NULL, &guard->stages.items[last]));
  if (guard->team_test) guard->team_condition = node_text(arena, type_int(), guard->team_test);
}
