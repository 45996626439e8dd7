/* What distinguishes one kind of evolution from another: how it makes a child. */
#ifndef LOOPGP_GP_ENGINE_H
#define LOOPGP_GP_ENGINE_H

#include "gp/population.h"

typedef struct {
  const SearchOptions *options;
  int index; /* counts the children, for ramps */
  /* Without a mother the child is drawn afresh, and without a father there is no crossover. */
  const Individual *mother, *father;
  bool mutates;
} Birth;

/* Genetic programming on chains. */
void breed_chain(const Birth *birth, ChainBuilder *builder, Individual *child);
/* A genetic algorithm on strings of steps. */
void breed_steps(const Birth *birth, ChainBuilder *builder, Individual *child);
/* Grammatical evolution on strings of codons. */
void breed_codons(const Birth *birth, ChainBuilder *builder, Individual *child);

#endif
