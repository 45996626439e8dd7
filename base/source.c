#include "base/source.h"

#include "base/bisect.h"

const Source *source_new(Arena *arena, const char *path, const char *bytes, size_t length) {
  Source *source = NEW(arena, Source);
  source->path = arena_string(arena, path);
  source->bytes = bytes = arena_substring(arena, bytes, length);
  source->length = (uint32_t)length;
  source->newline = "\n";
  LIST(uint32_t) starts = {0};
  PUSH(arena, starts, 0);
  int line_feeds = 0;
  for (uint32_t at = 0; at < length; at++) {
    if (bytes[at] != '\n' && bytes[at] != '\r') continue;
    bool is_pair = bytes[at] == '\r' && bytes[at + 1] == '\n';
    at += is_pair;
    if (bytes[at] == '\n' && !line_feeds++ && is_pair) source->newline = "\r\n";
    PUSH(arena, starts, at + 1);
  }
  /* A few stray ones, as in a comment, do not make CR the file's line end. */
  if (starts.count - 1 > 2 * line_feeds) source->newline = "\r";
  source->line_starts = starts.items;
  source->line_count = starts.count;
  return source;
}

Position source_position(const Source *source, uint32_t offset) {
  int line = 1;
  BISECT(line, source->line_count, next, source->line_starts[next] <= offset);
  return (Position){line, (int)(offset - source->line_starts[line - 1]) + 1};
}

Span source_line(const Source *source, int line) {
  Span span = {source->line_starts[line - 1],
               line < source->line_count ? source->line_starts[line] : source->length};
  while (span.end > span.begin &&
         (source->bytes[span.end - 1] == '\n' || source->bytes[span.end - 1] == '\r'))
    span.end--;
  return span;
}

char *source_text(Arena *arena, const Source *source, Span span) {
  return arena_substring(arena, source->bytes + span.begin, span.end - span.begin);
}
