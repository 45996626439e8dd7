/* One file's result, from the cache or from a search. */
#include "apps/launcher/launch.h"
#include "apps/library/option_table.h"
#include "base/file.h"
#include "base/limits.h"
#include "driver/driver.h"
#include "driver/profile.h"
#include "gp/start.h"
#include "report/report.h"

#include <string.h>

static const char REFERS_TO_SUMMARY[] = "({ extern void loopgp_summary_";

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

static CacheKey result_key(const Launch *launch, const LaunchedFile *file) {
  Arena *arena = launch->arena;
  CacheKey key = file->key;
  cache_key_add_string(&key, words_quote(arena, compiler_with_flags(launch).words));
  add_settings(arena, &key, launch->options);
  uint64_t own = starts_hash(launch->options->fitness.command_hash, launch->options->search.starts,
                             launch->options->search.start_count);
  cache_key_add(&key, (const char *)&own, sizeof own);
  /* A profile may be too large for add_settings, or have grown since it was read. It knows files by path. */
  const Profile *profile = launch->options->fitness.recorded;
  if (profile) cache_key_add(&key, (const char *)&profile->hash, sizeof profile->hash);
  if (profile || launch->options->output.records_profile)
    cache_key_add_string(&key, profile_file_name(arena, file->path));
  cache_key_add_string(&key, machine_print(arena, &file->machine));
  cache_key_add_string(&key, file->serial_why ? "serial" : "openmp");
  return key;
}

static void load(const Launch *launch, LaunchedFile *file) {
  file->is_cached = cache_load(launch->arena, launch->cache, result_key(launch, file), &file->result);
}

void store_result(const Launch *launch, const LaunchedFile *file) {
  Arena *arena = launch->arena;
  Diagnostics diagnostics = {.arena = arena};
  /* The key does not cover the files whose functions the guards refer to. */
  const Blob *code = &file->result.text;
  if (code->length && memmem(code->bytes, code->length, REFERS_TO_SUMMARY, strlen(REFERS_TO_SUMMARY))) return;
  /* After an edit during the run, the result may belong to another key. */
  if (file_was_touched(file) ||
      cache_store(arena, launch->cache, result_key(launch, file), &file->result, &diagnostics))
    return;
  if (!file->result.rewritten || strstr(launch->messages->bytes, "[no-cache]")) return;
  const char *text = arena_format(arena, "the result is not cached (%s); choose a folder with --cache-dir",
                                  diagnostics.list.items[0].text);
  report_diagnostic(launch->messages,
                    &(Diagnostic){SEVERITY_WARNING, launch->cache.path, {0}, "no-cache", text});
}

/* Gives up threads, and returns true, if the result has them and no link could. */
static bool falls_back_to_one_thread(Launch *launch, LaunchedFile *file) {
  if (!file->result.uses_threads || launch->line.has_openmp || thread_libraries(launch)->runtime.count)
    return false;
  file->serial_why = "this compiler cannot link with -fopenmp; install its OpenMP runtime to allow threads";
  file->result = (CacheEntry){0};
  load(launch, file);
  return true;
}

bool recall_result(Launch *launch, LaunchedFile *file, CacheKey build_key) {
  Diagnostics diagnostics = {.arena = launch->arena};
  if (!driver_machine(launch->arena, launch->options, &file->machine, &diagnostics)) {
    file->failure = diagnostics.list.items[0].text;
    return false;
  }
  if (file->has_openmp_attributes || (file->has_hidden_openmp && !file->ignores_openmp))
    file->serial_why = "-fopenmp would switch on the file's own OpenMP code; add it to allow threads";
  if (launch->line.is_freestanding && !launch->line.has_openmp)
    file->serial_why = "freestanding code may have no OpenMP runtime; add -fopenmp to allow threads";
  load(launch, file);
  /* Whatever has been built has passed this test. */
  if (!file->result.object.length || !cache_keys_equal(file->result.build_key, build_key))
    falls_back_to_one_thread(launch, file);
  return true;
}

bool obtain_result(Launch *launch, LaunchedFile *file) {
  if (!file->has_loops) return true;
  do {
    if (file->is_cached) return true;
    if (!search_file(launch, file)) return false;
    store_result(launch, file);
  } while (falls_back_to_one_thread(launch, file));
  return true;
}
