/* The transformations since a nest was lifted. A step that lifts it again would lose them, so it goes first,
   and they are repeated on its result. */
#ifndef LOOPGP_GRAMMAR_TRAIL_H
#define LOOPGP_GRAMMAR_TRAIL_H

#include "grammar/program.h"

typedef LIST(Leg) Trail;

/* As step_apply, and keeps the trail up to date. Start with an empty one. */
bool trail_apply(Trail *trail, Attempt *attempt, Step step, State *state);

#endif
