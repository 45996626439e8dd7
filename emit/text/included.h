/* The block that stands for an #include whose loops were rewritten.

       // loopgp begin: included text
       #if LOOPGP_FAST
       A COPY OF THAT TEXT, WITH ITS REWRITES
       #else
       // loopgp original
       #include "NAME"
       #endif
       // loopgp end

   The original is the whole nest where the #include stands inside that. */
#ifndef LOOPGP_EMIT_TEXT_INCLUDED_H
#define LOOPGP_EMIT_TEXT_INCLUDED_H

#include "emit/text/emit.h"

/* `edit` replaces text with an #include by the rewritten copy. */
Edit included_block(Arena *arena, const Unit *unit, Edit edit, bool line_directives);

#endif
