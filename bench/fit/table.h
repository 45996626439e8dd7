/* The rows of costmodel/tuning.def that a fit may move. */
#ifndef LOOPGP_BENCH_FIT_TABLE_H
#define LOOPGP_BENCH_FIT_TABLE_H

#include "base/text.h"
#include "costmodel/tuning.h"

typedef struct {
  CostWeights of[COMPILER_FAMILY_COUNT];
} AllWeights;

/* One number to fit. */
typedef struct {
  const char *name;
  size_t offset; /* in CostWeights */
  double prior;
  int family; /* or -1 for all */
} Unknown;

int unknown_count(void);
const Unknown *unknown_at(int index);

AllWeights weights_built_in(void);
double weights_get(const AllWeights *weights, const Unknown *unknown);
/* Holds a share below 1. */
void weights_set(AllWeights *weights, const Unknown *unknown, double value);
/* The text of tuning.def with these fitted columns. */
Text table_rewritten(Arena *arena, const char *table, const AllWeights *weights);

#endif
