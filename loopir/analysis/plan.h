/* Where threads and vectors go in a nest: chosen by a model, checked exactly, and written by emit/. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_PLAN_H
#define LOOPGP_LOOPIR_ANALYSIS_PLAN_H

#include "loopir/analysis/nests.h"

typedef enum {
  THREADS_NONE,
  THREADS_BLOCKS,   /* equal contiguous shares */
  THREADS_DYNAMIC,  /* for iterations of unequal work */
  THREADS_CYCLIC,   /* one iteration for each thread, round and round */
  THREADS_RELAY,    /* equal contiguous shares, one after the other, each where its data already is */
  THREADS_WAVEFRONT /* with its only child, along their antidiagonals */
} Threads;

typedef struct {
  Threads threads;
  int chunk;        /* for THREADS_DYNAMIC */
  bool collapses;   /* its only child is shared out with it */
  bool takes_turns; /* for a tail if cyclic, and else for extremes; see loopir/analysis/turns.h */
  bool holds_team;  /* a serial loop that all threads run, inside one parallel region */
  bool is_flat;     /* with `is_simd`: the short loops inside it are unrolled in full */
  bool is_simd;     /* an innermost loop, or a jammed one whose iterations are the lanes */
} LoopPlan;

/* The statements that run as vectors together with this one, if any, and the depth of the loop that gives the
 * lanes. */
typedef struct {
  Bits statements;
  int depth;
  bool selects; /* their branches are written as selects; see loopir/analysis/selects.h */
} LanePlan;

/* The fast path pays only if `statement` has at least `instances` for each value of its other counters. */
typedef struct {
  int statement;
  Bits counters;
  double instances; /* 0 for no threshold */
} WorkThreshold;

typedef struct {
  LoopPlan loops[MAX_NEST_LOOPS]; /* in preorder */
  LanePlan lanes[MAX_STATEMENTS];
  WorkThreshold work;
  WorkThreshold team_work; /* below this, the fast path starts no threads */
  bool needs_team;         /* on one thread it gains nothing */
  Bits fixed_parameters;   /* the fast path is only for their estimated values; see
                              loopir/analysis/short_loops.h */
  int vector_bytes;
} Plan;

#endif
