/* Other loops for the same region, which the fast path runs at some small sizes (loop versioning). They stand
   behind its guard, and use its team. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_VERSIONS_H
#define LOOPGP_LOOPIR_ANALYSIS_VERSIONS_H

#include "ast/node.h"
#include "loopir/analysis/plan.h"

enum { MAX_VERSIONS = 2 };

typedef struct {
  const Nest *nest;
  const Plan *plan;
  Bits parameters; /* that choose it */
  /* It is right only where they have their estimated values in `nest`, unless this is set. Then it is right
     for any size, and is taken where its one parameter is less. */
  int64_t below;
  double least_work; /* in instances of its busiest statement */
} LoopVersion;

typedef struct {
  LoopVersion items[MAX_VERSIONS];
  int count;
} Versions;

/* When it runs, as C that is safe once the guard has held. */
const Node *version_condition(Arena *arena, const LoopVersion *version);
/* A clause to follow the description of the rewrite, with its separator; empty without versions. */
const char *versions_describe(Arena *arena, const Versions *versions);

#endif
