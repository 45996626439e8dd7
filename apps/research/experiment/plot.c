/* One file's convergence as SVG: for each variant, the median and the quartiles over the seeds of the best
   cost so far. Costs are relative to the empty program's, so that all models fit on one scale. */
#include "apps/research/experiment/experiment.h"

#include "apps/research/sheet.h"
#include "apps/research/statistics.h"
#include "report/html/html.h"

#include <math.h>
#include <string.h>

enum { POINTS = 81, TICKS = 5 };
enum { LEFT = 70, TOP = 40, WIDTH = 560, HEIGHT = 300, BELOW = 64, LEGEND_LINE = 18 };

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

typedef struct {
  double low[POINTS], median[POINTS], high[POINTS]; /* NAN without runs */
} Curve;

typedef struct {
  double evaluations; /* at the right edge */
  double least, greatest;
} Scale;

static Curve curve_of(Arena *arena, const Regions *runs, int count, double evaluations) {
  Curve curve;
  double *values = NEW_ARRAY(arena, double, count);
  for (int point = 0; point < POINTS; point++) {
    Sample sample = {values, 0};
    for (int k = 0; k < count; k++) {
      double value = relative_cost(runs[k], evaluations * point / (POINTS - 1));
      if (isfinite(value) && value > 0) values[sample.count++] = value;
    }
    curve.low[point] = sample_quantile(sample, 0.25);
    curve.median[point] = sample_median(sample);
    curve.high[point] = sample_quantile(sample, 0.75);
  }
  return curve;
}

static double height_of(const Scale *scale, double value) {
  return TOP + HEIGHT * log(scale->greatest / value) / log(scale->greatest / scale->least);
}

static void add_label(Text *out, double x, double y, const char *anchor, const char *text) {
  text_format(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
  text_add(out, html_escape(out->arena, text));
  text_add(out, "</text>\n");
}

static void add_axes(Text *out, Arena *arena, const Scale *scale) {
  int digits = scale->greatest / scale->least < 1.1 ? 4 : 2;
  for (int k = 0; k < TICKS; k++) {
    double share = (double)k / (TICKS - 1), x = LEFT + WIDTH * share, y = TOP + HEIGHT * share;
    double value = scale->greatest * pow(scale->least / scale->greatest, share);
    text_format(out, "<path d=\"M%d %.1fh%dM%.1f %dv%d\" stroke=\"#ddd\"/>\n", LEFT, y, WIDTH, x, TOP,
                HEIGHT);
    add_label(out, LEFT - 6, y + 4, "end", arena_format(arena, "%.*g", digits, value));
    add_label(out, x, TOP + HEIGHT + 16, "middle", arena_format(arena, "%g", scale->evaluations * share));
  }
  add_label(out, LEFT + WIDTH / 2.0, TOP + HEIGHT + 36, "middle", "evaluations in each region");
  text_add(out, "<g transform=\"rotate(-90)\">");
  add_label(out, -(TOP + HEIGHT / 2.0), 16, "middle", "best cost / empty program's (logarithmic)");
  text_add(out, "</g>\n");
}

static void add_points(Text *out, const Scale *scale, const double *values, bool backwards) {
  for (int k = 0; k < POINTS; k++) {
    int point = backwards ? POINTS - 1 - k : k;
    if (!isnan(values[point]))
      text_format(out, "%.1f,%.1f ", LEFT + (double)WIDTH * point / (POINTS - 1),
                  height_of(scale, values[point]));
  }
}

static void add_curve(Text *out, Arena *arena, const Scale *scale, const Curve *curve, int index,
                      const char *name) {
  /* Told apart also by the colour-blind. */
  static const char *const COLOURS[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                        "#e69f00", "#56b4e9", "#000"};
  const char *colour = COLOURS[index % COUNT_OF(COLOURS)];
  const char *stroke =
      arena_format(arena, "fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"6 %d\"", colour,
                   3 * (index / COUNT_OF(COLOURS)));
  text_format(out, "<polygon fill=\"%s\" opacity=\"0.12\" points=\"", colour);
  add_points(out, scale, curve->high, false);
  add_points(out, scale, curve->low, true);
  text_format(out, "\"/>\n<polyline %s points=\"", stroke);
  add_points(out, scale, curve->median, false);
  int y = TOP + HEIGHT + BELOW + LEGEND_LINE * index;
  text_format(out, "\"/>\n<path %s d=\"M%d %dh28\"/>\n", stroke, LEFT, y - 4);
  add_label(out, LEFT + 36, y, "start", name);
}

/* A round number, which the ticks divide. */
static double right_edge(const Regions *runs, int count) {
  double most = TICKS - 1;
  for (int k = 0; k < count; k++)
    for (int r = 0; r < runs[k].count; r++) most = fmax(most, row_number(runs[k].items[r], "evaluations"));
  double step = (TICKS - 1) * fmax(1, pow(10, floor(log10(most)) - 2) * 5);
  return step * ceil(most / step);
}

void plot_convergence(Text *out, const Experiment *experiment, int file) {
  Arena *arena = arena_new();
  int variants = experiment->variants.count, seeds = experiment->seeds.count;
  Regions *runs = NEW_ARRAY(arena, Regions, variants * seeds);
  for (int k = 0; k < variants * seeds; k++)
    runs[k] = regions_of(arena, &experiment->runs.items[experiment_cell(experiment, file, 0) + k]);
  Scale scale = {right_edge(runs, variants * seeds), 0.99, 1};
  Curve *curves = NEW_ARRAY(arena, Curve, variants);
  for (int v = 0; v < variants; v++) {
    curves[v] = curve_of(arena, runs + v * seeds, seeds, scale.evaluations);
    for (int point = 0; point < POINTS; point++) {
      scale.least = fmin(scale.least, curves[v].low[point]);
      scale.greatest = fmax(scale.greatest, curves[v].high[point]);
    }
  }
  text_format(
      out,
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" "
      "font-size=\"12\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
      LEFT + WIDTH + 30, TOP + HEIGHT + BELOW + LEGEND_LINE * variants);
  add_label(
      out, LEFT, TOP - 16, "start",
      arena_format(arena, "%s: median and quartiles over the seeds", experiment->files.items[file].name));
  add_axes(out, arena, &scale);
  for (int v = 0; v < variants; v++)
    add_curve(out, arena, &scale, &curves[v], v, experiment->variants.items[v].name);
  text_add(out, "</svg>\n");
  arena_free(arena);
}
