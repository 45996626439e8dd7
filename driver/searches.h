/* What is kept of searches for several objectives, and of those whose programs are exported. */
#ifndef LOOPGP_DRIVER_SEARCHES_H
#define LOOPGP_DRIVER_SEARCHES_H

#include "driver/outcome.h"

/* As --objectives takes it; NULL past the last. */
const char *objective_name(int index);
/* Those that the options ask for, for one region; they live in `arena`. */
Objectives objectives_for(Arena *arena, const Options *options, const Machine *machine,
                          const Fitness *fitness);
/* Adds a record to the outcome if the search kept its programs. */
void searches_add(Outcome *outcome, const RegionOutcome *region, const RegionDetails *details,
                  bool names_range, const Objectives *objectives);

#endif
