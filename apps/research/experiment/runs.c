/* Each run is a child process that works in work/ID and ends as the record runs/ID.json. A record appears
   whole or not at all, and nothing else says that a run is done; so we may be killed at any moment. */
#include "apps/library/option_table.h"
#include "apps/research/experiment/experiment.h"

#include "base/file.h"
#include "base/table.h"
#include "base/team.h"
#include "driver/options.h"
#include "report/sheet.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_MESSAGES = 2000 };

static const char FITNESS_COMMAND[] = "--model=command:";

static bool fail_with_errno(Diagnostics *diagnostics, const char *path, const char *action) {
  diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "experiment-folder", "cannot %s: %s", action,
           strerror(errno));
  return false;
}

static bool make_folder(const char *path, Diagnostics *diagnostics) {
  return mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0 || errno == EEXIST ||
         fail_with_errno(diagnostics, path, "make this folder");
}

static bool resolve(const Experiment *experiment, const char *path, const char *suffix, const char **result) {
  char *absolute = realpath(arena_format(experiment->arena, "%s%s", path, suffix), NULL);
  if (!absolute) return fail_with_errno(experiment->diagnostics, path, "use this path");
  *result = arena_string(experiment->arena, absolute);
  free(absolute);
  return true;
}

static uint64_t hash_of_input(const Experiment *experiment, const char *path, Table *known) {
  Arena *arena = experiment->arena;
  uint64_t *contents = table_get(known, hash_string(path));
  if (!contents) {
    contents = NEW(arena, uint64_t);
    *contents = file_hash(*path == '/' ? path : arena_format(arena, "%s/%s", experiment->inputs, path));
    table_put(arena, known, hash_string(path), contents);
  }
  return *contents;
}

/* Covers the source, and any grammar, machine description, model or script that an option names. */
static uint64_t hash_of_inputs(const Experiment *experiment, Words arguments, Table *known) {
  Arena *arena = experiment->arena;
  uint64_t hash = 0;
  for (int k = 1; k < arguments.count; k++) {
    const char *word = arguments.items[k], *equals = strchr(word, '=');
    Words paths = {0};
    if (starts_with(word, FITNESS_COMMAND))
      words_split(arena, word + strlen(FITNESS_COMMAND), &paths);
    else
      PUSH(arena, paths, *word == '-' && equals ? equals + 1 : word);
    for (int p = 0; p < paths.count; p++) {
      uint64_t contents = hash_of_input(experiment, paths.items[p], known);
      if (contents) hash = hash_mix(hash, contents);
    }
  }
  return hash;
}

/* The letter keeps a spreadsheet from seeing a number. */
static const char *hash_name(Arena *arena, uint64_t hash) {
  return arena_format(arena, "x%016" PRIx64, hash);
}

static Words arguments_of(const Experiment *experiment, const ExperimentRun *run) {
  Arena *arena = experiment->arena;
  const char *path = run->file->path;
  Words words = {0};
  PUSH(arena, words, experiment->command);
  PUSH(arena, words, *path == '-' ? arena_format(arena, "./%s", path) : path);
  words_append(arena, &words, experiment->options.items, experiment->options.count);
  words_append(arena, &words, run->file->options.items, run->file->options.count);
  words_append(arena, &words, run->variant->options.items, run->variant->options.count);
  PUSH(arena, words, arena_format(arena, "--seed=%" PRId64, run->seed));
  if (experiment->flags.count) PUSH(arena, words, "--");
  words_append(arena, &words, experiment->flags.items, experiment->flags.count);
  return words;
}

static void list_runs(Experiment *experiment) {
  Arena *arena = experiment->arena;
  Table known = {0};
  for (int f = 0; f < experiment->files.count; f++)
    for (int v = 0; v < experiment->variants.count; v++)
      for (int s = 0; s < experiment->seeds.count; s++) {
        ExperimentRun run = {&experiment->files.items[f], &experiment->variants.items[v],
                             experiment->seeds.items[s]};
        run.arguments = arguments_of(experiment, &run);
        uint64_t hash = hash_of_inputs(experiment, run.arguments, &known);
        run.input_hash = hash_name(arena, hash);
        hash = hash_mix(hash, hash_string(experiment->build_hash));
        for (int k = 0; k < run.arguments.count; k++)
          hash = hash_mix(hash, hash_string(run.arguments.items[k]));
        run.id = hash_name(arena, hash);
        PUSH(arena, experiment->runs, run);
      }
}

static void release_records(void *data) {
  const Experiment *experiment = data;
  for (int k = 0; k < experiment->runs.count; k++) json_decref(experiment->runs.items[k].record);
}

bool experiment_open(Experiment *experiment, const char *inputs, const char *folder) {
  Arena *arena = experiment->arena;
  const char *plan = experiment->plan_path, *slash = strrchr(plan, '/');
  if (!inputs) inputs = slash ? arena_substring(arena, plan, (size_t)(slash + 1 - plan)) : ".";
  if (!resolve(experiment, inputs, "/.", &experiment->inputs) ||
      !resolve(experiment, "/proc/self/exe", "", &experiment->program) ||
      !make_folder(folder, experiment->diagnostics) ||
      !resolve(experiment, folder, "/.", &experiment->folder))
    return false;
  for (const char *const *part = (const char *[]){"runs", "work", "plots", NULL}; *part; part++)
    if (!make_folder(arena_format(arena, "%s/%s", folder, *part), experiment->diagnostics)) return false;
  experiment->build_hash = hash_name(arena, file_hash(experiment->program));
  list_runs(experiment);
  arena_defer(arena, release_records, experiment);
  return true;
}

static const char *record_path(Arena *arena, const Experiment *experiment, const ExperimentRun *run) {
  return arena_format(arena, "%s/runs/%s.json", experiment->folder, run->id);
}

const char *run_status(const ExperimentRun *run) {
  return run->record ? row_text(run->record, "status") : "missing";
}

json_t *run_report(const ExperimentRun *run) { return json_object_get(run->record, "report"); }

/* A damaged record counts as none. */
static bool load_record(Arena *arena, const Experiment *experiment, ExperimentRun *run) {
  json_t *record = json_load_file(record_path(arena, experiment, run), 0, NULL);
  if (row_number(record, "format") == EXPERIMENT_FORMAT && strcmp(row_text(record, "run"), run->id) == 0)
    run->record = record;
  else
    json_decref(record);
  return run->record != NULL;
}

int experiment_load_records(Experiment *experiment) {
  int missing = 0;
  for (ExperimentRun *run = experiment->runs.items; run < experiment->runs.items + experiment->runs.count;
       run++)
    missing += !run->record && !load_record(experiment->arena, experiment, run);
  return missing;
}

void experiment_forget_failures(Experiment *experiment) {
  for (int k = 0; k < experiment->runs.count; k++) {
    ExperimentRun *run = &experiment->runs.items[k];
    if (!run->record || run_report(run)) continue;
    unlink(record_path(experiment->arena, experiment, run));
    json_decref(run->record);
    run->record = NULL;
  }
}

static const char *messages_of(Arena *arena, Command command, const ProcessResult *result, bool has_report) {
  Text text = text_new(arena);
  text_format(&text, "%.*s", LONGEST_MESSAGES, result->errors);
  command.words = (Words){(const char *[]){"loopgp"}, 1};
  if (!has_report && (result->end != PROCESS_EXITED || !text.length))
    text_add(&text, process_describe(arena, &command, result));
  while (text.length && text.bytes[text.length - 1] == '\n') text_truncate(&text, text.length - 1);
  return text.bytes;
}

static void note_circumstances(json_t *record, struct timespec start) {
  struct timespec end;
  struct tm calendar;
  char host[256] = "", started[32] = "";
  clock_gettime(CLOCK_REALTIME, &end);
  gethostname(host, sizeof host - 1);
  strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&start.tv_sec, &calendar));
  json_t *timing = json_object();
  row_set_text(timing, "host", host);
  row_set_text(timing, "slurm_job", getenv("SLURM_JOB_ID"));
  row_set_text(timing, "started", started);
  row_set_number(timing, "seconds",
                 (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec));
  json_object_set_new(record, "timing", timing);
}

/* Such a command has a report of its own as its output. */
static bool prints_json(const char *command) {
  const Option *option = option_find("json");
  return option && option->command && strcmp(option->command, command) == 0;
}

/* Gives a report that lists regions, each with the name of its function, the shape of the usual one. */
static void group_by_function(json_t *report) {
  const json_t *regions = json_object_get(report, "regions");
  if (!regions) return;
  json_t *functions = json_array(), *function = NULL;
  for (size_t k = 0; k < json_array_size(regions); k++) {
    json_t *region = json_array_get(regions, k);
    if (!function || strcmp(row_text(function, "name"), row_text(region, "function")) != 0) {
      function = json_pack("{s:s, s:[]}", "name", row_text(region, "function"), "regions");
      json_array_append_new(functions, function);
    }
    json_object_del(region, "function");
    json_array_append(json_object_get(function, "regions"), region);
  }
  json_object_del(report, "regions");
  json_object_set_new(report, "functions", functions);
}

static json_t *perform(Arena *arena, const Experiment *experiment, const ExperimentRun *run,
                       const char *work) {
  const char *report_path = arena_format(arena, "%s/report.json", work);
  const char *start_words[] = {experiment->program,
                               experiment->command,
                               "--quiet",
                               "--jobs=1",
                               "--checkpoint",
                               work,
                               prints_json(experiment->command) ? "--output" : "--report",
                               report_path};
  Command command = {.directory = experiment->inputs,
                     .seconds = experiment->seconds,
                     .memory_bytes = (size_t)(experiment->megabytes * (1 << 20))};
  words_append(arena, &command.words, start_words, COUNT_OF(start_words));
  if (prints_json(experiment->command)) PUSH(arena, command.words, "--json");
  words_append(arena, &command.words, run->arguments.items + 1, run->arguments.count - 1);
  struct timespec start;
  clock_gettime(CLOCK_REALTIME, &start);
  ProcessResult result = process_run(arena, &command);
  json_t *report = process_succeeded(&result) ? json_load_file(report_path, 0, NULL) : NULL;
  group_by_function(report);
  const char *status = report                             ? "ok"
                       : process_was_interrupted(&result) ? "interrupted"
                       : result.end == PROCESS_TIMED_OUT  ? "timed-out"
                                                          : "failed";
  json_t *record = json_pack("{s:i, s:s, s:s, s:s}", "format", EXPERIMENT_FORMAT, "run", run->id, "status",
                             status, "version", loopgp_version());
  row_set_text(record, "arguments", words_quote(arena, run->arguments));
  row_set_text(record, "messages", messages_of(arena, command, &result, report != NULL));
  note_circumstances(record, start);
  if (report) json_object_set_new(record, "report", report);
  return record;
}

static bool store_record(const Experiment *experiment, const ExperimentRun *run, Diagnostics *faults) {
  Text text = text_new(faults->arena);
  sheet_write_json(&text, run->record);
  return file_write(record_path(faults->arena, experiment, run), text.bytes, text.length, faults);
}

static void remove_work(DIR *folder, const char *path) {
  for (const struct dirent *entry = NULL; (entry = readdir(folder));)
    unlinkat(dirfd(folder), entry->d_name, 0);
  rmdir(path);
}

static bool lock_folder(DIR *folder, const char *path, Diagnostics *faults) {
  while (flock(dirfd(folder), LOCK_EX) != 0)
    if (errno != EINTR) return fail_with_errno(faults, path, "lock this folder");
  return true;
}

/* The lock keeps a second command, or a job array that is still going, from repeating the run. */
static void complete(const Experiment *experiment, ExperimentRun *run, Diagnostics *faults) {
  Arena *arena = faults->arena;
  const char *work = arena_format(arena, "%s/work/%s", experiment->folder, run->id);
  if (load_record(arena, experiment, run) || !make_folder(work, faults)) return;
  DIR *folder = opendir(work);
  if (!folder) {
    if (!load_record(arena, experiment, run)) fail_with_errno(faults, work, "open this folder");
    return;
  }
  if (lock_folder(folder, work, faults) && !load_record(arena, experiment, run)) {
    run->record = perform(arena, experiment, run, work);
    if (strcmp(run_status(run), "interrupted") != 0) store_record(experiment, run, faults);
  }
  /* A run that did not get to its end keeps its checkpoints. */
  if (run_report(run) && !faults->error_count) remove_work(folder, work);
  /* A child that another thread has just forked would keep the lock past closedir. */
  (void)flock(dirfd(folder), LOCK_UN);
  closedir(folder);
}

typedef struct {
  const Experiment *experiment;
  const Workload *workload;
  LIST(ExperimentRun *) pending;
  pthread_mutex_t mutex; /* for what follows, and the experiment's diagnostics */
  int done, total;
  bool is_stuck; /* results cannot be stored */
} Execution;

static void execute_one(void *context, int member, int index) {
  (void)member;
  Execution *execution = context;
  pthread_mutex_lock(&execution->mutex);
  bool is_stuck = execution->is_stuck;
  pthread_mutex_unlock(&execution->mutex);
  if (is_stuck) return;
  Diagnostics faults = {arena_new()};
  complete(execution->experiment, execution->pending.items[index], &faults);
  pthread_mutex_lock(&execution->mutex);
  const Diagnostic *fault = faults.list.items;
  Diagnostics *shared = execution->experiment->diagnostics;
  if (fault && !execution->is_stuck)
    diagnose(shared, SEVERITY_ERROR, execution->experiment->folder, (Position){0}, "experiment-folder",
             "a run could not be stored: %s", fault->text);
  execution->is_stuck |= fault != NULL;
  const Workload *workload = execution->workload;
  if (workload->progress) workload->progress(workload->context, ++execution->done, execution->total);
  pthread_mutex_unlock(&execution->mutex);
  arena_free(faults.arena);
}

bool experiment_execute(Experiment *experiment, const Workload *workload) {
  Arena *arena = arena_new();
  Execution execution = {experiment, workload, .mutex = PTHREAD_MUTEX_INITIALIZER};
  for (int k = workload->shard; k < experiment->runs.count; k += workload->shard_count, execution.total++)
    if (!experiment->runs.items[k].record) PUSH(arena, execution.pending, &experiment->runs.items[k]);
  execution.done = execution.total - execution.pending.count;
  if (workload->progress) workload->progress(workload->context, execution.done, execution.total);
  team_run(team_new(arena, workload->jobs), workload->jobs, execution.pending.count, execute_one, &execution);
  arena_free(arena);
  return !execution.is_stuck;
}
