/* The run-time, emit/runtime/loopgp_runtime.h, as text for a file: whole, or the sections that it uses. */
#ifndef LOOPGP_EMIT_RUNTIME_HELPERS_H
#define LOOPGP_EMIT_RUNTIME_HELPERS_H

#include "ast/ast.h"
#include "emit/runtime/helper.h"

/* Every name that a helper defines starts with this, or with the same in capitals. */
#define HELPER_PREFIX "loopgp_"
/* How the header starts, in every version. */
#define RUNTIME_HEADER_START "/* The run-time of loopgp:"

/* What --runtime-header writes. */
const char *runtime_header_text(void);

/* Its name in this file: the usual one, with a number if the file has another use for that. */
const char *helper_name(Arena *arena, const Unit *unit, Helper helper);
/* Whether the trivia is a block of helpers from an earlier run, of any version. */
bool is_helper_block(const Unit *unit, const Trivia *trivia);
/* The set of helpers whose names stand in a piece of the file. */
uint64_t helpers_named_in(Arena *arena, const Unit *unit, Span span);
/* Lines that define the set `helpers`, with a tab for each level of nesting. With a `header` they include
   that, unless the file has other uses for its names. */
const char *helpers_text(Arena *arena, const Unit *unit, uint64_t helpers, const char *header);

#endif
