/* The text of the definitions that generated code needs before its function. */
#ifndef LOOPGP_EMIT_RUNTIME_HELPERS_H
#define LOOPGP_EMIT_RUNTIME_HELPERS_H

#include "emit/runtime/code.h"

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
