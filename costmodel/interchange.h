/* The loop interchange that gcc makes by itself at -O3, which the baseline must be credited with. */
#ifndef LOOPGP_COSTMODEL_INTERCHANGE_H
#define LOOPGP_COSTMODEL_INTERCHANGE_H

#include "costmodel/machine.h"
#include "loopir/analysis/nests.h"

/* The nest with the two innermost long loops of one child of its root swapped, or NULL where the compiler
   could not do that. */
const Nest *compiler_interchange(Arena *arena, const Machine *machine, const Nest *nest, int child);

#endif
