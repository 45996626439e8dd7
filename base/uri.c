#include "base/uri.h"

#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool skip(const char **at, const char *prefix) {
  if (strncasecmp(*at, prefix, strlen(prefix)) != 0) return false;
  *at += strlen(prefix);
  return true;
}

const char *uri_path(Arena *arena, const char *uri) {
  if (!skip(&uri, "file:")) return NULL;
  if (skip(&uri, "//")) skip(&uri, "localhost");
  if (*uri != '/') return NULL;
  Text path = text_new(arena);
  for (; *uri && *uri != '?' && *uri != '#'; uri++) {
    char byte = *uri;
    if (byte == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2])) {
      byte = (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16);
      uri += 2;
    }
    if (!byte) return NULL;
    text_add_char(&path, byte);
  }
  return path.bytes;
}

const char *percent_encoded(Arena *arena, const char *text, const char *also_plain) {
  Text encoded = text_new(arena);
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    text_format(&encoded, (*c < 0x80 && isalnum(*c)) || strchr(also_plain, *c) ? "%c" : "%%%02X", *c);
  return encoded.bytes;
}

const char *uri_of_path(Arena *arena, const char *path) {
  return arena_format(arena, "%s%s", *path == '/' ? "file://" : "", percent_encoded(arena, path, "/-._~"));
}
