/* What a search has scored, in order, for those who asked to keep it. */
#ifndef LOOPGP_GP_SCORED_H
#define LOOPGP_GP_SCORED_H

#include "gp/population.h"

struct ScoredLog {
  Objectives objectives;
  ScoredPrograms programs; /* in the space's arena */
  Table indices;           /* of the first program that led to each nest */
  Table listed;            /* the hashes of the programs */
  const int *history;      /* counts the generations that are done; NULL before the first begins */
};

ScoredLog *scored_log_new(Arena *arena, Objectives objectives);
/* Adds those of `children` for which the fitness was asked. `nests` are theirs. */
void scored_add_children(Space *space, const Individual *children, const Nest *const *nests, int count);
/* Adds a chain that was scored outside a generation. */
void scored_add_chain(const ChainBuilder *builder, double cost);
/* Adds an entry unless its program is listed. The program is copied. */
void scored_add(Space *space, ScoredProgram entry);
/* Scores the programs of the Pareto front without the steps that gain nothing, so that those take their
 * place. */
void scored_shorten_front(Space *space);
ScoredPrograms scored_copy(Arena *arena, const ScoredLog *log);
/* The objectives of an individual whose nest has been scored. */
ParetoPoint scored_point(const ScoredLog *log, const Individual *individual);

#endif
