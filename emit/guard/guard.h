/* The run-time test that chooses between a region's fast path and its original text. */
#ifndef LOOPGP_EMIT_GUARD_GUARD_H
#define LOOPGP_EMIT_GUARD_GUARD_H

#include "ast/build.h"
#include "emit/guard/needs.h"
#include "emit/runtime/code.h"
#include "emit/runtime/prediction.h"
#include "loopir/analysis/versions.h"

#include <isl/set.h>

typedef struct {
  /* Declarations and then statements, to stand at the start of a block that also holds `condition`. */
  Nodes setup;
  const Node *condition;      /* NULL if it always holds */
  const Node *team_condition; /* whether threads pay, once `condition` has held; NULL if they always do */
  bool tests_rows;            /* the original may run on flat rows that overlap */
  bool only_chooses;          /* it is nothing but a trial's choice */
} Guard;

/* How a nest times itself. */
typedef struct {
  const Node *variable; /* from trial_variable; NULL if it does not */
  Prediction original;
} Timing;

typedef struct {
  WorkThreshold fast_path; /* one of no statement (-1) leaves the choice of one to the guard */
  WorkThreshold team;
  const Nest *jammed;      /* unless NULL, its jammed loops must each have one full block */
  bool needs_team;         /* below the team's threshold, only a trial can make the fast path pay */
  bool has_narrow_vectors; /* of 16 bytes, so that a statement takes longer beside a test */
  Timing timing;
  Versions versions; /* where one runs, its own thresholds count */
} Thresholds;

/* Takes names and helpers from `code`. Returns false after filling `why`. */
bool guard_build(Code *code, const Region *region, const LoopNeeds *needs, Thresholds work, Guard *guard,
                 Refusal *why);
/* Parameter values that no guard of the region lets through, as a length or an unsigned sum is negative. */
isl_set *guard_too_low(isl_ctx *isl, const Region *region);

#endif
