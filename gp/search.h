/* Searching for the program that gives a region its cheapest nest. */
#ifndef LOOPGP_GP_SEARCH_H
#define LOOPGP_GP_SEARCH_H

#include "costmodel/fitness.h"
#include "gp/pareto.h"
#include "grammar/bnf.h"

typedef enum { SEARCH_GP, SEARCH_GE, SEARCH_GA, SEARCH_RANDOM, SEARCH_EXHAUSTIVE, SEARCH_NSGA } SearchKind;
typedef enum { SELECTION_TOURNAMENT, SELECTION_ROULETTE } Selection;

/* For an option whose zero means its default: a rate of 0, no elites, or no stop on stall. */
enum { SEARCH_NONE = -1 };

typedef struct Start Start; /* see gp/start.h */

/* Zero picks the default, which grows with the region. */
typedef struct {
  SearchKind kind;
  uint64_t seed; /* mixed with the region's own text */
  int population, generations;
  int64_t evaluations; /* distinct nests to score at most, apart from those that simplifying needs */
  /* Shortens a search that would take more operations than this, unless its size is given or its fitness is
     slow. 0 is no limit. */
  int64_t most_operations;
  int jobs;             /* all cores by default */
  Bits operators;       /* those allowed, by index; moves always are */
  bool names_operators; /* without that, no engine but SEARCH_GE and SEARCH_EXHAUSTIVE tries Schedule */
  const Machine *machine;

  Selection selection;
  int tournament;
  double crossover_rate, mutation_rate;
  int elites;             /* parents that may outlive a generation */
  int stall;              /* generations without a gain that end the search */
  const Grammar *grammar; /* for SEARCH_GE */
  int max_length;         /* for SEARCH_EXHAUSTIVE, in transformations; moves are free */
  int keep;               /* how many candidates the result holds at most */
  /* An existing folder where the search saves its state in a file of its own, and from which it resumes. */
  const char *checkpoints;
  const Start *starts; /* not for SEARCH_EXHAUSTIVE */
  int start_count;
  bool keeps_scored;
  Objectives objectives; /* which SEARCH_NSGA needs; with any, the scored programs are kept */

  /* Called between generations on the caller's thread; returning false ends the search. May be NULL. */
  bool (*progress)(void *context, int generation, double best_cost);
  /* Called likewise for each nest that a generation is the first to score; `program` is lent. May be NULL. */
  void (*observe)(void *context, Program program, double cost);
  void *progress_context; /* for both */
} SearchOptions;

typedef struct {
  Program program; /* simplified, with solved arguments written out */
  const Nest *nest;
  double cost;
  int lines; /* see Fitness */
} Candidate;

typedef struct {
  int64_t evaluations;                      /* so far */
  double best_cost, mean_cost, mean_length; /* the length counts transformations */
  int distinct_nests;
} Generation;

/* What `most_operations` left of a search. After none, the winner is the empty program. */
typedef enum { EXTENT_FULL, EXTENT_SHORTENED, EXTENT_NONE } SearchExtent;

typedef struct {
  /* A few distinct nests, best first once length and lines are priced; never empty. Before them stands the
   * one with the fewest lines among those whose cost is alike to that of the first. */
  LIST(Candidate) best;
  double cost_before;
  int64_t evaluations;
  LIST(Generation) history;
  bool is_complete;               /* an exhaustive search saw every program within its budget */
  bool ties_arguments;            /* but of those whose steps have unequal arguments, only some */
  const char *checkpoint_problem; /* why its file could not be read or written, or NULL */
  SearchExtent extent;
  int64_t operations;    /* an estimate, from the counts of children and analyses */
  int starts_taken;      /* the distinct nests that the starts led to */
  ScoredPrograms scored; /* if they were kept */
} SearchResult;

/* What steps are told of the target, for running a program outside a search. The arenas are left unset. */
Attempt search_attempt(const Machine *machine, Bits operators);

SearchResult search(Arena *arena, const Nest *original, const Fitness *fitness, const SearchOptions *options);

/* Whether the nest has so many dependences that a search of the usual size would take long. */
bool search_is_intricate(const Nest *nest);

/* As --search takes it; NULL past the last. */
const char *search_kind_name(int index);

#endif
