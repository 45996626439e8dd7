/* A compiler's flags, cut down to what libclang needs to see the same code. */
#ifndef LOOPGP_PARSER_FLAGS_H
#define LOOPGP_PARSER_FLAGS_H

#include "parser/parser.h"

typedef LIST(const char *) Arguments;

/* Splits at blanks, with the quotes and backslashes of a shell. */
Arguments arguments_split(Arena *arena, const char *command);
/* Reads response files, and joins -D and -U to their values. Returns false after an error. */
bool arguments_for_clang(Arena *arena, CompileFlags flags, Arguments *arguments, Diagnostics *diagnostics);
/* Drops the flags that clang may not know although gcc does, such as a new -march. */
Arguments arguments_without_tuning(Arena *arena, Arguments arguments);
/* Adds the folder of gcc's own headers, such as quadmath.h, as the last to be searched. */
Arguments arguments_with_gcc_headers(Arena *arena, Arguments arguments);
/* Whether the last word on this macro is -U. */
bool arguments_undefine(Arguments arguments, const char *macro);

#endif
