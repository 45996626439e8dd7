#include "emit/text/compose.h"

#include "base/text.h"

#include <string.h>

static uint32_t old_end(const Edit *edit) {
  return edit->span.end > edit->span.begin ? edit->span.end : edit->span.begin;
}

static int64_t growth(const Edit *edit) {
  return (int64_t)strlen(edit->text) - (old_end(edit) - edit->span.begin);
}

/* Where the edit's text stands once the edits before it have added `shift` bytes. */
static Span new_span(const Edit *edit, int64_t shift) {
  uint32_t begin = (uint32_t)(edit->span.begin + shift);
  return (Span){begin, begin + (uint32_t)strlen(edit->text)};
}

const Source *edited_source(Arena *arena, const Source *source, Edits edits) {
  size_t length = 0;
  const char *text = emit_apply(arena, source, edits, &length);
  return source_new(arena, source->path, text, length);
}

/* The edits of both lists that are yet to be joined. */
typedef struct {
  Edits first, second;
  int f, s;
  int64_t shift; /* from the edits before `f` */
} Remaining;

static uint32_t next_of_first(const Remaining *rest) {
  return rest->f < rest->first.count ? (uint32_t)(rest->first.items[rest->f].span.begin + rest->shift)
                                     : UINT32_MAX;
}

static uint32_t next_of_second(const Remaining *rest) {
  return rest->s < rest->second.count ? rest->second.items[rest->s].span.begin : UINT32_MAX;
}

/* Takes the next edit of either list, and all that touch it in turn. */
static Edit join_next(Arena *arena, const Source *between, Remaining *rest) {
  uint32_t begin = next_of_first(rest) < next_of_second(rest) ? next_of_first(rest) : next_of_second(rest);
  uint32_t old_begin = (uint32_t)(begin - rest->shift), end = begin, copied = begin;
  Text text = text_new(arena);
  while (next_of_first(rest) <= end || next_of_second(rest) <= end) {
    uint32_t reach = 0;
    if (next_of_first(rest) <= end) {
      const Edit *edit = &rest->first.items[rest->f++];
      reach = new_span(edit, rest->shift).end;
      rest->shift += growth(edit);
    } else {
      const Edit *edit = &rest->second.items[rest->s++];
      text_add_bytes(&text, between->bytes + copied, edit->span.begin - copied);
      text_add(&text, edit->text);
      reach = copied = old_end(edit);
    }
    if (reach > end) end = reach;
  }
  text_add_bytes(&text, between->bytes + copied, end - copied);
  return (Edit){{old_begin, (uint32_t)(end - rest->shift)}, text.bytes};
}

Edits edits_compose(Arena *arena, const Source *source, Edits first, const Source *between, Edits second) {
  Edits edits = {0};
  for (Remaining rest = {first, second}; rest.f < first.count || rest.s < second.count;) {
    Edit edit = join_next(arena, between, &rest);
    if (growth(&edit) || memcmp(edit.text, source->bytes + edit.span.begin, strlen(edit.text)) != 0)
      PUSH(arena, edits, edit);
  }
  return edits;
}

uint32_t offset_after_edits(Edits edits, uint32_t offset) {
  int64_t shift = 0;
  for (int e = 0; e < edits.count && edits.items[e].span.begin <= offset; e++) {
    if (offset < old_end(&edits.items[e])) return new_span(&edits.items[e], shift).end;
    shift += growth(&edits.items[e]);
  }
  return (uint32_t)(offset + shift);
}

/* The byte itself, or the text that a new one replaces. */
static Span origin_of(Edits edits, uint32_t offset) {
  int64_t shift = 0;
  for (const Edit *edit = edits.items; edit < edits.items + edits.count && edit->span.begin + shift <= offset;
       edit++) {
    if (offset < new_span(edit, shift).end) return (Span){edit->span.begin, old_end(edit)};
    shift += growth(edit);
  }
  return (Span){(uint32_t)(offset - shift), (uint32_t)(offset - shift + 1)};
}

uint32_t offset_before_edits(Edits edits, uint32_t offset) { return origin_of(edits, offset).begin; }

Span span_before_edits(Edits edits, Span span) {
  if (!span_exists(span)) return span;
  uint32_t begin = offset_before_edits(edits, span.begin);
  return (Span){begin, span.end > span.begin ? origin_of(edits, span.end - 1).end : begin};
}

bool edits_reach(Edits edits, Span span) {
  int64_t shift = 0;
  for (int e = 0; e < edits.count; e++) {
    Span written = new_span(&edits.items[e], shift);
    if (written.begin < span.end && span.begin < written.end) return true;
    shift += growth(&edits.items[e]);
  }
  return false;
}
