/* Shortening a winner. */
#ifndef LOOPGP_GP_SIMPLIFY_H
#define LOOPGP_GP_SIMPLIFY_H

#include "gp/chain.h"

/* Drops steps until dropping any other one would cost more than the length penalty saves. The program has its
   solved arguments written out, and every step of it applies. */
Program simplify(Arena *arena, Space *space, Chain chain);

#endif
