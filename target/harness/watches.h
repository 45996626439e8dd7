/* What must be saved and compared to check a region where it stands. */
#ifndef LOOPGP_TARGET_HARNESS_WATCHES_H
#define LOOPGP_TARGET_HARNESS_WATCHES_H

#include "target/harness/tables.h"

/* One C statement, on one line, for where the guard has held. It calls loopgp_watch (see
   target/harness/runtime/in_place.c) for all that the region may write. Returns NULL if that has no bounds.
 */
const char *watches_statement(TableWriter *tables, const Inputs *inputs);
/* What that statement needs before it, at the start of a block. */
const char *watches_declarations(void);

#endif
