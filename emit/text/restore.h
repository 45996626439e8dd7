/* From marked blocks back to the text that they replaced. */
#ifndef LOOPGP_EMIT_TEXT_RESTORE_H
#define LOOPGP_EMIT_TEXT_RESTORE_H

#include "emit/text/emit.h"

/* The edits, by position, that restore each rewritten nest touching these lines (all if both are 0), and that
   remove the blocks of helpers which no other nest needs. It reads only the text, so the file need not
   compile. A block whose layout was damaged stays, and is counted in `damaged` unless that is NULL. */
Edits restore_edits(Arena *arena, const Source *source, int first_line, int last_line, int *damaged);

#endif
