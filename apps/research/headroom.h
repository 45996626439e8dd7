/* How much is left to gain in each region of a file, and whether evolution finds more of it than chance. */
#ifndef LOOPGP_APPS_RESEARCH_HEADROOM_H
#define LOOPGP_APPS_RESEARCH_HEADROOM_H

#include "base/text.h"
#include "driver/outcome.h"

#include <jansson.h>

/* Returns the file's outcome under the empty program. If its status is LOOPGP_OK, `*document` is what
   docs/research/experiments.md describes, and lives as long as the outcome. */
Outcome *headroom_measure(const Options *options, const char *path, json_t **document);
void headroom_write_text(Text *out, const json_t *document);

#endif
