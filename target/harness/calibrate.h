/* Measures a machine by compiling and running a probe. */
#ifndef LOOPGP_TARGET_HARNESS_CALIBRATE_H
#define LOOPGP_TARGET_HARNESS_CALIBRATE_H

#include "costmodel/machine.h"
#include "target/harness/compiler.h"

/* Replaces the rates and latencies of `machine`, whose cores, caches and vectors say what to measure. Returns
   false after an error, and then leaves `machine` alone. */
bool calibrate(Arena *arena, const Compiler *compiler, Machine *machine, Diagnostics *diagnostics);

#endif
