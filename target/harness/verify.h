/* Building rewritten regions with the downstream compiler, and comparing their effects with the originals'.
 */
#ifndef LOOPGP_TARGET_HARNESS_VERIFY_H
#define LOOPGP_TARGET_HARNESS_VERIFY_H

#include "emit/text/emit.h"
#include "target/harness/compiler.h"

typedef enum {
  VERIFY_NOT_ASKED,
  VERIFY_UNVERIFIED, /* no run showed the fast path at work */
  VERIFY_PASSED,
  VERIFY_FAILED
} VerifyStatus;

typedef struct {
  VerifyStatus status;
  const char *text;       /* what was done, or why not, or what differs */
  bool is_in_place;       /* on the data of the file's own main */
  int cases;              /* compared */
  int fast_cases;         /* in which the fast path ran, and left more than NaNs */
  int written_fast_cases; /* those of them that passed the work threshold too */
  int overlap_cases;
  bool is_tolerant;       /* floating-point values were compared within a tolerance */
  const char *reproducer; /* a folder, after a failure */
} Verification;

/* A region, and all that its rewrite was made from. */
typedef struct {
  const Region *region;
  const Nest *nest;
  const Plan *plan;
  EmitOptions emit;
  Verification result;
} VerifyJob;

/* Fills each job's result; the jobs are in source order, and `output` is the whole rewritten file. Returns
   false after an error that says nothing about the rewrites, such as a missing compiler. */
bool verify_regions(Arena *arena, const CompilerOptions *options, const Text *output, VerifyJob *jobs,
                    int count, Diagnostics *diagnostics);

#endif
