/* Parsing with the flags of a run. */
#ifndef LOOPGP_DRIVER_PARSE_H
#define LOOPGP_DRIVER_PARSE_H

#include "driver/outcome.h"

/* Parses a version of the outcome's file. Returns NULL after an error, and sets the status. */
const Unit *driver_parse(Outcome *outcome, const Source *source);

#endif
