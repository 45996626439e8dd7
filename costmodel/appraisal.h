/* What the machine model chose and counted for one nest, for those who want more than its cost. */
#ifndef LOOPGP_COSTMODEL_APPRAISAL_H
#define LOOPGP_COSTMODEL_APPRAISAL_H

#include "costmodel/features.h"
#include "loopir/analysis/plan.h"

typedef struct {
  const Survey *survey;
  const Kernel *kernel;
  int lanes;    /* a depth, or -1 */
  bool is_flat; /* the lanes are a loop around short ones, so `core` is that of scalar code */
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
/* The counts as text, so that a bad choice can be traced to a count or to a weight. */
const char *appraisal_describe(Arena *arena, const Machine *machine, const Appraisal *appraisal);

#endif
