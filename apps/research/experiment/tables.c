/* From records to tables. Only timings.tsv depends on where and when the runs took place. */
#include "apps/research/experiment/experiment.h"

#include "base/file.h"
#include "base/uri.h"
#include "report/sheet.h"

#include <math.h>
#include <string.h>

static bool lists(Arena *arena, const char *list, const char *item) {
  return strstr(arena_format(arena, "; %s; ", list), arena_format(arena, "; %s; ", item)) != NULL;
}

/* Numbers add up, truth values are counted, and distinct texts are listed. A sum with a null is unknown. */
static void add_figure(Arena *arena, json_t *row, const char *column, const json_t *value) {
  const json_t *old = json_object_get(row, column);
  const char *text = json_string_value(value), *list = row_text(row, column);
  if (text && !*list) {
    row_set_text(row, column, text);
  } else if (text) {
    if (*text && !lists(arena, list, text))
      row_set_text(row, column, arena_format(arena, "%s; %s", list, text));
  } else if (!json_is_string(old)) {
    double number = json_is_null(value) ? NAN : json_is_true(value) ? 1 : json_number_value(value);
    row_set_number(row, column, number + (old ? row_number(row, column) : 0));
  }
}

/* Whatever a report holds becomes a column, apart from lists. */
static void add_figures(Arena *arena, json_t *row, const char *prefix, json_t *object) {
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(object, key, value) {
    const char *column = arena_format(arena, "%s%s", prefix, key);
    if (json_is_object(value))
      add_figures(arena, row, arena_format(arena, "%s.", column), value);
    else if (!json_is_array(value))
      add_figure(arena, row, column, value);
  }
}

/* Returns the function's program, as --apply takes it. */
static const char *add_function(Arena *arena, json_t *figures, json_t *function) {
  Text program = text_new(arena);
  const json_t *regions = json_object_get(function, "regions");
  json_t *own = sheet_keep(arena, json_copy(function));
  json_object_del(own, "name");
  json_object_del(own, "file");
  row_set_number(own, "regions", (double)json_array_size(regions));
  add_figures(arena, figures, "", own);
  for (size_t k = 0; k < json_array_size(regions); k++) {
    json_t *region = json_array_get(regions, k);
    add_figures(arena, figures, "", region);
    if (*row_text(region, "program"))
      text_format(&program, "%s%s", program.length ? " " : "", row_text(region, "program"));
  }
  return program.bytes;
}

static void finish_figures(json_t *row, json_t *figures, const char *program) {
  double before = row_number(figures, "cost_before"), after = row_number(figures, "cost_after");
  json_object_update_missing(row, figures);
  row_set_text(row, "program", program);
  row_set_number(row, "gain", before / after);
  row_set_number(row, "reduction_percent", 100 * (before - after) / before);
}

static json_t *begin_row(Arena *arena, json_t *sheet, const ExperimentRun *run) {
  json_t *row = sheet_add_row(sheet), *value = NULL;
  row_set_number(row, "format", EXPERIMENT_FORMAT);
  row_set_text(row, "run", run->id);
  row_set_text(row, "file", run->file->name);
  row_set_text(row, "variant", run->variant->name);
  const char *axis = NULL;
  json_object_foreach(run->variant->values, axis, value) {
    json_object_set(row, arena_format(arena, "vary.%s", axis), value);
  }
  json_object_set_new(row, "seed", json_integer(run->seed));
  return row;
}

typedef struct {
  json_t *results, *functions, *generations, *timings;
} Sheets;

static void add_result(Arena *arena, json_t *sheet, const Experiment *experiment, const ExperimentRun *run) {
  json_t *row = begin_row(arena, sheet, run), *figures = sheet_keep(arena, json_object());
  const json_t *functions = json_object_get(run_report(run), "functions");
  Text programs = text_new(arena);
  for (size_t k = 0; k < json_array_size(functions); k++) {
    json_t *function = json_array_get(functions, k);
    const char *program = add_function(arena, figures, function);
    if (*program && json_array_size(functions) > 1)
      text_format(&programs, "%s%s: ", programs.length ? "; " : "", row_text(function, "name"));
    text_add(&programs, program);
  }
  row_set_text(row, "status", run_status(run));
  if (run_report(run)) finish_figures(row, figures, programs.bytes);
  add_figures(arena, row, "report.", run_report(run));
  json_object_del(row, "report.seed");
  row_set_text(row, "build", experiment->build_hash);
  row_set_text(row, "input", run->input_hash);
  row_set_text(row, "arguments", words_quote(arena, run->arguments));
  row_set_text(row, "messages", row_text(run->record, "messages"));
}

static void add_generations(Arena *arena, json_t *sheet, const ExperimentRun *run, const json_t *function) {
  const json_t *regions = json_object_get(function, "regions");
  for (size_t r = 0; r < json_array_size(regions); r++) {
    const json_t *region = json_array_get(regions, r), *history = json_object_get(region, "history");
    for (size_t k = 0; k < json_array_size(history); k++) {
      json_t *row = begin_row(arena, sheet, run);
      row_set_text(row, "function", row_text(function, "name"));
      json_object_set(row, "line", json_array_get(json_object_get(region, "lines"), 0));
      row_set_number(row, "generation", (double)k + 1);
      json_object_update_missing(row, json_array_get(history, k));
    }
  }
}

static void add_run(const Sheets *sheets, const Experiment *experiment, const ExperimentRun *run) {
  Arena *arena = arena_new();
  add_result(arena, sheets->results, experiment, run);
  json_object_update(begin_row(arena, sheets->timings, run), json_object_get(run->record, "timing"));
  const json_t *functions = json_object_get(run_report(run), "functions");
  for (size_t k = 0; k < json_array_size(functions); k++) {
    json_t *function = json_array_get(functions, k), *row = begin_row(arena, sheets->functions, run);
    json_t *figures = sheet_keep(arena, json_object());
    row_set_text(row, "function", row_text(function, "name"));
    finish_figures(row, figures, add_function(arena, figures, function));
    add_generations(arena, sheets->generations, run, function);
  }
  arena_free(arena);
}

typedef LIST(FileContents) Files;

static void add_file(const Experiment *experiment, Files *files, const char *name, const Text *text) {
  const char *path = arena_format(experiment->arena, "%s/%s", experiment->folder, name);
  PUSH(experiment->arena, *files, (FileContents){path, text->bytes, text->length});
}

static void add_tsv(const Experiment *experiment, Files *files, const char *name, json_t *sheet) {
  Text text = text_new(experiment->arena);
  sheet_write_tsv(&text, sheet);
  add_file(experiment, files, name, &text);
}

static void add_plot(const Experiment *experiment, Files *files, int file) {
  const char *name = percent_encoded(experiment->arena, experiment->files.items[file].name, "-_.");
  Text plot = text_new(experiment->arena);
  plot_convergence(&plot, experiment, file);
  add_file(experiment, files, arena_format(experiment->arena, "plots/%s.svg", name), &plot);
}

static void write_summary(Text *out, const Experiment *experiment, json_t *by_file, json_t *by_variant) {
  text_format(out, "`%s` over %d seed%s:\n\n", experiment->figure, experiment->seeds.count,
              experiment->seeds.count == 1 ? "" : "s");
  sheet_write_markdown(out, by_file,
                       (const char *[]){"file", "variant", "runs", "median", "low", "high", "unit", "ratio",
                                        "p_adjusted", NULL});
  if (!json_array_size(by_variant)) return;
  text_add(out, "\nOver all files:\n\n");
  sheet_write_markdown(out, by_variant,
                       (const char *[]){"variant", "against", "files", "ratio_of_medians", "ratio_of_means",
                                        "lower", "higher", NULL});
}

static void warn_of_absent_figure(const Experiment *experiment, json_t *results) {
  bool any_report = false;
  for (int k = 0; k < experiment->runs.count; k++) {
    if (!isnan(row_number(json_array_get(results, (size_t)k), experiment->figure))) return;
    any_report |= run_report(&experiment->runs.items[k]) != NULL;
  }
  if (any_report)
    diagnose(experiment->diagnostics, SEVERITY_WARNING, experiment->plan_path, (Position){0}, "no-figure",
             "no run has a number called \"%s\"; \"figure\" must name a column of results.tsv",
             experiment->figure);
}

bool experiment_write_tables(Experiment *experiment, Text *summary) {
  Arena *arena = experiment->arena;
  Sheets sheets = {sheet_keep(arena, json_array()), sheet_keep(arena, json_array()),
                   sheet_keep(arena, json_array()), sheet_keep(arena, json_array())};
  for (int k = 0; k < experiment->runs.count; k++) add_run(&sheets, experiment, &experiment->runs.items[k]);
  warn_of_absent_figure(experiment, sheets.results);
  warn_of_idle_functions(experiment);
  json_t *by_file = summarize_files(experiment, sheets.results);
  json_t *by_variant = summarize_variants(experiment, by_file);
  write_summary(summary, experiment, by_file, by_variant);
  Text everything = text_new(arena);
  sheet_write_json(
      &everything,
      sheet_keep(arena, json_pack("{s:i, s:O, s:O, s:O, s:O, s:O}", "format", EXPERIMENT_FORMAT, "plan",
                                  experiment->plan, "results", sheets.results, "functions", sheets.functions,
                                  "summary", by_file, "variants", by_variant)));
  Files files = {0};
  add_tsv(experiment, &files, "results.tsv", sheets.results);
  add_tsv(experiment, &files, "functions.tsv", sheets.functions);
  add_tsv(experiment, &files, "generations.tsv", sheets.generations);
  add_tsv(experiment, &files, "timings.tsv", sheets.timings);
  add_tsv(experiment, &files, "summary.tsv", by_file);
  add_file(experiment, &files, "summary.md", summary);
  add_file(experiment, &files, "results.json", &everything);
  for (int k = 0; k < experiment->files.count; k++) add_plot(experiment, &files, k);
  return file_write_all(files.items, files.count, experiment->diagnostics);
}
