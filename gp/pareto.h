/* Several objectives at once, each of which is better when lower. */
#ifndef LOOPGP_GP_PARETO_H
#define LOOPGP_GP_PARETO_H

#include "grammar/program.h"

enum { MAX_OBJECTIVES = 4 };

typedef struct {
  const char *name, *unit;
  /* Called like Fitness.cost. NULL stands for the fitness's own cost. */
  double (*measure)(const void *data, Arena *scratch, const Nest *nest);
  const void *data;
} Objective;

typedef struct {
  Objective items[MAX_OBJECTIVES];
  int count;
} Objectives;

/* A value for each objective, and zero for the rest. One with an infinite value is unusable. */
typedef struct {
  double values[MAX_OBJECTIVES];
} ParetoPoint;

typedef struct {
  Program program; /* as it was bred, with solved arguments written out */
  uint64_t nest;
  int generation; /* 0 before the first; what follows the last counts as one more */
  double cost;
  ParetoPoint point;
} ScoredProgram;

typedef LIST(ScoredProgram) ScoredPrograms;

/* Where a point stands among others. */
typedef struct {
  int front;       /* 0 if no other dominates it, 1 if only those do, and so on */
  double crowding; /* the room between its neighbours in that front; infinite at the ends */
} Standing;

bool point_is_no_worse(const ParetoPoint *a, const ParetoPoint *b);
/* A point that repeats an earlier one stands a front behind it. */
Standing *pareto_standings(Arena *arena, const ParetoPoint *points, int count);

typedef LIST(int) Indices;

/* The usable programs that no other dominates, by their first objective. Of equal points, the shortest. */
Indices pareto_front(Arena *arena, ScoredPrograms programs);

#endif
