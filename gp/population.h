/* Individuals, and how they are scored, ranked and chosen. */
#ifndef LOOPGP_GP_POPULATION_H
#define LOOPGP_GP_POPULATION_H

#include "gp/chain.h"

typedef struct {
  Chain chain;
  const void *genome; /* the codons or steps that gave the chain, for an engine that breeds those instead */
  size_t genome_bytes;
  uint64_t nest;
  uint64_t order, whole_order; /* of its focus, and of the region */
  double cost;
  double score;      /* with the prices of its length and its lines */
  Analysis analysis; /* that building it took */
  bool is_new;       /* its nest was first scored for it */
  int lines;
} Individual;

/* Best first, and no two with the same nest. */
typedef struct {
  Individual *members;
  int count;
} Population;

/* Builds child `index` in `builder`, and sets its genome if it has one. It runs on any thread. */
typedef void Breeder(const void *context, int index, ChainBuilder *builder, Individual *child);

/* Builds and scores `count` children, with at most that many evaluations. They last until
 * space_end_generation.
 */
void breed_children(Space *space, Individual *children, int count, Breeder *breeder, const void *context);

Individual individual_copy(Arena *arena, const Individual *individual);

typedef struct {
  int capacity, per_order;
  int per_kernels; /* see order_kernels; 0 is no limit */
  bool by_whole_order;
  /* Links and lines must save a share of this, or of the individual's own cost if that is less. A part's cost
     holds that of the other parts as written, beside which no line would pay. */
  double best_cost, penalty;
  double line_price;
} Survival;

double survival_score(const Survival *survival, const Individual *individual);
/* Scores the candidates and copies those that survive to `arena`. Ties go to the earlier. */
Population population_of(Arena *arena, Individual *candidates, int count, const Survival *survival);
const Individual *population_select(const Population *population, const SearchOptions *options,
                                    gsl_rng *random);

#endif
