/* The thresholds that spare small inputs what only pays for large ones. */
#ifndef LOOPGP_COSTMODEL_SMALL_WORK_H
#define LOOPGP_COSTMODEL_SMALL_WORK_H

#include "costmodel/features.h"
#include "loopir/analysis/plan.h"

/* Both take the surveyed loop's cycles on one core without traffic, since small inputs lie in the caches. */

/* The work of `statement` in all below which no threads should start. */
WorkThreshold team_threshold(const Survey *survey, const Machine *machine, int statement, double core_cycles);
/* `work`, raised if the surveyed loop has buffers or skewed tiles, which are a loss until caches overflow. */
WorkThreshold fast_path_threshold(const Survey *survey, WorkThreshold work, bool has_buffers,
                                  double core_cycles);

/* What threads cost the serial code before and after a nest that touches `bytes`. No trial at run time sees
 * it. */
double handover_cycles(const Machine *machine, double bytes);
/* Raises the threshold for threads until they repay that, in a nest of `core_cycles` and `bytes` as
 * estimated. */
WorkThreshold handover_threshold(const Survey *survey, const Machine *machine, WorkThreshold team_work,
                                 double core_cycles, double bytes);

#endif
