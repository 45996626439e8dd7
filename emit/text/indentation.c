#include "emit/text/indentation.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_STEP = 8 };

size_t line_length(const char *line, const char *end) {
  const char *at = line;
  while (at < end && *at != '\n' && *at != '\r') at++;
  if (at + 1 < end && at[0] == '\r' && at[1] == '\n') at++;
  return (size_t)(at - line) + (at < end);
}

bool line_may_move(const char *text, const char *line, const char *end) {
  return line < end && !strchr("#\r\n", *line) && !line_is_continued(text, line);
}

size_t inset_position(const char *line, const char *inset) { return *inset == ' ' ? strspn(line, " \t") : 0; }

bool text_may_move(const char *text, const char *end) {
  return !memmem(text, (size_t)(end - text), "R\"", 2);
}

static uint32_t line_start(const Source *source, uint32_t offset) {
  uint32_t start = source->line_starts[source_position(source, offset).line - 1];
  return !start && offset >= 3 && !strncmp(source->bytes, "\xef\xbb\xbf", 3) ? 3 : start;
}

int64_t blank_line_start(const Source *source, uint32_t offset) {
  uint32_t start = line_start(source, offset);
  return start + strspn(source->bytes + start, " \t") >= offset ? (int64_t)start : -1;
}

/* The commonest rise in indentation from one line of code to the next. */
static const char *detect_step(Arena *arena, const Source *source, Span around) {
  int votes[WIDEST_STEP + 1] = {0}; /* the first is for a tab */
  const char *end = source->bytes + around.end;
  size_t tabs_before = 0, spaces_before = 0;
  for (const char *line = source->bytes + around.begin; line < end; line += line_length(line, end)) {
    size_t tabs = strspn(line, "\t"), spaces = strspn(line + tabs, " ");
    if (strchr("#*\r\n", line[tabs + spaces])) continue;
    if (tabs > tabs_before && !spaces_before) votes[0]++;
    if (tabs == tabs_before && spaces > spaces_before && spaces - spaces_before <= WIDEST_STEP)
      votes[spaces - spaces_before]++;
    tabs_before = tabs;
    spaces_before = spaces;
  }
  int best = 0;
  for (int width = 1; width <= WIDEST_STEP; width++)
    if (votes[width] > votes[best]) best = width;
  if (!votes[best]) return "  ";
  return best ? arena_format(arena, "%*s", best, "") : "\t";
}

Indentation indentation_at(Arena *arena, const Unit *unit, Span around, uint32_t offset) {
  const char *line = unit->source->bytes + line_start(unit->source, offset);
  return (Indentation){unit, arena_substring(arena, line, strspn(line, " \t")),
                       detect_step(arena, unit->source, around)};
}

const char *comment_line(Arena *arena, const Unit *unit, const char *words, bool is_closed) {
  char *safe = arena_string(arena, words);
  for (char *c = safe; *c; c++)
    if ((unsigned char)*c < ' ' || strchr("*\\?", *c)) *c = ' ';
  return is_closed || unit->standard < 1999 ? arena_format(arena, "/* %s */", safe)
                                            : arena_format(arena, "// %s", safe);
}

/* The number in `#line 7` or `# 7`, or 0. */
static long directive_number(const char *line) {
  line += strspn(line, " \t");
  if (*line++ != '#') return 0;
  line += strspn(line, " \t");
  if (!strncmp(line, "line", 4)) line += 4 + strspn(line + 4, " \t");
  return *line >= '0' && *line <= '9' ? strtol(line, NULL, 10) : 0;
}

int presumed_line(const Source *source, uint32_t offset) {
  int line = source_position(source, offset).line;
  for (int before = line - 1; before >= 1; before--) {
    long number = directive_number(source->bytes + source->line_starts[before - 1]);
    if (number > 0 && number <= INT32_MAX - line) return (int)number + line - before - 1;
  }
  return line;
}
