/* The options of a run, grouped by who reads them. apps/library/option_table.c sets them. */
#ifndef LOOPGP_DRIVER_OPTIONS_H
#define LOOPGP_DRIVER_OPTIONS_H

#include "base/bits.h"
#include "base/diagnostic.h"
#include "base/shell_words.h"
#include "costmodel/downstream.h"
#include "loopgp.h"
#include "loopir/lift/lift.h"
#include "parser/parser.h"

typedef LIST(const char *) Strings;

/* --min-work unless it is a count. */
enum { MIN_WORK_UNSET = -2, MIN_WORK_AUTO = -1 };

typedef struct Option Option;

/* An option as it was given. */
typedef struct {
  const Option *option;
  const char *value; /* or NULL */
} Setting;

typedef struct {
  Strings flags;         /* the compiler's */
  int parser_flag_count; /* the first so many of `flags` are not for the downstream compiler */
  const char *build_directory;
  const CompileFlags *known_flags; /* if not NULL, the file's flags in place of all of the above */
  Strings functions;
  int first_line, last_line;
  /* No option sets the rest. */
  const char *project;           /* a build directory in whose files callees are looked up, or NULL */
  bool ignores_openmp;           /* the file's own directives are certain to be off */
  bool rewrites_headers;         /* the result is only compiled, so it may hold copies of whole headers */
  LIST(const Source *) headers;  /* those that it may; see PasteOptions */
  const Table *unused_functions; /* by hash_string: not selected unless named; or NULL */
} InputOptions;

/* Advice must be tried first, so a run that will not show it does without. */
typedef enum { ADVICE_ALL, ADVICE_FOR_SUMMARY, ADVICE_NONE } AdviceWanted;

typedef struct {
  bool explain, line_directives, restore;
  bool force;                 /* drop edits to a fast path */
  bool records_profile;       /* write probes in place of rewrites */
  const char *runtime_header; /* what the output includes in place of a block of helpers, or NULL */
  /* No option sets the rest. */
  AdviceWanted advice;
  bool renews_fresh_blocks; /* a selected nest is made anew even if it is not stale */
  bool only_checks;         /* each block that is not fresh is an error, and nothing else is done */
  bool overwrites_input;    /* so an edit that cannot be seen would be lost */
  bool leaves_edits;        /* an edited block stays, with a warning, and the run goes on */
  bool adds_aliases;        /* the caller appends other_files_aliases to the text */
  bool keeps_details;       /* see RegionDetails */
  bool only_predicts;       /* winners get verdicts and costs, but are neither checked nor written */
  bool omits_openmp;        /* no threads and no vector marks, so that the result can be read again */
  bool plain_if_unguarded;  /* see EmitOptions */
  const char *on_fast_path; /* see EmitOptions */
} OutputOptions;

typedef struct {
  int kind; /* a SearchKind */
  int64_t seed, population, generations, evaluations, jobs;
  Bits operators;
  bool names_operators; /* --ops was given */
  const char *apply;
  int selection;                                 /* a Selection */
  int64_t tournament, elites, stall, max_length; /* elites, stall and the rates are as in SearchOptions */
  double crossover_rate, mutation_rate;
  const struct Grammar *grammar;
  const char *checkpoints;
  struct Start *starts;
  int start_count;
  Bits objectives; /* by their indices for objective_name */
  bool keeps_scored;
} EngineOptions;

typedef struct {
  int model; /* an index for model_at */
  const char *target;
  const Downstream *compiler; /* from a launcher, which knows it best; or NULL */
  int64_t threads;
  LIST(NamedSize) sizes;
  double trip_count, overhead;
  const struct Weights *weights;
  LIST(const struct LineCounts *) profiles; /* from gcov */
  const struct Profile *recorded;           /* all other profiles, merged; or NULL */
  Words command;
  uint64_t command_hash; /* of its words and the files that they name */
  LoopgpFitnessCallback callback;
  void *callback_context;
  double seconds; /* for one run of either; 0 for no limit */
} FitnessOptions;

typedef struct {
  int alias; /* 1 for none */
  bool reassociate, no_privatize;
  int64_t min_work;
} FreedomOptions;

typedef struct {
  bool verify, tune;
  int64_t candidates;
  const char *cc, *runner;
} EvidenceOptions;

/* The pipeline reads none of the next five. */
typedef struct {
  const char *assume_filename, *output, *export;
  Strings reports;
  bool in_place, diff, check, quiet, help, version;
} CommandOptions;

typedef struct {
  const char *cache_directory;
  int64_t cache_megabytes;
  bool verbose;
} LauncherOptions;

typedef struct {
  int64_t seeds;
  const char *inputs, *shard;
  bool retry, slurm;
} ResearchOptions;

typedef struct {
  int64_t generated, versions; /* `generated` is as `elites` */
  const char *samples;
  bool cross_validate;
} TrainingOptions;

typedef struct {
  bool json;
  int64_t sweep;
  const char *plot, *data_directory;
} SimulationOptions;

/* A copy by value may be changed and used for as long as the original lives, but only one of the two may
   then add to a list. */
typedef struct LoopgpOptions {
  Arena *arena;
  InputOptions input;
  OutputOptions output;
  EngineOptions search;
  FitnessOptions fitness;
  FreedomOptions freedom;
  EvidenceOptions evidence;
  CommandOptions command;
  LauncherOptions launcher;
  ResearchOptions research;
  TrainingOptions training;
  SimulationOptions simulation;
  LIST(Setting) settings; /* in order, for the key of a cache */
  LoopgpProgressCallback progress;
  void *progress_context;
} Options;

#endif
