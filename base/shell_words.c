#include "base/shell_words.h"

#include "base/text.h"

#include <string.h>

static const char BLANKS[] = " \t\r\n\f\v";

/* `at` is at a backslash. */
static bool escapes(Quoting quoting, char quote, const char *at) {
  if (!quote || quoting == QUOTING_RESPONSE_FILE) return true;
  return quote == '"' && strchr("\"\\$`", at[1]);
}

bool words_split_as(Arena *arena, Quoting quoting, const char *text, Words *words) {
  char quote = 0;
  for (const char *at = text + strspn(text, BLANKS); *at; at += strspn(at, BLANKS)) {
    Text word = text_new(arena);
    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
      if (*at == '\\' && !at[1])
        quote = *at; /* never closed */
      else if (*at == '\\' && escapes(quoting, quote, at))
        text_add_char(&word, *++at);
      else if (*at == quote)
        quote = 0;
      else if (!quote && (*at == '"' || *at == '\''))
        quote = *at;
      else
        text_add_char(&word, *at);
    }
    PUSH(arena, *words, word.bytes);
  }
  return !quote;
}

void words_add(Arena *arena, Words *words, ...) {
  va_list more;
  va_start(more, words);
  for (const char *word; (word = va_arg(more, const char *));) PUSH(arena, *words, word);
  va_end(more);
}

void words_append(Arena *arena, Words *words, const char *const *more, int count) {
  for (int w = 0; w < count; w++) PUSH(arena, *words, more[w]);
}

const char *words_quote(Arena *arena, Words words) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  Text line = text_new(arena);
  for (int w = 0; w < words.count; w++) {
    const char *word = words.items[w];
    if (w) text_add_char(&line, ' ');
    if (*word && !word[strspn(word, plain)]) {
      text_add(&line, word);
      continue;
    }
    text_add_char(&line, '\'');
    for (; *word; word++) {
      if (*word == '\'') text_add(&line, "'\\'");
      text_add_char(&line, *word);
    }
    text_add_char(&line, '\'');
  }
  return line.bytes;
}
