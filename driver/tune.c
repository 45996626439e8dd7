#include "driver/evidence.h"

#include "driver/settings.h"

#include <math.h>

Timer *driver_timer(Arena *arena, Outcome *outcome, const Region *region, Refusal *why) {
  CompilerOptions options;
  Timer *timer = NULL;
  if (driver_compiler_options(arena, outcome, &options))
    timer = timer_new(arena, &options, region, outcome->machine.cores, &outcome->diagnostics);
  if (!timer) outcome->status = LOOPGP_BAD_INPUT;
  const char *failure = timer ? timer_original(timer).failure : "the compiler failed";
  if (!failure) return timer;
  return refuse(arena, why, REASON_NOT_TIMED, region->span, "the nest cannot be timed: %s", failure);
}

static void insert_by_time(Tuning *tuning, struct Timed timed) {
  int at = tuning->count++;
  for (; at && tuning->fastest_first[at - 1].seconds > timed.seconds; at--)
    tuning->fastest_first[at] = tuning->fastest_first[at - 1];
  tuning->fastest_first[at] = timed;
}

/* Returns NULL, or why not even one could be timed. */
static const char *time_candidates(Arena *scratch, Timer *timer, const RegionDetails *details, int jobs,
                                   Tuning *tuning) {
  int count = details->search.best.count;
  Measurement *measurements = NEW_ARRAY(scratch, Measurement, count);
  for (int c = 0; c < count; c++) {
    measurements[c].nest = details->search.best.items[c].nest;
    details->fitness->cost(details->fitness, scratch, measurements[c].nest, &measurements[c].plan);
  }
  timer_measure_all(timer, measurements, count, jobs);
  for (int c = 0; c < count; c++)
    if (isfinite(measurements[c].timing.seconds))
      insert_by_time(tuning, (struct Timed){c, measurements[c].timing.seconds});
  if (!tuning->count)
    return arena_format(scratch, "no candidate can be timed: %s", measurements[0].timing.failure);
  tuning->original_seconds = timer_original(timer).seconds;
  return NULL;
}

Tuning tune_candidates(Arena *arena, Outcome *outcome, const RegionDetails *details) {
  Tuning tuning = {.fastest_first = NEW_ARRAY(arena, struct Timed, details->search.best.count)};
  Arena *scratch = arena_new();
  Refusal why = {0};
  int jobs = driver_jobs(outcome->options);
  Timer *timer = driver_timer(scratch, outcome, details->region, &why);
  const char *failure = timer ? time_candidates(scratch, timer, details, jobs, &tuning) : why.text;
  if (failure && outcome->status == LOOPGP_OK)
    diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path,
             source_position(outcome->source, details->region->loops[0]->node->where.begin),
             reason_name(REASON_NOT_TIMED), "%s; the model decides instead", failure);
  arena_free(scratch);
  return tuning;
}
