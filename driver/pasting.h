/* Loops that come from an #include are optimized in a copy of the file into which that text is pasted. */
#ifndef LOOPGP_DRIVER_PASTING_H
#define LOOPGP_DRIVER_PASTING_H

#include "driver/relocation.h"
#include "emit/text/paste.h"

typedef struct Pasting {
  Relocation relocation;
  Paste paste;
} Pasting;

/* If there is anything to paste, the outcome's source, unit and options become those of the copy. */
Pasting pasting_begin(Outcome *outcome);
/* Back to the file itself. Only text in which something has changed stays pasted. */
void pasting_end(Outcome *outcome, const Pasting *pasting);
/* Whether any of the function, in the copy, is pasted text. `pasting` may be NULL. */
bool pasting_touches(const Pasting *pasting, const Function *function);
/* The edits to the file, which is `relocation.unit`, that stand for these edits to the copy. */
Edits pasting_edits(Arena *arena, const Pasting *pasting, const Source *copy, Edits edits);

#endif
