/* Lets a project's directives see gcc where libclang says that it is clang, and GNU C 4.2.

   The system's headers cannot be told the same, for they would use what libclang lacks. So libclang gets
   copies of the project's files in which these macros have other names of the same length. */
#ifndef LOOPGP_PARSER_COMPILERS_H
#define LOOPGP_PARSER_COMPILERS_H

#include "parser/cursor.h"
#include "parser/flags.h"

typedef LIST(struct CXUnsavedFile) UnsavedFiles;

/* Takes out -fgnuc-version=, whose value goes to `*gcc_version`: a recent one by default, and NULL for clang.
 */
Arguments compilers_take_version(Arena *arena, Arguments arguments, const char **gcc_version);
/* Adds the macros of -fopenmp, unless the flags define or undefine _OPENMP. */
Arguments compilers_with_openmp(Arena *arena, Arguments arguments, const char *gcc_version);
/* The copies of those files of `translation` that ask for the compiler's name or version, in the order of
   inclusion. */
UnsavedFiles compilers_respelled_files(Arena *arena, CXTranslationUnit translation);
/* Defines the other names. */
Arguments compilers_as_gcc(Arena *arena, Arguments arguments, const char *gcc_version);
/* The name as the user wrote it. */
const char *compilers_true_name(const char *name);

#endif
