/* The caches of all cores: set-associative, least recently used out first, and allocating on writes. A write
   makes the other cores' copies of its line stale. */
#ifndef LOOPGP_TARGET_SIMULATE_CACHES_H
#define LOOPGP_TARGET_SIMULATE_CACHES_H

#include "costmodel/machine.h"

typedef struct Caches Caches;

typedef struct {
  int level;          /* that had the line; the number of levels for memory */
  bool is_prefetched; /* it missed, but the first level held a neighbouring line */
} Arrival;

Caches *caches_new(Arena *arena, const Machine *machine, int levels);
Arrival caches_access(Caches *caches, int core, uint64_t address, bool writes);

#endif
