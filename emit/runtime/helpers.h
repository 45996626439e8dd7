/* The text of the definitions that generated code needs before its function. */
#ifndef LOOPGP_EMIT_RUNTIME_HELPERS_H
#define LOOPGP_EMIT_RUNTIME_HELPERS_H

#include "emit/runtime/code.h"

#ifndef LOOPGP_EMIT_RUNTIME_HELPER_H /* until code.h includes helper.h */
#define HELPER_FAST ((Helper)15)
#define HELPER_PAYS ((Helper)16)
#define HELPER_THREADS ((Helper)17)
#define HELPER_JOIN ((Helper)18)
#define HELPER_ALLOCATE_MORE ((Helper)19)
#define HELPER_DISJOINT ((Helper)20)
#define HELPER_RESTRICT ((Helper)21)
#define HELPER_OUTLINED ((Helper)22)
#endif

/* Every name that a helper defines starts with this. */
#define HELPER_PREFIX "loopgp_"

const char *helper_name(Arena *arena, const Unit *unit, Helper helper);
/* The set of helpers in a block from an earlier run; empty for any other trivia. */
uint64_t helpers_defined_by(Arena *arena, const Unit *unit, const Trivia *trivia);
/* The set `helpers` and all that they need in turn. */
uint64_t helpers_closure(uint64_t helpers);
/* Adds their definitions, which are valid C89, need no header under gcc and clang, and may be repeated. */
void helpers_define(Code *code, uint64_t helpers);

#endif
