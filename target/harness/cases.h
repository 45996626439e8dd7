/* The inputs on which a rewrite is tried or timed. */
#ifndef LOOPGP_TARGET_HARNESS_CASES_H
#define LOOPGP_TARGET_HARNESS_CASES_H

#include "target/harness/sizes.h"

typedef struct {
  Case config;      /* but for its subject */
  const char *text; /* such as "n = 33, m = 1, 'a' overlapping 'b'" */
  bool has_overlap;
} Trial;

typedef LIST(Trial) Trials;

/* Empty, tiny and odd sizes, those around each tile of `nest`, some that pass `threshold`, and overlapping
   pointers. Threshold counters of 0 stand for all the work. */
Trials cases_for_verifying(Arena *arena, const Knobs *knobs, const Nest *nest, WorkThreshold threshold);
/* At the sizes that the model assumed. */
Trial case_for_timing(Arena *arena, const Knobs *knobs, int threads);

#endif
