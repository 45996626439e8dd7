#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_CAPACITY = 32 };

Text text_new(Arena *arena) { return (Text){arena, arena_alloc(arena, FIRST_CAPACITY), 0, FIRST_CAPACITY}; }

static void reserve(Text *text, size_t more) {
  if (text->length + more < text->capacity) return;
  text->capacity = 2 * text->length + more + 1;
  text->bytes = memcpy(arena_alloc(text->arena, text->capacity), text->bytes, text->length);
}

void text_add_bytes(Text *text, const char *bytes, size_t length) {
  reserve(text, length);
  if (length) memcpy(text->bytes + text->length, bytes, length);
  text_truncate(text, text->length + length);
}

void text_add(Text *text, const char *string) { text_add_bytes(text, string, strlen(string)); }

void text_add_char(Text *text, char c) { text_add_bytes(text, &c, 1); }

void text_vformat(Text *text, const char *format, va_list values) {
  va_list again;
  va_copy(again, values);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  if (length <= 0) return;
  reserve(text, (size_t)length);
  vsnprintf(text->bytes + text->length, (size_t)length + 1, format, values);
  text->length += (size_t)length;
}

void text_format(Text *text, const char *format, ...) {
  va_list values;
  va_start(values, format);
  text_vformat(text, format, values);
  va_end(values);
}

void text_truncate(Text *text, size_t length) {
  text->length = length;
  text->bytes[length] = '\0';
}

bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }
