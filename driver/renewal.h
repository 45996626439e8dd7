/* Stale blocks are made anew by optimizing a copy of the file in which they are restored. */
#ifndef LOOPGP_DRIVER_RENEWAL_H
#define LOOPGP_DRIVER_RENEWAL_H

#include "driver/marked.h"

typedef struct {
  const Unit *unit; /* of the file as it was read */
  const Options *options;
  BlockChoice choice;
  Edits restoring;   /* empty if nothing is stale */
  int first_message; /* about the copy */
} Renewal;

/* Makes the copy the outcome's file. An error sets the status. */
Renewal renewal_begin(Outcome *outcome);
/* Turns all that the outcome says of the copy into what it means for the file as it was read. */
void renewal_end(Outcome *outcome, const Renewal *renewal);

#endif
