/* The order that emit/ writes, as isl relations: every `for` around a statement is one axis. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_ORDER_H
#define LOOPGP_LOOPIR_ANALYSIS_ORDER_H

#include "loopir/analysis/legality.h"
#include "loopir/analysis/plan.h"

enum { MAX_AXES = MAX_NEST_DEPTH + MAX_JAMS + 1 };

typedef enum {
  AXIS_LOOP,
  AXIS_WAVE, /* the sum of the next two axes */
  AXIS_POINT /* the row of a jammed loop, within its block */
} AxisKind;

typedef struct {
  AxisKind kind;
  int loop;
} Axis;

typedef struct {
  Axis items[MAX_AXES];
  int count;
} Axes;

Axes axes_of(const FlatNest *flat, const Plan *plan, int statement);
/* The position of that axis, or -1. */
int axes_find(const Axes *axes, AxisKind kind, int loop);
/* From the statement's counters, within its domain, to the values of its axes. */
isl_basic_map *order_of(isl_ctx *context, const FlatNest *flat, const Axes *axes, int statement);

#endif
