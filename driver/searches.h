/* What is kept of searches for several objectives, and of those whose programs are exported. */
#ifndef LOOPGP_DRIVER_SEARCHES_H
#define LOOPGP_DRIVER_SEARCHES_H

#include "driver/models.h"

/* As --objectives takes it; NULL past the last. */
const char *objective_name(int index);
/* Those that the options ask for, for one region; they live in `arena`. One that compiles makes `fitness`
   count as slow. Returns false after an error. */
bool objectives_for(Arena *arena, const ModelInput *input, Fitness *fitness, Objectives *objectives);
/* Adds a record to the outcome if the search kept its programs. */
void searches_add(Outcome *outcome, const RegionOutcome *region, const RegionDetails *details,
                  bool names_range, const Objectives *objectives);

#endif
