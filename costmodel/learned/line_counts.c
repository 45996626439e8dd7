#include "costmodel/learned/line_counts.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

/* A row is "COUNT:LINE:text". COUNT is "-" for no code, and "#####" or "=====" for code that never ran; a
   star follows it if a part of the line never did. Other rows tell of branches and calls. */
static void read_row(Arena *arena, const char *row, LineCounts *counts) {
  row += strspn(row, " ");
  size_t digits = strspn(row, "0123456789"), marks = strspn(row + digits, "*#=-");
  if (digits + marks == 0 || digits > 19 || row[digits + marks] != ':') return;
  char *text = NULL;
  long line = strtol(row + digits + marks + 1, &text, 10);
  if (*text != ':' || line < 0 || line > INT32_MAX) return;
  if (!line && !counts->file && strncmp(text, ":Source:", strlen(":Source:")) == 0)
    counts->file = file_name(text + strlen(":Source:"));
  if (line && *row != '-')
    PUSH(arena, counts->lines, (LineCount){(int)line, digits ? (double)strtoull(row, NULL, 10) : 0});
}

const LineCounts *line_counts_parse(Arena *arena, const char *path, const char *text,
                                    Diagnostics *diagnostics) {
  LineCounts *counts = NEW(arena, LineCounts);
  char *rest = NULL;
  for (char *row = strtok_r(arena_string(arena, text), "\r\n", &rest); row;
       row = strtok_r(NULL, "\r\n", &rest))
    read_row(arena, row, counts);
  if (counts->file && counts->lines.count) return counts;
  diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "bad-profile",
           "this is no profile, or a damaged one; record one with --profile-generate, or for the learned "
           "models build with --coverage, run, and give the .gcov file that gcov writes");
  return NULL;
}

bool line_counts_are_of(const LineCounts *counts, const char *source_path) {
  return strcmp(counts->file, file_name(source_path)) == 0;
}

double line_count(const LineCounts *counts, int line) {
  for (int k = 0; k < counts->lines.count; k++)
    if (counts->lines.items[k].line == line) return counts->lines.items[k].count;
  return -1;
}
