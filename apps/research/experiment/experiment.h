/* An experiment: every run that a plan asks for, the folder that keeps their records, and the tables made of
   them. docs/research/experiments.md describes the formats. */
#ifndef LOOPGP_APPS_RESEARCH_EXPERIMENT_EXPERIMENT_H
#define LOOPGP_APPS_RESEARCH_EXPERIMENT_EXPERIMENT_H

#include "base/diagnostic.h"
#include "base/process.h"
#include "base/text.h"

#include <jansson.h>

enum { EXPERIMENT_FORMAT = 1 };

typedef struct {
  const char *name, *path;
  Words options;
} ExperimentFile;

/* One value on each axis of the plan. */
typedef struct {
  const char *name;
  json_t *values; /* by axis */
  Words options;
  int reference; /* the first variant that differs from this one only on the first axis; may be itself */
} Variant;

typedef struct {
  const ExperimentFile *file;
  const Variant *variant;
  int64_t seed;
  Words arguments;        /* of loopgp, apart from those that say where results go */
  const char *input_hash; /* of the files that the arguments name */
  const char *id;         /* a hash of the build, the arguments and the input */
  json_t *record;         /* NULL until it has run */
} ExperimentRun;

typedef struct {
  Arena *arena;
  Diagnostics *diagnostics;
  const char *plan_path;
  json_t *plan;
  const char *inputs, *folder, *program; /* absolute paths: where runs start, the results, loopgp */
  const char *build_hash;

  const char *command, *figure;
  Words options, flags, slurm_options;
  double seconds, megabytes; /* for each run, or 0 */
  LIST(ExperimentFile) files;
  LIST(Variant) variants;
  LIST(int64_t) seeds;
  LIST(ExperimentRun) runs; /* by file, then variant, then seed */
} Experiment;

/* Each function that returns bool returns false after an error. */

/* plan.c. Reads and checks `plan_path`; fills in everything from `command` to `seeds`. */
bool experiment_read_plan(Experiment *experiment);

/* runs.c. Makes the folder and lists the runs. `inputs` may be NULL for the plan's folder. */
bool experiment_open(Experiment *experiment, const char *inputs, const char *folder);
/* Reads the records that are there, and returns how many runs lack one. */
int experiment_load_records(Experiment *experiment);
void experiment_forget_failures(Experiment *experiment);
/* "ok", "failed", "timed-out", "interrupted" or "missing". */
const char *run_status(const ExperimentRun *run);
/* NULL unless it succeeded. */
json_t *run_report(const ExperimentRun *run);

typedef struct {
  int jobs;
  int shard, shard_count; /* takes the runs whose index leaves the remainder `shard` */
  /* Called at the start and after each run, on any thread but never on two at once. May be NULL. */
  void (*progress)(void *context, int done, int total);
  void *context;
} Workload;

/* Carries out the runs that have no record. A run that fails is no error. */
bool experiment_execute(Experiment *experiment, const Workload *workload);

/* slurm.c. Has a job array of at most `tasks` tasks do the same, and waits for it. */
bool experiment_submit(Experiment *experiment, int tasks);

/* tables.c. Writes the tables and plots, and adds the summary to `summary`. */
bool experiment_write_tables(Experiment *experiment, Text *summary);

/* summary.c. Rows for each file and variant, from the rows of all runs; and from those, for each variant. */
json_t *summarize_files(const Experiment *experiment, json_t *results);
json_t *summarize_variants(const Experiment *experiment, json_t *summary);

/* warnings.c. What makes a plan's tables say less than they seem to: before the runs, and after them. */
void warn_of_few_seeds(const Experiment *experiment);
void warn_of_idle_functions(const Experiment *experiment);

/* convergence.c. */
void plot_convergence(Text *out, const Experiment *experiment, int file);

/* The first of the runs of a file and a variant, which has one for each seed. */
static inline int experiment_cell(const Experiment *experiment, int file, int variant) {
  return (file * experiment->variants.count + variant) * experiment->seeds.count;
}

#endif
