/* A subject as numbers for the networks. */
#ifndef LOOPGP_APPS_RESEARCH_LEARN_LESSON_H
#define LOOPGP_APPS_RESEARCH_LEARN_LESSON_H

#include "apps/research/learn/specimen.h"
#include "costmodel/learned/predict.h"

/* One version. Its times are logarithms of a multiple of the original's. */
typedef struct {
  const Stride *strides;
  int count;
  const Traits *counted; /* after each stride; only for a version that was not timed */
  double correction_input[CORRECTION_INPUTS];
  double measured_time, machine_time;
  const char *program;
} Example;

typedef struct {
  const Subject *subject;
  Traits as_written, placed;
  double correction_input[CORRECTION_INPUTS];
  LIST(Example) examples;
} Lesson;

typedef LIST(Lesson) Lessons;

/* Leaves out the versions that no longer replay. */
Lesson lesson_new(Arena *arena, const Weights *weights, const Specimen *specimen, const Subject *subject);

#endif
