/* Runs work in a child process, so that a crash or a runaway in libclang cannot harm the caller. */
#ifndef LOOPGP_PARSER_ISOLATE_H
#define LOOPGP_PARSER_ISOLATE_H

#include "base/arena.h"

typedef struct {
  size_t result_bytes; /* of address space, of which only the used part costs memory */
  size_t working_bytes;
  int processor_seconds;
} Allowance;

typedef enum { ISOLATE_DONE, ISOLATE_CANNOT_START, ISOLATE_TOO_SLOW, ISOLATE_DIED } IsolateStatus;

/* `work` builds its result in the arena that it is given, which both processes see at the same address and
   which lives as long as `arena`. The result may also point to whatever existed before this call. */
IsolateStatus isolate(Arena *arena, Allowance allowance,
                      const void *(*work)(Arena *shared, const void *input), const void *input,
                      const void **result);

#endif
