/* Mutations of several steps at once. Each step alone mostly loses, so selection would not wait for the rest.
   Both fill an empty draft from `chain`, and return whether their steps applied. */
#ifndef LOOPGP_GP_COMPOUND_H
#define LOOPGP_GP_COMPOUND_H

#include "gp/chain.h"

/* Replaces the tiles, jams and packs around one statement by a register tile of a random shape. */
bool mutate_register_tile(ChainBuilder *builder, Chain chain);
/* Turns or reverses a loop so that it may fuse with its neighbour, before either is tiled or jammed. */
bool mutate_fusion(ChainBuilder *builder, Chain chain);

#endif
