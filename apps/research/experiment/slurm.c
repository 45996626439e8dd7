/* A job array whose tasks are shards of the plan. They leave records in the shared folder, as local runs do,
   so there is nothing else to merge. */
#include "apps/research/experiment/experiment.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static Text task_script(const Experiment *experiment, const char *plan, int tasks) {
  const char *words[] = {experiment->program, "experiment", plan, "--inputs", experiment->inputs, "-o",
                         experiment->folder};
  Text script = text_new(experiment->arena);
  text_format(&script,
              "#!/bin/sh\nexec %s --jobs \"${SLURM_CPUS_PER_TASK:-1}\" --shard \"$SLURM_ARRAY_TASK_ID/%d\"\n",
              words_quote(experiment->arena, (Words){words, COUNT_OF(words)}), tasks);
  return script;
}

/* The tasks read a copy of the plan, which may change while they wait in the queue. */
static bool write_job(const Experiment *experiment, const char *folder, int tasks) {
  Arena *arena = experiment->arena;
  const char *plan_path = arena_format(arena, "%s/plan.json", folder);
  Text plan = text_new(arena), script = task_script(experiment, plan_path, tasks);
  /* With every digit, or the tasks might see other options than we do. */
  char *exact = json_dumps(experiment->plan, JSON_INDENT(1));
  text_format(&plan, "%s\n", exact);
  free(exact);
  FileContents files[] = {{plan_path, plan.bytes, plan.length},
                          {arena_format(arena, "%s/task.sh", folder), script.bytes, script.length}};
  mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO);
  return file_write_all(files, COUNT_OF(files), experiment->diagnostics);
}

bool experiment_submit(Experiment *experiment, int tasks) {
  Arena *arena = experiment->arena;
  const char *folder = arena_format(arena, "%s/slurm", experiment->folder);
  if (tasks > experiment->runs.count) tasks = experiment->runs.count;
  if (!write_job(experiment, folder, tasks)) return false;
  const char *words[] = {"sbatch",
                         "--wait",
                         "--parsable",
                         "--job-name=loopgp",
                         "--output=%A_%a.log",
                         arena_format(arena, "--array=1-%d", tasks)};
  Command command = {.directory = folder};
  words_append(arena, &command.words, words, COUNT_OF(words));
  words_append(arena, &command.words, experiment->slurm_options.items, experiment->slurm_options.count);
  PUSH(arena, command.words, "task.sh");
  ProcessResult result = process_run(arena, &command);
  if (process_succeeded(&result)) return true;
  /* It prints the job's number once the job is accepted. */
  bool was_accepted = result.output_length > 0;
  int length = (int)strlen(result.errors);
  length -= length && result.errors[length - 1] == '\n';
  if (was_accepted)
    diagnose(experiment->diagnostics, SEVERITY_WARNING, NULL, (Position){0}, "slurm",
             "not every task of the job array succeeded; their logs are in %s", folder);
  else
    diagnose(experiment->diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "slurm", "%s%s%.*s",
             process_describe(arena, &command, &result), length ? ": " : "", length, result.errors);
  return was_accepted;
}
