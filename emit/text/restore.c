#include "emit/text/restore.h"

#include "emit/runtime/helpers.h"
#include "emit/text/indentation.h"

#include <ctype.h>
#include <string.h>

/* The comments that mark one block. */
typedef struct {
  Span begin, original, end;
  bool is_helpers, is_kept;
  Edit edit;
} Marked;

typedef LIST(Marked) MarkedList;

static const char *line_end(const Source *source, const char *at) {
  const char *end = source->bytes + source->length;
  while (at < end && *at != '\r' && *at != '\n') at++;
  return at;
}

static const char *next_line(const Source *source, const char *at) {
  return at + line_length(at, source->bytes + source->length);
}

/* Where the comment, the literal or the single byte at `at` ends. */
static const char *token_end(const Source *source, const char *at) {
  const char *end = source->bytes + source->length;
  if (at[0] == '/' && at[1] == '*') {
    const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
    return close ? close + 2 : end;
  }
  if (at[0] == '/' && at[1] == '/') {
    while (next_line(source, at) < end && line_is_continued(source->bytes, next_line(source, at)))
      at = next_line(source, at);
    return line_end(source, at);
  }
  if (*at != '"' && *at != '\'') return at + 1;
  char quote = *at++;
  while (at < end && *at != quote && *at != '\r' && *at != '\n')
    at += *at != '\\' ? 1 : at[1] == '\r' && at[2] == '\n' ? 3 : 2;
  return at < end ? at + 1 : end;
}

static bool comment_says(const char *comment, const char *marker) {
  return comment[2] == ' ' && !strncmp(comment + 3, marker, strlen(marker)) &&
         !isalnum((unsigned char)comment[3 + strlen(marker)]);
}

static MarkedList find_blocks(Arena *arena, const Source *source) {
  MarkedList blocks = {0};
  Marked open = {0};
  for (const char *at = source->bytes, *next; at < source->bytes + source->length; at = next) {
    next = token_end(source, at);
    if (*at != '/' || next - at < 4) continue;
    Span span = {(uint32_t)(at - source->bytes), (uint32_t)(next - source->bytes)};
    if (comment_says(at, MARKER_BEGIN)) open = (Marked){span, .is_helpers = comment_says(at, MARKER_HELPERS)};
    if (comment_says(at, MARKER_ORIGINAL)) open.original = span;
    if (!comment_says(at, MARKER_END) || !span_exists(open.begin)) continue;
    /* White space after the marker ended the region's last line. */
    if (at[1] == '/') span.end = span.begin + (uint32_t)strlen("// " MARKER_END);
    open.end = span;
    PUSH(arena, blocks, open);
    open = (Marked){0};
  }
  return blocks;
}

static const char *line_at(const Source *source, int line) {
  return source->bytes + source->line_starts[line - 1];
}

static bool is_line_directive(const char *line) { return !strncmp(line, "#line ", strlen("#line ")); }

static bool line_is(const Source *source, int line, char brace) {
  const char *at = line_at(source, line);
  at += strspn(at, " \t");
  return *at == brace && at + 1 + strspn(at + 1, " \t") == line_end(source, at);
}

/* The lines of the original text; false if the braces after them are not where they were put. */
static bool find_original(const Source *source, const Marked *block, int *first, int *last) {
  int opening = source_position(source, block->begin.begin).line + 1;
  *first = source_position(source, block->original.begin).line + 1;
  *last = source_position(source, block->end.begin).line - 1;
  if (*last <= *first) return false;
  opening += is_line_directive(line_at(source, opening));
  *first += is_line_directive(line_at(source, *first));
  *last -= is_line_directive(line_at(source, *last));
  for (int braces = 1 + line_is(source, opening, '{'); braces; braces--)
    if (*last <= *first || !line_is(source, (*last)--, '}')) return false;
  return true;
}

static bool restore_nest(Arena *arena, const Source *source, Marked *block) {
  int first = 0, last = 0;
  if (!span_exists(block->original) || !find_original(source, block, &first, &last)) return false;
  const char *margin = line_at(source, source_position(source, block->end.begin).line);
  const char *inset = line_at(source, source_position(source, block->original.begin).line);
  size_t margin_length = strspn(margin, " \t"), inset_length = strspn(inset, " \t");
  inset_length = inset_length > margin_length ? inset_length - margin_length : 0;
  inset += inset_length ? margin_length : 0;

  int64_t line_start = blank_line_start(source, block->begin.begin);
  const char *begin = line_at(source, first), *end = line_end(source, line_at(source, last));
  if (line_start < 0) begin += strspn(begin, " \t");
  bool has_moved = text_may_move(begin, end);
  Text text = text_new(arena);
  for (const char *line = begin; line < end; line += line_length(line, end)) {
    size_t after = inset_position(line, inset), position = after >= inset_length ? after - inset_length : 0;
    bool moves =
        has_moved && line_may_move(begin, line, end) && !strncmp(line + position, inset, inset_length);
    size_t rest = position + (moves ? inset_length : 0);
    text_add_bytes(&text, line, position);
    text_add_bytes(&text, line + rest, line_length(line, end) - rest);
  }
  block->edit =
      (Edit){{line_start < 0 ? block->begin.begin : (uint32_t)line_start, block->end.end}, text.bytes};
  return true;
}

static Edit remove_helpers(const Source *source, const Marked *block) {
  const char *end = source->bytes + block->end.end;
  if (blank_line_start(source, block->begin.begin) == block->begin.begin)
    for (int lines = 0; lines < 2 && (*end == '\r' || *end == '\n'); lines++) end = next_line(source, end);
  return (Edit){{block->begin.begin, (uint32_t)(end - source->bytes)}, ""};
}

static size_t word_length(const char *at) {
  size_t length = 0;
  while (isalnum((unsigned char)at[length]) || at[length] == '_') length++;
  return length;
}

/* Whether the block has a helper's name that is in `names`; with `adds`, it puts all of its own there. */
static bool shares_names(Arena *arena, const Source *source, const Marked *block, Table *names, bool adds) {
  bool shares = false;
  for (const char *at = source->bytes + block->begin.end; at < source->bytes + block->end.begin;) {
    size_t length = word_length(at);
    if (!strncmp(at, HELPER_PREFIX, strlen(HELPER_PREFIX)) || !strncmp(at, "sqrt", strlen("sqrt"))) {
      uint64_t key = hash_bytes(0, at, length);
      shares |= table_get(names, key) != NULL;
      if (adds) table_put(arena, names, key, block);
    }
    at += length ? length : 1;
  }
  return shares;
}

/* A step that was written without markers may use helpers too. */
static void note_unmarked_uses(Arena *arena, const Source *source, Span text, Table *names) {
  const char *at = source->bytes + text.begin, *end = source->bytes + text.end;
  while (at < end) {
    size_t length = word_length(at);
    if (!strncmp(at, HELPER_PREFIX, strlen(HELPER_PREFIX)))
      table_put(arena, names, hash_bytes(0, at, length), at);
    at = length ? at + length : token_end(source, at);
  }
}

static bool touches_lines(const Source *source, const Marked *block, int first_line, int last_line) {
  return (!first_line && !last_line) || (source_position(source, block->begin.begin).line <= last_line &&
                                         source_position(source, block->end.begin).line >= first_line);
}

Edits restore_edits(Arena *arena, const Source *source, int first_line, int last_line, int *damaged) {
  MarkedList blocks = find_blocks(arena, source);
  Table needed = {0};
  int failures = 0;
  for (int b = blocks.count - 1; b >= 0; b--) {
    Marked *block = &blocks.items[b];
    uint32_t next = b + 1 < blocks.count ? block[1].begin.begin : source->length;
    note_unmarked_uses(arena, source, (Span){block->end.end, next}, &needed);
    if (block->is_helpers) {
      block->is_kept = shares_names(arena, source, block, &needed, false);
      block->edit = remove_helpers(source, block);
    } else {
      bool is_wanted = touches_lines(source, block, first_line, last_line);
      block->is_kept = !is_wanted || !restore_nest(arena, source, block);
      failures += is_wanted && block->is_kept;
    }
    if (block->is_kept) shares_names(arena, source, block, &needed, true);
  }
  if (damaged) *damaged = failures;
  Edits edits = {0};
  for (int b = 0; b < blocks.count; b++)
    if (!blocks.items[b].is_kept) PUSH(arena, edits, blocks.items[b].edit);
  return edits;
}
