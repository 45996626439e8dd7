#include "apps/research/experiment/experiment.h"

#include "apps/research/statistics.h"
#include "base/table.h"
#include "report/sheet.h"

enum { MOST_FUNCTIONS_NAMED = 10 };

void warn_of_few_seeds(const Experiment *experiment) {
  int tests = 0;
  for (int v = 0; v < experiment->variants.count; v++)
    if (experiment->variants.items[v].reference != v) tests += experiment->files.count;
  int needed = rank_test_least_size(tests), seeds = experiment->seeds.count;
  if (tests && seeds < needed)
    diagnose(experiment->diagnostics, SEVERITY_WARNING, experiment->plan_path, (Position){0}, "few-seeds",
             "with %d seed%s, no difference between variants can be significant; %d comparison%s at least %d",
             seeds, seeds == 1 ? "" : "s", tests, tests == 1 ? " needs" : "s need", needed);
}

static const char *first_reason(const json_t *function) {
  const char *reason = row_text(json_array_get(json_object_get(function, "loops"), 0), "reason");
  return *reason ? reason : "`loopgp analyze` says why";
}

static void warn_of_run(const Experiment *experiment, const ExperimentRun *run, Table *told) {
  const json_t *functions = json_object_get(run_report(run), "functions");
  for (size_t k = 0; k == 0 || k < json_array_size(functions); k++) {
    const json_t *function = json_array_get(functions, k);
    uint64_t key = hash_mix(hash_string(run->file->name), hash_string(row_text(function, "name")));
    if (json_array_size(json_object_get(function, "regions")) || table_get(told, key)) continue;
    table_put(experiment->arena, told, key, run);
    if (told->count > MOST_FUNCTIONS_NAMED) continue;
    const char *text = function ? arena_format(experiment->arena,
                                               "'%s' has no region, and so adds nothing to the figures: %s",
                                               row_text(function, "name"), first_reason(function))
                                : "no selected function has a region, so there are no figures";
    diagnose(experiment->diagnostics, SEVERITY_WARNING, experiment->plan_path, (Position){0}, "no-region",
             "%s: %s", run->file->name, text);
  }
}

void warn_of_idle_functions(const Experiment *experiment) {
  Table told = {0};
  for (int k = 0; k < experiment->runs.count; k++)
    if (run_report(&experiment->runs.items[k])) warn_of_run(experiment, &experiment->runs.items[k], &told);
  int count = (int)told.count;
  if (count > MOST_FUNCTIONS_NAMED)
    diagnose(experiment->diagnostics, SEVERITY_WARNING, experiment->plan_path, (Position){0}, "no-region",
             "%d more functions have no region; functions.tsv lists them", count - MOST_FUNCTIONS_NAMED);
}
