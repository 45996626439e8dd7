/* How a kernel runs on one core: the lanes that loopgp asks for, and what the compiler really makes. */
#ifndef LOOPGP_COSTMODEL_VECTORS_H
#define LOOPGP_COSTMODEL_VECTORS_H

#include "costmodel/features.h"
#include "loopir/analysis/plan.h"

typedef struct {
  int asked;    /* the depth of the loop that gets `omp simd`, or -1 */
  bool is_flat; /* that loop stands around short ones, which are written out in full */
  CodeShape made;
  CoreFeatures features;
  double cycles;
} CorePrice;

/* The cheapest way, or the one that `given` asks for unless that is NULL. */
CorePrice price_core(const Survey *survey, const Machine *machine, const Kernel *kernel, bool is_as_written,
                     const LanePlan *given);

#endif
