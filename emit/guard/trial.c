#include "emit/guard/trial.h"

#include "ast/flow/summary.h"
#include "ast/flow/words.h"
#include "emit/guard/extremes.h"
#include "loopir/analysis/domain_estimate.h"
#include "loopir/lift/lift.h"

#include <math.h>
#include <string.h>

/* What loopgp_choose takes in place of a cost. */
enum { COST_UNKNOWN = 0, COST_BITS_MAY_DIFFER = -1 };
enum { MOST_SIZES = 8 };

const Node *trial_variable(Code *code, const Region *region) {
  const Function *function = region->function;
  /* An inline function with external linkage may have no static variable. */
  if ((function->is_inline && !function->is_static) || function->is_declare_simd) return NULL;
  const char *spelling = arena_format(code->arena, "%s *", code_helper(code, HELPER_TRIAL_TYPE));
  Type type = {TYPE_POINTER,         region->unit->pointer_bytes,
               .is_restrict = true,  .element = type_other(),
               .spelling = spelling, .canonical = spelling};
  return build_name(code->arena, COPY(code->arena, Type, &type), names_fresh(code->names, "trial"));
}

static bool sets_float_options(const char *bytes, Span word, Span before) {
  const char *argument = bytes + word.end + strspn(bytes + word.end, " \t(\\");
  if (words_in_span(bytes, word, "optimize") || words_in_span(bytes, word, "__optimize__"))
    return *argument && strchr("\"0123456789", *argument);
  return words_in_span(bytes, word, "FP_CONTRACT") || words_in_span(bytes, word, "float_control") ||
         (words_in_span(bytes, word, "fp") && words_in_span(bytes, before, "clang"));
}

static bool text_sets_float_options(const char *text, size_t length) {
  for (Span rest = {0, (uint32_t)length}, before = {0}, word; words_next(text, &rest, &word); before = word)
    if (sets_float_options(text, word, before)) return true;
  return false;
}

/* The run-time finds out how the file is compiled, but a pragma or an attribute can change that for a part.
 */
static bool bits_may_differ(const Region *region) {
  const Unit *unit = region->unit;
  bool may_differ = (region->options && region->options->reassociate) || unit->modes.signals_nans ||
                    text_sets_float_options(unit->source->bytes, unit->source->length);
  for (int d = 0; d < unit->definitions.count && !may_differ; d++)
    may_differ =
        text_sets_float_options(unit->definitions.items[d].text, strlen(unit->definitions.items[d].text));
  return may_differ;
}

static void count_loop(const Node *node, void *count) { *(int *)count += node_is_loop(node); }

/* A loop inside a statement does work that the domains do not count. */
static int hidden_loop_count(const Statement *statements, int count) {
  int loops = 0;
  for (int s = 0; s < count; s++) summary_visit(statements[s].body, count_loop, &loops);
  return loops;
}

/* Such a loop most likely runs through the range of a subscript. False if none has a range of known width. */
static bool hidden_trips(const Builder *builder, const Statement *statement, const double *estimates,
                         Affine *trips) {
  double most = 0;
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++)
    for (int d = 0; d < builder->region->arrays[access->array].dimension_count; d++) {
      const Subscript *subscript = &access->subscripts[d];
      if (!subscript->has_low || !subscript->has_high) continue;
      Affine width = affine_add(&subscript->high, -1, &subscript->low);
      width.constant++;
      if (!affine_fits(&width) || affine_counters(&width) || !affine_parameters(&width) ||
          (affine_parameters(&width) & ~builder->ready) || affine_value(&width, NULL, estimates) <= most)
        continue;
      most = affine_value(&width, NULL, estimates);
      *trips = width;
    }
  return most >= 1;
}

/* What a call's time is taken to grow with. */
typedef struct {
  Number number;
  double estimate; /* 0 if the time depends on more than that */
  Bits parameters;
  bool is_rough; /* it counts a loop inside a statement, whose speed the model can hardly tell */
} Work;

static Work work_of(Builder *builder, const Statement *busiest, const Prediction *original) {
  const Region *region = builder->region;
  double estimates[MAX_PARAMETERS] = {0};
  for (int p = 0; p < region->parameter_count; p++) estimates[p] = region->parameters[p].estimate;
  Work work = {instances_number(builder, busiest, bits_below(MAX_COUNTERS)), 1};
  DomainEstimate shape = domain_estimate(builder->arena, &busiest->domain, estimates);
  for (int d = 0; d < busiest->domain.depth; d++) {
    Affine counter = affine_counter(d);
    Range range = estimate_range(&shape, &counter);
    work.estimate *= fmax(1, floor(range.high - range.low + 1));
  }
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (int c = 0; c < s->domain.constraint_count; c++)
      work.parameters |= affine_parameters(&s->domain.constraints[c]);
  int loops = hidden_loop_count(region->statements, region->statement_count);
  if (!loops) return work;
  const Statement *holder = region->statements;
  while (!hidden_loop_count(holder, 1)) holder++;
  Affine trips;
  if (loops > 1 || holder->loop != busiest->loop || !hidden_trips(builder, holder, estimates, &trips))
    return (Work){work.number, 0, bits_below(region->parameter_count)};
  Linear linear = linear_from_affine(&trips);
  double counted = affine_value(&trips, NULL, estimates);
  FOR_EACH_BIT (p, affine_parameters(&trips))
    if (region->parameters[p].is_guess) counted = fmax(counted, original->unknown_trips);
  return (Work){number_product(builder, work.number, number_linear(builder, &linear)),
                work.estimate * counted, work.parameters | affine_parameters(&trips), true};
}

/* The cycles for a thousand of it, to two digits. */
static double cost_of_thousand(Work work, double cycles) {
  if (!work.estimate || !isfinite(cycles)) return COST_UNKNOWN;
  double cost = fmin(fmax(1, 1000 * cycles / work.estimate), 1e12), unit = 1;
  while (cost >= 100 * unit) unit *= 10;
  return ceil(cost / unit) * unit;
}

static bool may_vary(const Builder *builder, int parameter) {
  const Node *value = node_without_conversions(builder->region->parameters[parameter].value.expression);
  return value->kind != NODE_INTEGER && !parameter_is_sizeof(builder, parameter);
}

const Node *trial_choice(Builder *builder, const Statement *busiest, Timing timing) {
  Arena *arena = builder->arena;
  Work work = work_of(builder, busiest, &timing.original);
  double cost = work.is_rough ? COST_UNKNOWN : cost_of_thousand(work, timing.original.cycles);
  double cached_cost = cost_of_thousand(work, timing.original.cached_cycles);
  if (bits_may_differ(builder->region)) cost = cached_cost = COST_BITS_MAY_DIFFER;
  Nodes sizes = {0}, arguments = {0};
  FOR_EACH_BIT (p, work.parameters & builder->ready)
    if (sizes.count < MOST_SIZES && may_vary(builder, p))
      PUSH(arena, sizes, build_cast(arena, type_integer(8, true), "long", parameter_node(builder, p)));
  PUSH(arena, arguments, timing.variable);
  PUSH(arena, arguments, number_literal(arena, cost, false));
  PUSH(arena, arguments, number_literal(arena, cached_cost, false));
  PUSH(arena, arguments, number_double_node(builder, work.number));
  PUSH(arena, arguments, build_int(arena, sizes.count));
  for (int s = 0; s < sizes.count; s++) PUSH(arena, arguments, sizes.items[s]);
  return builder_call(builder, type_int(), HELPER_CHOOSE, arguments);
}
