/* The edits that make a file record a profile. */
#ifndef LOOPGP_EMIT_TEXT_PROBES_H
#define LOOPGP_EMIT_TEXT_PROBES_H

#include "costmodel/profile.h"
#include "emit/text/emit.h"

typedef struct {
  ProbeSite site; /* without its sizes */
  const Function *function;
  Span span;            /* whole statements, into which nothing jumps */
  const Region *region; /* whose sizes to record, or NULL */
} Probe;

/* For at least one probe. Of two that start at one place, the outer comes first. Lines keep their numbers. */
Edits probes_edits(Arena *arena, const Unit *unit, const Probe *probes, int count);

#endif
