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

bool is_among(const char *word, const char *const *list) {
  while (*list && strcmp(word, *list) != 0) list++;
  return *list != NULL;
}

/* 0 unless a valid character starts here: no overlong form, no surrogate, nothing above U+10FFFF. */
static size_t utf8_length(const unsigned char *bytes) {
  unsigned lead = bytes[0];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (bytes[1] < low || bytes[1] > high) return 0;
  size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  for (size_t k = 2; k < length; k++)
    if (!is_continuation_byte((char)bytes[k])) return 0;
  return length;
}

const char *text_valid_utf8(Arena *arena, const char *bytes) {
  Text text = text_new(arena);
  while (*bytes) {
    size_t length = utf8_length((const unsigned char *)bytes);
    if (length)
      text_add_bytes(&text, bytes, length);
    else
      text_add(&text, "\xef\xbf\xbd");
    bytes += length ? length : 1;
  }
  return text.bytes;
}
