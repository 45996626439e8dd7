/* Choosing programs for a nest, and timing them. */
#ifndef LOOPGP_BENCH_FIT_MEASURE_H
#define LOOPGP_BENCH_FIT_MEASURE_H

#include "apps/research/learn/specimen.h"

/* The subject under its own compiler and flags, on a copy of `machine`. Returns NULL after a warning. */
const Specimen *open_subject(Arena *arena, const Options *options, const Machine *machine,
                             const Subject *subject, Diagnostics *diagnostics);
/* Adds timed versions that the subject lacks, in `arena`. Returns false if it cannot be timed. */
bool measure_subject(Arena *arena, const Options *options, const Machine *machine, Subject *subject,
                     Diagnostics *diagnostics);

#endif
