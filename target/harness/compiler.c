#include "target/harness/compiler.h"

#include "base/file.h"
#include "base/text.h"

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

/* Drops what chooses outputs, or would turn a harmless remark about the harness into an error. */
static Words usable_flags(Arena *arena, const CompilerOptions *options, const char *source_path) {
  static const char *const with_value[] = {"-o", "-MF", "-MT", "-MQ", "-MJ", "-x", NULL};
  static const char *const alone[] = {"-c", "-S", "-E", "-shared", "-fsyntax-only", "-pedantic-errors", NULL};
  Words flags = {0};
  for (int f = 0; f < options->flag_count; f++) {
    const char *flag = options->flags[f];
    if (is_among(flag, with_value)) {
      f++;
    } else if (!is_among(flag, alone) && !starts_with(flag, "-M") && !starts_with(flag, "-Werror") &&
               !starts_with(flag, "-Wp,-M") && !starts_with(flag, "-save-temps") &&
               !starts_with(flag, "-flto") && !is_same_file(arena, options->directory, flag, source_path)) {
      PUSH(arena, flags, flag);
    }
  }
  return flags;
}

static Words machine_flags(Arena *arena, Words flags) {
  Words kept = {0};
  for (int f = 0; f < flags.count; f++) {
    const char *flag = flags.items[f];
    bool has_value = is_among(flag, (const char *[]){"-target", "--sysroot", "-mllvm", NULL});
    if (has_value && f + 1 < flags.count)
      words_append(arena, &kept, &flags.items[f++], 2);
    else if (starts_with(flag, "-m") || starts_with(flag, "--target=") || starts_with(flag, "--sysroot="))
      PUSH(arena, kept, flag);
  }
  return kept;
}

static const char *folder_of(Arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  char *real = realpath(slash ? arena_substring(arena, path, (size_t)(slash - path) + 1) : ".", NULL);
  const char *folder = arena_string(arena, real ? real : ".");
  free(real);
  return folder;
}

static bool is_link_input(Words flags, int index) {
  const char *flag = flags.items[index], *extension = strrchr(flag, '.');
  if (*flag == '-') return starts_with(flag, "-l") && flag[2];
  if (index && starts_with(flags.items[index - 1], "-i")) return false;
  return extension && is_among(extension, (const char *[]){".c", ".o", ".a", ".so", NULL});
}

static void add_flags(Arena *arena, Compiler *compiler, const CompilerOptions *options, const char *path) {
  Words given = usable_flags(arena, options, path), *flags = &compiler->flags;
  compiler->machine_flags = machine_flags(arena, given);
  words_append(arena, flags, (const char *[]){"-iquote", folder_of(arena, path)}, 2);
  if (!any_starts_with(given, "-O") && !any_starts_with(compiler->cc, "-O")) {
    PUSH(arena, *flags, options->is_for_size ? "-Os" : "-O3");
    bool names_machine = compiler->machine_flags.count || any_starts_with(compiler->cc, "-m");
    if (!compiler->runner.count && !names_machine && !options->is_for_size)
      PUSH(arena, *flags, "-march=native");
  }
  for (int f = 0; f < given.count; f++) {
    Words *words = is_link_input(given, f) ? &compiler->link_inputs : flags;
    PUSH(arena, *words, given.items[f]);
  }
  /* The results are promised equal under these rules only. */
  static const char *const rules[] = {"-fno-fast-math", "-ffp-contract=off", "-w"};
  words_append(arena, flags, rules, COUNT_OF(rules));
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
  add_flags(arena, compiler, options, source_path);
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
