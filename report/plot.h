/* Line charts and scatter plots as SVG. The axes take their ends from the points, and have round ticks. */
#ifndef LOOPGP_REPORT_PLOT_H
#define LOOPGP_REPORT_PLOT_H

#include "base/text.h"

typedef enum {
  AXIS_FROM_ZERO,
  AXIS_LOGARITHMIC,
  AXIS_POWERS_OF_TWO,
  AXIS_ZERO_THEN_LOGARITHMIC /* zero stands a decade before the least power of ten */
} AxisScale;

typedef struct {
  const char *title;
  AxisScale scale; /* AXIS_FROM_ZERO is for counts: its ticks are whole numbers */
} PlotAxis;

/* One that its axes have no place for, such as NAN or the logarithm of zero, is left out. */
typedef struct {
  double x, y;
  double low, high;  /* for SERIES_BAND */
  const char *label; /* for SERIES_SCATTER, under the pointer */
} PlotPoint;

typedef enum {
  SERIES_LINE,
  SERIES_BAND,    /* a line within a shaded range */
  SERIES_DOTS,    /* a line with a dot at each point */
  SERIES_GUIDE,   /* a grey dashed line to compare with */
  SERIES_SCATTER, /* only dots */
  SERIES_CLOUD    /* small grey dots to compare with */
} SeriesKind;

typedef struct {
  const char *name; /* in the legend, and as the class of its line in an embedded plot */
  SeriesKind kind;
  LIST(PlotPoint) points;
} Series;

typedef struct {
  const char *title;
  PlotAxis x, y;
  LIST(Series) series;
  /* For an HTML page: smaller, of class "curve", with no background, and with the title as a label only. */
  bool is_embedded;
} Plot;

/* Escapes all names and titles. */
void plot_svg(Text *out, Arena *scratch, const Plot *plot);
/* Several that are not embedded, as one picture, row by row. */
void plot_grid_svg(Text *out, Arena *scratch, const Plot *plots, int count, int columns);

#endif
