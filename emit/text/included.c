#include "emit/text/included.h"

#include "emit/runtime/helpers.h"
#include "emit/text/indentation.h"

#include <string.h>

/* The whole copy is one block, so the rewrites in it get plain comments for markers. */
static void add_copy(Text *text, const char *copy, const char *newline) {
  static const char *const WORDS[][2] = {
      {MARKER_BEGIN, "Rewritten"}, {MARKER_ORIGINAL, "As written"}, {MARKER_END, "End of the rewrite"}};
  while (*copy) {
    int w = 0;
    while (w < COUNT_OF(WORDS) && !starts_with(copy, WORDS[w][0])) w++;
    if (w < COUNT_OF(WORDS)) {
      text_add(text, WORDS[w][1]);
      copy += strlen(WORDS[w][0]);
    } else if (*copy == '\r' || *copy == '\n') {
      text_add(text, newline);
      copy += starts_with(copy, "\r\n") ? 2 : 1;
    } else {
      text_add_char(text, *copy++);
    }
  }
  if (!strchr("\r\n", text->bytes[text->length - 1])) text_add(text, newline);
}

Edit included_block(Arena *arena, const Unit *unit, Edit edit, bool line_directives) {
  const Source *source = unit->source;
  const char *newline = source->newline, *rest = source->bytes + edit.span.end;
  int64_t line_start = blank_line_start(source, edit.span.begin);
  Span span = {line_start < 0 ? edit.span.begin : (uint32_t)line_start, edit.span.end};
  const char *first = source->bytes + source_line(source, source_position(source, span.begin).line).begin;
  const char *margin = arena_substring(arena, first, strspn(first, " \t"));
  Text text = text_new(arena);
  text_format(&text, "%s%s%s#if %s%s", line_start < 0 ? "" : margin,
              comment_line(arena, unit, MARKER_BEGIN ": a copy of the included text", false), newline,
              helper_name(arena, unit, HELPER_FAST), newline);
  add_copy(&text, edit.text, newline);
  text_format(&text, "#else%s%s%s%s", newline, margin, comment_line(arena, unit, MARKER_ORIGINAL, false),
              newline);
  if (line_directives) text_format(&text, "#line %d%s", presumed_line(source, span.begin), newline);
  text_format(&text, "%s%s%s#endif%s", line_start < 0 ? margin : "", source_text(arena, source, span),
              newline, newline);
  if (line_directives) text_format(&text, "#line %d%s", presumed_line(source, span.end - 1), newline);
  bool is_followed = !strchr("\r\n", rest[strspn(rest, " \t")]);
  text_format(&text, "%s%s", margin, comment_line(arena, unit, MARKER_END, is_followed));
  return (Edit){span, text.bytes};
}
