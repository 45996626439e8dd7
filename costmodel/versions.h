/* Choosing the versions for small sizes, where a nest's own are only guessed. */
#ifndef LOOPGP_COSTMODEL_VERSIONS_H
#define LOOPGP_COSTMODEL_VERSIONS_H

#include "costmodel/machine.h"
#include "loopir/analysis/versions.h"
#include "loopir/ops/operator.h"

typedef struct {
  const Machine *machine;
  const Nest *original, *winner;
  const Plan *plan; /* the winner's */
  Attempt attempt;  /* with the operators that are allowed, and the target's figures */
  bool takes_any;   /* also a version that does not earn its lines; for tests */
} VersionRequest;

/* One for each usual size of a filter's window, unrolled under the lanes; or else at most one for an extent
   that is too short for the winner's blocks. Each has passed the exact check. */
Versions versions_choose(Arena *arena, const VersionRequest *request);

#endif
