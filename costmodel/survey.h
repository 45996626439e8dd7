/* One outermost loop of a nest as boxes: how often each loop runs, and what each statement touches. */
#ifndef LOOPGP_COSTMODEL_SURVEY_H
#define LOOPGP_COSTMODEL_SURVEY_H

#include "costmodel/op_counts.h"
#include "loopir/analysis/kernel.h"
#include "loopir/analysis/storage.h"

/* A reference that goes to memory. */
typedef struct {
  Reference reference;
  double
      strides[MAX_REFERENCE_DIMENSIONS]; /* in bytes; none for a temporary, whose copies lie side by side */
  int lives_from;                /* for a temporary, the depth from which loops reach new copies; else -1 */
  int16_t folds[MAX_DIMENSIONS]; /* for an intermediate, the length of a dimension that slides; else 0 */
  int packed_at;                 /* a depth, or -1 */
} Touch;

typedef struct {
  double instances;
  double trips[MAX_NEST_DEPTH];       /* for each entry of the loop */
  double entries[MAX_NEST_DEPTH + 1]; /* in all */
  /* extents[d][l]: the values that the loop at depth l takes while the loops outside depth d stand still. */
  double extents[MAX_NEST_DEPTH + 1][MAX_NEST_DEPTH];
  Bits uneven;                     /* depths whose iterations differ in work */
  Bits diamonds;                   /* depths of the outer loops of diamond tiles */
  double unfilled[MAX_NEST_DEPTH]; /* the part of a tile loop's last tile that lies beyond the end */
  double edge_share;               /* of the instances, in blocks of the jammed loops that are not full */
  LIST(Touch) touches;
} Passage;

typedef struct {
  Arena *arena;
  FlatNest *flat;
  const CostWeights *weights;
  const OpCounts *op_counts;
  Bits statements;
  Basis *bases;    /* by statement */
  Passage *passes; /* by statement */
  LIST(Kernel) kernels;
} Survey;

/* `statements` are those of one child of the root. */
Survey survey_new(Arena *arena, const CostWeights *weights, FlatNest *flat, Bits statements);
/* The bytes that one iteration of the loop at `depth` moves the reference by. */
double touch_stride(const Touch *touch, int depth);
/* How often the loops that the statement shares with the piece of it before run through the gap between them.
 */
double idle_iterations(const Survey *survey, int statement);
/* Whether a bound of the statement's loops is only a guess. */
bool has_guessed_size(const Region *region, int statement);

#endif
