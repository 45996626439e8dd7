/* Turns storage that is written before it is read in each iteration into temporaries. */
#ifndef LOOPGP_LOOPIR_REFINE_PRIVATIZE_H
#define LOOPGP_LOOPIR_REFINE_PRIVATIZE_H

#include "loopir/refine/draft.h"

/* Scalars and structs, wherever that is sound. */
void privatize_variables(Draft *draft);
/* Arrays, and memory behind pointers, where that leaves a loop without carried dependences. */
void privatize_scratch(Draft *draft);

#endif
