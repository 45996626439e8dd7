/* A growing string in an arena, always terminated by a zero byte. */
#ifndef LOOPGP_BASE_TEXT_H
#define LOOPGP_BASE_TEXT_H

#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>

typedef struct {
  Arena *arena;
  char *bytes;
  size_t length, capacity;
} Text;

Text text_new(Arena *arena);
void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add_char(Text *text, char c);
void text_format(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vformat(Text *text, const char *format, va_list values) __attribute__((format(printf, 2, 0)));
void text_truncate(Text *text, size_t length);

bool starts_with(const char *text, const char *prefix);
/* `list` ends in NULL. */
bool is_among(const char *word, const char *const *list);

/* As gcc and clang take identifiers, in any locale. */
static inline bool is_identifier_byte(char byte) {
  bool is_letter = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte & 0x80);
  return is_letter || (byte >= '0' && byte <= '9') || byte == '_' || byte == '$';
}
static inline bool is_continuation_byte(char byte) { return ((unsigned char)byte & 0xc0) == 0x80; }
/* `bytes` with U+FFFD for each byte that is not part of valid UTF-8. */
const char *text_valid_utf8(Arena *arena, const char *bytes);

#endif
