/* Conveniences over libclang's cursors and strings. */
#ifndef LOOPGP_PARSER_CURSOR_H
#define LOOPGP_PARSER_CURSOR_H

#include "base/arena.h"

#include <clang-c/Index.h>
#include <stdbool.h>
#include <stdint.h>

typedef LIST(CXCursor) Cursors;

/* Copies the string and disposes of it. */
char *string_take(Arena *arena, CXString string);
char *cursor_name(Arena *arena, CXCursor cursor);
Cursors cursor_children(Arena *arena, CXCursor cursor);
/* The same for all declarations of one thing. */
uint64_t cursor_identity(CXCursor declaration);
bool cursor_is_from_system(CXCursor cursor);
bool cursor_integer_value(CXCursor expression, int64_t *value);

#endif
