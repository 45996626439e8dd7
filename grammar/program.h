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

static inline Step step_anchor(int number) { return (Step){STEP_ANCHOR, {1, {number}}}; }
static inline bool step_is_anchor(Step step) { return step.op == STEP_ANCHOR; }
static inline bool step_transforms(Step step) {
  return !step_is_anchor(step) && !operator_at(step.op)->is_move;
}
uint64_t step_hash(uint64_t hash, Step step);

/* Reads either spelling, or a mixture. Returns false after an error, located in the file "<program>". */
bool program_parse(Arena *arena, const char *text, Program *program, Diagnostics *diagnostics);
/* The flat spelling, `L2 Up Pre Distribute`; empty for the empty program. */
const char *program_print(Arena *arena, Program program);
const char *step_print(Arena *arena, Step step);

/* Runs one step, as Operator.apply does. `attempt->arguments` is set from the step. */
bool step_apply(Attempt *attempt, Step step, State *state);

typedef enum {
  STEP_ELSEWHERE, /* its segment belongs to another region */
  STEP_APPLIED,
  STEP_REFUSED
} StepStatus;

typedef struct {
  StepStatus status;
  Step solved; /* with the arguments that it ran with */
  Refusal why;
  State after;
} StepOutcome;

/* Runs the steps before the first Lk, and the segments whose Lk the nest holds. Fills one outcome for each
   step unless `outcomes` is NULL. */
const Nest *program_run(Attempt attempt, Program program, const Nest *nest, StepOutcome *outcomes);

/* A transformation that applied, with the arguments that it ran with. */
typedef struct {
  State before;
  Step step;
  const Nest *after;
} Leg;

/* The nests that a program passes through. */
typedef struct {
  const Nest *original;
  const Leg *legs;
  int count;
  Program program; /* the steps that applied, with the moves; within a search only for Fitness.program_cost */
} Route;

/* From the `count` outcomes of program_run. */
Route route_of(Arena *arena, const Nest *original, const StepOutcome *outcomes, int count);
static inline const Nest *route_end(Route route) {
  return route.count ? route.legs[route.count - 1].after : route.original;
}

#endif
