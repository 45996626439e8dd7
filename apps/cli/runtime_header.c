#include "apps/cli/runtime_header.h"

#include "base/file.h"
#include "base/limits.h"
#include "emit/runtime/helpers.h"
#include "emit/text/fingerprint.h"
#include "report/report.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

bool runtime_header_read(Arena *arena, const char *path, RuntimeHeader *header, Diagnostics *diagnostics) {
  Text text = text_new(arena);
  if (access(path, F_OK) == 0 && !file_read(path, LIMIT_SOURCE_BYTES, &text, diagnostics)) return false;
  if (text.length && !starts_with(text.bytes, RUNTIME_HEADER_START)) {
    diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "foreign-header",
             "loopgp did not write this file; give --runtime-header another name");
    return false;
  }
  header->present = source_new(arena, path, text.bytes, text.length);
  header->is_current = fingerprint_tokens(lexer_split(arena, text.bytes), 0) ==
                       fingerprint_tokens(lexer_split(arena, runtime_header_text()), 0);
  return true;
}

void runtime_header_diff(Text *out, const RuntimeHeader *header) {
  const char *text = runtime_header_text();
  Outcome change = {out->arena, .source = header->present, .text = text, .length = strlen(text)};
  PUSH(out->arena, change.public_edits, (LoopgpEdit){0, header->present->length, text});
  report_diff(out, &change);
}

/* Absolute, and with a slash at its end; NULL if it does not exist. */
static const char *real_folder(Arena *arena, const char *path) {
  char real[PATH_MAX];
  if (!realpath(arena_format(arena, "%.*s.", (int)(file_name(path) - path), path), real)) return NULL;
  return arena_format(arena, "%s%s", real, real[1] ? "/" : "");
}

const char *runtime_header_spelling(Arena *arena, const char *path, const char *includer) {
  const char *from = real_folder(arena, includer), *to = real_folder(arena, path);
  if (!from || !to) return path;
  size_t common = 0;
  for (size_t at = 0; from[at] && from[at] == to[at]; at++)
    if (from[at] == '/') common = at + 1;
  Text text = text_new(arena);
  for (const char *at = from + common; *at; at++)
    if (*at == '/') text_add(&text, "../");
  text_format(&text, "%s%s", to + common, file_name(path));
  return text.bytes;
}
