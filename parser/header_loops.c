/* Finds the headers that hold loops which this file may run. */
#include "parser/convert.h"

/* A function in a header that is of no use unless other code names it. */
typedef struct {
  const char *name;
  Range words; /* from its name through its body */
  bool is_used;
} Helper;

typedef struct {
  Converter *converter;
  LIST(Helper *) all;
  Table by_name, by_word;
  LIST(Range) unread;
} Helpers;

static bool is_only_for_callers(CXCursor function) {
  return clang_Cursor_isFunctionInlined(function) || clang_getCursorLinkage(function) == CXLinkage_Internal;
}

static void note_helper(Helpers *helpers, CXCursor cursor) {
  Converter *converter = helpers->converter;
  if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor) ||
      cursor_is_from_system(cursor) || !is_only_for_callers(cursor))
    return;
  const char *name = cursor_name(converter->scratch, cursor);
  int first = preprocessed_find(converter->preprocessed, clang_getCursorLocation(cursor), name);
  if (first == NOWHERE || word_at(converter, first)->file == MAIN_FILE) return;
  int body = first;
  while (word_at(converter, body)->kind != TOKEN_END && !word_is(converter, body, "{"))
    body = word_after(converter, body);
  Helper *helper = COPY(converter->scratch, Helper, (&(Helper){name, {first, word_after(converter, body)}}));
  PUSH(converter->scratch, helpers->all, helper);
  table_put(converter->scratch, &helpers->by_name, hash_string(name), helper);
  table_put(converter->scratch, &helpers->by_word, (uint64_t)first, helper);
}

static bool starts_loop(const Converter *converter, int at) {
  return word_is(converter, at, "for") ||
         (word_is(converter, at, "while") &&
          !(word_is(converter, at + 2, "0") && word_is(converter, at + 3, ")")));
}

static void read_code(Helpers *helpers, Range code) {
  Converter *converter = helpers->converter;
  for (int at = code.first; at < code.end; at++) {
    const Helper *defined = table_get(&helpers->by_word, (uint64_t)at);
    if (defined) {
      at = defined->words.end - 1;
      continue;
    }
    const Word *word = word_at(converter, at);
    if (word->kind != TOKEN_NAME) continue;
    Header *header = converter->preprocessed->inclusions.items[word->file].header;
    if (header && starts_loop(converter, at)) header->has_loop = true;
    Helper *named = table_get(&helpers->by_name, hash_string(word->text));
    if (!named || named->is_used) continue;
    named->is_used = true;
    PUSH(converter->scratch, helpers->unread, (Range){named->words.first + 1, named->words.end});
  }
}

void find_header_loops(Converter *converter, Cursors top_level) {
  Helpers helpers = {converter};
  for (int c = 0; c < top_level.count; c++) note_helper(&helpers, top_level.items[c]);
  PUSH(converter->scratch, helpers.unread, (Range){0, converter->stream->words.count});
  for (int r = 0; r < helpers.unread.count; r++) read_code(&helpers, helpers.unread.items[r]);
  Table *unused = &((Preprocessing *)converter->notes->unit->preprocessing)->unused_functions;
  for (int h = 0; h < helpers.all.count; h++)
    if (!helpers.all.items[h]->is_used)
      table_put(converter->arena, unused, hash_string(helpers.all.items[h]->name), converter->notes->unit);
}

void note_headers_in_loop(const Converter *converter, Range loop) {
  for (int at = loop.first; at < loop.end; at++) {
    int file = word_at(converter, at)->file;
    Header *header = converter->preprocessed->inclusions.items[file].header;
    if (header && file != word_at(converter, loop.first)->file) header->has_loop = true;
  }
}

Header *main_header_of(const Converter *converter, int at) {
  Header *header = converter->preprocessed->inclusions.items[word_at(converter, at)->file].header;
  while (header && header->parent) header = (Header *)header->parent;
  return header;
}

static Span with_word(const Converter *converter, Span span, int at) {
  const Header *header = main_header_of(converter, at);
  if (!header) return span;
  Span more = header->directive;
  if (!span_exists(span)) return more;
  return (Span){more.begin < span.begin ? more.begin : span.begin, more.end > span.end ? more.end : span.end};
}

Span origin_with_includes(const Converter *converter, Range range) {
  Span span = stream_origin(converter->stream, range);
  if (range.first >= range.end || !converter->current || !converter->current->is_main) return span;
  return with_word(converter, with_word(converter, span, range.first), range.end - 1);
}
