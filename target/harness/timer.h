/* Measuring how long a region takes, as written or in any new order, at the sizes that the model assumes. */
#ifndef LOOPGP_TARGET_HARNESS_TIMER_H
#define LOOPGP_TARGET_HARNESS_TIMER_H

#include "costmodel/fitness.h"
#include "target/harness/compiler.h"

/* May be used from several threads. Their builds overlap, but nothing of this timer's overlaps a timed run.
 */
typedef struct Timer Timer;

typedef struct {
  double seconds;      /* the least of some runs; INFINITY after a failure */
  const char *failure; /* or NULL */
  bool is_too_slow;    /* that is the failure */
} Timing;

/* Builds and times the region as written. Returns NULL after an error in the tools, such as a missing
   compiler. Its scratch folder lasts as long as `arena`. */
Timer *timer_new(Arena *arena, const CompilerOptions *options, const Region *region, int threads,
                 Diagnostics *diagnostics);
/* If this failed, so will all else. */
Timing timer_original(const Timer *timer);

typedef struct {
  const Nest *nest;
  Plan plan;
  Timing timing;
} Measurement;

/* Fills each timing, with up to `jobs` builds at once. */
void timer_measure_all(Timer *timer, Measurement *measurements, int count, int jobs);

/* Measured seconds as a fitness, with the plans that `planner` chooses. */
const Fitness *time_fitness(Arena *arena, Timer *timer, const Fitness *planner);

/* A measured gain below this may be noise. */
#define MEASURED_GAIN 1.05

#endif
