/* The nests that programs reach from one original. A step is computed once for each nest and cursor, so
   programs share their common prefixes, and equal nests are scored once. */
#ifndef LOOPGP_GP_SPACE_H
#define LOOPGP_GP_SPACE_H

#include "base/team.h"
#include "gp/random.h"
#include "gp/search.h"
#include "gp/site.h"

#include <pthread.h>

enum { MEMO_SHARDS = 32 };

typedef struct Space Space;
typedef struct ScoredLog ScoredLog; /* see gp/scored.h */

/* What one thread needs. */
typedef struct {
  Space *space;
  Arena *nests;   /* until space_trim */
  Arena *young;   /* for programs, until space_end_generation */
  Arena *scratch; /* for one step or one score */
  gsl_rng *random;
} Worker;

typedef struct {
  uint64_t nest;
  double cost;
} Score;

/* A step that needed isl, for new dependences or a schedule. That costs as much as hundreds of evaluations.
 */
typedef struct {
  uint64_t step, work; /* several steps may share one piece of work */
  int effort;
} Analysis;

/* Lifting finds the lifetimes of temporaries too, which takes longer than their dependences. */
enum { ANALYSES_PER_LIFTING = 4 };

/* The generators of its dependences, with which the time to find them grows. */
int analysis_effort(const Body *body);

struct Space {
  Arena *arena;
  const Nest *original;
  const Fitness *fitness;
  double line_price;
  Attempt attempt; /* without its arenas */
  Bits transformations;
  Bits drawn;     /* those that new steps are taken from; the others come only with a start or a grammar */
  bool is_frugal; /* simplifying takes no new analysis, and no heavy nest is scheduled */
  int up, down, pre, post, schedule, distribute; /* operators' indices */
  Worker *workers;
  int worker_count;
  Team *team;
  struct {
    pthread_mutex_t lock;
    Table table;
  } memo[MEMO_SHARDS];
  /* Changed only on the calling thread, so that counts do not depend on how threads interleave. */
  Table scores;
  LIST(Score *) scored;
  Table analysed; /* the steps and the work of every Analysis so far */
  LIST(Analysis) analyses;
  int64_t analysis_effort;
  ScoredLog *log; /* or NULL */
};

typedef struct {
  State after;
  Arguments solved;
  Site site;  /* of the loop that the step ran on */
  bool opens; /* it lifts the region again, and so can only come before all other steps */
} Transition;

/* It lives in `arena`, and so do its resources. */
Space *space_new(Arena *arena, const Nest *original, const Fitness *fitness, const SearchOptions *options);
typedef void WorkerJob(void *context, Worker *worker, int index);
/* Runs `job` for each index below `count`, on several threads if there are enough. */
void space_spread(Space *space, int count, WorkerJob *job, void *context);
/* Forgets every nest if they have grown large. Call it only while no one holds a nest but the original. */
void space_trim(Space *space);
void space_end_generation(Space *space);

/* Returns NULL if the transformation does nothing here, or is not allowed. */
const Transition *worker_transform(Worker *worker, State state, Step step);
/* Runs a move or an anchor. */
bool worker_move(Worker *worker, State *state, Step step);

/* What winners are ranked by: the cost, with the prices of the lines and of that many transformations. */
double space_score(const Space *space, double cost, int lines, int length);
/* Adds an entry for a nest that has none, which counts as an evaluation. */
Score *space_add_score(Space *space, uint64_t nest);
/* Makes the step free to repeat, and counts its effort unless its work is known. */
void space_add_analysis(Space *space, Analysis analysis);

#endif
