/* What a fast path asks its guard to see to. */
#ifndef LOOPGP_EMIT_GUARD_NEEDS_H
#define LOOPGP_EMIT_GUARD_NEEDS_H

#include "base/arena.h"
#include "loopir/affine.h"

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

#endif
