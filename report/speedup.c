/* The speedup curves of a sweep, on logarithmic axes. */
#include "report/simulation.h"

#include "report/plot.h"

static Series curve_of(Arena *arena, const Source *source, const SimulatedRegion *region) {
  Series series = {arena_format(arena, "%s, line %d", region->function->name,
                                source_position(source, region->region->span.begin).line),
                   SERIES_DOTS};
  for (int k = 0; k < region->sweep.count; k++)
    PUSH(arena, series.points,
         (PlotPoint){region->sweep.items[k].cores,
                     region->before.cycles / region->sweep.items[k].counts.cycles});
  return series;
}

void report_speedup_svg(Text *out, const Simulation *simulation) {
  Arena *arena = arena_new();
  Plot plot = {
      "Simulated scaling", {"cores", AXIS_POWERS_OF_TWO}, {"speedup over the original", AXIS_POWERS_OF_TWO}};
  for (int r = 0; r < simulation->regions.count; r++)
    if (simulation->regions.items[r].sweep.count)
      PUSH(arena, plot.series, curve_of(arena, simulation->outcome->source, &simulation->regions.items[r]));
  double cores = (double)simulation->outcome->options->simulation.sweep;
  Series ideal = {"one for each core", SERIES_GUIDE};
  PUSH(arena, ideal.points, (PlotPoint){1, 1});
  PUSH(arena, ideal.points, (PlotPoint){cores, cores});
  PUSH(arena, plot.series, ideal);
  plot_svg(out, arena, &plot);
  arena_free(arena);
}
