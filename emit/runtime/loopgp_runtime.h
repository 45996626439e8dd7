/* The run-time of loopgp: what rewritten loops call. `loopgp --runtime-header` writes this file anew.

   It is C89 and C++. It includes nothing, so it fixes no feature macro and meets no declaration of yours:
   it reaches the C library under names of its own. Local names end in _ to keep clear of your macros.
   A comment with @ opens a section, and lists what that defines and, after the colon, what it needs. A
   rewritten file that does not include this header holds the sections that it uses. */
#define LOOPGP_RUNTIME_VERSION 1
#if defined LOOPGP_RUNTIME_WANTED && LOOPGP_RUNTIME_WANTED != LOOPGP_RUNTIME_VERSION
#error "another version of loopgp wrote this header: run loopgp again on the file that includes it"
#endif

#include "parts/switches.h"

#include "parts/loops.h"

#include "parts/pins.h"

#include "parts/add_up.h"

#include "parts/areas.h"

#include "parts/process.h"

#include "parts/buffers.h"

#include "parts/threads.h"

#include "parts/trials.h"

/*@ */
