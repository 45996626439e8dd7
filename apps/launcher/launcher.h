/* `loopgp cc`: runs a compiler's command so that its C sources come out optimized. */
#ifndef LOOPGP_APPS_LAUNCHER_LAUNCHER_H
#define LOOPGP_APPS_LAUNCHER_LAUNCHER_H

#include "base/process.h"
#include "base/text.h"
#include "driver/options.h"

/* The compiler prints to our streams; loopgp's own lines are added to `messages`. Returns how the compiler
   ended. `command` must not be empty, and the caller must have no other threads. */
ProcessResult launcher_run(Arena *arena, const Options *options, Words command, Text *messages);

#endif
