/* The file that --runtime-header names. */
#ifndef LOOPGP_APPS_CLI_RUNTIME_HEADER_H
#define LOOPGP_APPS_CLI_RUNTIME_HEADER_H

#include "base/diagnostic.h"
#include "base/text.h"

typedef struct {
  const Source *present; /* empty if there is no such file */
  bool is_current;       /* but for layout and comments */
} RuntimeHeader;

/* Returns false after an error, which a file that is not loopgp's is too. */
bool runtime_header_read(Arena *arena, const char *path, RuntimeHeader *header, Diagnostics *diagnostics);
/* Adds the diff that would make it current. */
void runtime_header_diff(Text *out, const RuntimeHeader *header);
/* What an `#include "..."` in the file `includer` must say to find it without -I. */
const char *runtime_header_spelling(Arena *arena, const char *path, const char *includer);

#endif
