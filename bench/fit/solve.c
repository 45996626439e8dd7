/* Least squares on logarithms, by Levenberg-Marquardt. */
#include "bench/fit/solve.h"

#include "bench/fit/measure.h"
#include "bench/fit/plans.h"
#include "costmodel/appraisal.h"

#include <gsl/gsl_multifit_nlinear.h>
#include <math.h>

enum { ITERATIONS = 8, RESIDUALS_OF_SERIES = 2 /* beside those of its versions */ };
/* The weights of the other terms, against an error of a version among those of its nest. */
static const double LEVEL_WEIGHT = 0.35, REGRET_WEIGHT = 2, PULL = 1.6;
/* Predictions this close, in their logarithms, are about as likely to win. */
static const double TIE = 0.08;
/* Errors beyond this are faults of the counts, which no weight should bend to. */
static const double OUTLIER = 0.25;
/* The model has kinks, which a fine difference would follow. */
static const double DIFFERENCE = 0.05;

static Series series_new(Arena *arena, const Specimen *specimen, const Subject *subject) {
  Series series = {subject, specimen->machine};
  double hertz = specimen->machine->gigahertz * 1e9;
  PUSH(arena, series.observations,
       (Observation){.nest = specimen->details.original, .measured = log(subject->seconds * hertz)});
  for (int k = 0; k < subject->versions.count; k++) {
    const Version *version = &subject->versions.items[k];
    Observation observation = {version, .measured = log(version->seconds * hertz)};
    Replay run;
    if (!version->plan || !specimen_replay(specimen, version->program, &run) ||
        !plan_parse(version->plan, run.nest, &observation.plan))
      continue;
    observation.nest = run.nest;
    if (isfinite(machine_cycles_of_plan(arena, series.machine, run.nest, &observation.plan)))
      PUSH(arena, series.observations, observation);
  }
  return series;
}

void series_add(AllSeries *all, const Options *options, const Samples *samples, Diagnostics *diagnostics) {
  for (int k = 0; k < samples->subjects.count; k++) {
    const Subject *subject = &samples->subjects.items[k];
    const Specimen *specimen =
        subject->cc ? open_subject(samples->arena, options, &samples->machine, subject, diagnostics) : NULL;
    if (!specimen) continue;
    Series series = series_new(samples->arena, specimen, subject);
    int stale = subject->versions.count + 1 - series.observations.count;
    if (stale)
      diagnose(diagnostics, SEVERITY_WARNING, subject->path, (Position){0}, "stale-samples",
               "%d programs no longer apply, and are left out", stale);
    if (series.observations.count > 1) PUSH(samples->arena, *all, series);
  }
}

void series_predict(const Series *series, const AllWeights *weights, double *predicted) {
  Machine machine = *series->machine;
  machine.weights = &weights->of[machine.compiler.family];
  Arena *scratch = arena_new();
  const Fitness *fitness = machine_fitness(scratch, &machine);
  for (int k = 0; k < series->observations.count; k++) {
    const Observation *one = &series->observations.items[k];
    predicted[k] = log(one->version ? machine_cycles_of_plan(scratch, &machine, one->nest, &one->plan)
                                    : fitness->serial_cost(fitness, scratch, one->nest));
  }
  arena_free(scratch);
}

/* Each unknown is the logarithm of a weight over its prior. */
static AllWeights weights_at(const gsl_vector *x) {
  AllWeights weights = weights_built_in();
  for (int u = 0; u < unknown_count(); u++)
    weights_set(&weights, unknown_at(u), unknown_at(u)->prior * exp(x ? gsl_vector_get(x, (size_t)u) : 0));
  return weights;
}

AllWeights prior_weights(void) { return weights_at(NULL); }

/* Its square grows like that of `error` near 0, and only like `error` itself far out. */
static double softened(double error) {
  return copysign(OUTLIER * sqrt(2 * (hypot(1, error / OUTLIER) - 1)), error);
}

/* How much slower than the fastest version the model's favourites run, smoothed so that it has slopes. */
static double regret(const Series *series, const double *predicted) {
  double fastest = INFINITY, least = INFINITY, chances = 0, sum = 0;
  for (int k = 0; k < series->observations.count; k++) {
    fastest = fmin(fastest, series->observations.items[k].measured);
    least = fmin(least, predicted[k]);
  }
  for (int k = 0; k < series->observations.count; k++) {
    double chance = exp((least - predicted[k]) / TIE);
    chances += chance;
    sum += chance * (series->observations.items[k].measured - fastest);
  }
  return sum / chances;
}

/* What counts most is the ranking of a nest's fast versions, and the gain over the original. */
static void series_residuals(const Series *series, const AllWeights *weights, double *residuals) {
  int count = series->observations.count;
  const Observation *observations = series->observations.items;
  double level = 0, fastest = INFINITY;
  series_predict(series, weights, residuals);
  residuals[count + 1] = REGRET_WEIGHT * softened(regret(series, residuals));
  for (int k = 0; k < count; k++) {
    residuals[k] -= observations[k].measured;
    level += residuals[k] / count;
    fastest = fmin(fastest, observations[k].measured);
  }
  for (int k = 0; k < count; k++) {
    double importance =
        observations[k].version ? fmax(0.5, exp((fastest - observations[k].measured) / 3)) : 1.3;
    residuals[k] = importance * softened(residuals[k] - level);
  }
  residuals[count] = LEVEL_WEIGHT * sqrt(count) * softened(level);
}

/* Only the series of `family` are worked out again, unless that is -1. */
static void fill_residuals(const AllSeries *all, const gsl_vector *x, int family, double *residuals) {
  AllWeights weights = weights_at(x);
  for (const Series *series = all->items; series < all->items + all->count; series++) {
    if (family < 0 || (int)series->machine->compiler.family == family)
      series_residuals(series, &weights, residuals);
    residuals += series->observations.count + RESIDUALS_OF_SERIES;
  }
  for (int u = 0; u < unknown_count(); u++) residuals[u] = PULL * gsl_vector_get(x, (size_t)u);
}

static int residuals_at(const gsl_vector *x, void *all, gsl_vector *residuals) {
  fill_residuals(all, x, -1, residuals->data);
  return GSL_SUCCESS;
}

static int slopes_at(const gsl_vector *x, void *all, gsl_matrix *slopes) {
  gsl_vector *here = gsl_vector_alloc(slopes->size1), *there = gsl_vector_alloc(slopes->size1),
             *moved = gsl_vector_alloc(x->size);
  fill_residuals(all, x, -1, here->data);
  for (size_t u = 0; u < x->size; u++) {
    gsl_vector_memcpy(moved, x);
    gsl_vector_set(moved, u, gsl_vector_get(x, u) - DIFFERENCE);
    gsl_vector_memcpy(there, here);
    fill_residuals(all, moved, unknown_at((int)u)->family, there->data);
    gsl_vector_sub(there, here);
    gsl_vector_scale(there, -1 / DIFFERENCE);
    gsl_matrix_set_col(slopes, u, there);
  }
  gsl_vector_free(here);
  gsl_vector_free(there);
  gsl_vector_free(moved);
  return GSL_SUCCESS;
}

AllWeights fit_weights(AllSeries all) {
  size_t unknowns = (size_t)unknown_count(), residuals = unknowns;
  for (int k = 0; k < all.count; k++)
    residuals += (size_t)all.items[k].observations.count + RESIDUALS_OF_SERIES;
  gsl_multifit_nlinear_parameters how = gsl_multifit_nlinear_default_parameters();
  how.scale = gsl_multifit_nlinear_scale_levenberg;
  gsl_multifit_nlinear_fdf problem = {
      .f = residuals_at, .df = slopes_at, .n = residuals, .p = unknowns, .params = &all};
  gsl_multifit_nlinear_workspace *solver =
      gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &how, residuals, unknowns);
  gsl_vector *start = gsl_vector_calloc(unknowns);
  gsl_multifit_nlinear_init(start, &problem, solver);
  for (int k = 0; k < ITERATIONS && gsl_multifit_nlinear_iterate(solver) == GSL_SUCCESS; k++) continue;
  AllWeights weights = weights_at(gsl_multifit_nlinear_position(solver));
  gsl_vector_free(start);
  gsl_multifit_nlinear_free(solver);
  return weights;
}
