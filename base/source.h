/* The bytes of an input file, and places in it. LF, CRLF and a lone CR each end a line. */
#ifndef LOOPGP_BASE_SOURCE_H
#define LOOPGP_BASE_SOURCE_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* Byte offsets into the main file; `end` is exclusive, and zero where there is no such text. */
typedef struct {
  uint32_t begin, end;
} Span;

typedef struct {
  const char *path;
  const char *bytes; /* followed by a zero byte */
  uint32_t length;
  const uint32_t *line_starts;
  int line_count;
  const char *newline; /* the file's first line end, or "\n" */
} Source;

/* Both count from 1; the column is in bytes. */
typedef struct {
  int line, column;
} Position;

const Source *source_new(Arena *arena, const char *path, const char *bytes, size_t length);
Position source_position(const Source *source, uint32_t offset);
/* The line without its line end. */
Span source_line(const Source *source, int line);
char *source_text(Arena *arena, const Source *source, Span span);

static inline bool span_exists(Span span) { return span.end != 0; }
static inline bool span_holds(Span span, uint32_t offset) {
  return span.begin <= offset && offset < span.end;
}
static inline bool span_contains(Span outer, Span inner) {
  return span_exists(inner) && outer.begin <= inner.begin && inner.end <= outer.end;
}

#endif
