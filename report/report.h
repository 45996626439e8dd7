/* The table of reports: every way to show what runs found. */
#ifndef LOOPGP_REPORT_REPORT_H
#define LOOPGP_REPORT_REPORT_H

#include "base/text.h"
#include "driver/outcome.h"

/* Has one of the two functions. Both take only outcomes whose status is LOOPGP_OK. */
typedef struct {
  const char *name;
  void (*write_text)(Text *out, const Outcome *file);
  /* One document for all files, which --report writes to a file whose extension is `name`. */
  void (*write_document)(Text *out, const Outcome *const *files, int count);
  bool needs_details; /* it shows more where regions have their RegionDetails */
  bool needs_front;   /* it shows only what a search for several objectives found */
} ReportFormat;

const ReportFormat *report_format_find(const char *name);
const ReportFormat *report_format_of_file(const char *path);
/* Those that --report takes, for a message. */
const char *report_extensions(Arena *arena);
void report_write(Text *out, const ReportFormat *format, const Outcome *const *files, int count);

/* A line for each nest, and the flags to compile with. */
void report_summary(Text *out, const Outcome *file);
/* Under --profile, the nests by their measured time. */
void report_ranking(Text *out, const Outcome *file);
/* Each function's tree of loops, with verdicts and obstacles. */
void report_analysis(Text *out, const Outcome *file);
/* The analysis, and each region's nest before and after. */
void report_explanation(Text *out, const Outcome *file);
void report_diff(Text *out, const Outcome *file);
void report_json(Text *out, const Outcome *const *files, int count);
void report_html(Text *out, const Outcome *const *files, int count);
void report_sarif(Text *out, const Outcome *const *files, int count);

/* How many times as fast as the serial original a region runs; zero under a model that cannot tell. */
typedef struct {
  double factor;
  const char *basis; /* "predicted" or "measured" */
} Gain;

Gain report_gain(const RegionOutcome *region);
/* Adds the document as text, and releases it. */
struct json_t;
void report_add_json(Text *out, struct json_t *document);
/* These give null for NULL, and for no figures. */
struct json_t *report_json_text(Arena *scratch, const char *text);
struct json_t *report_json_figures(Figures figures);

/* Adds the line `file:line:col: kind: text [name]`. */
void report_diagnostic(Text *out, const Diagnostic *diagnostic);
/* The last line that a span touches. */
int report_last_line(const Source *source, Span span);

#endif
