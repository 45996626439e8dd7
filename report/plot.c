#include "report/plot.h"

#include "report/markup.h"

#include <math.h>

enum { LEFT = 76, RIGHT_MARGIN = 24, LINE_HEIGHT = 18, TICKS = 5, MOST_TICKS = 64 };

/* Told apart also by the colour-blind. */
static const char *const COLOURS[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000"};

/* An axis with its ends, as values and in pixels. */
typedef struct {
  AxisScale scale;
  double low, high;
  double from, to;
} Ruler;

typedef struct {
  Text *out;
  Arena *scratch;
  const Plot *plot;
  Ruler x, y;
} Canvas;

static bool has_place(const Ruler *ruler, double value) {
  bool has_zero = ruler->scale == AXIS_FROM_ZERO || ruler->scale == AXIS_ZERO_THEN_LOGARITHMIC;
  return isfinite(value) && (value > 0 || (value == 0 && has_zero));
}

static bool is_drawn(const Canvas *canvas, double x, double y) {
  return has_place(&canvas->x, x) && has_place(&canvas->y, y);
}

static double pixel_of(const Ruler *ruler, double value) {
  double share = ruler->scale == AXIS_FROM_ZERO
                     ? value / ruler->high
                     : log(fmax(1, value / ruler->low)) / log(ruler->high / ruler->low);
  return ruler->from + (ruler->to - ruler->from) * share;
}

static void include_value(Ruler *ruler, double value) {
  if (!has_place(ruler, value) || value == 0) return;
  ruler->low = fmin(ruler->low, value);
  ruler->high = fmax(ruler->high, value);
}

static void settle_ends(Ruler *ruler) {
  if (ruler->low > ruler->high) ruler->low = ruler->high = 1;
  if (ruler->scale == AXIS_FROM_ZERO) {
    ruler->low = 0;
    ruler->high = fmax(1, ruler->high);
  } else if (ruler->scale == AXIS_POWERS_OF_TWO) {
    ruler->low = exp2(floor(log2(ruler->low)));
    ruler->high = fmax(2 * ruler->low, exp2(ceil(log2(ruler->high))));
  } else if (ruler->scale == AXIS_ZERO_THEN_LOGARITHMIC) {
    ruler->low = pow(10, floor(log10(ruler->low)) - 1);
    ruler->high = pow(10, ceil(log10(ruler->high)));
  } else {
    double margin = fmax(pow(ruler->high / ruler->low, 0.06), 1.03);
    ruler->low /= margin;
    ruler->high *= margin;
  }
}

static void fit_rulers(Canvas *canvas) {
  for (int s = 0; s < canvas->plot->series.count; s++) {
    const Series *series = &canvas->plot->series.items[s];
    for (int p = 0; p < series->points.count; p++) {
      const PlotPoint *point = &series->points.items[p];
      if (!is_drawn(canvas, point->x, point->y)) continue;
      include_value(&canvas->x, point->x);
      include_value(&canvas->y, point->y);
      if (series->kind != SERIES_BAND) continue;
      include_value(&canvas->y, point->low);
      include_value(&canvas->y, point->high);
    }
  }
  settle_ends(&canvas->x);
  settle_ends(&canvas->y);
}

/* The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that reaches `value`. */
static double round_up(double value) {
  double power = pow(10, floor(log10(value))), digit = value / power;
  if (digit <= 1) return power;
  if (digit <= 2) return 2 * power;
  return (digit <= 5 ? 5 : 10) * power;
}

/* The first tick from `value` on. Over a narrow range, even a logarithmic axis has evenly spaced numbers. */
static double tick_from(const Ruler *ruler, double value) {
  double ratio = ruler->scale == AXIS_FROM_ZERO ? 1 : ruler->high / ruler->low;
  if (ruler->scale == AXIS_POWERS_OF_TWO) return exp2(ceil(log2(value)));
  if (ratio > 1000 || ruler->scale == AXIS_ZERO_THEN_LOGARITHMIC) {
    double decades = ceil(log10(ratio) / (2 * TICKS));
    return pow(10, decades * ceil(log10(value) / decades));
  }
  if (ratio > 8) return round_up(value);
  double step = round_up((ruler->high - ruler->low) / (TICKS + 1));
  if (ruler->scale == AXIS_FROM_ZERO) step = fmax(1, step);
  return step * ceil(value / step);
}

static int find_ticks(const Ruler *ruler, double ticks[MOST_TICKS]) {
  int count = 0;
  bool breaks = ruler->scale == AXIS_ZERO_THEN_LOGARITHMIC;
  if (breaks) ticks[count++] = 0;
  for (double tick = tick_from(ruler, breaks ? 2 * ruler->low : ruler->low);
       tick <= ruler->high && count < MOST_TICKS; tick = tick_from(ruler, tick > 0 ? tick * (1 + 1e-6) : 0.5))
    ticks[count++] = tick;
  return count;
}

static const char *tick_label(Arena *arena, const Ruler *ruler, double tick) {
  bool is_plain = ruler->scale == AXIS_POWERS_OF_TWO || (ruler->high >= 0.01 && ruler->high < 1e5);
  return is_plain ? arena_format(arena, "%g", tick) : html_amount(arena, tick);
}

static void add_label(const Canvas *canvas, double x, double y, const char *anchor, const char *markup) {
  text_format(canvas->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor,
              markup);
}

static void add_axes(const Canvas *canvas) {
  const Ruler *x = &canvas->x, *y = &canvas->y;
  Arena *scratch = canvas->scratch;
  Text grid = text_new(scratch);
  double ticks[MOST_TICKS];
  for (int t = 0, count = find_ticks(x, ticks); t < count; t++) {
    text_format(&grid, "M%.1f %.0fV%.0f", pixel_of(x, ticks[t]), y->from, y->to);
    add_label(canvas, pixel_of(x, ticks[t]), y->from + LINE_HEIGHT, "middle",
              tick_label(scratch, x, ticks[t]));
  }
  for (int t = 0, count = find_ticks(y, ticks); t < count; t++) {
    text_format(&grid, "M%.0f %.1fH%.0f", x->from, pixel_of(y, ticks[t]), x->to);
    add_label(canvas, x->from - 6, pixel_of(y, ticks[t]) + 4, "end", tick_label(scratch, y, ticks[t]));
  }
  text_format(canvas->out, "<path class=\"grid\" stroke=\"#ddd\" d=\"%s\"/>\n", grid.bytes);
  text_format(canvas->out,
              "<path class=\"axis\" fill=\"none\" stroke=\"#777\" d=\"M%.0f %.0fV%.0fH%.0f\"/>\n", x->from,
              y->to, y->from, x->to);
  add_label(canvas, (x->from + x->to) / 2, y->from + 2 * LINE_HEIGHT, "middle",
            html_escape(scratch, canvas->plot->x.title));
  text_add(canvas->out, "<g transform=\"rotate(-90)\">");
  add_label(canvas, -(y->from + y->to) / 2, 16, "middle", html_escape(scratch, canvas->plot->y.title));
  text_add(canvas->out, "</g>\n");
}

static void add_point(Text *points, const Canvas *canvas, double x, double y) {
  if (!is_drawn(canvas, x, y)) return;
  text_format(points, "%s%.1f,%.1f", points->length ? " " : "", pixel_of(&canvas->x, x),
              pixel_of(&canvas->y, y));
}

static void add_band(const Canvas *canvas, const Series *series, const char *colour) {
  const PlotPoint *points = series->points.items;
  Text outline = text_new(canvas->scratch);
  for (int p = 0; p < series->points.count; p++) add_point(&outline, canvas, points[p].x, points[p].high);
  for (int p = series->points.count - 1; p >= 0; p--) add_point(&outline, canvas, points[p].x, points[p].low);
  text_format(canvas->out, "<polygon fill=\"%s\" opacity=\"0.12\" points=\"%s\"/>\n", colour, outline.bytes);
}

static void add_dots(const Canvas *canvas, const Series *series, const char *colour) {
  for (int p = 0; p < series->points.count; p++) {
    const PlotPoint *point = &series->points.items[p];
    if (!is_drawn(canvas, point->x, point->y)) continue;
    text_format(canvas->out,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"><title>%.3g at %g</title></circle>\n",
                pixel_of(&canvas->x, point->x), pixel_of(&canvas->y, point->y), colour, point->y, point->x);
  }
}

static void add_scatter(const Canvas *canvas, const Series *series, const char *colour, double key) {
  const char *radius = series->kind == SERIES_CLOUD ? "1.5" : "4";
  text_format(canvas->out, "<g fill=\"%s\">\n", series->kind == SERIES_CLOUD ? "#bbb" : colour);
  for (int p = 0; p < series->points.count; p++) {
    const PlotPoint *point = &series->points.items[p];
    if (!is_drawn(canvas, point->x, point->y)) continue;
    text_format(canvas->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%s\">", pixel_of(&canvas->x, point->x),
                pixel_of(&canvas->y, point->y), radius);
    if (series->kind == SERIES_SCATTER && point->label)
      text_format(canvas->out, "<title>%s</title>", html_escape(canvas->scratch, point->label));
    text_add(canvas->out, "</circle>\n");
  }
  text_format(canvas->out, "<circle cx=\"%d\" cy=\"%.0f\" r=\"%s\"/>\n</g>\n", LEFT + 14, key - 4, radius);
}

/* Once the colours run out, they come again with wider gaps in the line. */
static void add_series(const Canvas *canvas, int index) {
  const Series *series = &canvas->plot->series.items[index];
  bool is_guide = series->kind == SERIES_GUIDE;
  const char *colour = is_guide ? "#777" : COLOURS[index % COUNT_OF(COLOURS)];
  const char *name = html_escape(canvas->scratch, series->name);
  double key = canvas->y.from + LINE_HEIGHT * (3 + index);
  if (series->kind == SERIES_SCATTER || series->kind == SERIES_CLOUD) {
    add_scatter(canvas, series, colour, key);
    add_label(canvas, LEFT + 36, key, "start", name);
    return;
  }
  Text stroke = text_new(canvas->scratch), line = text_new(canvas->scratch);
  text_format(&stroke, "fill=\"none\" stroke=\"%s\" stroke-width=\"%d\" stroke-dasharray=\"6 %d\"", colour,
              is_guide ? 1 : 2, is_guide ? 4 : 3 * (index / COUNT_OF(COLOURS)));
  if (canvas->plot->is_embedded) text_format(&stroke, " class=\"series %s\"", name);
  if (series->kind == SERIES_BAND) add_band(canvas, series, colour);
  if (series->kind == SERIES_DOTS) add_dots(canvas, series, colour);
  for (int p = 0; p < series->points.count; p++)
    add_point(&line, canvas, series->points.items[p].x, series->points.items[p].y);
  text_format(canvas->out, "<%s%s\" %s/>\n", is_guide ? "path d=\"M" : "polyline points=\"", line.bytes,
              stroke.bytes);
  text_format(canvas->out, "<path d=\"M%d %.0fh28\" %s/>\n", LEFT, key - 4, stroke.bytes);
  add_label(canvas, LEFT + 36, key, "start", name);
}

typedef struct {
  int width, top, bottom, height;
} Frame;

static Frame frame_for(const Plot *plot) {
  Frame frame = plot->is_embedded ? (Frame){460, 12, 192} : (Frame){660, 40, 340};
  frame.height = frame.bottom + LINE_HEIGHT * (2 + plot->series.count) + 10;
  return frame;
}

void plot_svg(Text *out, Arena *scratch, const Plot *plot) {
  Frame frame = frame_for(plot);
  int width = frame.width, top = frame.top, bottom = frame.bottom, height = frame.height;
  Canvas canvas = {out, scratch, plot,
                   .x = {plot->x.scale, INFINITY, -INFINITY, .from = LEFT, .to = width - RIGHT_MARGIN},
                   .y = {plot->y.scale, INFINITY, -INFINITY, .from = bottom, .to = top}};
  fit_rulers(&canvas);
  const char *title = html_escape(scratch, plot->title);
  text_format(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\" ", width, height, title);
  if (plot->is_embedded) {
    text_add(out, "class=\"curve\">\n");
  } else {
    text_format(out,
                "xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" "
                "font-size=\"12\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                width, height);
    add_label(&canvas, LEFT, top - 16, "start", title);
  }
  add_axes(&canvas);
  for (int s = 0; s < plot->series.count; s++) add_series(&canvas, s);
  text_add(out, "</svg>\n");
}

void plot_grid_svg(Text *out, Arena *scratch, const Plot *plots, int count, int columns) {
  Frame cell = frame_for(plots);
  text_format(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\">\n",
              cell.width * columns, cell.height * ((count + columns - 1) / columns));
  for (int k = 0; k < count; k++) {
    text_format(out, "<g transform=\"translate(%d %d)\">\n", k % columns * cell.width,
                k / columns * cell.height);
    plot_svg(out, scratch, &plots[k]);
    text_add(out, "</g>\n");
  }
  text_add(out, "</svg>\n");
}
