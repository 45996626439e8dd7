/* How generated text sits in the file: indentation, comments and line numbers. */
#ifndef LOOPGP_EMIT_TEXT_INDENTATION_H
#define LOOPGP_EMIT_TEXT_INDENTATION_H

#include "ast/print_lines.h"
#include "emit/runtime/markers.h"

/* For text that goes where `offset` is, within `around`, whose lines show the file's habits. */
Indentation indentation_at(Arena *arena, const Unit *unit, Span around, uint32_t offset);
/* Where the line starts if only white space (or a byte-order mark) stands before `offset`, else -1. */
int64_t blank_line_start(const Source *source, uint32_t offset);
/* `words` as a comment on one line, which only `is_closed` lets other text follow. */
const char *comment_line(Arena *arena, const Unit *unit, const char *words, bool is_closed);
/* The number that the compiler gives to this place's line, after any `#line` before it. */
int presumed_line(const Source *source, uint32_t offset);

/* The length of the line at `line` with its line end, within `end`. */
size_t line_length(const char *line, const char *end);
/* Whether white space may be put before this line of `text`, which ends at `end`. The answer is the same
   afterwards. */
bool line_may_move(const char *text, const char *line, const char *end);
/* Where `inset` goes in a line: tabs first and spaces last, so that all lines move by the same width. */
size_t inset_position(const char *line, const char *inset);
/* Raw strings hold their line starts, so a text with one never moves. */
bool text_may_move(const char *text, const char *end);

#endif
