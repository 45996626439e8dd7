/* Parsing with the flags of a run. */
#ifndef LOOPGP_DRIVER_PARSE_H
#define LOOPGP_DRIVER_PARSE_H

#include "driver/outcome.h"
#include "parser/parser.h"

/* As parse_unit, but the trees have only the originals of the nests that earlier runs rewrote. So loops keep
   their numbers, and a fast path that no longer compiles does no harm. One that was edited is the user's
   code, and stays unless `ignores_edits`. */
const Unit *parse_originals(Arena *arena, const Source *source, CompileFlags flags, bool ignores_edits,
                            Diagnostics *diagnostics);
/* With no word on the machine, `#ifdef __AVX2__` is read as the recommended compile line will read it. */
void add_recommended_machine(Arena *arena, const Options *options, CompileFlags *flags);
/* Parses a version of the outcome's file in that way. Returns NULL after an error, and sets the status. */
const Unit *driver_parse(Outcome *outcome, const Source *source);

#endif
