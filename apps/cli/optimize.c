/* The main job, and `loopgp analyze`, which differs only in what it prints. */
#include "apps/cli/commands.h"
#include "apps/cli/runtime_header.h"
#include "apps/cli/terminal.h"
#include "base/file.h"
#include "base/spelling.h"
#include "driver/driver.h"
#include "emit/runtime/helpers.h"
#include "report/hotspots.h"
#include "report/searches.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Nothing is written until every file has succeeded. */
typedef struct {
  Arena *arena;
  const Options *options;
  bool only_analyzes;
  LIST(FileContents) writes;
  LIST(Outcome *) reported; /* kept only for --report and --export */
  Text diff;
  Text summary;      /* it tells of rewritten files, so it waits for them */
  Hotspots *project; /* NULL unless a whole project is analysed */
} Batch;

static bool writes_c(const Batch *batch) { return !batch->only_analyzes && !batch->options->command.check; }

static int check_for_mistyped_command(const char *word) {
  if (strpbrk(word, "./") || access(word, F_OK) == 0) return LOOPGP_OK;
  Spelling guess = spelling_of(word, strlen(word));
  for (int k = 1; command_at(k); k++) spelling_consider(&guess, command_at(k)->name);
  if (!guess.nearest) return LOOPGP_OK;
  return usage_error("'%s' is neither a file nor a command; did you mean `loopgp %s`?", word, guess.nearest);
}

static int check_search_reports(const Options *options, Strings files) {
  const char *export = options->command.export;
  bool has_front = options->search.objectives || options->search.kind == SEARCH_NSGA;
  bool searches = !options->search.apply && !options->output.restore && !options->command.check &&
                  !options->output.records_profile;
  if (!searches && (export || options->search.start_count || options->search.objectives))
    return usage_error(
        "this run does not search, so it takes none of --export, --start-from and --objectives");
  for (int r = 0; r < options->command.reports.count; r++) {
    const char *path = options->command.reports.items[r];
    if (report_format_of_file(path)->needs_front && !has_front)
      return usage_error(
          "'%s' would show a Pareto front; add --objectives, or list all programs with --export", path);
    if (export && file_is_same(export, path))
      return usage_error("--export and --report both name '%s'", path);
  }
  for (int k = 0; export && k < files.count; k++)
    if (file_is_same(export, files.items[k]))
      return usage_error("--export would overwrite the input '%s'", files.items[k]);
  if (export && options->command.output && file_is_same(export, options->command.output))
    return usage_error("-o and --export both name '%s'", export);
  return LOOPGP_OK;
}

static int check_usage(const Batch *batch, Strings files) {
  const Options *options = batch->options;
  int destinations = (options->command.output != NULL) + options->command.in_place + options->command.diff;
  if (!files.count && batch->only_analyzes)
    return usage_error("no input file; name some, or a whole project with -p BUILD_DIR");
  if (!files.count) return usage_error("no input file; try `loopgp in.c -o out.c`, or see --help");
  if (!batch->only_analyzes && check_for_mistyped_command(files.items[0])) return LOOPGP_BAD_USAGE;
  if (batch->only_analyzes && (destinations || options->output.restore))
    return usage_error("`loopgp analyze` changes nothing, so it takes none of -o, -i, --diff and --restore");
  if (options->command.check && (batch->only_analyzes || destinations || options->output.restore ||
                                 options->search.apply || options->command.reports.count))
    return usage_error(
        "--check changes nothing, so it takes none of analyze, -o, -i, --diff, --report, --restore "
        "and --apply");
  if (options->output.records_profile && (!writes_c(batch) || options->output.restore))
    return usage_error(
        "--profile-generate writes a program, so it takes none of analyze, --check and --restore");
  if (destinations > 1) return usage_error("choose one of -o, -i and --diff");
  if (options->output.restore && options->search.apply)
    return usage_error("choose one of --restore and --apply");
  if (files.count > 1 && writes_c(batch) && !options->command.in_place && !options->command.diff)
    return usage_error("several input files need -i or --diff; to name the output, use -o");
  if (files.count > 1 && (options->input.first_line || options->input.functions.count))
    return usage_error("--lines and --function take one input file");
  for (int k = 0; k < files.count; k++) {
    if (file_is_standard_stream(files.items[k]) && options->command.in_place)
      return usage_error("-i cannot rewrite standard input");
    for (int r = 0; r < options->command.reports.count; r++)
      if (file_is_same(options->command.reports.items[r], files.items[k]))
        return usage_error("--report would overwrite the input '%s'", files.items[k]);
  }
  for (int r = 0; options->command.output && r < options->command.reports.count; r++)
    if (file_is_same(options->command.reports.items[r], options->command.output))
      return usage_error("-o and --report both name '%s'", options->command.output);
  return check_search_reports(options, files);
}

/* So that a typing error does not cost a whole search. */
static int check_destinations(const Batch *batch) {
  const Options *options = batch->options;
  Diagnostics diagnostics = {.arena = batch->arena};
  if (options->command.output) file_check_writable(options->command.output, &diagnostics);
  if (options->command.export) file_check_writable(options->command.export, &diagnostics);
  for (int k = 0; k < options->command.reports.count; k++)
    file_check_writable(options->command.reports.items[k], &diagnostics);
  print_diagnostics(&diagnostics, false);
  return diagnostics.error_count ? LOOPGP_BAD_INPUT : LOOPGP_OK;
}

static int plan_runtime_header(Batch *batch) {
  const Options *options = batch->options;
  const char *path = options->output.runtime_header, *text = runtime_header_text();
  if (!path || batch->only_analyzes || options->output.restore) return LOOPGP_OK;
  if (strpbrk(path, "\"\\\n") || file_is_standard_stream(path) ||
      (options->command.output && file_is_same(path, options->command.output)))
    return usage_error("--runtime-header needs a file of its own, whose name an #include can spell");
  Diagnostics diagnostics = {.arena = batch->arena};
  RuntimeHeader header;
  if (runtime_header_read(batch->arena, path, &header, &diagnostics) && !header.is_current) {
    if (options->command.check)
      diagnose(&diagnostics, SEVERITY_ERROR, path, (Position){0}, "stale-header",
               "the header is missing or not this version's; run loopgp with --runtime-header");
    else if (options->command.diff)
      runtime_header_diff(&batch->diff, &header);
    else if (file_check_writable(path, &diagnostics))
      PUSH(batch->arena, batch->writes, (FileContents){path, text, strlen(text)});
  }
  print_diagnostics(&diagnostics, false);
  return diagnostics.error_count ? LOOPGP_BAD_INPUT : LOOPGP_OK;
}

static int print_analysis(const Outcome *outcome) {
  Text text = text_new(outcome->arena);
  (outcome->options->output.explain ? report_explanation : report_analysis)(&text, outcome);
  return print_output(&text);
}

static const char *destination_of(const Options *options, const char *path) {
  if (options->command.in_place) return path;
  return options->command.output ? options->command.output : "-";
}

static void collect_output(Batch *batch, const char *path, const Outcome *outcome) {
  const Options *options = outcome->options;
  if (options->output.explain) report_explanation(&batch->summary, outcome);
  if (!options->command.quiet) report_summary(&batch->summary, outcome);
  if (options->command.diff) {
    report_diff(&batch->diff, outcome);
  } else if (!options->command.in_place || outcome->edits.count) {
    FileContents file = {destination_of(options, path),
                         arena_copy(batch->arena, outcome->text, outcome->length), outcome->length};
    if (options->output.overwrites_input) {
      file.replaced = arena_copy(batch->arena, outcome->source->bytes, outcome->source->length + 1);
      file.replaced_length = outcome->source->length;
    }
    PUSH(batch->arena, batch->writes, file);
  }
}

static const Options *options_for_file(const Batch *batch, const char *path, const char *name) {
  Options *options = COPY(batch->arena, Options, batch->options);
  const char *destination = destination_of(options, path);
  options->output.only_checks = options->command.check;
  options->output.leaves_edits = batch->only_analyzes;
  if (!batch->only_analyzes && !options->output.explain && !options->command.reports.count)
    options->output.advice = options->command.quiet ? ADVICE_NONE : ADVICE_FOR_SUMMARY;
  options->output.overwrites_input = !file_is_standard_stream(path) &&
                                     !file_is_standard_stream(destination) && file_is_same(path, destination);
  /* What goes to a stream most likely ends up beside the input. */
  bool is_stream = file_is_standard_stream(destination) || starts_with(destination, "/dev/");
  if (options->output.runtime_header)
    options->output.runtime_header =
        runtime_header_spelling(batch->arena, options->output.runtime_header, is_stream ? name : destination);
  return options;
}

static int process_file(Batch *batch, const char *path, ProgressLine *progress) {
  const Options *options = batch->options;
  const char *name = !file_is_standard_stream(path)     ? path
                     : options->command.assume_filename ? options->command.assume_filename
                                                        : "<stdin>";
  Outcome *outcome = optimize_named_file(options_for_file(batch, path, name), path, name);
  progress_clear(progress);
  print_diagnostics(&outcome->diagnostics, options->command.quiet);
  int status = (int)outcome->status;
  if (status == LOOPGP_OK && batch->project) hotspots_add(batch->project, outcome);
  if (status == LOOPGP_OK && batch->only_analyzes && (!batch->project || options->output.explain))
    status = print_analysis(outcome);
  if (status == LOOPGP_OK && writes_c(batch)) collect_output(batch, path, outcome);
  if ((options->command.reports.count || options->command.export) && status == LOOPGP_OK)
    PUSH(batch->arena, batch->reported, outcome);
  else
    loopgp_result_free(outcome);
  return status;
}

static int write_everything(Batch *batch) {
  const Options *options = batch->options;
  if (options->command.diff)
    PUSH(batch->arena, batch->writes, (FileContents){"-", batch->diff.bytes, batch->diff.length});
  for (int k = 0; k < options->command.reports.count; k++) {
    const char *path = options->command.reports.items[k];
    Text text = text_new(batch->arena);
    report_write(&text, report_format_of_file(path), (const Outcome *const *)batch->reported.items,
                 batch->reported.count);
    PUSH(batch->arena, batch->writes, (FileContents){path, text.bytes, text.length});
  }
  if (options->command.export) {
    Text text = text_new(batch->arena);
    report_scored(&text, (const Outcome *const *)batch->reported.items, batch->reported.count);
    PUSH(batch->arena, batch->writes, (FileContents){options->command.export, text.bytes, text.length});
  }
  Diagnostics diagnostics = {.arena = batch->arena};
  bool ok = file_write_all(batch->writes.items, batch->writes.count, &diagnostics);
  print_diagnostics(&diagnostics, false);
  if (ok) fputs(batch->summary.bytes, stderr);
  return ok ? LOOPGP_OK : LOOPGP_BAD_INPUT;
}

static int list_project(Batch *batch, Strings *files) {
  Diagnostics diagnostics = {.arena = batch->arena};
  Words listed = files_in_database(batch->arena, batch->options->input.build_directory, &diagnostics);
  print_diagnostics(&diagnostics, false);
  *files = (Strings){listed.items, listed.count, listed.count};
  batch->project = COPY(batch->arena, Hotspots, &(Hotspots){batch->arena});
  return listed.count ? LOOPGP_OK : LOOPGP_BAD_INPUT;
}

/* One file that cannot be read must not hide a whole project. */
static int finish_project(Batch *batch, int failures) {
  if (!batch->project->file_count) return LOOPGP_BAD_INPUT;
  hotspots_rank(batch->project);
  Text text = text_new(batch->arena);
  report_project(&text, batch->project);
  if (failures)
    text_format(&batch->summary, "loopgp: note: %d of %d files failed, and %s left out [summary]\n", failures,
                failures + batch->project->file_count, failures == 1 ? "is" : "are");
  return print_output(&text) || write_everything(batch) || failures ? LOOPGP_BAD_INPUT : LOOPGP_OK;
}

static int run_batch(const Invocation *invocation, bool only_analyzes) {
  Options options = *invocation->options;
  Strings files = invocation->arguments;
  Batch batch = {options.arena, &options, only_analyzes, .diff = text_new(options.arena),
                 .summary = text_new(options.arena)};
  /* As `loopgp cc -p` would; a file that is written has nothing to vouch for its callees. */
  if (only_analyzes) options.input.project = options.input.build_directory;
  bool is_project = only_analyzes && !files.count && options.input.build_directory;
  int status = is_project ? list_project(&batch, &files) : LOOPGP_OK;
  if (status == LOOPGP_OK) status = check_usage(&batch, files);
  if (status == LOOPGP_OK) status = check_destinations(&batch);
  if (status != LOOPGP_OK) return status;
  status = plan_runtime_header(&batch);
  if (status != LOOPGP_OK && !options.command.check) return status;

  ProgressLine progress;
  progress_attach(&progress, &options);
  int failures = 0;
  for (int k = 0; k < files.count && !(is_project && status == LOOPGP_BAD_USAGE); k++) {
    int file_status = process_file(&batch, files.items[k], &progress);
    failures += file_status != LOOPGP_OK;
    if (file_status > status) status = file_status;
  }
  if (is_project && status != LOOPGP_BAD_USAGE)
    status = finish_project(&batch, failures);
  else if (status == LOOPGP_OK)
    status = write_everything(&batch);
  else if (files.count > 1 && writes_c(&batch))
    fprintf(stderr, "loopgp: note: %d of %d files failed, so nothing was written [summary]\n", failures,
            files.count);
  for (int k = 0; k < batch.reported.count; k++) loopgp_result_free(batch.reported.items[k]);
  return status;
}

int run_optimize(const Invocation *invocation) { return run_batch(invocation, false); }

int run_analyze(const Invocation *invocation) { return run_batch(invocation, true); }
