/* The parts of the HTML report. Whatever comes from the input goes through html_escape. */
#ifndef LOOPGP_REPORT_HTML_HTML_H
#define LOOPGP_REPORT_HTML_HTML_H

#include "report/markup.h"
#include "report/report.h"

/* A region that has a section of its own. */
typedef struct {
  Arena *scratch;
  const Outcome *file;
  const FunctionOutcome *function;
  const RegionOutcome *region;
} Shown;

/* code.c. Highlighted C with line numbers from `first_line`, or none for 0. */
void html_code(Text *out, Arena *scratch, const char *code, int first_line);
/* The line on which `where` starts, with `where` and `other` marked as far as they are on it. */
void html_quotation(Text *out, Arena *scratch, const Source *source, Span where, Span other);

/* page.c. Nothing for no gain. */
void html_gain(Text *out, Gain gain);
/* hotspots.c. The heaviest nests that are rewritten, and those that are kept. */
void html_hotspots(Text *out, Arena *scratch, const Outcome *const *files, int count);

/* tree.c. Loops as nested boxes; `plan` may be NULL. */
void html_tree(Text *out, Arena *scratch, const Nest *nest, const Plan *plan);
/* curve.c. The best and the mean cost of each generation, of which there must be one. */
void html_curve(Text *out, Arena *scratch, const RegionOutcome *region);
/* region.c. Trees, steps, curve and source. */
void html_region(Text *out, const Shown *shown);

#endif
