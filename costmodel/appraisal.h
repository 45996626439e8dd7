/* What the machine model chose and counted for one nest, for those who want more than its cost. */
#ifndef LOOPGP_COSTMODEL_APPRAISAL_H
#define LOOPGP_COSTMODEL_APPRAISAL_H

#include "costmodel/features.h"
#include "loopir/analysis/plan.h"

typedef struct {
  const Survey *survey;
  const Kernel *kernel;
  int lanes; /* a depth, or -1 */
  CoreFeatures core;
  TrafficFeatures traffic;
} KernelAppraisal;

typedef struct {
  LIST(KernelAppraisal) kernels;
  Plan *plan;
  double cycles;
} Appraisal;

/* With `is_as_written`, of the nest as the compiler alone would run it. */
Appraisal machine_appraise(Arena *arena, const Machine *machine, const Nest *nest, bool is_as_written);
/* The cycles with the lanes and the threads of `given`, whether or not they pay. */
double machine_cycles_of_plan(Arena *scratch, const Machine *machine, const Nest *nest, const Plan *given);
/* The counts as text, so that a bad choice can be traced to a count or to a weight. */
const char *appraisal_describe(Arena *arena, const Machine *machine, const Appraisal *appraisal);

#endif
