/* --start-from: a program, or a file of programs, a report, an export, a checkpoint or a folder of those. */
#include "apps/library/start_options.h"

#include "apps/library/option_table.h"
#include "base/file.h"
#include "driver/replay.h"
#include "report/sheet.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A table may list thousands of programs, of which the cheapest are taken. */
enum { LARGEST_FILE = INT32_MAX, MOST_LISTED = 64 };

/* Without `first_loop`, its region is taken to start at its range or its lowest anchor. */
static const char *add_program(Arena *arena, Starts *starts, const char *text, int first_loop) {
  Script script;
  const char *fault = script_parse(arena, text, &script);
  if (fault || !script.program.count) return fault;
  Start start = {script.program, first_loop ? first_loop : INT_MAX};
  for (const Step *step = script.program.steps; step < script.program.steps + script.program.count; step++)
    if (step_is_anchor(*step) && step->arguments.values[0] < start.first_loop)
      start.first_loop = step->arguments.values[0];
  PUSH(arena, *starts, start);
  return NULL;
}

/* The first loop that starts within the region's lines, or 0. */
static int first_loop_of(const json_t *function, const json_t *region) {
  const json_t *loops = json_object_get(function, "loops");
  double first_line = json_number_value(json_array_get(json_object_get(region, "lines"), 0));
  for (size_t k = 0; k < json_array_size(loops); k++)
    if (row_number(json_array_get(loops, k), "line") >= first_line) return (int)k + 1;
  return 0;
}

static const char *add_rows(Arena *arena, Starts *starts, const json_t *rows, const json_t *function) {
  const char *fault = NULL;
  for (size_t k = 0; k < json_array_size(rows) && !fault; k++) {
    const json_t *row = json_array_get(rows, k);
    fault = add_program(arena, starts, row_text(row, "program"), first_loop_of(function, row));
  }
  return fault;
}

/* A run's record holds a report, and headroom's report has its searches under each region. */
static const char *add_report_programs(Arena *arena, Starts *starts, const json_t *report) {
  if (json_object_get(report, "report")) report = json_object_get(report, "report");
  const json_t *functions = json_object_get(report, "functions"),
               *regions = json_object_get(report, "regions"), *searches = json_object_get(report, "searches");
  if (!json_is_array(functions) && !json_is_array(regions)) return "it is not a report of loopgp";
  const char *fault = add_rows(arena, starts, functions, NULL);
  for (size_t k = 0; k < json_array_size(functions) && !fault; k++) {
    const json_t *function = json_array_get(functions, k);
    fault = add_rows(arena, starts, json_object_get(function, "regions"), function);
  }
  for (size_t k = 0; k < json_array_size(regions) && !fault; k++)
    fault = add_rows(arena, starts, json_object_get(json_array_get(regions, k), "searches"), NULL);
  for (size_t k = 0; k < json_array_size(searches) && !fault; k++)
    fault = add_rows(arena, starts, json_object_get(json_array_get(searches, k), "front"), NULL);
  return fault;
}

static Strings split(Arena *arena, const char *text, char separator) {
  Strings parts = {0};
  for (bool goes_on = true; goes_on; text++) {
    const char *end = strchrnul(text, separator);
    PUSH(arena, parts, arena_substring(arena, text, (size_t)(end - text) - (end > text && end[-1] == '\r')));
    goes_on = *(text = end) != '\0';
  }
  return parts;
}

static int column_of(Strings heading, const char *name) {
  for (int k = 0; k < heading.count; k++)
    if (!strcmp(heading.items[k], name)) return k;
  return -1;
}

typedef struct {
  const char *program;
  double cost;
  int line;
} Listed;

static int cheapest_first(const void *left, const void *right) {
  const Listed *a = left, *b = right;
  return a->cost != b->cost ? (a->cost < b->cost ? -1 : 1) : a->line - b->line;
}

/* A program to a line, or a table with a column "program". */
static const char *add_lines(Arena *arena, Arena *scratch, Starts *starts, const char *text) {
  Strings lines = split(scratch, text, '\n'), heading = split(scratch, lines.items[0], '\t');
  int programs = column_of(heading, "program"), costs = column_of(heading, "cost");
  LIST(Listed) listed = {0};
  for (int k = programs >= 0; k < lines.count; k++) {
    Strings cells = split(scratch, lines.items[k], programs >= 0 ? '\t' : '#');
    if (programs >= cells.count) continue;
    double cost =
        costs >= 0 && costs < cells.count && *cells.items[costs] ? strtod(cells.items[costs], NULL) : NAN;
    PUSH(scratch, listed,
         (Listed){cells.items[programs >= 0 ? programs : 0], isnan(cost) ? INFINITY : cost, k + 1});
  }
  if (listed.count) qsort(listed.items, (size_t)listed.count, sizeof(Listed), cheapest_first);
  for (int k = 0; k < listed.count && (costs < 0 || k < MOST_LISTED); k++) {
    const char *fault = add_program(arena, starts, listed.items[k].program, 0);
    if (fault) return arena_format(arena, "line %d: %s", listed.items[k].line, fault);
  }
  return NULL;
}

const char *starts_read(Arena *arena, Arena *scratch, Starts *starts, const Text *file) {
  if (looks_like_checkpoint(file->bytes))
    return starts_from_checkpoint(arena, file->bytes, file->length, starts)
               ? NULL
               : "the checkpoint is damaged, or of a later format";
  if (strlen(file->bytes) < file->length) return "it is neither text nor a checkpoint";
  const char *text = file->bytes + (starts_with(file->bytes, "\xef\xbb\xbf") ? 3 : 0);
  if (text[strspn(text, " \t\r\n")] != '{') return add_lines(arena, scratch, starts, text);
  json_error_t error;
  const json_t *report = sheet_keep(scratch, json_loads(text, 0, &error));
  return report ? add_report_programs(arena, starts, report)
                : arena_format(arena, "line %d: %s", error.line, error.text);
}

static const char *add_file(Arena *arena, Starts *starts, const char *path) {
  Arena *scratch = arena_new();
  Diagnostics faults = {arena};
  Text file = text_new(scratch);
  const char *fault = file_read(path, LARGEST_FILE, &file, &faults)
                          ? starts_read(arena, scratch, starts, &file)
                          : faults.list.items[0].text;
  arena_free(scratch);
  return fault ? arena_format(arena, "%s: %s", path, fault) : NULL;
}

static int is_checkpoint(const struct dirent *entry) {
  const char *dot = strrchr(entry->d_name, '.');
  return dot && !strcmp(dot, ".checkpoint");
}

static int by_name(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

static const char *add_folder(Arena *arena, Starts *starts, const char *path) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, is_checkpoint, by_name);
  const char *fault = count > 0 ? NULL : arena_format(arena, "the folder '%s' holds no checkpoint", path);
  for (int k = 0; k < count; k++) {
    if (!fault) fault = add_file(arena, starts, arena_format(arena, "%s/%s", path, entries[k]->d_name));
    free(entries[k]);
  }
  free((void *)entries);
  return fault;
}

static bool looks_like_program(const char *value) {
  if (strchr(value, '/')) return false;
  return strpbrk(value, " (") || !strchr(value, '.') || strstr(value, "..");
}

const char *add_starts(Options *options, const Option *option, const char *value) {
  (void)option;
  Arena *arena = options->arena;
  Starts starts = {options->search.starts, options->search.start_count, options->search.start_count};
  struct stat status;
  const char *fault = NULL;
  if (stat(value, &status) == 0) {
    fault = (S_ISDIR(status.st_mode) ? add_folder : add_file)(arena, &starts, value);
  } else if (looks_like_program(value)) {
    fault = add_program(arena, &starts, value, 0);
    if (fault) fault = arena_format(arena, "'%s' is no file, and no program: %s", value, fault);
  } else {
    fault = add_file(arena, &starts, value);
  }
  if (fault) return fault;
  options->search.starts = starts.items;
  options->search.start_count = starts.count;
  return NULL;
}
