#include "target/harness/compiler.h"

#include "base/file.h"
#include "base/text.h"
#include "parser/flag_table.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { COMPILE_SECONDS = 300 };
static const size_t memory_limit = (size_t)8 << 30;

static bool any_starts_with(Words words, const char *prefix) {
  for (int w = 0; w < words.count; w++)
    if (starts_with(words.items[w], prefix)) return true;
  return false;
}

static bool is_same_file(Arena *arena, const char *directory, const char *word, const char *path) {
  if (directory && *word != '/') word = arena_format(arena, "%s/%s", directory, word);
  return file_is_same(word, path);
}

/* Not what chooses outputs, or would turn a harmless remark about the harness into an error. */
static bool is_usable(const Flag *flag) {
  return !(flag->traits & (FLAG_OUTPUT | FLAG_STAGE | FLAG_LANGUAGE | FLAG_NO_CODE | FLAG_DEPENDENCIES |
                           FLAG_REPORT | FLAG_CODE_LISTING | FLAG_PRECOMPILED)) &&
         !word_matches(flag->text, "-shared -pedantic-errors -Werror* -flto* -save-temps*");
}

static const char *folder_of(Arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  char *real = realpath(slash ? arena_substring(arena, path, (size_t)(slash - path) + 1) : ".", NULL);
  const char *folder = arena_string(arena, real ? real : ".");
  free(real);
  return folder;
}

static bool add_flags(Arena *arena, Compiler *compiler, const CompilerOptions *options, const char *path,
                      Diagnostics *diagnostics) {
  Words words = {0}, given = {0}, *flags = &compiler->flags;
  Flags read = {0};
  words_append(arena, &words, options->flags, options->flag_count);
  if (!flags_read(arena, words, options->directory, &read, diagnostics)) return false;
  for (const Flag *flag = read.list.items; flag < read.list.items + read.list.count; flag++) {
    if (!is_usable(flag) || is_same_file(arena, options->directory, flag->text, path)) continue;
    flag_spell(arena, flag, flag->traits & (FLAG_INPUT | FLAG_LINK_INPUT) ? &compiler->link_inputs : &given);
    if (flag->traits & FLAG_MACHINE) flag_spell(arena, flag, &compiler->machine_flags);
  }
  words_append(arena, flags, (const char *[]){"-iquote", folder_of(arena, path)}, 2);
  if (!any_starts_with(given, "-O") && !any_starts_with(compiler->cc, "-O")) {
    PUSH(arena, *flags, options->is_for_size ? "-Os" : "-O3");
    bool names_machine = compiler->machine_flags.count || any_starts_with(compiler->cc, "-m");
    if (!compiler->runner.count && !names_machine && !options->is_for_size)
      PUSH(arena, *flags, "-march=native");
  }
  words_append(arena, flags, given.items, given.count);
  /* The results are promised equal under these rules only. */
  static const char *const rules[] = {"-fno-fast-math", "-ffp-contract=off", "-w"};
  words_append(arena, flags, rules, COUNT_OF(rules));
  return true;
}

static bool read_command(Arena *arena, const char *option, const char *text, Words *words,
                         Diagnostics *diagnostics) {
  if (words_split(arena, text, words) && words->count) {
    /* Children start in other folders. */
    char *cwd = realpath(".", NULL);
    if (cwd && *words->items[0] != '/' && strchr(words->items[0], '/'))
      words->items[0] = arena_format(arena, "%s/%s", cwd, words->items[0]);
    free(cwd);
    return true;
  }
  diagnose(diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "bad-command",
           "the command for %s is empty or has an unfinished quotation", option);
  return false;
}

/* $LOOPGP_COMPILE_SECONDS serves very slow and very impatient builds alike. */
static double compile_seconds(void) {
  const char *setting = getenv("LOOPGP_COMPILE_SECONDS");
  double seconds = setting ? strtod(setting, NULL) : 0;
  return seconds > 0 ? seconds : COMPILE_SECONDS;
}

const Compiler *compiler_new(Arena *arena, const CompilerOptions *options, const char *source_path,
                             Diagnostics *diagnostics) {
  Compiler *compiler = NEW(arena, Compiler);
  const char *cc = options->cc ? options->cc : getenv("CC");
  if (!read_command(arena, "--cc", cc && (*cc || options->cc) ? cc : "cc", &compiler->cc, diagnostics) ||
      (options->runner && !read_command(arena, "--runner", options->runner, &compiler->runner, diagnostics)))
    return NULL;
  if (!add_flags(arena, compiler, options, source_path, diagnostics)) return NULL;
  compiler->directory = options->directory;
  compiler->seconds = compile_seconds();
  compiler->folder = scratch_folder_new(arena);
  if (compiler->folder) return compiler;
  diagnose(diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "no-scratch-folder",
           "cannot make a temporary folder: %s", strerror(errno));
  return NULL;
}

bool compiler_write(Arena *arena, const Compiler *compiler, const char *name, const Text *text,
                    Diagnostics *diagnostics) {
  return file_write(compiler_path(arena, compiler, name), text->bytes, text->length, diagnostics);
}

const char *compiler_path(Arena *arena, const Compiler *compiler, const char *name) {
  return arena_format(arena, "%s/%s", compiler->folder, name);
}

static Command command_with(Arena *arena, const Compiler *compiler, Words flags,
                            const char *const *arguments) {
  Command command = {.directory = compiler->directory, .seconds = compiler->seconds};
  words_append(arena, &command.words, compiler->cc.items, compiler->cc.count);
  words_append(arena, &command.words, flags.items, flags.count);
  for (; *arguments; arguments++) PUSH(arena, command.words, *arguments);
  /* A compiler that is killed cannot remove its own temporary files. */
  PUSH(arena, command.environment, arena_format(arena, "TMPDIR=%s", compiler->folder));
  PUSH(arena, command.environment, "LC_ALL=C");
  command.memory_bytes = memory_limit;
  return command;
}

Command compiler_command(Arena *arena, const Compiler *compiler, const char *const *arguments) {
  return command_with(arena, compiler, compiler->flags, arguments);
}

Command compiler_own_command(Arena *arena, const Compiler *compiler, const char *const *arguments) {
  return command_with(arena, compiler, compiler->machine_flags, arguments);
}

Command compiler_link_command(Arena *arena, const Compiler *compiler, const char *const *arguments) {
  Command command = compiler_command(arena, compiler, arguments);
  words_append(arena, &command.words, compiler->link_inputs.items, compiler->link_inputs.count);
  PUSH(arena, command.words, "-lm");
  return command;
}

Command compiler_run_command(Arena *arena, const Compiler *compiler, const char *program, double seconds) {
  Command command = {.directory = compiler->folder, .seconds = seconds};
  words_append(arena, &command.words, compiler->runner.items, compiler->runner.count);
  PUSH(arena, command.words, compiler_path(arena, compiler, program));
  /* A sanitizer's shadow memory is far beyond any limit. */
  if (!any_starts_with(compiler->flags, "-fsanitize=") && !any_starts_with(compiler->cc, "-fsanitize="))
    command.memory_bytes = memory_limit;
  return command;
}

typedef struct {
  const Command *command;
  Arena *arena;
  ProcessResult result;
  pthread_t thread;
  bool has_thread;
} Job;

static void *run_job(void *data) {
  Job *job = data;
  job->result = process_run(job->arena, job->command);
  return NULL;
}

static void release_arena(void *arena) { arena_free(arena); }

void compiler_run_all(Arena *arena, const Command *commands, int count, ProcessResult *results) {
  Job *jobs = NEW_ARRAY(arena, Job, count);
  for (int c = 0; c < count; c++) {
    jobs[c] = (Job){&commands[c], arena_new()};
    arena_defer(arena, release_arena, jobs[c].arena);
    jobs[c].has_thread = !pthread_create(&jobs[c].thread, NULL, run_job, &jobs[c]);
    if (!jobs[c].has_thread) run_job(&jobs[c]);
  }
  for (int c = 0; c < count; c++) {
    if (jobs[c].has_thread) pthread_join(jobs[c].thread, NULL);
    results[c] = jobs[c].result;
  }
}

const char *compiler_failure(Arena *arena, const Command *command, const ProcessResult *result) {
  enum { LONGEST_QUOTE = 200 };
  const char *how = process_describe(arena, command, result);
  const char *quote = strstr(result->errors, "undefined reference");
  if (!quote) quote = strstr(result->errors, "error: ");
  if (!quote) quote = result->errors;
  size_t length = strcspn(quote, "\r\n");
  if (!length) return how;
  return arena_format(arena, "%s: %.*s", how, (int)(length < LONGEST_QUOTE ? length : LONGEST_QUOTE), quote);
}

void compiler_complain(Arena *arena, const Command *command, const ProcessResult *result,
                       Diagnostics *diagnostics) {
  diagnose(diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "compiler-failed", "%s; check --cc and --runner",
           compiler_failure(arena, command, result));
}
