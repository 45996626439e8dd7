/* The time that a time loop needs whatever becomes of each of its sweeps alone. */
#ifndef LOOPGP_COSTMODEL_STREAMING_H
#define LOOPGP_COSTMODEL_STREAMING_H

#include "costmodel/machine.h"
#include "loopir/nest.h"

/* The cycles in which all cores fetch, once for each entry, what the loops just inside the outermost ones
   touch. 0 for data that stays in the cores' own caches. */
double streaming_cycles(Arena *scratch, const Machine *machine, const Nest *nest);

#endif
