/* The command first runs on the original sources, which gives the user's own diagnostics, dependency files
   and exit status. Only then is the code of each rewritten file made again, silently. */
#include "apps/launcher/launcher.h"

#include "apps/launcher/launch.h"
#include "report/report.h"
#include "target/harness/compiler.h"

#include <string.h>

typedef LIST(LaunchedFile) Files;

static bool is_rewritten(const LaunchedFile *file) { return !file->failure && file->result.rewritten; }

static void append(const Launch *launch, Words *words, Words more) {
  words_append(launch->arena, words, more.items, more.count);
}

static void add_libraries(Launch *launch, Words *words) {
  const CommandLine *line = &launch->line;
  if (line->links && !line->is_partial_link && !line->has_openmp)
    append(launch, words, openmp_libraries(launch));
}

static Files survey_sources(Launch *launch) {
  Files files = {0};
  bool is_understood = false;
  for (int w = 0; w < launch->line.words.count; w++) {
    if (launch->line.words.items[w].role != ROLE_C_SOURCE) continue;
    LaunchedFile file = {w, launch->line.words.items[w].text};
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

static const char *object_of(const Launch *launch, const LaunchedFile *file) {
  return arena_format(launch->arena, "%s/%d.o", launch->scratch, file->index);
}

/* Returns NULL, or how it failed. */
static const char *run_silently(const Launch *launch, Words words) {
  Command command = {words};
  PUSH(launch->arena, command.words, "-w");
  ProcessResult result = process_run(launch->arena, &command);
  return process_succeeded(&result) ? NULL : compiler_failure(launch->arena, &command, &result);
}

/* Without a link to follow, this replaces the output of the first run. Returns false if it may have damaged
   that. */
static bool compile_rewritten(Launch *launch, LaunchedFile *file) {
  Arena *arena = launch->arena;
  const CommandLine *line = &launch->line;
  Words words = command_line_select(arena, line, ROLE_COMPILER);
  /* Only the first header can be a precompiled one, and gcc crashes on one that was made without -fopenmp. */
  words_add(arena, &words, "-include", "/dev/null", NULL);
  append(launch, &words,
         command_line_select(arena, line, ROLES_OF_FLAGS | (line->links ? 0 : ROLE_STAGE | ROLE_OUTPUT)));
  if (line->links) words_add(arena, &words, "-c", "-o", object_of(launch, file), NULL);
  append(launch, &words, launch->contraction);
  if (file->result.uses_openmp && !line->has_openmp)
    PUSH(arena, words, file->result.uses_threads ? "-fopenmp" : "-fopenmp-simd");
  if (!stand_in_write(launch, file, &words)) return true;
  const char *failure = run_silently(launch, words);
  if (failure) file->failure = arena_format(arena, "the rewritten file does not compile: %s", failure);
  return !failure || line->links;
}

static const char *link_rewritten(Launch *launch, Files files) {
  Arena *arena = launch->arena;
  Words words = {0};
  for (int w = 0, f = 0; w < launch->line.words.count; w++) {
    const CommandWord *word = &launch->line.words.items[w];
    const LaunchedFile *file = word->role == ROLE_C_SOURCE ? &files.items[f++] : NULL;
    if (file && is_rewritten(file))
      words_add(arena, &words, "-x", "none", object_of(launch, file), "-x", word->language, NULL);
    else if (word->role != ROLE_SIDE_OUTPUT)
      PUSH(arena, words, word->text);
  }
  append(launch, &words, launch->contraction);
  add_libraries(launch, &words);
  return run_silently(launch, words);
}

/* Outputs made of the text as it was would look newer than the edit, and so stay for good. */
static bool has_stale_rewrite(const Launch *launch, Files files) {
  for (int f = 0; f < files.count; f++)
    if (is_rewritten(&files.items[f]) && file_was_edited(launch->arena, &files.items[f])) {
      files.items[f].failure = "it or a header was edited meanwhile";
      return true;
    }
  return false;
}

/* Returns false if the outputs must be made from the originals again. */
static bool replace_outputs(Launch *launch, Files files) {
  bool is_intact = true, has_objects = false;
  for (int f = 0; f < files.count && is_intact; f++) {
    LaunchedFile *file = &files.items[f];
    if (file->failure || !optimize_launched_file(launch, file) || !is_rewritten(file)) continue;
    is_intact = compile_rewritten(launch, file);
    has_objects |= launch->line.links && is_rewritten(file);
  }
  const char *failure = has_objects ? link_rewritten(launch, files) : NULL;
  if (is_intact && !failure && !has_stale_rewrite(launch, files)) return true;
  for (int f = 0; f < files.count; f++)
    if (!files.items[f].failure)
      files.items[f].failure = failure ? arena_format(launch->arena, "the rewrite does not link: %s", failure)
                                       : "another file of this command failed";
  return false;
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
  text_add(launch->messages, result->warnings);
  if (is_verbose) text_add(launch->messages, result->analysis);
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
  Command original = {.shares_streams = true};
  append(&launch, &original.words, command);
  if (launch.line.is_opaque) return process_run(arena, &original);

  launch.scratch = scratch_folder_new(arena);
  /* Files that stay get it too, or else a program's results would depend on which files were rewritten. */
  if (!launch.line.chooses_contraction) PUSH(arena, launch.contraction, "-ffp-contract=off");
  Files files = survey_sources(&launch);
  append(&launch, &original.words, launch.contraction);
  add_libraries(&launch, &original.words);
  ProcessResult result = process_run(arena, &original);
  if (!process_succeeded(&result)) return result;
  if (!replace_outputs(&launch, files)) result = process_run(arena, &original);
  for (int f = 0; f < files.count; f++) tell_of(&launch, &files.items[f]);
  return result;
}
