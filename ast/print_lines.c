#include "ast/print_lines.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { TAB_STOP = 8, LEAST_ROOM = 24, SHORTEST_LINE = 8, LATE_ASSIGNMENT = 8 };

static const char CONTINUATION[] = "    ";

bool line_is_continued(const char *text, const char *line) {
  const char *end = line;
  if (end > text && end[-1] == '\n') end--;
  if (end > text && end[-1] == '\r') end--;
  while (end > text && (end[-1] == ' ' || end[-1] == '\t')) end--;
  if (end > text && end[-1] == '\\') return true;
  return end - text >= 3 && end[-3] == '?' && end[-2] == '?' && end[-1] == '/';
}

int line_width(const char *line) {
  int width = 0;
  for (; *line; line++) width += *line == '\t' ? TAB_STOP - width % TAB_STOP : 1;
  return width;
}

/* What the text so far leaves open. */
typedef struct {
  int parentheses, brackets;
  bool in_comment;
  char quote;
} Openings;

/* Moves past one character, or past more that belong together. */
static const char *scan(Openings *open, const char *at, const char *end) {
  if (open->in_comment) {
    open->in_comment = at[0] != '*' || at[1] != '/';
    return at + 1 + !open->in_comment;
  }
  if (open->quote) {
    if (*at == open->quote) open->quote = 0;
    return at + 1 + (*at == '\\');
  }
  if (at[0] == '/' && at[1] == '/') return end;
  if (at[0] == '/' && at[1] == '*') {
    open->in_comment = true;
    return at + 2;
  }
  if (*at == '"' || *at == '\'') open->quote = *at;
  open->parentheses += (*at == '(') - (*at == ')');
  open->brackets += (*at == '[') - (*at == ']');
  return at + 1;
}

/* How much a break at this blank would part what belongs together. */
static int break_cost(const Openings *open, const char *blank) {
  static const char *const LOOSEST_FIRST[] = {";", ",", "|", "?:", "&", "=", "<>", "+-", "*/%"};
  int rank = 0;
  while (rank < COUNT_OF(LOOSEST_FIRST) && !strchr(LOOSEST_FIRST[rank], blank[-1])) rank++;
  /* Between two words, as in a declaration, is worse than within parentheses. */
  if (rank == COUNT_OF(LOOSEST_FIRST) && blank[-1] != ')') rank *= 3;
  return (open->parentheses + open->brackets) * COUNT_OF(LOOSEST_FIRST) + rank;
}

/* The blank at which to end a line that has `room` columns, or NULL. */
static const char *best_break(Openings open, const char *line, const char *end, int room) {
  const char *best = NULL;
  int least = INT_MAX;
  for (const char *at = line; at < end && end - line > room; at = scan(&open, at, end)) {
    if (*at != ' ' || open.in_comment || open.quote || at - line < SHORTEST_LINE || at[-1] == ' ') continue;
    if (at - line > room) return best ? best : at;
    /* A comment stays on its statement's line, and a brace on its header's. */
    if (starts_with(at, " //") || starts_with(at, " /*")) return NULL;
    /* Nothing is gained where the rest would have to be broken again at an operator. */
    int cost = break_cost(&open, at) + (at[-1] == '=' && end - at > room ? LATE_ASSIGNMENT : 0);
    if (at[1] == '{' || cost > least) continue;
    least = cost;
    best = at;
  }
  return best;
}

/* As in `{ if (c) a; b; }`. Once that is broken, `b` looks to compilers as if it were under the `if`. */
static bool goes_on_after_body(Openings open, const char *line, const char *end) {
  bool is_in_body = false;
  for (const char *at = line; at + 2 < end; at = scan(&open, at, end)) {
    if (open.in_comment || open.quote || at[1] != ' ' || strchr("{}/", at[2])) continue;
    if (*at == ';' && !open.parentheses && is_in_body && !starts_with(at, "; else ")) return true;
    is_in_body |= *at == ')' && open.parentheses == 1 && (at[2] == '_' || isalpha((unsigned char)at[2]));
  }
  return false;
}

static void add_broken(Text *text, const char *margin, const char *line, const char *end, Openings *open,
                       const char *newline, bool may_break) {
  bool is_directive = *line == '#';
  int first_depth = -1;
  may_break &= !goes_on_after_body(*open, line, end);
  for (const char *indent = margin;;) {
    int room = WIDEST_LINE - line_width(indent) - (is_directive ? (int)strlen(" \\") : 0);
    const char *cut = may_break ? best_break(*open, line, end, room < LEAST_ROOM ? LEAST_ROOM : room) : NULL;
    const char *stop = cut ? cut : end;
    text_add(text, indent);
    text_add_bytes(text, line, (size_t)(stop - line));
    text_format(text, "%s%s", cut && is_directive ? " \\" : "", newline);
    while (line < stop) line = scan(open, line, stop);
    if (!cut) return;
    line = cut + 1;
    /* A break within a part of the line goes further in than one between its parts. */
    int depth = open->parentheses + open->brackets;
    if (first_depth < 0 || depth < first_depth) first_depth = depth;
    indent =
        arena_format(text->arena, "%s%s%s", margin, CONTINUATION, depth > first_depth ? CONTINUATION : "");
  }
}

void indent_lines(Text *text, const Indentation *indentation, const char *lines, int pinned_line) {
  const char *newline = indentation->unit->source->newline;
  Openings open = {0};
  for (const char *line = lines; *line;) {
    const char *end = line + strcspn(line, "\n"), *rest = line;
    bool is_fresh = line < end && !line_is_continued(lines, line);
    if (pinned_line && is_fresh && !open.parentheses && !open.in_comment && !open.quote)
      text_format(text, "#line %d%s", pinned_line, newline);
    Text margin = text_new(text->arena);
    if (is_fresh && *line != '#') {
      text_add(&margin, indentation->margin);
      for (; *rest == '\t' || *rest == ' '; rest++) text_add(&margin, *rest == ' ' ? " " : indentation->step);
    }
    add_broken(text, margin.bytes, rest, end, &open, newline, is_fresh && !pinned_line && end[-1] != '\\');
    line = end + (*end == '\n');
  }
}
