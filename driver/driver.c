/* One file: read, parse, optimize the selected functions, splice. */
#include "driver/driver.h"

#include "base/file.h"
#include "base/limits.h"
#include "driver/advice.h"
#include "driver/evidence.h"
#include "driver/job.h"
#include "driver/marked.h"
#include "driver/pasting.h"
#include "driver/profile.h"
#include "driver/renewal.h"
#include "driver/result.h"
#include "driver/selection.h"
#include "driver/size.h"
#include "driver/workload.h"
#include "emit/text/stamp.h"

static Edits edits_of_rewrites(Outcome *outcome, const char *runtime_header) {
  LIST(Rewrite) rewrites = {0};
  for (int f = 0; f < outcome->functions.count; f++) {
    const FunctionOutcome *function = &outcome->functions.items[f];
    for (int r = 0; r < function->regions.count; r++)
      if (function->regions.items[r].is_rewritten)
        PUSH(outcome->arena, rewrites, function->regions.items[r].rewrite);
  }
  EmitOptions options = {.line_directives = outcome->options->output.line_directives,
                         .runtime_header = runtime_header};
  return emit_edits(outcome->arena, outcome->unit, rewrites.items, rewrites.count, &options);
}

static bool options_agree(Outcome *outcome) {
  const Options *options = outcome->options;
  const Model *model = model_at(options->fitness.model);
  const char *conflict = profile_conflict(options);
  if (options->evidence.tune && model->is_for_size)
    conflict = "--tune chooses by time and --model size by bytes; drop one of them";
  if (options->search.grammar && options->search.kind != SEARCH_GE)
    conflict = "only --search ge reads --grammar; restrict another engine with --ops";
  if (model->is_for_size && (options->search.objectives || options->search.kind == SEARCH_NSGA))
    conflict = "--model size has one objective; under another model, take --objectives time,object";
  if (options->search.start_count && options->search.kind == SEARCH_EXHAUSTIVE)
    conflict = "an exhaustive search starts from the empty program, so it takes no --start-from";
  if ((options->fitness.weights || options->fitness.profiles.count) && !model->is_trained)
    conflict = "--weights and --profile take --model learned or --model corrected";
  if (conflict)
    diagnose(&outcome->diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "usage", "%s", conflict);
  else if (options->fitness.profiles.count && !profile_for(options, outcome->source))
    diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path, (Position){0}, "no-profile",
             "no --profile is of this file, so its counts are estimated");
  return !conflict;
}

static void optimize(Outcome *outcome) {
  const Options *options = outcome->options;
  Script script = {0};
  if (options->search.apply) script_parse(outcome->arena, options->search.apply, &script);
  if (!options_agree(outcome) || !select_functions(outcome) ||
      (options->search.apply && !script_fits_selection(outcome, &script)) ||
      !driver_machine(outcome->arena, options, &outcome->machine, &outcome->diagnostics)) {
    outcome->status = LOOPGP_BAD_USAGE;
    return;
  }
  Downstream compiler;
  if (!driver_downstream(outcome->arena, options, outcome->source->path, &compiler, &outcome->diagnostics)) {
    outcome->status = LOOPGP_BAD_INPUT;
    return;
  }
  machine_set_compiler(&outcome->machine, compiler);
  if (options->output.records_profile) {
    instrument_functions(outcome);
    return;
  }
  profile_attach(outcome);
  optimize_functions(outcome, options->search.apply ? &script : NULL);
  if (outcome->status != LOOPGP_OK) return;
  if (options->search.apply) warn_of_unused_segments(outcome, &script);
  if (options->output.only_predicts) return;
  if (options->output.advice != ADVICE_NONE) workload_estimate(outcome);
  if (!options->search.apply) advise(outcome);
  /* The header may not have been written yet. */
  if (options->evidence.verify) verify_outcome(outcome, edits_of_rewrites(outcome, NULL));
  outcome->edits = edits_of_rewrites(outcome, options->output.runtime_header);
}

static void paste_and_optimize(Outcome *outcome) {
  const Options *options = outcome->options;
  Pasting pasting = pasting_begin(outcome);
  optimize(outcome);
  pasting_end(outcome, &pasting);
  if (outcome->status != LOOPGP_OK || options->output.records_profile || options->output.only_predicts)
    return;
  outcome->edits = edits_with_stamps(outcome->arena, outcome->unit, outcome->edits);
  if (model_at(options->fitness.model)->is_for_size) lay_out_frames(outcome);
}

static void renew_and_optimize(Outcome *outcome) {
  Renewal renewal = renewal_begin(outcome);
  if (outcome->status == LOOPGP_OK) paste_and_optimize(outcome);
  renewal_end(outcome, &renewal);
}

static bool has_unit(Outcome *outcome) {
  if (!outcome->unit) outcome->unit = driver_parse(outcome, outcome->source);
  return outcome->unit != NULL;
}

/* Restoring reads only the text, and so does checking a file without blocks: unless a function must be found,
   the file then need not compile. */
static void transform(Outcome *outcome) {
  const Options *options = outcome->options;
  if (options->input.functions.count && !has_unit(outcome)) return;
  if (options->output.restore) {
    restore_selected_blocks(outcome);
  } else if (options->output.only_checks) {
    if (blocks_find(outcome->arena, outcome->source).count && !has_unit(outcome)) return;
    check_selected_blocks(outcome);
  } else if (has_unit(outcome)) {
    renew_and_optimize(outcome);
  }
}

static void run(Outcome *outcome, const char *path, const char *bytes, size_t length) {
  if (length > LIMIT_SOURCE_BYTES) {
    diagnose(&outcome->diagnostics, SEVERITY_ERROR, path, (Position){0}, "file-too-large",
             "the file is larger than the limit of %d bytes", LIMIT_SOURCE_BYTES);
    outcome->status = LOOPGP_BAD_INPUT;
    return;
  }
  outcome->source = source_new(outcome->arena, path, bytes, length);
  transform(outcome);
}

Outcome *optimize_unit(const Options *options, const Unit *unit) {
  Outcome *outcome = outcome_new(options);
  outcome->source = unit->source;
  outcome->unit = unit;
  transform(outcome);
  return outcome_finish(outcome);
}

Outcome *optimize_named_file(const Options *options, const char *path, const char *name) {
  Outcome *outcome = outcome_new(options);
  Text text = text_new(arena_new());
  if (file_read(path, LIMIT_SOURCE_BYTES, &text, &outcome->diagnostics))
    run(outcome, name, text.bytes, text.length);
  else
    outcome->status = LOOPGP_BAD_INPUT;
  arena_free(text.arena);
  return outcome_finish(outcome);
}

Outcome *optimize_buffer(const Options *options, const char *path, const char *bytes, size_t length) {
  Outcome *outcome = outcome_new(options);
  run(outcome, path, bytes, length);
  return outcome_finish(outcome);
}
