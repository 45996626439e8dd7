/* An outcome that was found for an edited copy of the file, told in terms of the file itself. */
#ifndef LOOPGP_DRIVER_RELOCATION_H
#define LOOPGP_DRIVER_RELOCATION_H

#include "driver/outcome.h"

typedef struct {
  const Unit *unit; /* of the file */
  const Options *options;
  Edits edits;       /* that made the copy */
  int first_message; /* of those about the copy */
} Relocation;

/* Gives the outcome its own unit and options back, and moves every place. Its edits stay those to the copy.
 */
void outcome_relocate(Outcome *outcome, const Relocation *relocation);

#endif
