/* The program language: a chain of moves and transformations. */
#ifndef LOOPGP_GRAMMAR_PROGRAM_H
#define LOOPGP_GRAMMAR_PROGRAM_H

#include "base/diagnostic.h"
#include "loopir/ops/operator.h"

enum { STEP_ANCHOR = -1 };

typedef struct {
  int op; /* an operator's index, or STEP_ANCHOR for Lk with k as its one argument */
  Arguments arguments;
} Step;

typedef struct {
  const Step *steps;
  int count;
} Program;

/* Reads either spelling. Returns false after an error. */
bool program_parse(Arena *arena, const char *text, Program *program, Diagnostics *diagnostics);
/* The flat spelling, `L2 Up Pre Distribute`; empty for the empty program. */
const char *program_print(Arena *arena, Program program);

/* Runs one step, as Operator.apply does. `attempt->arguments` is set from the step. */
bool step_apply(Attempt *attempt, Step step, State *state);

#endif
