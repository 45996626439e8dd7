/* Documents' URIs. */
#ifndef LOOPGP_APPS_LSP_URI_H
#define LOOPGP_APPS_LSP_URI_H

#include "base/arena.h"

/* The absolute path that a `file:` URI names on this machine, or NULL. */
const char *uri_path(Arena *arena, const char *uri);

#endif
