/* Pareto fronts as tables and plots, and the table of every scored program. */
#include "report/searches.h"

#include "report/plot.h"
#include "report/sheet.h"

#include <string.h>

enum { SEARCHES_FORMAT = 1, MOST_BACKGROUND_POINTS = 1500 };

static const char *loops_name(Arena *arena, const SearchRecord *search) {
  return arena_format(arena, "L%d..L%d", search->loops.first, search->loops.last);
}

static const char *column_for(Arena *arena, const SearchRecord *search, int objective, bool with_unit) {
  const Objective *named = &search->objectives[objective];
  return with_unit ? arena_format(arena, "%s (%s)", named->name, named->unit) : named->name;
}

static void fill_row(Arena *arena, json_t *row, const SearchRecord *search, const ProgramRecord *program,
                     bool with_units) {
  row_set_number(row, "generation", program->generation);
  row_set_number(row, "cost", program->cost);
  for (int k = 0; k < search->objective_count; k++)
    row_set_number(row, column_for(arena, search, k, with_units), program->point.values[k]);
  if (search->objective_count) json_object_set_new(row, "on_front", json_boolean(program->is_on_front));
  row_set_text(row, "program", program->program);
}

static int count_of(const SearchRecord *search, bool only_front) {
  return only_front ? search->front.count : search->programs.count;
}

static const ProgramRecord *program_at(const SearchRecord *search, bool only_front, int index) {
  return &search->programs.items[only_front ? search->front.items[index] : index];
}

static json_t *rows_of(Arena *arena, const SearchRecord *search, bool only_front, bool with_units) {
  json_t *rows = json_array();
  for (int k = 0; k < count_of(search, only_front); k++)
    fill_row(arena, sheet_add_row(rows), search, program_at(search, only_front, k), with_units);
  return rows;
}

static void name_search(Arena *arena, json_t *row, const Outcome *file, const SearchRecord *search) {
  row_set_text(row, "file", file->source->path);
  row_set_text(row, "function", search->function);
  row_set_text(row, "loops", loops_name(arena, search));
  row_set_text(row, "unit", search->unit);
}

static void write_tsv(Text *out, const Outcome *const *files, int count, bool only_front) {
  Arena *scratch = arena_new();
  json_t *sheet = sheet_keep(scratch, json_array());
  for (int f = 0; f < count; f++)
    for (int s = 0; s < files[f]->searches.count; s++) {
      const SearchRecord *search = &files[f]->searches.items[s];
      for (int k = 0; k < count_of(search, only_front); k++) {
        json_t *row = sheet_add_row(sheet);
        row_set_number(row, "format", SEARCHES_FORMAT);
        name_search(scratch, row, files[f], search);
        fill_row(scratch, row, search, program_at(search, only_front, k), false);
      }
    }
  sheet_write_tsv(out, sheet);
  arena_free(scratch);
}

void report_front_table(Text *out, const Outcome *const *files, int count) {
  write_tsv(out, files, count, true);
}

void report_scored(Text *out, const Outcome *const *files, int count) { write_tsv(out, files, count, false); }

void report_scored_of_file(Text *out, const Outcome *file) { report_scored(out, &file, 1); }

void report_add_searches(Arena *scratch, json_t *report, const Outcome *const *files, int count) {
  json_t *searches = sheet_keep(scratch, json_array());
  for (int f = 0; f < count; f++)
    for (int s = 0; s < files[f]->searches.count; s++) {
      const SearchRecord *search = &files[f]->searches.items[s];
      json_t *row = sheet_add_row(searches);
      name_search(scratch, row, files[f], search);
      if (search->objective_count) json_object_set_new(row, "front", rows_of(scratch, search, true, false));
      if (files[f]->options->search.keeps_scored)
        json_object_set_new(row, "scored", rows_of(scratch, search, false, false));
    }
  if (json_array_size(searches)) json_object_set(report, "searches", searches);
}

void report_fronts(Text *out, const Outcome *file) {
  Arena *scratch = arena_new();
  for (int s = 0; s < file->searches.count; s++) {
    const SearchRecord *search = &file->searches.items[s];
    if (!search->front.count) continue;
    const char *columns[MAX_OBJECTIVES + 2] = {0};
    for (int k = 0; k < search->objective_count; k++) columns[k] = column_for(scratch, search, k, true);
    columns[search->objective_count] = "program";
    text_format(out, "\n%s: the Pareto front of %s in '%s', from %d programs:\n\n", file->source->path,
                loops_name(scratch, search), search->function, search->programs.count);
    sheet_write_markdown(out, sheet_keep(scratch, rows_of(scratch, search, true, true)), columns);
    text_add_char(out, '\n');
  }
  arena_free(scratch);
}

static PlotAxis axis_for(Arena *arena, const SearchRecord *search, int objective) {
  bool has_zero = false;
  for (int k = 0; k < search->programs.count; k++)
    has_zero |= search->programs.items[k].point.values[objective] == 0;
  /* Buffers run from none to gigabytes. */
  AxisScale with_zero =
      strcmp(search->objectives[objective].unit, "bytes") ? AXIS_FROM_ZERO : AXIS_ZERO_THEN_LOGARITHMIC;
  return (PlotAxis){column_for(arena, search, objective, true), has_zero ? with_zero : AXIS_LOGARITHMIC};
}

static PlotPoint point_of(const ProgramRecord *program, int x) {
  return (PlotPoint){program->point.values[x], program->point.values[0], .label = program->program};
}

/* The first objective against another. */
static Plot front_plot(Arena *arena, const SearchRecord *search, int x) {
  Series others = {"other programs", SERIES_CLOUD}, front = {"Pareto front", SERIES_SCATTER};
  for (int k = 0; k < search->programs.count; k += search->programs.count / MOST_BACKGROUND_POINTS + 1)
    if (!search->programs.items[k].is_on_front)
      PUSH(arena, others.points, point_of(&search->programs.items[k], x));
  for (int k = 0; k < search->front.count; k++)
    PUSH(arena, front.points, point_of(program_at(search, true, k), x));
  Plot plot = {arena_format(arena, "%s, %s", search->function, loops_name(arena, search)),
               axis_for(arena, search, x), axis_for(arena, search, 0)};
  PUSH(arena, plot.series, others);
  PUSH(arena, plot.series, front);
  return plot;
}

void report_front_plot(Text *out, const Outcome *const *files, int count) {
  Arena *scratch = arena_new();
  LIST(Plot) plots = {0};
  int columns = 1;
  for (int f = 0; f < count; f++)
    for (int s = 0; s < files[f]->searches.count; s++) {
      const SearchRecord *search = &files[f]->searches.items[s];
      for (int x = 1; x < search->objective_count; x++) PUSH(scratch, plots, front_plot(scratch, search, x));
      if (search->objective_count > 1) columns = search->objective_count - 1;
    }
  if (!plots.count) PUSH(scratch, plots, (Plot){"No nest was searched", {""}, {""}});
  plot_grid_svg(out, scratch, plots.items, plots.count, columns);
  arena_free(scratch);
}
