/* The fast path of a region: a nest as C loops with pragmas. */
#ifndef LOOPGP_EMIT_LOOPS_H
#define LOOPGP_EMIT_LOOPS_H

#include "emit/code.h"
#include "loopir/plan.h"

/* A buffer on the heap, which the fast path expects under `name`. */
typedef struct {
  const char *name;
  const char *element_type; /* such that "T *name" declares the pointer */
  const char *bytes;        /* a C expression of type double, safe to evaluate once the guard has held */
} HeapBuffer;

/* What the loops need from the code around them. */
typedef struct {
  /* For each parameter, the magnitude up to which no generated bound overflows; 0 if the loops do not use it.
   */
  int64_t parameter_limits[MAX_PARAMETERS];
  LIST(HeapBuffer) buffers; /* if one cannot be allocated, the original must run */
  LIST(const char *)
  pins; /* conditions, safe to evaluate first: each is a type that a declaration took for granted */
  const char *team_switch; /* given: NULL, or the name of an int without which no team starts */
  bool uses_openmp, uses_threads;
} LoopNeeds;

/* Adds the contents of one block to `code`: the region's prologue, the loops, and its epilogue. They are
   right for any parameter values within `needs`, empty domains included, but evaluate every parameter that
   they use. Returns false after filling `why`. */
bool emit_loops(Code *code, const Nest *nest, const Plan *plan, LoopNeeds *needs, Refusal *why);

#endif
