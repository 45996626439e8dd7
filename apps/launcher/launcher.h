/* `loopgp cc`: runs a compiler's command so that its C sources come out optimized. */
#ifndef LOOPGP_APPS_LAUNCHER_LAUNCHER_H
#define LOOPGP_APPS_LAUNCHER_LAUNCHER_H

#include "base/process.h"
#include "base/text.h"
#include "driver/options.h"

/* Returns how the compiler ended, with whatever it has not printed to our streams itself. loopgp's own lines
   are added to `messages`. The options' progress callback is called only during a long search, and seldom.
   `command` must not be empty, and the caller must have no other threads. */
ProcessResult launcher_run(Arena *arena, const Options *options, Words command, Text *messages);

#endif
