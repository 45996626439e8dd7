/* The inputs that decide how much a region does, and rough figures of what it does for given values. The
   figures only steer the choice of cases: no verdict rests on them. */
#ifndef LOOPGP_TARGET_HARNESS_SIZES_H
#define LOOPGP_TARGET_HARNESS_SIZES_H

#include "loopir/analysis/plan.h"
#include "target/harness/inputs.h"

enum { MAX_KNOBS = 32 };

typedef enum {
  KNOB_SIZE,   /* more means more iterations */
  KNOB_SMALL,  /* a lower bound, a margin or an offset */
  KNOB_STRIDE, /* must leave room for what the sizes span */
  KNOB_LENGTH  /* only the length of an array's dimension */
} KnobRole;

/* An integer input, or a pointer that marks the end of what another starts. */
typedef struct {
  const char *name;
  const Type *type;
  Place place;
  Place start; /* for a pointer, which stands its value in elements from here */
  KnobRole role;
} Knob;

typedef struct {
  const Inputs *inputs;
  Knob knobs[MAX_KNOBS];
  int count;
} Knobs;

typedef struct {
  double of[MAX_KNOBS];
} Sizes;

const Knobs *knobs_find(Arena *arena, const Inputs *inputs);

/* Chooses the strides and lengths to suit the sizes, with `slack` to spare, and keeps all within their types.
 */
void sizes_complete(const Knobs *knobs, Sizes *sizes, int slack);
/* The sizes that the cost model assumed. Those that it only guessed are halved until the work is at most
   `work_limit`. */
Sizes sizes_estimated(const Knobs *knobs, double work_limit);

/* Whether the statement seems to run at these sizes. */
bool sizes_reach(const Knobs *knobs, const Sizes *sizes, const Statement *statement);
/* Changes the sizes so that it does, if it can. */
void sizes_approach(const Knobs *knobs, Sizes *sizes, const Statement *statement);
/* Statement instances in all. */
double sizes_work(const Knobs *knobs, const Sizes *sizes);
/* What `threshold` counts, in `region`, which is the knobs' or a rewritten form of it. */
double sizes_threshold_work(const Knobs *knobs, const Sizes *sizes, const Region *region,
                            const WorkThreshold *threshold);

/* What the accesses to one array cover, in bytes from its base; for ARRAY_ROWS, within a row. */
typedef struct {
  bool is_known; /* it is accessed, and every subscript is bounded */
  double low, high;
  double low_index[MAX_DIMENSIONS], high_index[MAX_DIMENSIONS], strides[MAX_DIMENSIONS];
} Cover;

Cover sizes_cover(const Knobs *knobs, const Sizes *sizes, int array);

#endif
