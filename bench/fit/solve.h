/* The weights that best explain the samples. */
#ifndef LOOPGP_BENCH_FIT_SOLVE_H
#define LOOPGP_BENCH_FIT_SOLVE_H

#include "apps/research/learn/specimen.h"
#include "bench/fit/table.h"

typedef struct {
  const Version *version; /* NULL for the nest as written */
  const Nest *nest;
  Plan plan;
  double measured; /* the logarithm of its cycles */
} Observation;

/* A subject's times; the first is as written. */
typedef struct {
  const Subject *subject;
  const Machine *machine;
  LIST(Observation) observations;
} Series;

typedef LIST(Series) AllSeries;

/* Leaves out, with a warning, the versions whose programs no longer give the nest that was timed. */
void series_add(AllSeries *all, const Options *options, const Samples *samples, Diagnostics *diagnostics);
/* Fills the logarithm of each observation's predicted cycles. */
void series_predict(const Series *series, const AllWeights *weights, double *predicted);
/* Starts from the priors, and stays near them where the samples tell little. */
AllWeights fit_weights(AllSeries all);
AllWeights prior_weights(void);

#endif
