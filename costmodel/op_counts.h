/* What one instance of a statement computes, read from its tree. It holds in any order of the loops. */
#ifndef LOOPGP_COSTMODEL_OP_COUNTS_H
#define LOOPGP_COSTMODEL_OP_COUNTS_H

#include "costmodel/tuning.h"
#include "loopir/analysis/short_loops.h"

typedef enum {
  WORK_ADD,
  WORK_MULTIPLY,
  WORK_DIVIDE,
  WORK_INTEGER,
  WORK_OPAQUE, /* in cycles: calls, branches and inner loops, which no lanes speed up */
  WORK_KIND_COUNT
} WorkKind;

typedef struct {
  WorkKind kind;
  double count;
  Bits counters;  /* that its operands depend on */
  bool is_pinned; /* a compiler hoists it only if told that no store changes it: it loads or calls */
} Work;

/* The operations on the longest path from an operand to the statement's result. */
typedef struct {
  double counts[WORK_KIND_COUNT];
} LatencyPath;

typedef struct {
  LIST(Work) work;
  LatencyPath *chains; /* by access */
  double volume;       /* the most elements that one of its accesses spans */
  Bits short_counters;
  ShortBounds short_bounds[MAX_COUNTERS]; /* of those */
  bool vectorizes;                        /* as far as the rest allows; see costmodel/vectors.c */
  bool has_square_root, has_failing_root; /* the second may set errno */
  bool has_loop;
  bool has_uneven_loop; /* its instances may differ much in work */
} OpCounts;

/* One for each of the body's statements, cached in it. */
const OpCounts *op_counts_of(const Body *body, const CostWeights *weights);
/* Whether a statement calls a function that does so much work that it is better optimized where it stands. */
bool calls_heavy_function(const Body *body);

#endif
