/* Edits one after another, and places before and after them. Every list is by position. */
#ifndef LOOPGP_EMIT_TEXT_COMPOSE_H
#define LOOPGP_EMIT_TEXT_COMPOSE_H

#include "emit/text/emit.h"

const Source *edited_source(Arena *arena, const Source *source, Edits edits);
/* The edits to `source` that do what `first` does, and then `second` to `between`, the result of that. Edits
   that touch become one, and none is left that changes nothing. */
Edits edits_compose(Arena *arena, const Source *source, Edits first, const Source *between, Edits second);

/* Where a byte is afterwards; for one that is replaced, where its replacement ends. */
uint32_t offset_after_edits(Edits edits, uint32_t offset);
/* Where a byte was before; for a new one, where the text that it replaces starts. */
uint32_t offset_before_edits(Edits edits, uint32_t offset);
Span span_before_edits(Edits edits, Span span);
/* Whether any byte of `span`, in the result, is new or has lost its neighbour. */
bool edits_reach(Edits edits, Span span);

#endif
