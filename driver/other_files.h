/* Callees that other files of a project define.

   The caller's file knows such a function by a portable copy. The object that defines the function also
   defines a symbol named after that copy's hash, and the caller's guard tests a weak reference to it. So a
   rewrite whose callee has changed, or was compiled without loopgp, takes the original loops. */
#ifndef LOOPGP_DRIVER_OTHER_FILES_H
#define LOOPGP_DRIVER_OTHER_FILES_H

#include "ast/ast.h"

/* Gives the functions that the unit's loops call, and that a file in `build_directory`'s database defines,
   their portable copies as bodies. Nothing else may have seen the unit yet. */
void other_files_import(Arena *arena, const Unit *unit, const char *build_directory);
/* C to append to the unit's text, which defines the symbols of its own functions; empty if there are none. */
const char *other_files_export(Arena *arena, const Unit *unit);
/* The same for the symbols by which guards in `output` see that the unit's functions are not interposed. */
const char *other_files_aliases(Arena *arena, const Unit *unit, const char *output);

#endif
