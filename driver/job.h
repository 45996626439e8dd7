/* The work on one function, as the files of the pipeline share it. */
#ifndef LOOPGP_DRIVER_JOB_H
#define LOOPGP_DRIVER_JOB_H

#include "driver/outcome.h"
#include "driver/replay.h"

typedef struct {
  const Options *options;
  Outcome *outcome;
  const Script *script; /* from --apply, or NULL */
  FunctionOutcome *function;
  int loops_before, loops_in_all; /* of the selected functions, for progress */
} Job;

/* driver/function.c: fills `job->function`, of which only `function` is set. */
void optimize_function(const Job *job);

typedef enum {
  REGION_UNUSABLE,   /* it cannot be guarded or analysed, and has no details */
  REGION_NEGLIGIBLE, /* neither it nor a part of it is worth a search */
  REGION_KEPT,
  REGION_REWRITTEN
} RegionEnd;

/* driver/region.c: searches one region, or runs the script on it. `result` has its span and loops set, and
   takes everything else in `arena`. With `names_range`, the program starts with the region's range. */
RegionEnd optimize_region(Arena *arena, const Job *job, const Region *region, bool names_range,
                          RegionOutcome *result);

/* driver/verdicts.c. Refusals are copied. */
void verdicts_start(const Job *job);
/* The loops that the region models. */
LoopRange region_loop_range(const Job *job, const Region *region);
/* Keeps `loop`, or every loop of `region`. With `overrides`, a loop loses the reason that it already has. */
void verdict_keep_loop(const Job *job, const Node *loop, const Refusal *why, bool overrides);
void verdicts_keep_region(Arena *scratch, const Job *job, const Region *region, const Refusal *why,
                          bool overrides);
/* For a region with details. A rewritten one always overrides. */
void verdicts_from_region(Arena *scratch, const Job *job, const RegionOutcome *region, bool overrides);
/* Gives a reason to the loops that still have none. */
void verdicts_finish(const Job *job);
Refusal refusal_copy(Arena *arena, const Refusal *why);

#endif
