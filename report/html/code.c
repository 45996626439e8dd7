/* C text, coloured by a rough reading of its tokens. */
#include "report/html/html.h"

#include <ctype.h>
#include <string.h>

enum { MOST_QUOTED_BYTES = 160, TAB_COLUMNS = 4 };

static const char KEYWORDS[] = " _Bool _Generic break case char const continue default do double else enum "
                               "float for goto if int long register restrict return short signed sizeof "
                               "static struct switch typedef union unsigned void volatile while ";

typedef struct {
  size_t length;
  const char *style; /* a class, or NULL */
} Piece;

static size_t word_length(const char *at) {
  size_t length = 0;
  while (is_identifier_byte(at[length]) || (at[length] == '.' && isdigit((unsigned char)*at))) length++;
  return length;
}

static size_t literal_length(const char *at) {
  size_t length = 1;
  while (at[length] && at[length] != *at) length += at[length] == '\\' && at[length + 1] ? 2 : 1;
  return length + (at[length] != '\0');
}

/* `at` is the rest of one line. */
static Piece next_piece(Arena *scratch, const char *at, bool *in_comment) {
  if (*in_comment || strncmp(at, "/*", 2) == 0) {
    const char *end = strstr(at + (*in_comment ? 0 : 2), "*/");
    *in_comment = !end;
    return (Piece){end ? (size_t)(end - at) + 2 : strlen(at), "comment"};
  }
  if (strncmp(at, "//", 2) == 0) return (Piece){strlen(at), "comment"};
  if (*at == '#') return (Piece){strlen(at), "directive"};
  if (*at == '"' || *at == '\'') return (Piece){literal_length(at), "literal"};
  size_t length = word_length(at);
  if (!length) return (Piece){1};
  if (isdigit((unsigned char)*at)) return (Piece){length, "literal"};
  return (Piece){length,
                 strstr(KEYWORDS, arena_format(scratch, " %.*s ", (int)length, at)) ? "keyword" : NULL};
}

static void add_line(Text *out, Arena *scratch, const char *line, bool *in_comment) {
  while (*line) {
    Piece piece = next_piece(scratch, line, in_comment);
    const char *text = html_escape(scratch, arena_substring(scratch, line, piece.length));
    if (piece.style)
      text_format(out, "<span class=\"%s\">%s</span>", piece.style, text);
    else
      text_add(out, text);
    line += piece.length;
  }
}

/* A line that wraps continues under its own indentation. */
static void open_line(Text *out, int number, const char *line) {
  int indent = 0;
  for (; *line == ' ' || *line == '\t'; line++) indent += *line == ' ' ? 1 : TAB_COLUMNS;
  text_format(out, "<span class=\"line\" style=\"--indent:%d\"", indent);
  text_format(out, number ? " data-line=\"%d\">" : ">", number);
}

void html_code(Text *out, Arena *scratch, const char *code, int first_line) {
  const Source *lines = source_new(scratch, "", code, strlen(code));
  Arena *pieces = arena_new();
  bool in_comment = false;
  text_add(out, "<pre tabindex=\"0\">");
  for (int l = 1; l <= lines->line_count; l++) {
    const char *line = source_text(pieces, lines, source_line(lines, l));
    open_line(out, first_line ? first_line + l - 1 : 0, line);
    add_line(out, pieces, line, &in_comment);
    text_add(out, "\n</span>");
    arena_reset(pieces);
  }
  text_add(out, "</pre>\n");
  arena_free(pieces);
}

void html_quotation(Text *out, Arena *scratch, const Source *source, Span where, Span other) {
  int number = source_position(source, where.begin).line;
  Span line = source_line(source, number);
  if (where.begin - line.begin > MOST_QUOTED_BYTES) line.begin = where.begin;
  if (line.end > where.begin + MOST_QUOTED_BYTES) line.end = where.begin + MOST_QUOTED_BYTES;
  while (line.begin < where.begin && isspace((unsigned char)source->bytes[line.begin])) line.begin++;
  text_add(out, "<pre tabindex=\"0\">");
  open_line(out, number, "");
  for (Span run = {line.begin, line.begin}; run.begin < line.end; run.begin = run.end) {
    bool is_marked = span_holds(where, run.begin) || span_holds(other, run.begin);
    while (run.end < line.end && is_marked == (span_holds(where, run.end) || span_holds(other, run.end)))
      run.end++;
    text_format(out, is_marked ? "<mark>%s</mark>" : "%s",
                html_escape(scratch, source_text(scratch, source, run)));
  }
  text_add(out, "</span></pre>");
}
