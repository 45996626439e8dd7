/* All the new code for one region: its guard, its teams, its buffers and its loops. */
#ifndef LOOPGP_EMIT_LOOPS_FAST_PATH_H
#define LOOPGP_EMIT_LOOPS_FAST_PATH_H

#include "emit/guard/guard.h"
#include "emit/loops/outline.h"
#include "loopir/analysis/versions.h"

typedef struct {
  Thresholds work;
  Prediction original; /* unless it is zero, the nest times itself */
  bool may_outline;
  bool may_stand_alone;        /* if it needs no guard, no original will stand beside it */
  const Node *first_statement; /* to run whenever the fast path does, or NULL */
  const Node *outer_trial;     /* of a fast path in whose `else` this one stands, or NULL */
  Versions versions;
} FastPathOptions;

typedef struct {
  const Node *trial;     /* a variable for HELPER_TRIAL to declare before `setup`; or NULL */
  Nodes setup;           /* to stand at the start of a block, before `condition` */
  const Node *condition; /* NULL if it always holds */
  const Node *body;      /* a block; NULL where `condition` has done all the work by the time that it holds */
  Outlined outlined;     /* zero if the loops stand in place */
  bool stands_alone;
  bool is_guarded, uses_openmp, uses_threads;
  Versions versions; /* those that it has */
} FastPath;

/* Returns false after filling `why`. */
bool fast_path_build(Code *code, const Nest *nest, const Plan *plan, const FastPathOptions *options,
                     FastPath *path, Refusal *why);

#endif
