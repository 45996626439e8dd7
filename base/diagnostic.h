/* Located messages, collected as data. Only cli/ prints them. */
#ifndef LOOPGP_BASE_DIAGNOSTIC_H
#define LOOPGP_BASE_DIAGNOSTIC_H

#include "base/source.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
  Severity severity;
  const char *path;  /* NULL where the message is about no file */
  Position position; /* zero where it is about no line */
  const char *name;  /* stable, in kebab case */
  const char *text;
} Diagnostic;

typedef struct {
  Arena *arena;
  LIST(Diagnostic) list;
  int error_count;
} Diagnostics;

void diagnose(Diagnostics *diagnostics, Severity severity, const char *path, Position position,
              const char *name, const char *format, ...) __attribute__((format(printf, 6, 7)));

#endif
