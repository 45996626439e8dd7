/* What core.c and chains.c share while they count one kernel. */
#ifndef LOOPGP_COSTMODEL_COUNTER_H
#define LOOPGP_COSTMODEL_COUNTER_H

#include "costmodel/features.h"
#include "loopir/analysis/conditions.h"

#include <math.h>

enum { SLOT_TABLE_SIZE = 512 };

typedef struct {
  const Survey *survey;
  const Machine *machine;
  const Kernel *kernel;
  int lanes;
  Bits copied;         /* jammed or short loops that become copies */
  Bits unrolled;       /* the short ones */
  double width;        /* elements in a vector */
  double lane_vectors; /* vectors that the lanes fill */
  double copy_count;
  CoreFeatures *features;
  const CostWeights *w;
  bool is_original, selects;
  const Conditions *conditions; /* by statement */
  TestPlace test_place;
  uint64_t seen[SLOT_TABLE_SIZE];
  int seen_count;
} Counter;

static inline int jam_at(const Counter *c, int depth) {
  if (bits_has(c->unrolled, depth)) return (int)lround(c->survey->passes[c->kernel->leader].trips[depth]);
  return flat_tree(c->survey->flat, c->kernel->leader, depth)->jam;
}

static inline Bits depths_of(const Basis *basis, Bits counters) {
  Bits depths = 0;
  FOR_EACH_BIT (d, basis->pivots)
    FOR_EACH_BIT (k, counters & bits_below(MAX_COUNTERS)) depths |= (Bits)(basis->steps[d][k] != 0) << d;
  return depths;
}

static inline const Touch *touch_of(const Counter *c, int statement, const Access *access) {
  const Passage *passage = &c->survey->passes[statement];
  for (int t = 0; t < passage->touches.count; t++)
    if (passage->touches.items[t].reference.access == access) return &passage->touches.items[t];
  return NULL;
}

/* core.c. Whether the loop over a block's lanes stays a loop, so that what it holds stays in a small array.
 */
bool lanes_stay_in_memory(const Counter *c);

/* How many instructions stand for one that varies with these loops. */
double multiplicity(const Counter *c, Bits varies);

/* branches.c. Returns false if a condition keeps the compiler from making the vectors. */
bool count_branches(Counter *c);
/* Whether a local that holds the element for a whole inner loop is one that stays in a register. */
bool may_stay_in_register(const Counter *c, const Reference *reference);

/* chains.c */
void count_chains(Counter *c);
void count_copy_chains(Counter *c);

#endif
