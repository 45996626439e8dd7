#include "base/diagnostic.h"

#include "base/text.h"

void diagnose(Diagnostics *diagnostics, Severity severity, const char *path, Position position,
              const char *name, const char *format, ...) {
  Arena *arena = diagnostics->arena;
  Text text = text_new(arena);
  va_list values;
  va_start(values, format);
  text_vformat(&text, format, values);
  va_end(values);
  Diagnostic entry = {severity, path ? arena_string(arena, path) : NULL, position, name, text.bytes};
  PUSH(arena, diagnostics->list, entry);
  diagnostics->error_count += severity == SEVERITY_ERROR;
}
