#include "emit/text/placement.h"

#include "emit/text/indentation.h"

#include "ast/flow/words.h"

#include <ctype.h>
#include <string.h>

static bool span_has(const Unit *unit, Span span, const char *words) {
  return memmem(unit->source->bytes + span.begin, span.end - span.begin, words, strlen(words)) != NULL;
}

/* `#pragma omp declare simd` and its like belong to the function after them. */
static bool is_attribute(const Unit *unit, const Trivia *trivia) {
  Span span = trivia->span;
  return trivia->kind == TRIVIA_DIRECTIVE && span_has(unit, span, "ragma") &&
         (span_has(unit, span, "simd") || span_has(unit, span, "variant") || span_has(unit, span, "routine"));
}

/* The first token after the declaration before. A macro that expands to nothing may start the function. */
static uint32_t first_token(const Unit *unit, uint32_t begin) {
  const char *bytes = unit->source->bytes;
  uint32_t floor = strncmp(bytes, "\xef\xbb\xbf", 3) ? 0 : 3, first = begin;
  int t = trivia_before(unit, begin) - 1;
  for (uint32_t at = begin; at > floor;) {
    if (t >= 0 && unit->trivia[t].span.end >= at) {
      const Trivia *trivia = &unit->trivia[t--];
      if (trivia->kind == TRIVIA_COMMENT && span_has(unit, trivia->span, MARKER_END)) break;
      if (trivia->span.begin < at) at = trivia->span.begin;
      if (is_attribute(unit, trivia)) first = at;
      continue;
    }
    if (strchr(";{}", bytes[--at])) break;
    if (!isspace((unsigned char)bytes[at])) first = at;
  }
  return first;
}

bool placement_covers(const Unit *unit, uint32_t offset, Span later) {
  int depth = 0;
  for (int t = trivia_before(unit, offset); t < unit->trivia_count && unit->trivia[t].span.begin < later.end;
       t++) {
    if (unit->trivia[t].kind != TRIVIA_CONDITIONAL) continue;
    int change = group_change(unit, &unit->trivia[t]);
    if (!depth && change <= 0) return false;
    depth += change;
  }
  return true;
}

/* Where the conditional around `offset` starts; `offset` itself if there is none. */
static uint32_t group_start(const Unit *unit, uint32_t offset) {
  int depth = 0;
  for (int t = trivia_before(unit, offset) - 1; t >= 0; t--)
    if (unit->trivia[t].kind == TRIVIA_CONDITIONAL && (depth += group_change(unit, &unit->trivia[t])) > 0)
      return unit->trivia[t].span.begin;
  return offset;
}

static bool is_blank(const Source *source, uint32_t begin, uint32_t end) {
  return begin <= end && begin + strspn(source->bytes + begin, " \t\r\n") >= end;
}

/* Goes back over the comments that stand on lines of their own directly above. */
static uint32_t before_comments(const Unit *unit, uint32_t offset) {
  const Source *source = unit->source;
  for (int t = trivia_before(unit, offset) - 1; t >= 0; t--) {
    Span span = unit->trivia[t].span;
    if (unit->trivia[t].kind != TRIVIA_COMMENT || !is_blank(source, span.end, offset) ||
        source_position(source, offset).line > source_position(source, span.end - 1).line + 1 ||
        blank_line_start(source, span.begin) < 0 || span_has(unit, span, "loopgp "))
      break;
    offset = span.begin;
  }
  return offset;
}

static uint32_t above_comments(const Unit *unit, uint32_t offset) {
  offset = before_comments(unit, offset);
  int64_t line_start = blank_line_start(unit->source, offset);
  return line_start < 0 ? offset : (uint32_t)line_start;
}

uint32_t placement_covering(const Unit *unit, uint32_t offset, Span later) {
  while (!placement_covers(unit, offset, later) && group_start(unit, offset) < offset)
    offset = above_comments(unit, first_token(unit, group_start(unit, offset)));
  return offset;
}

uint32_t placement_before(const Unit *unit, const Function *function) {
  return placement_covering(unit, above_comments(unit, first_token(unit, function->span.begin)),
                            function->span);
}
