/* Identifiers in C text, for what the trees do not show: types, directives, and code that -D switches off. */
#ifndef LOOPGP_AST_FLOW_WORDS_H
#define LOOPGP_AST_FLOW_WORDS_H

#include "ast/trivia.h"

/* Finds the next run of letters, digits and underscores in `*rest`, and moves `*rest` past it. */
bool words_next(const char *bytes, Span *rest, Span *word);
/* Whether `name` stands there as a whole word, even if only in a comment or a string. */
bool words_in_span(const char *bytes, Span span, const char *name);
bool words_in_text(const char *text, const char *name);
bool words_name_macro(const Unit *unit, Span span);

/* Whether a comment or a directive starts there. */
bool trivia_starts_in(const Unit *unit, Span span);
bool trivia_comment_holds(const Unit *unit, Span word);

#endif
