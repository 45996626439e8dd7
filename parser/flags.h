/* A compiler's flags, cut down to what libclang needs to see the same code. */
#ifndef LOOPGP_PARSER_FLAGS_H
#define LOOPGP_PARSER_FLAGS_H

#include "base/shell_words.h"
#include "parser/parser.h"

typedef Words Arguments;

/* Both return false after an error. */
/* All flags in the order in which they take effect, with response files, -Wp, and the like opened. */
bool arguments_flatten(Arena *arena, CompileFlags flags, Arguments *arguments, Diagnostics *diagnostics);
/* Each flag is joined to its value. */
bool arguments_for_clang(Arena *arena, CompileFlags flags, Arguments *arguments, Diagnostics *diagnostics);

/* Drops the flags that clang may not know although gcc does, such as a new -march. */
Arguments arguments_without_tuning(Arena *arena, Arguments arguments);
/* Adds the folder of gcc's own headers, such as quadmath.h, as the last to be searched. */
Arguments arguments_with_gcc_headers(Arena *arena, Arguments arguments);
/* Whether the last word on this macro is -U. */
bool arguments_undefine(Arguments arguments, const char *macro);

#endif
