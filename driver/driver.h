/* The pipeline's stages, for callers inside loopgp that need more than include/loopgp.h. */
#ifndef LOOPGP_DRIVER_DRIVER_H
#define LOOPGP_DRIVER_DRIVER_H

#include "driver/parse.h"
#include "driver/settings.h"

/* As loopgp_optimize_file, but the file is called `name`, and `path` may be "-". */
Outcome *optimize_named_file(const Options *options, const char *path, const char *name);
Outcome *optimize_buffer(const Options *options, const char *path, const char *bytes, size_t length);
/* The same for a file that is already parsed. `unit` must outlive the result. */
Outcome *optimize_unit(const Options *options, const Unit *unit);
#endif
