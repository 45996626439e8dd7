/* Advice is given only where a trial has shown that following it helps. */
#ifndef LOOPGP_DRIVER_ADVICE_H
#define LOOPGP_DRIVER_ADVICE_H

#include "driver/replay.h"

/* Fills in the advice of the outcome's loops, heaviest first, within a budget. */
void advise(Outcome *outcome);
/* For step `index` of a program that `run` has run on `original`, if it was refused; or NULL. */
const char *advise_on_step(Arena *arena, const Outcome *outcome, const Nest *original, Program program,
                           const Replay *run, int index);

#endif
