/* The size model's fitness for loops. */
#include "driver/size.h"

#include "driver/settings.h"

#include <math.h>

typedef struct {
  Sizer *sizer;
  const Region *region;
  Edits earlier; /* the file's rewrites so far, so that each one shrinks what is really written */
  Footprint before;
  bool line_directives;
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

static double size_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  const Sizing *sizing = self->data;
  if (plan) *plan = (Plan){0};
  EmitOptions options = {.line_directives = sizing->line_directives, .plain_if_unguarded = true};
  Rewrite rewrite;
  if (!emit_rewrite(scratch, nest, NEW(scratch, Plan), "", &options, &rewrite, &(Refusal){0}) ||
      rewrite.is_guarded || rewrite.uses_openmp || rewrite.helpers)
    return INFINITY;
  Edits edits = {0};
  for (int e = 0; e < sizing->earlier.count; e++) PUSH(scratch, edits, sizing->earlier.items[e]);
  PUSH(scratch, edits, (Edit){rewrite.span, rewrite.text});
  const Region *region = sizing->region;
  return footprint_cost(sizing->before,
                        sizer_measure(sizing->sizer, region->unit->source, edits, region->function->name));
}

static double size_as_written(const Fitness *self, Arena *scratch, const Nest *nest) {
  (void)scratch, (void)nest;
  const Sizing *sizing = self->data;
  return footprint_cost(sizing->before, sizing->before);
}

static Edits earlier_rewrites(Arena *arena, const Outcome *outcome, Span region) {
  Edits edits = {0};
  for (int f = 0; f < outcome->functions.count; f++)
    for (int r = 0; r < outcome->functions.items[f].regions.count; r++) {
      const RegionOutcome *earlier = &outcome->functions.items[f].regions.items[r];
      if (earlier->is_rewritten && earlier->span.end <= region.begin)
        PUSH(arena, edits, (Edit){earlier->rewrite.span, earlier->rewrite.text});
    }
  return edits;
}

const Fitness *size_fitness(Arena *arena, const ModelInput *input, Refusal *why) {
  const Region *region = nest_region(input->original);

  Sizing sizing = {.region = region,
                   .earlier = earlier_rewrites(arena, input->outcome, region->span),
                   .line_directives = input->options->output.line_directives};
  if (!size_baseline(input->outcome, region->unit->source, sizing.earlier, region->function, &sizing.before))
    return refuse(arena, why, REASON_UNSUPPORTED, region->span, "the compiler failed");
  sizing.sizer = input->outcome->sizer;
  Fitness fitness = {.name = "size",
                     .unit = "bytes",
                     .cost = size_cost,
                     .serial_cost = size_as_written,
                     .required_gain = 1,
                     .is_slow = true,
                     .data = COPY(arena, Sizing, &sizing)};
  return COPY(arena, Fitness, &fitness);
}
