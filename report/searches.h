/* What searches scored, and their Pareto fronts. */
#ifndef LOOPGP_REPORT_SEARCHES_H
#define LOOPGP_REPORT_SEARCHES_H

#include "report/report.h"

/* For a terminal. */
void report_fronts(Text *out, const Outcome *file);
/* As TSV, as SVG, and every scored program as TSV. */
void report_front_table(Text *out, const Outcome *const *files, int count);
void report_front_plot(Text *out, const Outcome *const *files, int count);
void report_scored(Text *out, const Outcome *const *files, int count);
void report_scored_of_file(Text *out, const Outcome *file);
/* Adds the key "searches" to the JSON report. */
void report_add_searches(Arena *scratch, struct json_t *report, const Outcome *const *files, int count);

#endif
