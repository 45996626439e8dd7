/* Cost against programs scored. Costs span orders of magnitude, so their axis is logarithmic. */
#include "report/html/html.h"

#include "report/plot.h"

enum { MOST_POINTS = 300 };

/* Both series start from the empty program. */
static Series series_of(Arena *arena, const RegionOutcome *region, bool is_best) {
  Series series = {.name = is_best ? "best" : "mean"};
  PUSH(arena, series.points, (PlotPoint){0, region->cost_before});
  int count = region->history.count, stride = count / MOST_POINTS + 1;
  for (int g = (count - 1) % stride; g < count; g += stride) {
    const Generation *generation = &region->history.items[g];
    PUSH(arena, series.points,
         (PlotPoint){(double)generation->evaluations,
                     is_best ? generation->best_cost : generation->mean_cost});
  }
  return series;
}

void html_curve(Text *out, Arena *scratch, const RegionOutcome *region) {
  int generations = region->history.count;
  Plot plot = {.title = arena_format(scratch, "The best cost goes from %.3g to %.3g", region->cost_before,
                                     region->history.items[generations - 1].best_cost),
               .x = {arena_format(scratch, "programs scored, in %d generation%s", generations,
                                  generations == 1 ? "" : "s"),
                     AXIS_FROM_ZERO},
               .y = {arena_format(scratch, "%s, on a log scale", region->cost_unit), AXIS_LOGARITHMIC},
               .is_embedded = true};
  PUSH(scratch, plot.series, series_of(scratch, region, false));
  PUSH(scratch, plot.series, series_of(scratch, region, true));
  plot_svg(out, scratch, &plot);
}
