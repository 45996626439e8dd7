/* Finds two accesses to one byte by different threads between the same barriers, of which one writes and not
   both are atomic. */
#ifndef LOOPGP_TARGET_SIMULATE_RACES_H
#define LOOPGP_TARGET_SIMULATE_RACES_H

#include "target/simulate/code.h"

typedef struct {
  Sparse shadows;
  uint32_t epoch;
} Races;

typedef struct {
  bool is_race;
  bool other_writes;
} Conflict;

void races_start(Races *races, Arena *arena);
/* All threads have met. */
static inline void races_synchronize(Races *races) { races->epoch++; }
Conflict races_note(Races *races, int thread, const Instruction *access, uint64_t address);

#endif
