/* Searching for the program that gives a region its cheapest nest. */
#ifndef LOOPGP_GP_SEARCH_H
#define LOOPGP_GP_SEARCH_H

#include "costmodel/fitness.h"
#include "grammar/program.h"

typedef enum { SEARCH_GP, SEARCH_GE, SEARCH_GA, SEARCH_RANDOM } SearchKind;

/* Zero picks the default, which grows with the region. */
typedef struct {
  SearchKind kind;
  uint64_t seed; /* mixed with the region's own text */
  int population, generations;
  int64_t evaluations;
  int jobs;
  Bits operators; /* those allowed, by index; moves always are */
  const Machine *machine;
  /* Called between generations on the caller's thread; returning false ends the search. May be NULL. */
  bool (*progress)(void *context, int generation, double best_cost);
  void *progress_context;
} SearchOptions;

typedef struct {
  Program program; /* simplified, with solved arguments written out */
  const Nest *nest;
  double cost;
} Candidate;

typedef struct {
  int64_t evaluations; /* so far */
  double best_cost, mean_cost, mean_length;
  int distinct_nests;
} Generation;

typedef struct {
  LIST(Candidate) best; /* a few distinct nests, cheapest first; never empty */
  double cost_before;
  int64_t evaluations;
  LIST(Generation) history;
} SearchResult;

SearchResult search(Arena *arena, const Nest *original, const Fitness *fitness, const SearchOptions *options);

#endif
