#include "ast/flow/words.h"

#include <string.h>

static bool is_word_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         (unsigned char)c >= 0x80;
}

bool words_next(const char *bytes, Span *rest, Span *word) {
  while (rest->begin < rest->end && !is_word_byte(bytes[rest->begin])) rest->begin++;
  word->begin = rest->begin;
  while (rest->begin < rest->end && is_word_byte(bytes[rest->begin])) rest->begin++;
  word->end = rest->begin;
  return word->end > word->begin;
}

bool words_in_span(const char *bytes, Span span, const char *name) {
  size_t length = strlen(name);
  if (!length) return false;
  const char *begin = bytes + span.begin, *end = bytes + span.end;
  for (const char *at = begin; at < end && (at = memmem(at, (size_t)(end - at), name, length)); at++)
    if ((at == begin || !is_word_byte(at[-1])) && (at + length == end || !is_word_byte(at[length])))
      return true;
  return false;
}

bool words_in_text(const char *text, const char *name) {
  return text && words_in_span(text, (Span){0, (uint32_t)strlen(text)}, name);
}

bool words_name_macro(const Unit *unit, Span span) {
  Arena *scratch = arena_new();
  bool is_found = false;
  for (Span word; !is_found && words_next(unit->source->bytes, &span, &word);)
    is_found = table_get(&unit->macros, hash_string(source_text(scratch, unit->source, word))) != NULL;
  arena_free(scratch);
  return is_found;
}

bool trivia_starts_in(const Unit *unit, Span span) {
  return trivia_before(unit, span.begin) != trivia_before(unit, span.end);
}

bool trivia_comment_holds(const Unit *unit, Span word) {
  int before = trivia_before(unit, word.begin);
  return before && unit->trivia[before - 1].kind == TRIVIA_COMMENT &&
         span_contains(unit->trivia[before - 1].span, word);
}
