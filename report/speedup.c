/* The speedup curves of a sweep, on logarithmic axes. */
#include "report/simulation.h"

#include <math.h>

enum { LEFT = 60, TOP = 20, WIDTH = 480, HEIGHT = 320, BELOW = 50, LEGEND_WIDTH = 240, LINE_HEIGHT = 18 };

static const char *const COLOURS[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

/* The ends of the axes, as powers of two. */
typedef struct {
  int cores, least, greatest;
} Axes;

static double speedup(const SimulatedRegion *region, int point) {
  return region->before.cycles / region->sweep.items[point].counts.cycles;
}
static double x_of(Axes axes, double power) { return LEFT + WIDTH * power / axes.cores; }
static double y_of(Axes axes, double power) {
  return TOP + HEIGHT * (axes.greatest - power) / (axes.greatest - axes.least);
}

static Axes find_axes(const Simulation *simulation) {
  int cores = (int)fmax(1, ceil(log2((double)simulation->outcome->options->simulation.sweep)));
  Axes axes = {cores, 0, cores};
  for (int r = 0; r < simulation->regions.count; r++)
    for (int k = 0; k < simulation->regions.items[r].sweep.count; k++) {
      double power = log2(speedup(&simulation->regions.items[r], k));
      axes.least = (int)fmin(axes.least, floor(power));
      axes.greatest = (int)fmax(axes.greatest, ceil(power));
    }
  return axes;
}

static void add_axes(Text *out, Axes axes) {
  for (int power = 0; power <= axes.cores; power++)
    text_format(out,
                "<path d='M%.1f %dv%d' stroke='#ddd'/><text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n",
                x_of(axes, power), TOP, HEIGHT, x_of(axes, power), TOP + HEIGHT + LINE_HEIGHT, exp2(power));
  for (int power = axes.least; power <= axes.greatest; power++)
    text_format(
        out,
        "<path d='M%d %.1fh%d' stroke='#ddd'/><text x='%d' y='%.1f' dy='4' text-anchor='end'>%.4g</text>\n",
        LEFT, y_of(axes, power), WIDTH, LEFT - 6, y_of(axes, power), exp2(power));
  text_format(out, "<text x='%d' y='%d' text-anchor='middle'>cores</text>\n", LEFT + WIDTH / 2,
              TOP + HEIGHT + 2 * LINE_HEIGHT);
  text_format(out,
              "<text transform='translate(14 %d) rotate(-90)' text-anchor='middle'>speedup over the "
              "original</text>\n",
              TOP + HEIGHT / 2);
  text_format(out, "<path d='M%d %.1fL%d %.1f' stroke='#777' stroke-dasharray='4'/>\n", LEFT, y_of(axes, 0),
              LEFT + WIDTH, y_of(axes, axes.cores));
  text_format(out, "<text x='%d' y='%d' fill='#777'>dashed: one for each core</text>\n",
              LEFT + WIDTH + LINE_HEIGHT, TOP + LINE_HEIGHT);
}

static void add_curve(Text *out, Axes axes, const Source *source, const SimulatedRegion *region, int number) {
  const char *colour = COLOURS[number % COUNT_OF(COLOURS)];
  Text points = text_new(out->arena);
  for (int k = 0; k < region->sweep.count; k++) {
    double x = x_of(axes, log2(region->sweep.items[k].cores)), y = y_of(axes, log2(speedup(region, k)));
    text_format(&points, "%s%.1f,%.1f", k ? " " : "", x, y);
    text_format(out, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'><title>%.2f on %d</title></circle>\n", x, y,
                colour, speedup(region, k), region->sweep.items[k].cores);
  }
  text_format(out, "<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>\n", points.bytes,
              colour);
  text_format(out, "<text x='%d' y='%d' fill='%s'>%s, line %d</text>\n", LEFT + WIDTH + LINE_HEIGHT,
              TOP + (number + 2) * LINE_HEIGHT, colour, region->function->name,
              source_position(source, region->region->span.begin).line);
}

void report_speedup_svg(Text *out, const Simulation *simulation) {
  Axes axes = find_axes(simulation);
  int height = TOP + (int)fmax(HEIGHT + BELOW, (simulation->regions.count + 2) * LINE_HEIGHT);
  text_format(out,
              "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
              "font-size='13'>\n"
              "<rect width='100%%' height='100%%' fill='white'/>\n",
              LEFT + WIDTH + LEGEND_WIDTH, height);
  add_axes(out, axes);
  for (int r = 0, curves = 0; r < simulation->regions.count; r++)
    if (simulation->regions.items[r].sweep.count)
      add_curve(out, axes, simulation->outcome->source, &simulation->regions.items[r], curves++);
  text_add(out, "</svg>\n");
}
