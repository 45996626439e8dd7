#include "apps/lsp/preview.h"

#include "driver/models.h"

static void free_outcome(void *outcome) { loopgp_result_free(outcome); }

Options *options_to_predict(const Work *work, const Parsed *parsed) {
  Options *options = COPY(work->arena, Options, work->options);
  options->input.known_flags = &parsed->flags;
  options->output.leaves_edits = true;
  options->evidence.verify = options->evidence.tune = false;
  options->search.checkpoints = NULL;
  if (model_at(options->fitness.model)->is_slow) options->fitness.model = 0;
  return options;
}

const Outcome *preview(const Work *work, const Place *place, const Chain *chain) {
  Options *options = options_to_predict(work, &work->document->parsed);
  options->input.first_line = place->lines.first;
  options->input.last_line = place->lines.last;
  options->search.apply = chain ? chain->program : "";
  options->output.only_predicts = options->output.keeps_details = true;
  options->output.renews_fresh_blocks = chain != NULL;
  options->output.omits_openmp = chain && !chain->uses_threads;
  if (chain)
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
