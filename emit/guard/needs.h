/* What a fast path asks its guard to see to. */
#ifndef LOOPGP_EMIT_GUARD_NEEDS_H
#define LOOPGP_EMIT_GUARD_NEEDS_H

#include "ast/node.h"
#include "loopir/nest.h"

/* What the loops need from the code around them. */
typedef struct {
  /* For each parameter, the magnitude up to which no generated bound overflows; 0 if the loops do not use it.
   */
  int64_t parameter_limits[MAX_PARAMETERS];
  Nodes pins;            /* conditions, safe to evaluate first */
  const Domain *running; /* they take for granted that it has a point, unless it is NULL */
  /* For each statement, the loop that deals it out to threads on its own, or NULL. */
  const Tree *dealers[MAX_STATEMENTS];
  bool uses_openmp, uses_threads;
} LoopNeeds;

#endif
