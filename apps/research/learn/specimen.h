/* A subject, parsed and lifted, on which programs can be found, run and timed. */
#ifndef LOOPGP_APPS_RESEARCH_LEARN_SPECIMEN_H
#define LOOPGP_APPS_RESEARCH_LEARN_SPECIMEN_H

#include "apps/research/learn/samples.h"
#include "driver/replay.h"

typedef struct {
  Arena *arena;
  Outcome *outcome;
  const Machine *machine;
  const RegionOutcome *region;
  RegionDetails details; /* with the machine model */
  double serial_cycles;
} Specimen;

/* Adds to `samples` an unmeasured subject for each selected function of the file that has a region worth
   timing. Returns false after an error. */
bool subjects_of_file(const Options *options, const char *path, Samples *samples, Diagnostics *diagnostics);
/* It lives in `arena`. Returns NULL after a warning. */
const Specimen *specimen_open(Arena *arena, const Options *options, const Machine *machine,
                              const Subject *subject, Diagnostics *diagnostics);

/* Adds untimed versions from the generations of one search. They are distinct nests, spread evenly over the
   logarithm of the predicted cost. With 0 `evaluations` the search has its usual budget. */
void specimen_draw(const Specimen *specimen, SearchKind kind, int64_t evaluations, int wanted, Arena *arena,
                   Subject *subject);
/* Returns false if a step of the program no longer applies. */
bool specimen_replay(const Specimen *specimen, const char *program, Replay *run);
/* Times the original and the versions, and drops those that fail. Returns false after a warning or an error.
 */
bool specimen_measure(const Specimen *specimen, Subject *subject, Diagnostics *diagnostics);

#endif
