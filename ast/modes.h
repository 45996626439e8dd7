/* Flags of the compiler that change what C means. */
#ifndef LOOPGP_AST_MODES_H
#define LOOPGP_AST_MODES_H

#include <stdbool.h>

typedef struct {
  bool wraps, traps;    /* signed overflow, under -fwrapv and -ftrapv */
  bool is_freestanding; /* no library function is known */
  bool sanitizes_threads;
  bool signals_nans;
  bool ignores_openmp; /* the file's own directives are certain to be off */
  bool interposes;     /* another library may replace a global function when this one is loaded */
} CompileModes;

#endif
