/* The search runs in a child process, whose crash cannot end a build. */
#include "apps/launcher/launch.h"
#include "base/file.h"
#include "driver/other_files.h"
#include "report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const double FIRST_REPORT_SECONDS = 5, LATER_REPORT_SECONDS = 15;

/* A cross compiler's types are not this host's. */
static void add_target_flag(const Launch *launch, Options *options) {
  Arena *arena = launch->arena;
  Command command = compiler_alone(launch);
  PUSH(arena, command.words, "-dumpmachine");
  ProcessResult result = process_run(arena, &command);
  int length = (int)strcspn(result.output, "\r\n");
  if (process_succeeded(&result) && length)
    loopgp_options_add_flag(options, arena_format(arena, "--target=%.*s", length, result.output));
}

/* So that the parser takes the branches that the compiler will. */
static void add_configuration_flags(Arena *arena, const LaunchedFile *file, Options *options) {
  static const char *const MACROS[] = {"_OPENMP", "_REENTRANT"};
  for (int m = 0; m < COUNT_OF(MACROS); m++) {
    const char *text = predefined_macro(file, MACROS[m]);
    loopgp_options_add_flag(options, text ? arena_format(arena, "-D%s=%s", MACROS[m], text)
                                          : arena_format(arena, "-U%s", MACROS[m]));
  }
  const char *major = predefined_macro(file, "__GNUC__"), *minor = predefined_macro(file, "__GNUC_MINOR__");
  const char *patch = predefined_macro(file, "__GNUC_PATCHLEVEL__");
  if (major && minor && patch)
    loopgp_options_add_flag(options, arena_format(arena, "-fgnuc-version=%s.%s.%s", major, minor, patch));
}

/* Its macros also tell of a compiler with another name, and of flags that a wrapper adds. */
static const Downstream *downstream_of(Arena *arena, const LaunchedFile *file, Words flags) {
  Downstream compiler =
      downstream_read(predefined_macro(file, "__clang__") ? COMPILER_CLANG : COMPILER_GCC, flags, true);
  if (!compiler.level && predefined_macro(file, "__OPTIMIZE__"))
    compiler = downstream_read(compiler.family, flags, false);
  if (predefined_macro(file, "__AVX512F__") || !predefined_macro(file, "__SSE2__"))
    compiler.vector_bytes = 0;
  else
    compiler.vector_bytes = predefined_macro(file, "__AVX__") ? 32 : 16;
  return COPY(arena, Downstream, &compiler);
}

static Options search_options(const Launch *launch, const LaunchedFile *file) {
  Arena *arena = launch->arena;
  Options options = *launch->options;
  /* The command has the file's flags. */
  options.input.project = options.input.build_directory;
  options.input.build_directory = NULL;
  options.output.line_directives = true;
  options.output.runtime_header = NULL;
  options.output.leaves_edits = true;
  options.output.adds_aliases = true;
  options.input.ignores_openmp = file->ignores_openmp;
  options.output.advice = ADVICE_NONE;
  if (!options.search.jobs) options.search.jobs = 1; /* the build tool shares out the cores */
  if (file->serial_why) {
    options.output.omits_openmp = true;
    options.fitness.threads = 1;
  }
  if (!options.evidence.cc) options.evidence.cc = words_quote(arena, compiler_alone(launch).words);
  add_target_flag(launch, &options);
  add_configuration_flags(arena, file, &options);
  options.input.parser_flag_count = options.input.flags.count;
  Words flags = {0};
  command_line_take_all_but(arena, &launch->line, FLAGS_OF_FILES, &flags);
  for (int f = 0; f < flags.count; f++) loopgp_options_add_flag(&options, flags.items[f]);
  options.fitness.compiler = downstream_of(arena, file, flags);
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
  CacheEntry entry = {.warnings = {warnings.bytes, warnings.length},
                      .analysis = {analysis.bytes, analysis.length}};
  /* Also without a new rewrite, a stale one may have been taken out. */
  if (is_ok && outcome->edits.count) entry.text = (Blob){outcome->text, outcome->length};
  for (int f = 0; is_ok && f < outcome->functions.count; f++)
    for (int r = 0; r < outcome->functions.items[f].regions.count; r++) {
      const RegionOutcome *region = &outcome->functions.items[f].regions.items[r];
      if (!region->is_rewritten) continue;
      entry.rewritten++;
      entry.uses_openmp |= region->rewrite.uses_openmp;
      entry.uses_threads |= region->rewrite.uses_threads;
    }
  return entry;
}

/* The run-time of every other file looks for this symbol, and then starts no team. */
static const char THREADPRIVATE_SYMBOL[] = "#if defined __GNUC__ && defined __ELF__ && defined _OPENMP\n"
                                           "__attribute__((__weak__)) char LOOPGP_THREADPRIVATE;\n#endif\n";

static void add_symbols(Arena *arena, const LaunchedFile *file, const char *symbols, CacheEntry *entry) {
  if (!*symbols) return;
  Blob before = entry->text.length ? entry->text : (Blob){file->bytes.bytes, file->bytes.length};
  Text text = text_new(arena);
  text_add_bytes(&text, before.bytes, before.length);
  text_format(&text, "\n%s", symbols);
  entry->text = (Blob){text.bytes, text.length};
}

/* What the child sends through a pipe, in one piece. */
typedef struct {
  char function[128];
  int line, generation;
  double fraction;
} News;

static bool send_news(void *context, const LoopgpProgress *progress) {
  News news = {"", progress->line, progress->generation, progress->fraction};
  snprintf(news.function, sizeof news.function, "%s", progress->function);
  file_write_fully(*(const int *)context, (const char *)&news, sizeof news);
  return true;
}

static _Noreturn void search_in_child(const Launch *launch, const LaunchedFile *file, const char *answer,
                                      int channel) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Options options = search_options(launch, file);
  loopgp_options_on_progress(&options, send_news, &channel);
  offer_headers(launch, file, &options.input);
  const Outcome *outcome =
      loopgp_optimize_buffer(&options, file->path, file->bytes.bytes, file->bytes.length);
  if (!pasting_is_faithful(launch, file, outcome)) {
    options.input.headers.count = 0;
    outcome = loopgp_optimize_buffer(&options, file->path, file->bytes.bytes, file->bytes.length);
  }
  CacheEntry entry = entry_of(launch->arena, outcome);
  if (outcome->status == LOOPGP_OK && entry.text.length) {
    const char *output = arena_substring(launch->arena, entry.text.bytes, entry.text.length);
    add_symbols(launch->arena, file, other_files_aliases(launch->arena, outcome->unit, output), &entry);
  }
  if (options.input.project && outcome->status == LOOPGP_OK)
    add_symbols(launch->arena, file, other_files_export(launch->arena, outcome->unit), &entry);
  if (file->has_threadprivate && outcome->status == LOOPGP_OK)
    add_symbols(launch->arena, file, THREADPRIVATE_SYMBOL, &entry);
  Text text = cache_entry_print(launch->arena, &entry);
  file_write(answer, text.bytes, text.length, &(Diagnostics){.arena = launch->arena});
  _exit((int)outcome->status);
}

/* Until the child ends. It is we who keep the time, since a long analysis sends nothing. */
static void report_now_and_then(const Options *options, const char *path, int channel) {
  News news = {0};
  for (double due = seconds_now() + FIRST_REPORT_SECONDS;;) {
    double left = due - seconds_now();
    if (left <= 0) {
      LoopgpProgress progress = {.path = path,
                                 .function = news.function,
                                 .line = news.line,
                                 .generation = news.generation,
                                 .fraction = news.fraction};
      if (options->progress) options->progress(options->progress_context, &progress);
      due = seconds_now() + LATER_REPORT_SECONDS;
    } else if (poll(&(struct pollfd){channel, POLLIN}, 1, (int)(1000 * left) + 1) > 0 &&
               read(channel, &news, sizeof news) <= 0) {
      return;
    }
  }
}

bool search_file(const Launch *launch, LaunchedFile *file) {
  Arena *arena = launch->arena;
  const char *answer = arena_format(arena, "%s/answer", launch->scratch);
  unlink(answer);
  int ends[2] = {-1, -1}, status = 0;
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) search_in_child(launch, file, answer, ends[1]);
  close(ends[1]);
  if (child > 0) report_now_and_then(launch->options, file->path, ends[0]);
  close(ends[0]);
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status))
    file->failure = arena_format(arena, "the search was ended by signal %d", WTERMSIG(status));
  else if (!cache_entry_read(arena, answer, &file->result))
    file->failure = "the search gave no result";
  else if (WEXITSTATUS(status) != LOOPGP_OK)
    file->failure = file->result.warnings.bytes;
  return !file->failure;
}
