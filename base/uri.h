/* Between paths and URIs. */
#ifndef LOOPGP_BASE_URI_H
#define LOOPGP_BASE_URI_H

#include "base/arena.h"

/* The absolute path that a `file:` URI names on this machine, or NULL. */
const char *uri_path(Arena *arena, const char *uri);
/* A relative path gives a relative reference. */
const char *uri_of_path(Arena *arena, const char *path);
/* With %XX for each byte but ASCII letters, digits and `also_plain`. */
const char *percent_encoded(Arena *arena, const char *text, const char *also_plain);

#endif
