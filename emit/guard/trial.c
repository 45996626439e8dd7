#include "emit/guard/trial.h"

#include "ast/flow/summary.h"
#include "ast/flow/words.h"
#include "emit/guard/extremes.h"
#include "loopir/lift/lift.h"
#include "loopir/trips.h"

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
  bool may_differ = (region->options && region->options->reassociate) ||
                    text_sets_float_options(unit->source->bytes, unit->source->length);
  for (int d = 0; d < unit->definitions.count && !may_differ; d++)
    may_differ =
        text_sets_float_options(unit->definitions.items[d].text, strlen(unit->definitions.items[d].text));
  return may_differ;
}

static void note_loop(const Node *node, void *has_loop) { *(bool *)has_loop |= node_is_loop(node); }

/* A loop inside a statement does work that the domains do not count. */
static bool has_uncounted_work(const Region *region) {
  bool has_loop = false;
  for (int s = 0; s < region->statement_count; s++)
    summary_visit(region->statements[s].body, note_loop, &has_loop);
  return has_loop;
}

/* The original's cycles for a thousand points of the box around the statement's domain, to two digits. */
static double cost_of_thousand(const Region *region, const Statement *busiest, double cycles) {
  double parameters[MAX_PARAMETERS] = {0}, cost = 1000 * cycles, unit = 1;
  for (int p = 0; p < region->parameter_count; p++) parameters[p] = region->parameters[p].estimate;
  CounterBox box = domain_box(&busiest->domain, parameters);
  for (int d = 0; d < busiest->domain.depth; d++) cost /= fmax(1, floor(box.of[d].high - box.of[d].low + 1));
  if (!isfinite(cost)) return COST_UNKNOWN;
  cost = fmin(cost, 1e12);
  while (cost >= 100 * unit) unit *= 10;
  return ceil(cost / unit) * unit;
}

static Bits shape_parameters(const Builder *builder, bool takes_all) {
  const Region *region = builder->region;
  Bits sizes = takes_all ? bits_below(region->parameter_count) : 0;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (int c = 0; c < s->domain.constraint_count; c++)
      sizes |= affine_parameters(&s->domain.constraints[c]);
  FOR_EACH_BIT (p, bits_below(region->parameter_count))
    if (node_without_conversions(region->parameters[p].value.expression)->kind == NODE_INTEGER ||
        parameter_is_sizeof(builder, p))
      sizes &= ~bit(p);
  return sizes & builder->ready;
}

const Node *trial_choice(Builder *builder, const Statement *busiest, Timing timing) {
  Arena *arena = builder->arena;
  const Region *region = builder->region;
  bool is_uncounted = has_uncounted_work(region);
  double cost = is_uncounted ? COST_UNKNOWN : cost_of_thousand(region, busiest, timing.original.cycles);
  double cached_cost =
      cost ? fmax(1, cost_of_thousand(region, busiest, timing.original.cached_cycles)) : cost;
  if (bits_may_differ(region)) cost = cached_cost = COST_BITS_MAY_DIFFER;
  Nodes sizes = {0}, arguments = {0};
  FOR_EACH_BIT (p, shape_parameters(builder, is_uncounted))
    if (sizes.count < MOST_SIZES)
      PUSH(arena, sizes, build_cast(arena, type_integer(8, true), "long", parameter_node(builder, p)));
  PUSH(arena, arguments, timing.variable);
  PUSH(arena, arguments, number_literal(arena, cost, false));
  PUSH(arena, arguments, number_literal(arena, cached_cost, false));
  PUSH(arena, arguments,
       number_double_node(builder, instances_number(builder, busiest, bits_below(MAX_COUNTERS))));
  PUSH(arena, arguments, build_int(arena, sizes.count));
  for (int s = 0; s < sizes.count; s++) PUSH(arena, arguments, sizes.items[s]);
  return builder_call(builder, type_int(), HELPER_CHOOSE, arguments);
}
