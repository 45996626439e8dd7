/* From marked blocks back to the text that they replaced. `goes` has a flag for each block. */
#ifndef LOOPGP_EMIT_TEXT_RESTORE_H
#define LOOPGP_EMIT_TEXT_RESTORE_H

#include "emit/text/blocks.h"
#include "emit/text/emit.h"

/* Given the nests that go, flags the functions and helpers that nothing uses without them. */
void restore_add_unused(const Source *source, MarkedBlocks blocks, bool *goes);
/* The edits, by position, that take those blocks out. They leave the originals' own bytes in place. With
   `keeps_lines`, a `#line` makes up for the lines that go. */
Edits restore_blocks(Arena *arena, const Source *source, MarkedBlocks blocks, const bool *goes,
                     bool keeps_lines);
/* The file with spaces for the generated code of those blocks: it means the same as the restored file, while
   everything stays where it is. */
const Source *restore_by_blanking(Arena *arena, const Source *source, MarkedBlocks blocks, const bool *goes);

#endif
