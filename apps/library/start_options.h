/* The files that --start-from takes. */
#ifndef LOOPGP_APPS_LIBRARY_START_OPTIONS_H
#define LOOPGP_APPS_LIBRARY_START_OPTIONS_H

#include "base/text.h"
#include "gp/start.h"

/* Adds the programs of a list, a table, a report or a checkpoint. Returns NULL, or what is wrong. */
const char *starts_read(Arena *arena, Arena *scratch, Starts *starts, const Text *file);

#endif
