/* Searching for the cheapest order of a few things. */
#ifndef LOOPGP_GP_PERMUTATION_H
#define LOOPGP_GP_PERMUTATION_H

#include "gp/search.h"

/* An order holds each number below `length` once. */
typedef struct {
  int length;
  const int *const *starts; /* orders that are scored first; at least one */
  int start_count;
  /* Lower is better, INFINITY is unusable. Called from several threads, once for each distinct order. */
  double (*cost)(void *context, const int *order);
  void *context;
} Permuting;

typedef struct {
  const int *order; /* the first that had the least cost */
  double cost;
  int64_t evaluations;
} Permuted;

/* Roulette selection, order crossover, swap mutation and one elite. Of `options` it reads the seed, the
   population, the generations, the evaluations, the jobs, the two rates and `progress`. */
Permuted permutation_evolve(Arena *arena, const Permuting *problem, const SearchOptions *options);
/* The same starts, and then uniformly random orders. */
Permuted permutation_sample(Arena *arena, const Permuting *problem, const SearchOptions *options);

/* The first `cut` of `first`, and then the rest in the order of `second`. */
void permutation_cross(int *child, const int *first, const int *second, int length, int cut);

#endif
