/* The work on one function, as the files of the pipeline share it. */
#ifndef LOOPGP_DRIVER_JOB_H
#define LOOPGP_DRIVER_JOB_H

#include "driver/effort.h"
#include "driver/outcome.h"
#include "driver/replay.h"

typedef struct {
  const Options *options;
  Outcome *outcome;
  const Script *script; /* from --apply, or NULL */
  FunctionOutcome *function;
  double progress; /* the share of the file that is done */
  /* Of the region in hand, which its parts share. */
  double weight;
  Effort *effort;
} Job;

/* driver/agenda.c: fills the outcome's functions, of which only `function` is set. `script` may be NULL.
   Returns the operations that it took. */
int64_t optimize_functions(Outcome *outcome, const Script *script);

/* driver/function.c. Tries a region of `job->function` that is not yet refined, and then its parts. */
void optimize_with_parts(const Job *job, const Region *region);
/* Frees `arena` now, or with the outcome if details in it are to be kept. */
void job_release(const Job *job, Arena *arena);
void keep_unmodelled(const Job *job, const Lifted *lifted, bool overrides);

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
