#include "driver/evidence.h"
#include "driver/settings.h"

/* A pass is only mentioned in the summary. */
static void announce(Outcome *outcome, const FunctionOutcome *function, const RegionOutcome *region) {
  const Verification *result = &region->verification;
  const Source *source = outcome->source;
  Position at = source_position(source, function->loops.items[region->loops.first - 1].node->where.begin);
  if (result->status == VERIFY_UNVERIFIED)
    diagnose(&outcome->diagnostics, SEVERITY_WARNING, source->path, at, "unverified",
             "in '%s': unverified: %s", function->function->name, result->text);
  if (result->status != VERIFY_FAILED) return;
  outcome->status = LOOPGP_VERIFICATION_FAILED;
  diagnose(&outcome->diagnostics, SEVERITY_ERROR, source->path, at, "mismatch",
           "in '%s': '%s' fails verification: %s", function->function->name, region->program, result->text);
  if (result->reproducer)
    diagnose(&outcome->diagnostics, SEVERITY_NOTE, source->path, at, "reproducer",
             "to see it again, run: sh %s/run.sh", result->reproducer);
}

typedef struct {
  const FunctionOutcome *function;
  RegionOutcome *region;
} Rewritten;

void verify_outcome(Outcome *outcome, Edits edits) {
  Arena *arena = outcome->arena;
  LIST(Rewritten) rewritten = {0};
  LIST(VerifyJob) jobs = {0};
  for (int f = 0; f < outcome->functions.count; f++)
    for (int r = 0; r < outcome->functions.items[f].regions.count; r++) {
      RegionOutcome *region = &outcome->functions.items[f].regions.items[r];
      const RegionDetails *details = region->details;
      if (!region->is_rewritten) continue;
      PUSH(arena, rewritten, (Rewritten){&outcome->functions.items[f], region});
      PUSH(arena, jobs, (VerifyJob){details->region, details->winner, &details->plan, details->emit});
    }
  Text output = text_new(arena);
  size_t length = 0;
  const char *bytes = emit_apply(arena, outcome->source, edits, &length);
  text_add_bytes(&output, bytes, length);
  CompilerOptions options;
  if (!driver_compiler_options(arena, outcome, &options) ||
      !verify_regions(arena, &options, &output, jobs.items, jobs.count, &outcome->diagnostics)) {
    outcome->status = LOOPGP_BAD_INPUT;
    return;
  }
  for (int j = 0; j < jobs.count; j++) {
    rewritten.items[j].region->verification = jobs.items[j].result;
    announce(outcome, rewritten.items[j].function, rewritten.items[j].region);
  }
}
