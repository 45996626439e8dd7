/* Cost against programs scored, as SVG. Costs span orders of magnitude, so their axis is logarithmic. */
#include "report/html/html.h"

#include <math.h>

enum { WIDTH = 460, HEIGHT = 230, LEFT = 58, RIGHT = 440, TOP = 12, BOTTOM = 188, TICKS = 5 };
enum { MOST_POINTS = 300 };

typedef struct {
  double low, high; /* logarithms */
  double evaluations;
} Axes;

static bool is_drawn(double cost) { return isfinite(cost) && cost > 0; }

static void include_cost(Axes *axes, double cost) {
  if (!is_drawn(cost)) return;
  axes->low = fmin(axes->low, log(cost));
  axes->high = fmax(axes->high, log(cost));
}

static Axes axes_for(const RegionOutcome *region) {
  Axes axes = {INFINITY, -INFINITY, 1};
  include_cost(&axes, region->cost_before);
  for (int g = 0; g < region->history.count; g++) {
    include_cost(&axes, region->history.items[g].best_cost);
    include_cost(&axes, region->history.items[g].mean_cost);
    axes.evaluations = fmax(axes.evaluations, (double)region->history.items[g].evaluations);
  }
  if (axes.low > axes.high) axes.low = axes.high = 0;
  double margin = fmax(0.06 * (axes.high - axes.low), 0.03);
  return (Axes){axes.low - margin, axes.high + margin, axes.evaluations};
}

static double x_of(const Axes *axes, double evaluations) {
  return LEFT + (RIGHT - LEFT) * evaluations / axes->evaluations;
}

static double y_of(const Axes *axes, double cost) {
  return BOTTOM - (BOTTOM - TOP) * (log(cost) - axes->low) / (axes->high - axes->low);
}

/* The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that reaches `value`. */
static double round_up(double value) {
  double power = pow(10, floor(log10(value))), digit = value / power;
  return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

/* Ticks are round numbers: evenly spaced over a narrow range, and else by factors. */
static double tick_after(const Axes *axes, double cost) {
  if (axes->high - axes->low > log(12)) return round_up(cost * exp((axes->high - axes->low) / (2 * TICKS)));
  double step = round_up((exp(axes->high) - exp(axes->low)) / TICKS);
  return step * (floor(cost / step + 1e-6) + 1);
}

static void add_axes(Text *out, Arena *scratch, const Axes *axes) {
  for (double cost = exp(axes->low); log(cost = tick_after(axes, cost)) < axes->high;) {
    double y = y_of(axes, cost);
    text_format(out, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y, RIGHT);
    text_format(out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>", LEFT - 6, y + 4,
                html_amount(scratch, cost));
  }
  text_format(out, "<path class=\"axis\" d=\"M%d %dV%dH%d\"/>", LEFT, TOP, BOTTOM, RIGHT);
  double step = fmax(1, round_up(axes->evaluations / TICKS));
  for (int t = 0; t * step <= axes->evaluations; t++)
    text_format(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.0f</text>", x_of(axes, t * step),
                BOTTOM + 17, t * step);
  text_format(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">programs scored</text>",
              (LEFT + RIGHT) / 2, HEIGHT - 5);
}

/* Both series start from the empty program. */
static void add_series(Text *out, const Axes *axes, const RegionOutcome *region, bool is_best) {
  text_format(out, "<polyline class=\"%s\" points=\"", is_best ? "best" : "mean");
  if (is_drawn(region->cost_before)) text_format(out, "%d,%.1f", LEFT, y_of(axes, region->cost_before));
  int count = region->history.count, stride = count / MOST_POINTS + 1;
  for (int g = (count - 1) % stride; g < count; g += stride) {
    const Generation *generation = &region->history.items[g];
    double cost = is_best ? generation->best_cost : generation->mean_cost;
    if (is_drawn(cost))
      text_format(out, " %.1f,%.1f", x_of(axes, (double)generation->evaluations), y_of(axes, cost));
  }
  text_add(out, "\"/>");
}

void html_curve(Text *out, Arena *scratch, const RegionOutcome *region) {
  Axes axes = axes_for(region);
  text_format(
      out,
      "<svg class=\"curve\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"The best cost goes from %s "
      "to %s\">",
      WIDTH, HEIGHT, html_amount(scratch, region->cost_before),
      html_amount(scratch, region->history.items[region->history.count - 1].best_cost));
  add_axes(out, scratch, &axes);
  add_series(out, &axes, region, false);
  add_series(out, &axes, region, true);
  text_format(out,
              "</svg>\n<p class=\"legend\"><span class=\"best\">best</span><span class=\"mean\">mean</span>"
              "%s in %d generation%s, on a log scale</p>\n",
              region->cost_unit, region->history.count, region->history.count == 1 ? "" : "s");
}
