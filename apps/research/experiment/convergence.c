/* One file's convergence as SVG: for each variant, the median and the quartiles over the seeds of the best
   cost so far. Costs are relative to the empty program's, so that all models fit on one scale. */
#include "apps/research/experiment/experiment.h"

#include "apps/research/statistics.h"
#include "report/plot.h"
#include "report/sheet.h"

#include <math.h>

enum { POINTS = 81 };

typedef LIST(const json_t *) Regions;

static Regions regions_of(Arena *arena, const ExperimentRun *run) {
  Regions all = {0};
  const json_t *functions = json_object_get(run_report(run), "functions");
  for (size_t f = 0; f < json_array_size(functions); f++) {
    const json_t *regions = json_object_get(json_array_get(functions, f), "regions");
    for (size_t r = 0; r < json_array_size(regions); r++) PUSH(arena, all, json_array_get(regions, r));
  }
  return all;
}

static double best_after(const json_t *region, double evaluations) {
  if (evaluations >= row_number(region, "evaluations")) return row_number(region, "cost_after");
  const json_t *history = json_object_get(region, "history");
  double cost = row_number(region, "cost_before");
  for (size_t k = 0; row_number(json_array_get(history, k), "evaluations") <= evaluations; k++)
    cost = row_number(json_array_get(history, k), "best_cost");
  return cost;
}

static double relative_cost(Regions regions, double evaluations) {
  double before = 0, best = 0;
  for (int k = 0; k < regions.count; k++) {
    before += row_number(regions.items[k], "cost_before");
    best += best_after(regions.items[k], evaluations);
  }
  return best / before;
}

static Series curve_of(Arena *arena, const char *name, const Regions *runs, int count,
                       double most_evaluations) {
  Series series = {name, SERIES_BAND};
  double *values = NEW_ARRAY(arena, double, count);
  for (int point = 0; point < POINTS; point++) {
    double evaluations = most_evaluations * point / (POINTS - 1);
    Sample sample = {values, 0};
    for (int k = 0; k < count; k++) {
      double value = relative_cost(runs[k], evaluations);
      if (isfinite(value) && value > 0) values[sample.count++] = value;
    }
    PUSH(arena, series.points,
         (PlotPoint){evaluations, sample_median(sample), sample_quantile(sample, 0.25),
                     sample_quantile(sample, 0.75)});
  }
  return series;
}

void plot_convergence(Text *out, const Experiment *experiment, int file) {
  Arena *arena = arena_new();
  int variants = experiment->variants.count, seeds = experiment->seeds.count;
  Regions *runs = NEW_ARRAY(arena, Regions, variants * seeds);
  double most = 1;
  for (int k = 0; k < variants * seeds; k++) {
    runs[k] = regions_of(arena, &experiment->runs.items[experiment_cell(experiment, file, 0) + k]);
    for (int r = 0; r < runs[k].count; r++) most = fmax(most, row_number(runs[k].items[r], "evaluations"));
  }
  Plot plot = {
      arena_format(arena, "%s: median and quartiles over the seeds", experiment->files.items[file].name),
      {"evaluations in each region", AXIS_FROM_ZERO},
      {"best cost / empty program's (logarithmic)", AXIS_LOGARITHMIC}};
  for (int v = 0; v < variants; v++)
    PUSH(arena, plot.series,
         curve_of(arena, experiment->variants.items[v].name, runs + v * seeds, seeds, most));
  plot_svg(out, arena, &plot);
  arena_free(arena);
}
