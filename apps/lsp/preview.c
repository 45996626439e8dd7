#include "apps/lsp/preview.h"

#include "driver/models.h"

#include <string.h>

/* Enough to find a good loop order and threads; tiles and registers are left to the full search. */
enum { PREVIEW_EVALUATIONS = 60 };

static void free_outcome(void *outcome) { loopgp_result_free(outcome); }

/* A step that changes statements costs a dependence analysis. */
static Bits cheap_operators(Bits operators) {
  FOR_EACH_BIT (k, operators)
    if (operator_at(k)->changes_body) operators &= ~bit(k);
  return operators;
}

const Outcome *preview(const Work *work, const Place *place, const char *program) {
  Options *options = COPY(work->arena, Options, work->options);
  options->input.build_directory = work->document->parsed.build_directory;
  options->input.first_line = place->lines.first;
  options->input.last_line = place->lines.last;
  options->search.apply = program;
  options->output.only_predicts = options->output.keeps_details = options->output.leaves_edits = true;
  options->evidence.verify = options->evidence.tune = false;
  options->search.checkpoints = NULL;
  options->search.evaluations = PREVIEW_EVALUATIONS;
  options->search.jobs = 1;
  options->search.operators = cheap_operators(options->search.operators);
  if (strcmp(model_at(options->fitness.model)->name, "steps") != 0) options->fitness.model = 0;
  if (program)
    options->input.functions = (Strings){COPY(work->arena, const char *, &place->function->name), 1, 1};
  Outcome *outcome = optimize_unit(options, work->document->parsed.unit);
  arena_defer(work->arena, free_outcome, outcome);
  return outcome;
}

static const FunctionOutcome *function_at(const Outcome *outcome, const Place *place) {
  for (int k = 0; k < outcome->functions.count; k++)
    if (outcome->functions.items[k].function == place->function) return &outcome->functions.items[k];
  return NULL;
}

const LoopOutcome *preview_loop(const Outcome *outcome, const Place *place) {
  const FunctionOutcome *function = function_at(outcome, place);
  int number = place->loop->loop_number;
  return function && number <= function->loops.count ? &function->loops.items[number - 1] : NULL;
}

const RegionOutcome *preview_region(const Outcome *outcome, const Place *place) {
  const FunctionOutcome *function = function_at(outcome, place);
  for (int k = 0; function && k < function->regions.count; k++) {
    const RegionOutcome *region = &function->regions.items[k];
    if (region->loops.first <= place->loop->loop_number && place->loop->loop_number <= region->loops.last)
      return region;
  }
  return NULL;
}

double predicted_gain(const Outcome *outcome) {
  double before = 0, after = 0;
  for (int f = 0; f < outcome->functions.count; f++) {
    const FunctionOutcome *function = &outcome->functions.items[f];
    for (int r = 0; r < function->regions.count; r++) {
      const RegionOutcome *region = &function->regions.items[r];
      if (!region->is_rewritten) continue;
      before += region->serial_cost > 0 ? region->serial_cost : region->cost_before;
      after += region->cost_after;
    }
  }
  return after > 0 ? before / after : 0;
}
