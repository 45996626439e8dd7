/* C text to trees. The only part of loopgp that sees libclang. */
#ifndef LOOPGP_PARSER_PARSER_H
#define LOOPGP_PARSER_PARSER_H

#include "ast/ast.h"
#include "base/diagnostic.h"
#include "base/shell_words.h"

typedef struct {
  const char *const *flags; /* a compiler's, of gcc or clang; those that do not affect parsing are dropped */
  int flag_count;
  const char *directory; /* that relative paths in the flags start from, or NULL */
  const char *target;    /* that the name of the compiler gives, or NULL */
  const char *compiler;  /* its name in a compilation database, or NULL */
  bool ignores_openmp;   /* as in CompileModes */
} CompileFlags;

/* Parses `source` as C, whatever its name and whether or not it is on disk. Returns NULL after at least one
   error: a file with errors is never rewritten. The result holds nothing of libclang's. */
const Unit *parse_unit(Arena *arena, const Source *source, CompileFlags flags, Diagnostics *diagnostics);

/* Looks `path` up in `build_directory`/compile_commands.json. Returns false after an error. */
bool compile_flags_from_database(Arena *arena, const char *build_directory, const char *path,
                                 CompileFlags *flags, Diagnostics *diagnostics);
/* The `.c` files that it lists, each once and in the order of their paths; none after an error. */
Words files_in_database(Arena *arena, const char *build_directory, Diagnostics *diagnostics);

#endif
