/* Measured times of programs on nests, and the JSON file that keeps them. It holds sources and programs, and
   no traits, so that it outlives any one way of counting. */
#ifndef LOOPGP_APPS_RESEARCH_LEARN_SAMPLES_H
#define LOOPGP_APPS_RESEARCH_LEARN_SAMPLES_H

#include "costmodel/machine.h"
#include "driver/options.h"

typedef struct {
  const char *program;
  double seconds;
  const char *plan; /* the lanes and threads that it was timed with, or NULL; see bench/fit/plans.h */
} Version;

/* The dearest region of one function. */
typedef struct {
  const char *path, *text, *function;
  Strings flags, sizes; /* the compiler's; as --param takes them */
  double seconds;       /* as written; 0 before it is measured */
  LIST(Version) versions;
  const char *cc; /* the compiler that it was timed with, or NULL if that was not recorded */
} Subject;

typedef struct {
  Arena *arena;
  Machine machine; /* that they were measured on */
  LIST(Subject) subjects;
} Samples;

/* These return false after an error. */
bool samples_parse(Samples *samples, const char *path, const char *json, size_t length,
                   Diagnostics *diagnostics);
/* A file that does not exist yet leaves `samples` as they are. */
bool samples_load(Samples *samples, const char *path, Diagnostics *diagnostics);
bool samples_save(const Samples *samples, const char *path, Diagnostics *diagnostics);

/* The entry with the same source, function, compiler, flags and sizes, or NULL. */
const Subject *samples_find(const Samples *samples, const Subject *subject);

#endif
