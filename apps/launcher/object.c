/* One file's object. The original is compiled first, which gives the user's own warnings, dependency file and
   exit status. Only then is the rewrite compiled, silently. The cache keeps all of it for the next time. */
#include "apps/launcher/launch.h"
#include "base/file.h"
#include "base/limits.h"
#include "target/harness/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OUTPUT_BYTES = 4 * LIMIT_SOURCE_BYTES };

typedef enum { STAGE_PREPROCESS, STAGE_OBJECT, STAGE_AS_GIVEN } Stage;

static Command rewrite_command(const Launch *launch, const LaunchedFile *file, Stage stage,
                               const char *object) {
  Arena *arena = launch->arena;
  const CommandLine *line = &launch->line;
  Command command = compiler_alone(launch);
  Words *words = &command.words;
  /* Only the first header can be a precompiled one, and gcc crashes on one that was made without -fopenmp. */
  words_add(arena, words, "-include", "/dev/null", NULL);
  add_openmp_macros(launch, file, words);
  unsigned outputs = stage == STAGE_AS_GIVEN ? FLAG_STAGE | FLAG_OUTPUT | FLAG_CODE_LISTING : 0;
  command_line_take_all_but(arena, line, FLAGS_OF_FILES & ~outputs, words);
  if (stage == STAGE_OBJECT) words_add(arena, words, "-c", "-o", object, NULL);
  words_append(arena, words, launch->contraction.items, launch->contraction.count);
  if (file->result.uses_openmp && !line->has_openmp)
    PUSH(arena, *words, file->result.uses_threads ? "-fopenmp" : "-fopenmp-simd");
  PUSH(arena, *words, "-w");
  return command;
}

/* The file's own directives must stay off, so the rewrite is preprocessed first and they are taken out. */
static bool stand_in_without_own_directives(const Launch *launch, LaunchedFile *file, Command *command) {
  Arena *arena = launch->arena;
  LaunchedFile tagged = *file;
  tagged.result.text = tag_directives(arena, file->result.text);
  Command first = rewrite_command(launch, file, STAGE_PREPROCESS, NULL);
  int flag_count = first.words.count;
  Text code = text_new(arena);
  bool is_read = stand_in_write(launch, &tagged, &first) && preprocess_to_text(launch, &tagged, first, &code);
  file->failure = tagged.failure;
  if (!is_read) return false;
  code = keep_tagged_directives(arena, code);
  const char *name = arena_format(arena, "/preprocessed/%s", file_name(file->path));
  const char *path = arena_format(arena, "%s%s", first.lent_folder, name);
  make_parent_folders(arena, path);
  Diagnostics diagnostics = {.arena = arena};
  if (!file_write(path, code.bytes, code.length, &diagnostics)) {
    file->failure = diagnostics.list.items[0].text;
    return false;
  }
  /* The same maps of paths, and another input. */
  command->lent_folder = first.lent_folder;
  words_append(arena, &command->words, first.words.items + flag_count, first.words.count - flag_count - 2);
  words_add(arena, &command->words, "-x", "cpp-output", arena_format(arena, LENT_FOLDER "%s", name), NULL);
  return true;
}

/* Searches, unless the result was recalled. */
static bool gets_rewrite(Launch *launch, LaunchedFile *file) {
  return !file->failure && obtain_result(launch, file) && file->result.text.length;
}

static bool compile_result(Launch *launch, LaunchedFile *file, const char *object) {
  Arena *arena = launch->arena;
  Command command = rewrite_command(launch, file, object ? STAGE_OBJECT : STAGE_AS_GIVEN, object);
  bool hides = file->has_hidden_openmp && file->result.uses_openmp;
  if (!(hides ? stand_in_without_own_directives : stand_in_write)(launch, file, &command)) return true;
  ProcessResult result = process_run(arena, &command);
  if (!process_succeeded(&result))
    file->failure = arena_format(arena, "the rewritten file does not compile: %s",
                                 compiler_failure(arena, &command, &result));
  else if (file_was_edited(arena, file)) /* the output would look newer than the edit, and so stay for good */
    file->failure = "it or a header was edited meanwhile";
  else
    file->object = object;
  return !file->failure;
}

bool compile_rewrite(Launch *launch, LaunchedFile *file, const char *object) {
  return file->failure || !recall_result(launch, file, (CacheKey){0}) || !gets_rewrite(launch, file) ||
         compile_result(launch, file, object);
}

static void add_program_stamps(Arena *arena, CacheKey *key, const char *program) {
  const char *search_path = getenv("PATH");
  if (strchr(program, '/') || !search_path) {
    cache_key_add_stamp(key, program);
    return;
  }
  /* Not only the first, which may be a link to ccache. */
  for (char *rest = arena_string(arena, search_path); rest;) {
    const char *folder = strsep(&rest, ":"),
               *path = arena_format(arena, "%s/%s", *folder ? folder : ".", program);
    if (access(path, X_OK) == 0) cache_key_add_stamp(key, path);
  }
}

/* What the outputs and the messages depend on, beside the key of the result. */
static CacheKey build_key(const Launch *launch) {
  static const char *const VARIABLES[] = {"LANG",
                                          "LANGUAGE",
                                          "LC_ALL",
                                          "LC_CTYPE",
                                          "LC_MESSAGES",
                                          "GCC_COLORS",
                                          "GCC_EXEC_PREFIX",
                                          "COMPILER_PATH",
                                          "CCC_OVERRIDE_OPTIONS",
                                          "SOURCE_DATE_EPOCH"};
  Arena *arena = launch->arena;
  const CommandLine *line = &launch->line;
  Words words = {0};
  add_colour_flag(launch, &words);
  /* A dependency file names the output. */
  command_line_take(
      arena, line,
      FLAG_STAGE | FLAG_PRECOMPILED | (line->dependency_file ? FLAG_DEPENDENCIES | FLAG_OUTPUT : 0), &words);
  if (line->traits & FLAG_RECORDS_FOLDER)
    words_add(arena, &words, file_real_path(arena, "."), getenv("PWD"), NULL);
  for (int v = 0; v < COUNT_OF(VARIABLES); v++)
    words_add(arena, &words, VARIABLES[v], getenv(VARIABLES[v]), NULL);
  CacheKey key = {0};
  cache_key_add_string(&key, words_quote(arena, words));
  add_program_stamps(arena, &key, command_line_compiler(line));
  add_program_stamps(arena, &key, "as");
  return key;
}

static bool restore_outputs(const Launch *launch, const CacheEntry *entry, const char *object) {
  FileContents files[] = {
      {object, entry->object.bytes, entry->object.length},
      {launch->line.dependency_file, entry->dependencies.bytes, entry->dependencies.length}};
  return file_write_all(files, launch->line.dependency_file ? 2 : 1, &(Diagnostics){.arena = launch->arena});
}

static bool read_output(Arena *arena, const char *path, Blob *blob) {
  Text text = text_new(arena);
  bool is_read = !path || file_read(path, MOST_OUTPUT_BYTES, &text, &(Diagnostics){.arena = arena});
  *blob = (Blob){text.bytes, text.length};
  return is_read;
}

static ProcessResult check_syntax(const Launch *launch, const Command *original) {
  Command command = *original;
  command.words = (Words){0};
  words_append(launch->arena, &command.words, original->words.items, original->words.count);
  PUSH(launch->arena, command.words, "-fsyntax-only");
  return process_run(launch->arena, &command);
}

ProcessResult compile_through_cache(Launch *launch, LaunchedFile *file, const Command *original,
                                    const char *object) {
  Arena *arena = launch->arena;
  CacheEntry *entry = &file->result;
  CacheKey key = build_key(launch);
  if (recall_result(launch, file, key) && cache_keys_equal(entry->build_key, key) &&
      restore_outputs(launch, entry, object))
    return (ProcessResult){PROCESS_EXITED, 0, "", entry->compiler_messages.bytes};
  /* The code of an original that is replaced is made only for the optimizer's messages, or for a wrapper. */
  const CommandLine *line = &launch->line;
  bool searches_first = line->has_no_warnings && !line->asks_for_remarks && line->program.count == 1;
  bool only_checks = searches_first && gets_rewrite(launch, file);
  ProcessResult result = only_checks ? check_syntax(launch, original) : process_run(arena, original);
  if (!process_succeeded(&result)) return result;
  bool is_rewritten = searches_first ? only_checks : gets_rewrite(launch, file);
  bool stands = !is_rewritten || compile_result(launch, file, line->links ? object : NULL);
  if (!stands || (only_checks && file->failure)) return process_run(arena, original);
  if (file->failure || file->has_unseen_input || result.output_length) return result;
  entry->build_key = key;
  entry->compiler_messages = (Blob){result.errors, strlen(result.errors)};
  if (read_output(arena, object, &entry->object) &&
      read_output(arena, line->dependency_file, &entry->dependencies))
    store_result(launch, file);
  return result;
}
