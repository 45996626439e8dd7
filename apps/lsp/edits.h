/* The driver's edits, cut down to what differs, so that marks and the cursor stay where they can. */
#ifndef LOOPGP_APPS_LSP_EDITS_H
#define LOOPGP_APPS_LSP_EDITS_H

#include "emit/text/emit.h"

/* In order, and with the same effect. None starts or ends inside a character or a CRLF. */
Edits edits_minimize(Arena *arena, const Source *source, Edits edits);

#endif
