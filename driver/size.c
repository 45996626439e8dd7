/* The size model's fitness for loops, and bytes as one of several objectives. */
#include "driver/size.h"

#include "ast/node.h"
#include "driver/settings.h"

#include <math.h>
#include <stdlib.h>

typedef LIST(Rewrite) Rewrites;

typedef struct {
  Sizer *sizer;
  const Region *region;
  Rewrites earlier; /* the file's rewrites so far, so that each one shrinks what is really written */
  Footprint before;
  EmitOptions emit;
  const Fitness *planner; /* for the objective */
} Sizing;

/* Gives the outcome its sizer, if it has none yet. */
static bool size_prepare(Outcome *outcome) {
  CompilerOptions options;
  if (!outcome->sizer && driver_compiler_options(outcome->arena, outcome, &options))
    outcome->sizer = sizer_new(outcome->arena, options, outcome->source->path, &outcome->diagnostics);
  if (!outcome->sizer) outcome->status = LOOPGP_BAD_INPUT;
  return outcome->sizer != NULL;
}

bool size_parser_flags(Outcome *outcome, CompileFlags *flags) {
  if (!size_prepare(outcome)) return false;
  Words target = sizer_target_flags(outcome->sizer), all = {0};
  words_append(outcome->arena, &all, target.items, target.count);
  words_append(outcome->arena, &all, flags->flags, flags->flag_count);
  flags->flags = all.items;
  flags->flag_count = all.count;
  return true;
}

bool size_baseline(Outcome *outcome, const Source *source, Edits edits, const Function *function,
                   Footprint *footprint) {
  if (!size_prepare(outcome)) return false;
  *footprint = sizer_measure(outcome->sizer, source, edits, function->name);
  if (!footprint->failure) return true;
  diagnose(&outcome->diagnostics, SEVERITY_ERROR, source->path, (Position){0}, "compiler-failed",
           "its size cannot be measured: %s; check --cc and the compiler flags", footprint->failure);
  outcome->status = LOOPGP_BAD_INPUT;
  return false;
}

EmitOptions size_emit_options(const Options *options) {
  return (EmitOptions){
      .line_directives = options->output.line_directives, .plain_if_unguarded = true, .keeps_headers = true};
}

static bool find_variable(const Node *node, void *is_found) {
  *(bool *)is_found |= node->kind == NODE_VAR || node->kind == NODE_CALL;
  return true;
}

/* Over named arrays, with macros as its only sizes, a region's guard is a constant. The compiler then drops
   it, and one of the two versions. */
static bool has_constant_guard(const Region *region) {
  bool varies = false;
  for (int p = 0; p < region->parameter_count; p++)
    node_visit(region->parameters[p].value.expression, find_variable, &varies);
  for (int a = 0; a < region->array_count; a++) varies |= region->arrays[a].kind != ARRAY_VARIABLE;
  return !varies && !region->inspection_count && (region->pin_count || region->condition_count);
}

static Edits edits_for(Arena *arena, const Sizing *sizing, const Rewrite *own) {
  Rewrites all = {0};
  for (int r = 0; r < sizing->earlier.count; r++) PUSH(arena, all, sizing->earlier.items[r]);
  if (own) PUSH(arena, all, *own);
  return emit_edits(arena, sizing->region->unit, all.items, all.count, &sizing->emit);
}

static double bytes_with(Arena *scratch, const Sizing *sizing, const Rewrite *rewrite) {
  const Region *region = sizing->region;
  return footprint_cost(sizing->before,
                        sizer_measure(sizing->sizer, region->unit->source,
                                      edits_for(scratch, sizing, rewrite), region->function->name));
}

static double size_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  const Sizing *sizing = self->data;
  if (plan) *plan = (Plan){0};
  Rewrite rewrite;
  if (!emit_rewrite(scratch, nest, NEW(scratch, Plan), "", &sizing->emit, &rewrite, &(Refusal){0}) ||
      rewrite.uses_openmp ||
      ((rewrite.is_guarded || rewrite.helpers) && !has_constant_guard(nest_region(nest))))
    return INFINITY;
  return bytes_with(scratch, sizing, &rewrite);
}

static double size_as_written(const Fitness *self, Arena *scratch, const Nest *nest) {
  (void)scratch, (void)nest;
  const Sizing *sizing = self->data;
  return footprint_cost(sizing->before, sizing->before);
}

static int by_position(const void *left, const void *right) {
  uint32_t a = ((const Rewrite *)left)->span.begin, b = ((const Rewrite *)right)->span.begin;
  return (a > b) - (a < b);
}

static Rewrites earlier_rewrites(Arena *arena, const Outcome *outcome, Span region) {
  Rewrites rewrites = {0};
  for (int f = 0; f < outcome->functions.count; f++)
    for (int r = 0; r < outcome->functions.items[f].regions.count; r++) {
      const RegionOutcome *earlier = &outcome->functions.items[f].regions.items[r];
      if (earlier->is_rewritten && earlier->span.end <= region.begin) PUSH(arena, rewrites, earlier->rewrite);
    }
  if (rewrites.count) qsort(rewrites.items, (size_t)rewrites.count, sizeof(Rewrite), by_position);
  return rewrites;
}

static bool sizing_begin(Arena *arena, const ModelInput *input, Sizing *sizing) {
  const Region *region = nest_region(input->original);
  *sizing = (Sizing){.region = region,
                     .earlier = earlier_rewrites(arena, input->outcome, region->span),
                     .emit = input->emit};
  bool ok = size_baseline(input->outcome, region->unit->source, edits_for(arena, sizing, NULL),
                          region->function, &sizing->before);
  sizing->sizer = input->outcome->sizer;
  return ok;
}

static double measure_object(const void *data, Arena *scratch, const Nest *nest) {
  const Sizing *sizing = data;
  Plan *plan = NEW(scratch, Plan);
  Rewrite rewrite;
  sizing->planner->cost(sizing->planner, scratch, nest, plan);
  if (!emit_rewrite(scratch, nest, plan, "", &sizing->emit, &rewrite, &(Refusal){0})) return INFINITY;
  return bytes_with(scratch, sizing, &rewrite);
}

bool size_objective(Arena *arena, const ModelInput *input, Objective *objective) {
  Sizing *sizing = NEW(arena, Sizing);
  *objective = (Objective){objective->name, "bytes", measure_object, sizing};
  if (!sizing_begin(arena, input, sizing)) return false;
  sizing->planner = machine_fitness(arena, input->machine);
  return true;
}

const Fitness *size_fitness(Arena *arena, const ModelInput *input, Refusal *why) {
  Sizing sizing;
  if (!sizing_begin(arena, input, &sizing))
    return refuse(arena, why, REASON_UNSUPPORTED, sizing.region->span, "the compiler failed");
  Fitness fitness = {.name = "size",
                     .unit = "bytes",
                     .cost = size_cost,
                     .serial_cost = size_as_written,
                     .required_gain = 1,
                     .is_slow = true,
                     .data = COPY(arena, Sizing, &sizing)};
  return COPY(arena, Fitness, &fitness);
}
