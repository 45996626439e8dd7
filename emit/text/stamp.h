/* Whether a marked block still is what loopgp wrote, for the code that it was written for. A `unit` here has
   the originals in place of its blocks, as driver/parse.h makes it. */
#ifndef LOOPGP_EMIT_TEXT_STAMP_H
#define LOOPGP_EMIT_TEXT_STAMP_H

#include "emit/text/blocks.h"
#include "emit/text/emit.h"

/* Raise it when fingerprints change, or when code that older versions wrote must be made anew. */
enum { STAMP_VERSION = 2 };

typedef enum {
  BLOCK_FRESH,
  BLOCK_NOT_COMPILED, /* `#if` leaves it out, so only its own text is known to be unchanged */
  BLOCK_NEW_ORIGINAL,
  BLOCK_NEW_CONTEXT,
  BLOCK_OF_OTHER_VERSION, /* stale, and an edit to it cannot be seen */
  BLOCK_EDITED,
  BLOCK_DAMAGED
} BlockState;

static inline bool state_is_stale(BlockState state) {
  return state == BLOCK_NEW_ORIGINAL || state == BLOCK_NEW_CONTEXT || state == BLOCK_OF_OTHER_VERSION;
}

/* Of one, or of each, of `blocks`, which are those of `source`. Without a `unit`, no context counts as new.
 */
BlockState block_state(const Source *source, MarkedBlocks blocks, int index, const Unit *unit);
const BlockState *block_states(Arena *arena, const Source *source, MarkedBlocks blocks, const Unit *unit);
/* Whether a block was edited, or the function that holds its fast path. */
bool block_has_edit(MarkedBlocks blocks, const BlockState *states, int index);
/* A sentence for a message, and the message's stable name; NULL for a fresh block. */
const char *block_describe(Arena *arena, const MarkedBlock *block, BlockState state);
const char *block_state_name(BlockState state);

/* `edits` to the unit's source, with a stamp on each block that they write or change. */
Edits edits_with_stamps(Arena *arena, const Unit *unit, Edits edits);

#endif
