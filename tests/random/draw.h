/* Random programs, of steps that apply. */
#ifndef LOOPGP_TESTS_RANDOM_DRAW_H
#define LOOPGP_TESTS_RANDOM_DRAW_H

#include "grammar/program.h"

#include <gsl/gsl_rng.h>

typedef struct {
  Arena *arena;
  gsl_rng *rng;
  Attempt attempt;
  LIST(Step) steps;
  State state;
  Bits possible_at_first;
} Draw;

/* Appends steps for the nest's region, and returns the nest that they give. Before each transformation it
   prints `program` and the steps so far, so that a crash can be repeated. */
const Nest *draw_steps(Draw *draw, const Nest *nest);
const char *drawn_program(const Draw *draw);

#endif
