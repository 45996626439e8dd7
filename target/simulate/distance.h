/* Code for the distance-operand machine. Every instruction writes a fresh register, and an operand is how
   many instructions back its producer ran.

   A call is preceded by its arguments in order, moves the frame by `immediate`, and gives the return address.
   A return is preceded by the result, and has the return address as `a`. */
#ifndef LOOPGP_TARGET_SIMULATE_DISTANCE_H
#define LOOPGP_TARGET_SIMULATE_DISTANCE_H

#include "target/simulate/code.h"

enum { MAX_DISTANCE = 127 };

/* The result has no routines, and starts at its first instruction. Returns NULL after filling `why`. */
const Executable *translate_to_distances(Arena *arena, const Executable *executable, Refusal *why);

#endif
