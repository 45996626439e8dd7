/* One search in progress.

   The costs of neighbouring nests add up, and may differ a thousandfold, so that a gain in one drowns in the
   noise of another. Genetic programming therefore gives each such part of a region a deme of its own, whose
   programs leave the other parts alone, and joins the demes' best programs. The first deme has the whole
   region. */
#ifndef LOOPGP_GP_RUN_H
#define LOOPGP_GP_RUN_H

#include "gp/population.h"

typedef struct {
  Bits focus, sources; /* its statements and source loops */
  int worth;           /* the evaluations that it deserves by default */
  Population population;
  Individual best; /* of all time; the empty program at first */
  int64_t age;     /* children since it was last seeded */
  int64_t stale;   /* children since its population's best last gained */
  int fruitless;   /* seedings in a row that did not improve on `best` */
} Deme;

typedef struct {
  Space *space;
  SearchOptions options; /* with every default filled in */
  uint64_t seed;
  int64_t most_children; /* which ends a search that finds few new nests */
  int64_t most_analysis_effort;
  SearchExtent extent;
  int most_barren;       /* generations, which end one that finds none */
  Arena *living, *spare; /* the individuals are in the first, and move to the second in each generation */
  Deme *demes;
  int deme_count;
  Population hall; /* the best of all time */
  int64_t children;
  double promising_gain; /* over the empty program, without which the first generations end it; or 0 */
  int stalled, barren;   /* generations since the last gain, and since the last new nest */
  LIST(Generation) history;
  const char *checkpoint_problem;
  bool ties_arguments; /* see SearchResult */
} Run;

/* Sets the demes, and every option that was left to its default. */
void run_plan(Run *run, Arena *arena, const Nest *original, const Fitness *fitness,
              const SearchOptions *given);

int64_t run_operations(const Run *run);

/* Scores the options' starts and gives them to the demes. Returns how many nests they led to. */
int run_start(Run *run);
/* Breeds `children`, and moves the survivors to the spare arena. Returns whether the front gained. */
bool run_nsga_generation(Run *run, Individual *children, int count);
/* Evolves until a limit is reached. Returns false if the progress callback ended it. */
bool run_evolve(Run *run);
/* Returns whether it saw every program. */
bool run_exhaust(Run *run);
/* Improves the best programs by local search, with what is left of the budget. */
void run_polish(Run *run);

static inline int64_t run_evaluations_left(const Run *run) {
  return run->options.evaluations - run->space->scored.count;
}
/* The evaluations that evolution leaves for run_polish, and those that it may take now. */
int64_t run_polish_share(const Run *run);
int64_t run_polish_evaluations(const Run *run);
/* How a deme's programs are scored now; the caller sets how many survive. */
Survival run_survival(const Run *run);
/* Follows the best program of each part. */
void run_join_parts(const Run *run, ChainBuilder *builder);
/* Lets `children` compete for the hall, which then lives in `arena`. Returns whether its best gained. */
bool run_admit(Run *run, Arena *arena, const Individual *children, int count);
/* Adds a row to the history. Returns false if the progress callback ends the search. */
bool run_record(Run *run, const Individual *children, int count);

#endif
