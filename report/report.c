#include "report/report.h"

#include "report/searches.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const ReportFormat FORMATS[] = {
    {"summary", report_summary},
    {"analysis", report_analysis},
    {"explanation", report_explanation, .needs_details = true},
    {"diff", report_diff},
    {"json", .write_document = report_json},
    {"html", .write_document = report_html, .needs_details = true},
    {"sarif", .write_document = report_sarif},
    {"tsv", .write_document = report_front_table, .needs_front = true},
    {"svg", .write_document = report_front_plot, .needs_front = true},
    {"scored", report_scored_of_file},
};

const ReportFormat *report_format_find(const char *name) {
  for (int k = 0; k < COUNT_OF(FORMATS); k++)
    if (strcasecmp(FORMATS[k].name, name) == 0) return &FORMATS[k];
  return NULL;
}

const ReportFormat *report_format_of_file(const char *path) {
  const char *dot = strrchr(path, '.');
  const ReportFormat *format = dot ? report_format_find(dot + 1) : NULL;
  return format && format->write_document ? format : NULL;
}

const char *report_extensions(Arena *arena) {
  Text text = text_new(arena);
  for (int k = 0; k < COUNT_OF(FORMATS); k++)
    if (FORMATS[k].write_document) text_format(&text, "%s.%s", text.length ? " or " : "", FORMATS[k].name);
  return text.bytes;
}

void report_write(Text *out, const ReportFormat *format, const Outcome *const *files, int count) {
  if (format->write_document)
    format->write_document(out, files, count);
  else
    for (int k = 0; k < count; k++) format->write_text(out, files[k]);
}

void report_diagnostic(Text *out, const Diagnostic *diagnostic) {
  text_add(out, diagnostic->path ? diagnostic->path : "loopgp");
  if (diagnostic->position.line) text_format(out, ":%d", diagnostic->position.line);
  if (diagnostic->position.line && diagnostic->position.column)
    text_format(out, ":%d", diagnostic->position.column);
  text_format(out, ": %s: %s [%s]\n", severity_name(diagnostic->severity), diagnostic->text,
              diagnostic->name);
}

Gain report_gain(const RegionOutcome *region) {
  if (region->seconds_after > 0) return (Gain){region->seconds_original / region->seconds_after, "measured"};
  if (region->serial_cost <= 0 || region->cost_after <= 0 || !strcmp(region->cost_unit, "bytes") ||
      !strcmp(region->cost_unit, "points"))
    return (Gain){0};
  double ratio = region->serial_cost / region->cost_after;
  return (Gain){ratio > 1 ? pow(ratio, 1 - region->optimism) : ratio,
                strcmp(region->cost_unit, "seconds") ? "predicted" : "measured"};
}

int report_last_line(const Source *source, Span span) {
  return source_position(source, span.end > span.begin ? span.end - 1 : span.begin).line;
}
