/* Programs as users give and see them. Besides the program language, that text may hold ranges: `L2..L4` is
   the anchor L2, and asks for the region that has just the loops L2 to L4 instead of the largest around them.
   It is how a program that was found for a part of a region says so. */
#ifndef LOOPGP_DRIVER_REPLAY_H
#define LOOPGP_DRIVER_REPLAY_H

#include "driver/outcome.h"

typedef struct {
  Program program; /* empty, or starts with an anchor */
  LIST(LoopRange) ranges;
} Script;

/* Returns NULL, or what is wrong with the text. */
const char *script_parse(Arena *arena, const char *text, Script *script);
/* The segments that are anchored within `loops`, in order. */
Program script_select(Arena *arena, const Script *script, LoopRange loops);
bool script_names_range(const Script *script, LoopRange loops);
bool script_names_part_of(const Script *script, LoopRange loops);
/* The text that leads back to `program` on the region of `loops`; never empty. */
const char *script_print(Arena *arena, Program program, LoopRange loops, bool names_range);

typedef struct {
  const Nest *nest;
  Program program;          /* the steps that did something */
  const StepOutcome *steps; /* one for each step that was given */
  Route route;
} Replay;

Replay replay(Arena *arena, const Nest *original, Program program, const Options *options,
              const Machine *machine);

#endif
