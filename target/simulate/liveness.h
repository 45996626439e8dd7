/* Which registers of a routine hold values that are still needed. */
#ifndef LOOPGP_TARGET_SIMULATE_LIVENESS_H
#define LOOPGP_TARGET_SIMULATE_LIVENESS_H

#include "base/bits.h"
#include "target/simulate/code.h"

typedef struct {
  int first, words;
  Bits *before; /* `words` for each instruction, and for the end */
} Liveness;

/* The register after the routine's own stands for the return address, which every return of a callee uses. */
Liveness liveness_find(Arena *arena, const Executable *executable, const Routine *routine);

static inline Bits *live_before(const Liveness *liveness, int instruction) {
  return liveness->before + (size_t)(instruction - liveness->first) * (size_t)liveness->words;
}

static inline bool is_live_before(const Liveness *liveness, int instruction, int reg) {
  return bits_has(live_before(liveness, instruction)[reg / 64], reg % 64);
}

/* Whether it only computes a value that nothing needs. */
bool instruction_is_dead(const Liveness *liveness, const Executable *executable, int instruction);
/* The registers to keep in memory, so that at most `most` others are ever live: the least used, and never a
   parameter or the return address. */
const Bits *liveness_evict(Arena *arena, const Liveness *liveness, const Executable *executable,
                           const Routine *routine, int most);

#endif
