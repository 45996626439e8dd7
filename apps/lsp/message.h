/* JSON-RPC messages. Each function takes over the JSON values that it is given, except an `id`. */
#ifndef LOOPGP_APPS_LSP_MESSAGE_H
#define LOOPGP_APPS_LSP_MESSAGE_H

#include "apps/lsp/framing.h"

#include <jansson.h>

typedef enum {
  ERROR_PARSE = -32700,
  ERROR_INVALID_REQUEST = -32600,
  ERROR_METHOD_NOT_FOUND = -32601,
  ERROR_INVALID_PARAMS = -32602,
  ERROR_INTERNAL = -32603,
  ERROR_NOT_INITIALIZED = -32002,
  ERROR_CANCELLED = -32800,
  ERROR_CONTENT_MODIFIED = -32801
} ErrorCode;

/* Stands in a message's strings for each byte that is not UTF-8, and for half a surrogate pair. */
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* Returns NULL after filling `error`. */
json_t *message_parse(Frame frame, json_error_t *error);
/* Returns false if nobody reads `file` any more. */
bool message_send(int file, json_t *message);

/* A NULL `id` is written as null. */
json_t *message_result(const json_t *id, json_t *result);
json_t *message_error(const json_t *id, ErrorCode code, const char *text);
json_t *message_notification(const char *method, json_t *params);

/* A string from bytes that may not be UTF-8. */
json_t *json_from_text(const char *text);
/* The value under keys that dots separate, or NULL. */
json_t *json_at(const json_t *root, const char *path);
/* Whether `value` is this string, and whether `list` is an array that holds it. */
bool json_is_text(const json_t *value, const char *string);
bool json_lists(const json_t *list, const char *string);

#endif
