/* One file's result: from the cache, or from a search in a child process, whose crash cannot end a build. */
#include "apps/launcher/launch.h"
#include "apps/library/option_table.h"
#include "base/file.h"
#include "base/limits.h"
#include "driver/driver.h"
#include "report/report.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* An option may name a file, such as a grammar. */
static void add_settings(Arena *arena, CacheKey *key, const Options *options) {
  for (int s = 0; s < options->settings.count; s++) {
    Setting setting = options->settings.items[s];
    const Option *option = setting.option;
    if (option->is_for_command_line || strcmp(option->name, "jobs") == 0) continue;
    cache_key_add_string(key, option->name);
    cache_key_add_string(key, setting.value ? setting.value : "");
    Text text = text_new(arena);
    if (setting.value && option->value && strstr(option->value, "FILE") &&
        file_read(setting.value, LIMIT_SOURCE_BYTES, &text, &(Diagnostics){.arena = arena}))
      cache_key_add(key, text.bytes, text.length);
  }
}

static CacheKey full_key(const Launch *launch, const LaunchedFile *file, const Machine *machine) {
  Arena *arena = launch->arena;
  CacheKey key = file->key;
  Words command = command_line_select(arena, &launch->line, ROLE_COMPILER | ROLES_OF_FLAGS);
  cache_key_add_string(&key, words_quote(arena, command));
  add_settings(arena, &key, launch->options);
  cache_key_add_string(&key, machine_print(arena, machine));
  cache_key_add_string(&key, file->serial_why ? "serial" : "openmp");
  return key;
}

/* A cross compiler's types are not this host's. */
static void add_target_flag(const Launch *launch, Options *options) {
  Arena *arena = launch->arena;
  Command command = {command_line_select(arena, &launch->line, ROLE_COMPILER)};
  PUSH(arena, command.words, "-dumpmachine");
  ProcessResult result = process_run(arena, &command);
  int length = (int)strcspn(result.output, "\r\n");
  if (process_succeeded(&result) && length)
    loopgp_options_add_flag(options, arena_format(arena, "--target=%.*s", length, result.output));
}

static Options search_options(const Launch *launch, const LaunchedFile *file) {
  Arena *arena = launch->arena;
  Options options = *launch->options;
  options.output.line_directives = true;
  if (!options.search.jobs) options.search.jobs = 1; /* the build tool shares out the cores */
  if (file->serial_why) {
    options.output.omits_openmp = true;
    options.fitness.threads = 1;
  }
  if (!options.evidence.cc)
    options.evidence.cc = words_quote(arena, command_line_select(arena, &launch->line, ROLE_COMPILER));
  add_target_flag(launch, &options);
  options.input.parser_flag_count = options.input.flags.count;
  Words flags = command_line_select(arena, &launch->line, ROLES_OF_FLAGS);
  for (int f = 0; f < flags.count; f++) loopgp_options_add_flag(&options, flags.items[f]);
  return options;
}

/* After a failure, `warnings` holds the first error. */
static CacheEntry entry_of(Arena *arena, const Outcome *outcome) {
  Text warnings = text_new(arena), analysis = text_new(arena);
  bool is_ok = outcome->status == LOOPGP_OK;
  for (int d = 0; d < outcome->diagnostics.list.count; d++) {
    const Diagnostic *diagnostic = &outcome->diagnostics.list.items[d];
    if (strcmp(diagnostic->name, "unknown-size") == 0) continue; /* one --param serves a whole project */
    if (is_ok ? diagnostic->severity == SEVERITY_WARNING
              : diagnostic->severity == SEVERITY_ERROR && !warnings.length)
      report_diagnostic(&warnings, diagnostic);
  }
  if (is_ok) (outcome->options->output.explain ? report_explanation : report_analysis)(&analysis, outcome);
  CacheEntry entry = {.warnings = warnings.bytes, .analysis = analysis.bytes, .text = ""};
  for (int f = 0; is_ok && f < outcome->functions.count; f++)
    for (int r = 0; r < outcome->functions.items[f].regions.count; r++) {
      const RegionOutcome *region = &outcome->functions.items[f].regions.items[r];
      if (!region->is_rewritten) continue;
      entry.rewritten++;
      entry.uses_openmp |= region->rewrite.uses_openmp;
      entry.uses_threads |= region->rewrite.uses_threads;
      entry.text = outcome->text;
      entry.length = outcome->length;
    }
  return entry;
}

/* A verdict like any other, so that the cache saves the search next time. */
static CacheEntry entry_without_rewrites(Arena *arena, const LaunchedFile *file, const char *why) {
  Text note = text_new(arena);
  const char *text = arena_format(arena, "compiled as it is: %s", why);
  report_diagnostic(&note, &(Diagnostic){SEVERITY_NOTE, file->path, {0}, "not-optimized", text});
  return (CacheEntry){.warnings = note.bytes, .analysis = "", .text = ""};
}

static _Noreturn void search_in_child(const Launch *launch, const LaunchedFile *file, const char *answer) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Options options = search_options(launch, file);
  const Outcome *outcome =
      loopgp_optimize_buffer(&options, file->path, file->bytes.bytes, file->bytes.length);
  CacheEntry entry = entry_of(launch->arena, outcome);
  const char *obstacle = entry.rewritten ? macro_obstacle(launch->arena, file, outcome) : NULL;
  if (obstacle) entry = entry_without_rewrites(launch->arena, file, obstacle);
  Text text = cache_entry_print(launch->arena, &entry);
  file_write(answer, text.bytes, text.length, &(Diagnostics){.arena = launch->arena});
  _exit((int)outcome->status);
}

static bool search_file(const Launch *launch, LaunchedFile *file) {
  Arena *arena = launch->arena;
  const char *answer = arena_format(arena, "%s/answer", launch->scratch);
  unlink(answer);
  pid_t child = fork();
  if (child == 0) search_in_child(launch, file, answer);
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status))
    file->failure = arena_format(arena, "the search was ended by signal %d", WTERMSIG(status));
  else if (!cache_entry_read(arena, answer, &file->result))
    file->failure = "the search gave no result";
  else if (WEXITSTATUS(status) != LOOPGP_OK)
    file->failure = file->result.warnings;
  return !file->failure;
}

static bool load_or_search(const Launch *launch, LaunchedFile *file, const Machine *machine) {
  Arena *arena = launch->arena;
  const char *folder = cache_folder(arena, launch->options->launcher.cache_directory);
  CacheKey key = full_key(launch, file, machine);
  file->is_cached = folder && cache_load(arena, folder, key, &file->result);
  if (file->is_cached) return true;
  if (!search_file(launch, file)) return false;
  /* If a header was edited during the search, the result may belong to another key. */
  LaunchedFile again = {file->index, file->path};
  if (!survey_file(launch, &again) || memcmp(&again.key, &file->key, sizeof key) != 0) return true;
  Diagnostics diagnostics = {.arena = arena};
  if (folder && !cache_store(arena, folder, key, &file->result, &diagnostics) && file->result.rewritten) {
    const char *text = arena_format(arena, "the result is not cached (%s); choose a folder with --cache-dir",
                                    diagnostics.list.items[0].text);
    report_diagnostic(launch->messages, &(Diagnostic){SEVERITY_WARNING, folder, {0}, "no-cache", text});
  }
  return true;
}

bool optimize_launched_file(Launch *launch, LaunchedFile *file) {
  Machine machine;
  Diagnostics diagnostics = {.arena = launch->arena};
  if (!driver_machine(launch->arena, launch->options, &machine, &diagnostics)) {
    file->failure = diagnostics.list.items[0].text;
    return false;
  }
  bool has_openmp = launch->line.has_openmp;
  if (file->mentions_openmp && !has_openmp)
    file->serial_why = "-fopenmp would switch on the file's own OpenMP code; add it to allow threads";
  if (launch->line.is_freestanding && !has_openmp)
    file->serial_why = "freestanding code may have no OpenMP runtime; add -fopenmp to allow threads";
  if (!load_or_search(launch, file, &machine)) return false;
  if (!file->result.uses_threads || has_openmp || openmp_libraries(launch).count) return true;
  file->serial_why = "this compiler cannot link with -fopenmp; install its OpenMP runtime to allow threads";
  return load_or_search(launch, file, &machine);
}
