/* Where the cache can stand in for the compiler, each source goes through it, and a link takes the objects.
   Any other command first runs as it is, and the code of each rewritten file is then made again. */
#include "apps/launcher/launcher.h"

#include "apps/launcher/launch.h"
#include "report/report.h"
#include "target/harness/compiler.h"

#include <string.h>

typedef LIST(LaunchedFile) Files;

static void append(const Launch *launch, Words *words, Words more) {
  words_append(launch->arena, words, more.items, more.count);
}

static Files survey_sources(Launch *launch) {
  Files files = {0};
  bool is_understood = false;
  for (int p = 0; p < launch->line.parts.count; p++) {
    const CommandPart *part = &launch->line.parts.items[p];
    if (!part->is_c_source) continue;
    LaunchedFile file = {part, part->flag.text};
    if (launch->scratch)
      is_understood |= survey_file(launch, &file);
    else
      file.failure = "cannot make a temporary folder; check $TMPDIR";
    if (launch->line.obstacle) file.failure = launch->line.obstacle;
    PUSH(launch->arena, files, file);
  }
  /* The flag may be just what the compiler refused. */
  if (!is_understood) launch->contraction.count = 0;
  return files;
}

static Command original_command(Launch *launch, bool shares_streams) {
  Command command = {.shares_streams = shares_streams};
  append(launch, &command.words, launch->line.program);
  if (!shares_streams) add_colour_flag(launch, &command.words);
  append(launch, &command.words, launch->line.arguments);
  append(launch, &command.words, launch->contraction);
  add_thread_libraries(launch, &command.words);
  return command;
}

static ProcessResult run_original(Launch *launch) {
  Command command = original_command(launch, true);
  return process_run(launch->arena, &command);
}

static ProcessResult give_up(Launch *launch, Files files, const char *why) {
  for (int f = 0; f < files.count; f++)
    if (!files.items[f].failure && files.items[f].result.text.length) files.items[f].failure = why;
  return run_original(launch);
}

static ProcessResult compile_only(Launch *launch, Files files) {
  const CommandLine *line = &launch->line;
  if (line->output && files.count == 1 && !files.items[0].failure && !(line->traits & FLAG_UNTRACKED)) {
    Command original = original_command(launch, false);
    return compile_through_cache(launch, &files.items[0], &original, line->output);
  }
  ProcessResult result = run_original(launch);
  for (int f = 0; f < files.count && process_succeeded(&result); f++)
    if (!compile_rewrite(launch, &files.items[f], NULL))
      return give_up(launch, files, "another file of this command failed");
  return result;
}

static const char *object_of(const Launch *launch, int index) {
  return arena_format(launch->arena, "%s/%d.o", launch->scratch, index);
}

/* clang remarks on the flags of a link when it only compiles, and the other way round. */
static void allow_unused_flags(const Launch *launch, const LaunchedFile *file, Words *words) {
  if (predefined_macro(file, "__clang__")) PUSH(launch->arena, *words, "-Qunused-arguments");
}

/* The command with each file's object, if it has one, in its place. */
static Command link_command(Launch *launch, Files files) {
  Arena *arena = launch->arena;
  Command command = compiler_alone(launch);
  Words *words = &command.words;
  add_colour_flag(launch, words);
  const char *language = "none";
  for (int p = 0, f = 0; p < launch->line.parts.count; p++) {
    const CommandPart *part = &launch->line.parts.items[p];
    const LaunchedFile *file = part->is_c_source ? &files.items[f++] : NULL;
    const char *object = file ? file->object : NULL, *wanted = object ? "none" : part->language;
    if ((part->flag.traits & FLAG_INPUT) && strcmp(language, wanted) != 0) {
      language = wanted;
      words_add(arena, words, "-x", language, NULL);
    }
    if (object) {
      allow_unused_flags(launch, file, words);
      PUSH(arena, *words, object);
    } else if (!(part->flag.traits & (FLAG_LANGUAGE | FLAG_DEPENDENCIES | FLAG_REPORT))) {
      flag_spell(arena, &part->flag, words);
    }
  }
  append(launch, words, launch->contraction);
  add_thread_libraries(launch, words);
  return command;
}

/* Returns NULL, or why the command must run as it is. */
static const char *link_objects(Launch *launch, Files files, ProcessResult *result) {
  Arena *arena = launch->arena;
  Command command = link_command(launch, files);
  *result = process_run(arena, &command);
  if (!process_succeeded(result))
    return arena_format(arena, "the rewrite does not link: %s", compiler_failure(arena, &command, result));
  for (int f = 0; f < files.count; f++)
    if (files.items[f].object && file_was_edited(arena, &files.items[f]))
      return "a source or a header was edited meanwhile";
  return NULL;
}

static ProcessResult link_through_cache(Launch *launch, Files files) {
  Arena *arena = launch->arena;
  Text errors = text_new(arena);
  for (int f = 0; f < files.count; f++) {
    LaunchedFile *file = &files.items[f];
    if (file->failure) continue;
    Command original = compiler_alone(launch);
    add_colour_flag(launch, &original.words);
    command_line_take_all_but(arena, &launch->line, FLAGS_OF_FILES, &original.words);
    append(launch, &original.words, launch->contraction);
    allow_unused_flags(launch, file, &original.words);
    const char *object = object_of(launch, f);
    words_add(arena, &original.words, "-c", "-o", object, "-xc", file->path, NULL);
    ProcessResult result = compile_through_cache(launch, file, &original, object);
    if (!process_succeeded(&result)) return give_up(launch, files, "another file of this command failed");
    file->object = object;
    text_add(&errors, result.errors);
  }
  ProcessResult result;
  const char *failure = link_objects(launch, files, &result);
  if (failure) return give_up(launch, files, failure);
  text_add(&errors, result.errors);
  result.errors = errors.bytes;
  return result;
}

static ProcessResult compile_and_link(Launch *launch, Files files) {
  bool has_loops = false, has_objects = false;
  for (int f = 0; f < files.count; f++) has_loops |= files.items[f].has_loops && !files.items[f].failure;
  if (!has_loops) return run_original(launch);
  if (!(launch->line.traits & (FLAG_UNTRACKED | FLAG_DEPENDENCIES | FLAG_PRECOMPILED)))
    return link_through_cache(launch, files);
  ProcessResult result = run_original(launch), silent;
  for (int f = 0; f < files.count && process_succeeded(&result); f++) {
    compile_rewrite(launch, &files.items[f], object_of(launch, f));
    has_objects |= files.items[f].object != NULL;
  }
  const char *failure = has_objects ? link_objects(launch, files, &silent) : NULL;
  return failure ? give_up(launch, files, failure) : result;
}

static void add_note(const Launch *launch, const LaunchedFile *file, const char *name, const char *text) {
  report_diagnostic(launch->messages, &(Diagnostic){SEVERITY_NOTE, file->path, {0}, name, text});
}

/* The file has compiled, so its note must not look like an error to whoever reads the build's log. */
static const char *as_remark(Arena *arena, const char *error) {
  static const char KIND[] = " error:";
  const char *kind = strstr(error, KIND), *rest = kind ? kind + strlen(KIND) : error;
  return arena_format(arena, "%.*s%.*s", kind ? (int)(kind - error) : 0, error, (int)strcspn(rest, "\n"),
                      rest);
}

/* Files that stay pass in silence, since configure scripts take any output for a failure. */
static void tell_of(const Launch *launch, const LaunchedFile *file) {
  Arena *arena = launch->arena;
  const Options *options = launch->options;
  if (file->failure) {
    add_note(launch, file, "not-optimized",
             arena_format(arena, "compiled as it is: %s", as_remark(arena, file->failure)));
    return;
  }
  const CacheEntry *result = &file->result;
  bool is_verbose = options->launcher.verbose || options->output.explain;
  text_add_bytes(launch->messages, result->warnings.bytes, result->warnings.length);
  if (is_verbose) text_add_bytes(launch->messages, result->analysis.bytes, result->analysis.length);
  if (options->command.quiet || (!result->rewritten && !is_verbose)) return;
  add_note(launch, file, "summary",
           arena_format(arena, "loopgp rewrote %d region%s%s", result->rewritten,
                        result->rewritten == 1 ? "" : "s", file->is_cached ? " (cached)" : ""));
  if (file->serial_why)
    add_note(launch, file, "no-threads", arena_format(arena, "no threads, since %s", file->serial_why));
  if (result->uses_threads && !launch->line.links && !launch->line.has_openmp)
    add_note(launch, file, "needs-openmp",
             "link through `loopgp cc` too (in CMake, CMAKE_C_LINKER_LAUNCHER), or with -fopenmp");
}

ProcessResult launcher_run(Arena *arena, const Options *options, Words command, Text *messages) {
  Launch launch = {arena, options, command_line_read(arena, command), .messages = messages};
  if (launch.line.is_opaque) return process_run(arena, &(Command){command, .shares_streams = true});

  launch.scratch = scratch_folder_new(arena);
  launch.cache = cache_open(arena, options->launcher.cache_directory, options->launcher.cache_megabytes);
  /* Files that stay get it too, or else a program's results would depend on which files were rewritten. */
  if (!(launch.line.traits & FLAG_SETS_CONTRACTION)) PUSH(arena, launch.contraction, "-ffp-contract=off");
  Files files = survey_sources(&launch);
  ProcessResult result = launch.line.links ? compile_and_link(&launch, files) : compile_only(&launch, files);
  for (int f = 0; f < files.count && process_succeeded(&result); f++) tell_of(&launch, &files.items[f]);
  return result;
}
