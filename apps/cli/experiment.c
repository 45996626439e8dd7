/* `loopgp experiment`: carries out a plan, here or through Slurm, and writes its tables. */
#include "apps/research/experiment/experiment.h"
#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "apps/library/option_table.h"
#include "base/file.h"
#include "report/sheet.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BAR_WIDTH = 30, USUAL_SLURM_TASKS = 100, FAILURES_SHOWN = 5 };

static void show_bar(void *context, int done, int total) {
  ProgressLine *line = context;
  char bar[BAR_WIDTH + 1] = "";
  memset(bar, '#', total ? (size_t)BAR_WIDTH * done / total : BAR_WIDTH);
  fprintf(stderr, "\r[%-*s] %d of %d runs\033[K", BAR_WIDTH, bar, done, total);
  line->is_shown = true;
}

static int usable_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static bool read_shard(const char *text, Workload *workload) {
  char *end = NULL;
  long shard = strtol(text, &end, 10), count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
  if (*end || shard < 1 || shard > count || count > 1000000) return false;
  workload->shard = (int)shard - 1;
  workload->shard_count = (int)count;
  return true;
}

static int check_usage(const Invocation *invocation, Workload *workload) {
  const Options *options = invocation->options;
  if (invocation->arguments.count != 1) return usage_error("`loopgp experiment` takes one plan, a JSON file");
  for (int k = 0; k < options->settings.count; k++) {
    const Option *option = options->settings.items[k].option;
    if (!option->command && !(option->letter && strchr("ojq", option->letter)))
      return usage_error("--%s belongs in the plan, under \"options\"", option->name);
  }
  if (options->input.flags.count) return usage_error("compiler flags belong in the plan, under \"flags\"");
  if (options->research.shard && (options->research.slurm || options->research.retry))
    return usage_error("--shard goes with neither --slurm nor --retry");
  if (options->research.shard && !read_shard(options->research.shard, workload))
    return usage_error("--shard: '%s' is not one of several shards, as in 1/4 to 4/4",
                       options->research.shard);
  return LOOPGP_OK;
}

static bool knows_command(const Experiment *experiment) {
  const Subcommand *command = command_find(experiment->command);
  if (command && (command->run == run_analyze || command->run == run_simulate)) return true;
  diagnose(experiment->diagnostics, SEVERITY_ERROR, experiment->plan_path, (Position){0}, "bad-plan",
           "\"command\" must name a command that reports on the functions of a C file, such as \"analyze\"");
  return false;
}

static const char *usual_folder(Arena *arena, const char *plan) {
  const char *name = file_name(plan), *dot = strrchr(name, '.');
  return arena_format(arena, "%.*s-results", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

static bool carry_out(Experiment *experiment, const Options *options, Workload workload) {
  experiment_load_records(experiment);
  if (options->research.retry) experiment_forget_failures(experiment);
  int missing = experiment_load_records(experiment), total = experiment->runs.count;
  if (!options->command.quiet && missing < total)
    fprintf(stderr, "%s: %d of %d runs are already recorded\n", experiment->plan_path, total - missing,
            total);
  if (options->research.slurm && missing) {
    if (!options->command.quiet)
      fputs("waiting for Slurm; the job array goes on if this command is stopped\n", stderr);
    bool ok =
        experiment_submit(experiment, options->search.jobs ? (int)options->search.jobs : USUAL_SLURM_TASKS);
    experiment_load_records(experiment);
    return ok;
  }
  ProgressLine line = {0};
  workload.progress = progress_is_wanted(options) ? show_bar : NULL;
  workload.context = &line;
  bool ok = experiment_execute(experiment, &workload);
  progress_clear(&line);
  return ok;
}

/* Returns whether every run succeeded. */
static bool report_failures(const Experiment *experiment) {
  int failures = 0, total = experiment->runs.count;
  for (int k = 0; k < total; k++) {
    const ExperimentRun *run = &experiment->runs.items[k];
    if (run_report(run) || ++failures > FAILURES_SHOWN) continue;
    const char *messages = row_text(run->record, "messages");
    diagnose(experiment->diagnostics, SEVERITY_WARNING, experiment->plan_path, (Position){0}, "run-failed",
             "%s, %s, seed %lld: %s%s%.*s", run->file->name, run->variant->name, (long long)run->seed,
             run_status(run), *messages ? ": " : "", (int)strcspn(messages, "\n"), messages);
  }
  if (failures)
    diagnose(experiment->diagnostics, SEVERITY_ERROR, experiment->plan_path, (Position){0}, "run-failed",
             "%d of %d runs did not succeed; results.tsv says why, and --retry runs them again", failures,
             total);
  return !failures;
}

static bool conduct(Experiment *experiment, const Options *options, const Workload *workload) {
  const char *folder = options->command.output ? options->command.output
                                               : usual_folder(experiment->arena, experiment->plan_path);
  if (!experiment_read_plan(experiment) || !knows_command(experiment)) return false;
  /* Now, and not after hours of runs. */
  if (!options->research.shard) warn_of_few_seeds(experiment);
  print_diagnostics(experiment->diagnostics, options->command.quiet);
  experiment->diagnostics->list.count = 0;
  if (!experiment_open(experiment, options->research.inputs, folder) ||
      !carry_out(experiment, options, *workload))
    return false;
  /* A shard's job is to leave records, also of failures. */
  if (options->research.shard) return true;
  Text summary = text_new(experiment->arena);
  if (!experiment_write_tables(experiment, &summary)) return false;
  if (!options->command.quiet && print_output(&summary)) return false;
  if (!options->command.quiet) fprintf(stderr, "the tables and plots are in %s\n", folder);
  return report_failures(experiment);
}

int run_experiment(const Invocation *invocation) {
  const Options *options = invocation->options;
  Workload workload = {.jobs = options->search.jobs ? (int)options->search.jobs : usable_cores(),
                       .shard_count = 1};
  if (check_usage(invocation, &workload)) return LOOPGP_BAD_USAGE;
  Diagnostics diagnostics = {options->arena};
  Experiment experiment = {arena_new(), &diagnostics, invocation->arguments.items[0]};
  bool ok = conduct(&experiment, options, &workload);
  print_diagnostics(&diagnostics, options->command.quiet);
  arena_free(experiment.arena);
  return ok ? LOOPGP_OK : LOOPGP_BAD_INPUT;
}
