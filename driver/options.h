/* The one table of options, which the library, the command line, --help, the man page and the shell
   completions all read. A new option is a field here and a row in driver/option_table.c. */
#ifndef LOOPGP_DRIVER_OPTIONS_H
#define LOOPGP_DRIVER_OPTIONS_H

#include "base/bits.h"
#include "base/diagnostic.h"
#include "loopgp.h"
#include "loopir/lift/lift.h"

typedef LIST(const char *) Strings;

/* --min-work unless it is a count. */
enum { MIN_WORK_UNSET = -2, MIN_WORK_AUTO = -1 };

typedef struct Option Option;

/* An option as it was given. */
typedef struct {
  const Option *option;
  const char *value; /* or NULL */
} Setting;

/* A copy by value may be changed and used for as long as the original lives, but only one of the two may
   then add to a list. */
typedef struct LoopgpOptions {
  Arena *arena;

  Strings flags; /* the compiler's */
  const char *build_directory, *assume_filename;
  Strings functions;
  int first_line, last_line;

  const char *output;
  Strings reports;
  bool in_place, diff, explain, quiet, line_directives, restore;

  int search; /* a SearchKind */
  int64_t seed, population, generations, evaluations, jobs;
  Bits operators;
  const char *apply;
  int selection;                                 /* a Selection */
  int64_t tournament, elites, stall, max_length; /* elites, stall and the rates are as in SearchOptions */
  double crossover_rate, mutation_rate;
  const struct Grammar *grammar;
  const char *checkpoints;

  int model; /* an index for model_at */
  const char *target;
  int64_t threads;
  LIST(NamedSize) sizes;
  double trip_count, overhead;
  const struct Weights *weights;
  LIST(const struct LineCounts *) profiles;

  int alias; /* 1 for none */
  bool reassociate, no_privatize;
  int64_t min_work;

  bool verify, tune;
  int64_t candidates;
  const char *cc, *runner;

  const char *cache_directory;
  bool verbose;

  int64_t seeds;
  const char *inputs, *shard;
  bool retry, slurm;

  int64_t generated, versions; /* `generated` is as `elites` */
  const char *samples;
  bool cross_validate;

  bool json;
  int64_t sweep;
  const char *plot, *data_directory;

  bool help, version;

  /* Not in the table. */
  LIST(Setting) settings;   /* in order, for the key of a cache */
  int parser_flag_count;    /* the first so many of `flags` are not for the downstream compiler */
  bool keeps_details;       /* see RegionDetails */
  bool only_predicts;       /* winners get verdicts and costs, but are neither checked nor written */
  bool omits_openmp;        /* no threads and no vector marks, so that the result can be read again */
  bool plain_if_unguarded;  /* see EmitOptions */
  const char *on_fast_path; /* see EmitOptions */
  LoopgpProgressCallback progress;
  void *progress_context;
} Options;

struct Option {
  const char *group; /* its heading in --help */
  const char *name;  /* without dashes */
  char letter;       /* of its short form, or 0 */
  const char *value; /* what --help calls its value, NULL for a switch; FILE and DIR complete to paths */
  const char *help;
  /* Returns NULL, or what is wrong with `value`. */
  const char *(*set)(Options *options, const Option *option, const char *value);
  size_t field; /* the offset in Options that a general setter writes */
  double least, greatest;
  const char *(*choice)(int index); /* the names that it takes; NULL past the last */
  bool is_for_command_line;         /* the library would ignore it */
  const char *command;              /* the only subcommand that takes it, or NULL */
};

/* Returns NULL past the last. Rows of one group stand together. */
const Option *option_at(int index);
const Option *option_find(const char *name);
const Option *option_find_letter(char letter);
/* Returns NULL, or a message that names the option, the fault and the way out. */
const char *option_set(Options *options, const Option *option, const char *value);
const char *option_unknown_message(Arena *arena, const char *spelling);
/* The option's names, joined by `separator`. */
const char *option_choices(Arena *arena, const Option *option, const char *separator);

/* For a setter that read a file: NULL, or the first of its errors as a message. */
const char *option_file_fault(const char *path, const Diagnostics *faults);

/* General setters, for fields of type bool, const char *, int64_t, double and int. */
const char *set_switch(Options *options, const Option *option, const char *value);
const char *set_string(Options *options, const Option *option, const char *value);
const char *set_integer(Options *options, const Option *option, const char *value);
const char *set_real(Options *options, const Option *option, const char *value);
const char *set_choice(Options *options, const Option *option, const char *value);

/* Setters for one option each. */
const char *add_compiler_flag(Options *options, const Option *option, const char *value);
const char *add_functions(Options *options, const Option *option, const char *value);
const char *add_report(Options *options, const Option *option, const char *value);
const char *add_sizes(Options *options, const Option *option, const char *value);
const char *set_lines(Options *options, const Option *option, const char *value);
const char *set_min_work(Options *options, const Option *option, const char *value);
const char *set_operators(Options *options, const Option *option, const char *value);
const char *set_program(Options *options, const Option *option, const char *value);
/* driver/search_options.c. A count or a rate of zero is stored as SEARCH_NONE. */
const char *set_count_or_none(Options *options, const Option *option, const char *value);
const char *set_rate(Options *options, const Option *option, const char *value);
const char *set_grammar(Options *options, const Option *option, const char *value);
const char *set_checkpoints(Options *options, const Option *option, const char *value);
/* driver/model_options.c */
const char *set_weights(Options *options, const Option *option, const char *value);
const char *add_profile(Options *options, const Option *option, const char *value);

#endif
