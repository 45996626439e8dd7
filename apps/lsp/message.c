#include "apps/lsp/message.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* The code unit that `\uXXXX` at `at` stands for, or 0. */
static unsigned long escaped_unit(const char *at) {
  char digits[5] = "";
  if (at[0] != '\\' || at[1] != 'u' || strnlen(at, 6) < 6) return 0;
  memcpy(digits, at + 2, 4);
  return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtoul(digits, NULL, 16) : 0;
}

static bool is_high_surrogate(unsigned long unit) { return (unit & 0xfc00) == 0xd800; }
static bool is_low_surrogate(unsigned long unit) { return (unit & 0xfc00) == 0xdc00; }

/* Editors send what their buffers hold, Unicode or not. Each replacement takes one UTF-16 unit, as the
   original did, so positions stay right. */
static const char *repaired(Arena *arena, Frame frame) {
  const char *at = text_valid_utf8(arena, arena_substring(arena, frame.bytes, frame.length));
  Text text = text_new(arena);
  while (*at) {
    unsigned long unit = escaped_unit(at);
    bool is_pair = is_high_surrogate(unit) && is_low_surrogate(escaped_unit(at + 6));
    size_t length = is_pair ? 12 : unit ? 6 : at[0] == '\\' && at[1] ? 2 : 1;
    if (!is_pair && (is_high_surrogate(unit) || is_low_surrogate(unit)))
      text_add(&text, REPLACEMENT_CHARACTER);
    else
      text_add_bytes(&text, at, length);
    at += length;
  }
  return text.bytes;
}

json_t *message_parse(Frame frame, json_error_t *error) {
  enum { FLAGS = JSON_DECODE_ANY | JSON_ALLOW_NUL };
  json_t *message = json_loadb(frame.bytes, frame.length, FLAGS, error);
  if (message || memchr(frame.bytes, 0, frame.length)) return message;
  Arena *scratch = arena_new();
  message = json_loads(repaired(scratch, frame), FLAGS, error);
  arena_free(scratch);
  return message;
}

bool message_send(int file, json_t *message) {
  char *text = json_dumps(message, JSON_COMPACT);
  bool is_sent = text && frame_write(file, (Frame){text, strlen(text)});
  free(text);
  json_decref(message);
  return is_sent;
}

json_t *message_result(const json_t *id, json_t *result) {
  return json_pack("{ss sO? so?}", "jsonrpc", "2.0", "id", id, "result", result);
}

json_t *message_error(const json_t *id, ErrorCode code, const char *text) {
  return json_pack("{ss sO? s{si so}}", "jsonrpc", "2.0", "id", id, "error", "code", code, "message",
                   json_from_text(text));
}

json_t *message_notification(const char *method, json_t *params) {
  return json_pack("{ss ss so}", "jsonrpc", "2.0", "method", method, "params", params);
}

json_t *json_from_text(const char *text) {
  Arena *scratch = arena_new();
  json_t *string = json_string(text_valid_utf8(scratch, text));
  arena_free(scratch);
  return string;
}

json_t *json_at(const json_t *root, const char *path) {
  size_t length = strcspn(path, ".");
  json_t *value = json_object_getn(root, path, length);
  return path[length] ? json_at(value, path + length + 1) : value;
}

bool json_is_text(const json_t *value, const char *string) {
  return json_is_string(value) && json_string_length(value) == strlen(string) &&
         strcmp(json_string_value(value), string) == 0;
}

bool json_lists(const json_t *list, const char *string) {
  for (size_t k = 0; k < json_array_size(list); k++)
    if (json_is_text(json_array_get(list, k), string)) return true;
  return false;
}
