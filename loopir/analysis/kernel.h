/* The hot code at the bottom of a nest: statements that run together in full blocks of the jammed loops, and
   the places that they touch in terms of the loops. The cost model and emit/ both read it, so that they
   agree. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_KERNEL_H
#define LOOPGP_LOOPIR_ANALYSIS_KERNEL_H

#include "loopir/analysis/basis.h"

typedef struct {
  Bits statements; /* of one run */
  int leader;      /* the one with the most instances */
  int inner;       /* the depth of the loop that holds just this run and is not jammed, or -1 */
  Bits jams;       /* depths */
  bool is_minor; /* it has few instances beside the rest of its run, or stands still in one of these loops */
} Kernel;

/* Splits a run into statements that share iterations, and returns how many kernels that gives. */
int kernels_of_run(const FlatNest *flat, const Basis *bases, Bits run, Kernel *kernels);
/* Whether the iterations of the loop at `depth`, the inner or a jammed one, may run as lanes of a vector. */
bool kernel_may_vectorize(const FlatNest *flat, const Kernel *kernel, int depth);

enum { MAX_REFERENCE_DIMENSIONS = MAX_DIMENSIONS + MAX_COUNTERS };

/* An access by the values of the loops. A temporary's open counters are its first dimensions. */
typedef struct {
  int statement;
  const Access *access;
  bool is_exact;
  Bits varies; /* the depths that move it */
  Bits copies; /* the open counters */
  int dimension_count;
  int32_t (*slopes)[MAX_NEST_DEPTH]; /* by dimension, then depth */
  int32_t offsets[MAX_REFERENCE_DIMENSIONS];
  uint64_t family; /* equal for references of one array that differ only in their offsets */
} Reference;

Reference reference_new(Arena *arena, const FlatNest *flat, const Basis *basis, int statement,
                        const Access *access, Bits open);
/* Whether the reference could be held in a local variable. */
bool reference_is_plain(const Reference *reference);

/* For how long a place in memory is kept in a local, and so in a register, in the code for full blocks. */
typedef enum {
  HELD_NOWHERE,
  HELD_THROUGHOUT, /* from before the inner loop until after it */
  HELD_FOR_STEP,   /* for all lanes of one iteration of it */
  HELD_FOR_LANE
} Holding;

/* How one step of a kernel uses a place. */
typedef struct {
  bool is_certain;  /* it is surely touched, and surely written if at all */
  bool is_changed;  /* the kernel writes through some reference of its family */
  bool is_repeated; /* more than once */
} PlaceUse;

/* `lanes` is the depth of the loop that gives the lanes, or -1. */
Holding reference_holding(const Kernel *kernel, int lanes, const Reference *reference, PlaceUse use);
/* The depth of the loop around the kernel before which the reference is copied to a buffer, or -1. */
int reference_packed_at(const FlatNest *flat, const Kernel *kernel, const Reference *reference);
/* The tile loop outside depth `scope` that confines the loop at `depth`: its depth, or -1. */
int confining_tile(const FlatNest *flat, int statement, int depth, int scope);

#endif
