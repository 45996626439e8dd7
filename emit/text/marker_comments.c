#include "emit/text/marker_comments.h"

#include "emit/text/code_tokens.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
  const char *text;
  Span span, comment;
  bool is_first; /* in its comment */
} Word;

/* Those of comments with only white space between them, and then some empty ones for looking ahead. */
typedef LIST(Word) Paragraph;

enum { LONGEST_MARKER = 4 };

static bool parts_words(char c) { return isspace((unsigned char)c) || c == '/' || c == '*'; }

static void add_words(Arena *arena, const Source *source, Span comment, Paragraph *words) {
  int first = words->count;
  for (uint32_t at = comment.begin; at < comment.end; at++) {
    Span word = {at, at};
    while (word.end < comment.end && !parts_words(source->bytes[word.end])) word.end++;
    if (word.end > at)
      PUSH(arena, *words, (Word){source_text(arena, source, word), word, comment, words->count == first});
    at = word.end;
  }
}

static bool says(const Word *word, const char *text) {
  size_t length = strlen(text);
  return !strncmp(word->text, text, length) && (!word->text[length] || word->text[length] == ':');
}

/* Fingerprints that cannot be read stay 0, and so match nothing. */
static Stamp read_stamp(const char *word) {
  if (word[0] != 'v' || !isdigit((unsigned char)word[1])) return (Stamp){0};
  char *rest = NULL;
  Stamp stamp = {(int)strtol(word + 1, &rest, 10)};
  if (*rest != ':') return (Stamp){0};
  uint32_t *const fields[] = {&stamp.code, &stamp.original, &stamp.context};
  for (int f = 0; f < COUNT_OF(fields) && *rest == ':'; f++)
    *fields[f] = (uint32_t)strtoul(rest + 1, &rest, 16);
  return stamp;
}

static bool is_line_comment(const Source *source, Span comment) {
  return source->bytes[comment.begin + 1] == '/';
}

static Marker read_begin(Arena *arena, const Source *source, const Word *words) {
  Marker marker = {MARKS_BEGIN, words[0].comment.begin, {words[0].comment.begin, words[1].comment.end}};
  bool has_program = strchr(words[1].text, ':') != NULL;
  if (!has_program && says(&words[2], "helpers")) marker.opens = BLOCK_HELPERS;
  if (!has_program && says(&words[2], "function")) marker.opens = BLOCK_FUNCTION;
  marker.name = arena_string(arena, marker.opens == BLOCK_FUNCTION ? words[3].text : "");
  if (words[0].is_first) return marker;
  Span shared = words[0].comment;
  int line = source_position(source, shared.end).line;
  bool ends_line = is_line_comment(source, shared) && line < source->line_count;
  marker.shared_words = (Span){words[0].span.begin, ends_line ? shared.end : words[0].span.end};
  marker.span.begin = ends_line ? source->line_starts[line] : shared.end;
  if (marker.span.end < marker.span.begin) marker.span.end = marker.span.begin;
  return marker;
}

static Marker read_end(const Source *source, const Word *words) {
  Marker marker = {MARKS_END, words[0].comment.begin, .stamp = read_stamp(words[2].text)};
  const Word *last = &words[marker.stamp.version ? 2 : 1];
  marker.stamp_place = (Span){words[1].span.end, last->span.end};
  /* White space after the marker ended the region's last line. */
  marker.span =
      (Span){marker.comment, is_line_comment(source, last->comment) ? last->span.end : last->comment.end};
  if (*last[1].text && !last[1].is_first) {
    marker.span.end = last->comment.begin;
    marker.shared_words = (Span){last->comment.begin + (uint32_t)strlen("//"), last->span.end};
  }
  return marker;
}

static void read_paragraph(Arena *arena, const Source *source, const Paragraph *paragraph, Markers *markers) {
  for (const Word *word = paragraph->items; *word->text; word++) {
    if (strcmp(word->text, "loopgp") != 0) continue;
    if (says(word + 1, "begin"))
      PUSH(arena, *markers, read_begin(arena, source, word));
    else if (says(word + 1, "original") && word->is_first)
      PUSH(arena, *markers,
           (Marker){MARKS_ORIGINAL, word->comment.begin, {word->comment.begin, word[1].comment.end}});
    else if (says(word + 1, "end") && (word->is_first || read_stamp(word[2].text).version))
      PUSH(arena, *markers, read_end(source, word));
  }
}

/* A block that opens and ends within one paragraph has been commented out. */
static void drop_blocks_without_code(Markers *markers, int first) {
  int kept = first, begin = -1;
  for (int m = first; m < markers->count; m++) {
    Marker marker = markers->items[m];
    if (marker.kind == MARKS_END && begin >= 0) {
      kept = begin;
      begin = -1;
      continue;
    }
    if (marker.kind == MARKS_BEGIN) begin = kept;
    markers->items[kept++] = marker;
  }
  markers->count = kept;
}

Markers markers_find(Arena *arena, const Source *source) {
  Markers markers = {0};
  if (!memmem(source->bytes, source->length, "loopgp", strlen("loopgp"))) return markers;
  Arena *scratch = arena_new();
  Lexer lexer = lexer_over(scratch, source, (Span){0, source->length});
  Paragraph paragraph = {0};
  bool starts_branch = false, is_directive = false;
  for (bool goes_on = true; goes_on;) {
    Token token = lexer_next(&lexer);
    goes_on = token.kind != TOKEN_END;
    if (token.kind == TOKEN_COMMENT) {
      add_words(scratch, source, token.span, &paragraph);
      continue;
    }
    if (paragraph.count) {
      int first = markers.count;
      for (int w = 0; w < LONGEST_MARKER; w++) PUSH(scratch, paragraph, (Word){""});
      read_paragraph(arena, source, &paragraph, &markers);
      drop_blocks_without_code(&markers, first);
      for (int m = first; m < markers.count; m++) markers.items[m].starts_branch = starts_branch;
      paragraph.count = 0;
    }
    if (token.starts_line) is_directive = token_opens_directive(&token);
    if (!is_directive) starts_branch = word_is_among(token.text, ") else do");
  }
  arena_free(scratch);
  return markers;
}
