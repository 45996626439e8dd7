/* Where the pipeline asks the downstream compiler: --verify, --tune and --model time. An error in the tools
   themselves ends the run, by setting the outcome's status. */
#ifndef LOOPGP_DRIVER_EVIDENCE_H
#define LOOPGP_DRIVER_EVIDENCE_H

#include "driver/outcome.h"
#include "target/harness/timer.h"

/* driver/verify.c. Verifies every rewritten region, which must have its details, in the file with
   `edits`. */
void verify_outcome(Outcome *outcome, Edits edits);

/* driver/tune.c. Returns NULL after filling `why`. */
Timer *driver_timer(Arena *arena, Outcome *outcome, const Region *region, Refusal *why);

typedef struct {
  double original_seconds; /* 0 if the region cannot be timed, which a warning has explained */
  struct Timed {
    int candidate; /* its index in the search's best */
    double seconds;
  } *fastest_first;
  int count;
} Tuning;

/* Times the original and the search's best. */
Tuning tune_candidates(Arena *arena, Outcome *outcome, const RegionDetails *details);

#endif
