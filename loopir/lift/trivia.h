/* The directives and markers that limit where a region may lie. */
#ifndef LOOPGP_LOOPIR_LIFT_TRIVIA_H
#define LOOPGP_LOOPIR_LIFT_TRIVIA_H

#include "ast/ast.h"
#include "ast/refusal.h"

/* Fills `why` if something other than code, comments and hints lies in `span`. */
bool span_is_plain(Arena *arena, const Unit *unit, Span span, Refusal *why);
/* For code that is only read, in which `loopgp off` and the blocks of earlier runs do not matter. */
bool span_has_directive(const Unit *unit, Span span);
/* Fills `why` if `span` begins in one of the `closed` parts of the file, which are in order. */
bool span_is_open(Arena *arena, const Unit *unit, const Trivia *const *closed, int count, Span span,
                  Refusal *why);
/* Moves `span->begin` before the loop's hint pragmas, and any #if around just those; false if another pragma
 * may apply to it. */
bool span_take_pragmas(Arena *arena, const Unit *unit, Span *span, Refusal *why);
/* Does what span_is_plain and span_take_pragmas do, for a loop that takes `count` OpenMP directives along. */
bool span_take_directives(Arena *arena, const Unit *unit, Span *span, int count, Refusal *why);

#endif
