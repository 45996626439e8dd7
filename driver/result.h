/* The beginning and the end of an Outcome. */
#ifndef LOOPGP_DRIVER_RESULT_H
#define LOOPGP_DRIVER_RESULT_H

#include "driver/outcome.h"

Outcome *outcome_new(const Options *options);
/* Applies the edits, or after a failure drops all but the messages, and fills the public lists. */
Outcome *outcome_finish(Outcome *outcome);

#endif
