/* Each function's loops as a tree, with the obstacles pointed out in the source. */
#include "driver/replay.h"
#include "report/searches.h"

#include <ctype.h>
#include <string.h>

enum { MOST_HEADER_BYTES = 60, MOST_QUOTED_BYTES = 100, MOST_INDENTED_LEVELS = 20 };

/* Source text must not steer a terminal. */
static char printable(char c) { return (unsigned char)c < ' ' || c == 0x7f ? ' ' : c; }

/* The loop up to its body, on one line. */
static void add_header(Text *out, const Source *source, const Node *loop) {
  Span span = loop->where;
  const Node *body = loop->kid_count ? loop->kids[loop->kid_count - 1] : NULL;
  if (body && body->where.begin > span.begin && body->where.begin < span.end) span.end = body->where.begin;
  const char *closing = memrchr(source->bytes + span.begin, ')', span.end - span.begin);
  if (closing) span.end = (uint32_t)(closing - source->bytes) + 1;
  size_t start = out->length;
  for (uint32_t at = span.begin; at < span.end; at++) {
    char c = printable(source->bytes[at]);
    if (out->length - start >= MOST_HEADER_BYTES && c != ' ' && !is_continuation_byte(c)) {
      text_add(out, "...");
      return;
    }
    if (c != ' ' || out->bytes[out->length - 1] != ' ') text_add_char(out, c);
  }
  if (out->bytes[out->length - 1] == ' ') text_truncate(out, out->length - 1);
}

/* The line that `where` starts on, without its indentation, and of a long one the part around `where`. */
static Span quoted_part(const Source *source, Span where) {
  Span part = source_line(source, source_position(source, where.begin).line);
  if (where.begin - part.begin > MOST_QUOTED_BYTES) part.begin = where.begin - MOST_QUOTED_BYTES / 2;
  while (part.begin < where.begin && (isspace((unsigned char)source->bytes[part.begin]) ||
                                      is_continuation_byte(source->bytes[part.begin])))
    part.begin++;
  if (part.end > where.begin + MOST_QUOTED_BYTES) part.end = where.begin + MOST_QUOTED_BYTES;
  while (part.end < source->length && is_continuation_byte(source->bytes[part.end])) part.end++;
  return part;
}

static char mark_at(Span span, uint32_t at) {
  return at < span.begin || at >= span.end ? ' ' : at == span.begin ? '^' : '~';
}

/* Marks `where`, and `other` as far as it is on the same line. */
static void add_quotation(Text *out, const Source *source, int indent, Span where, Span other) {
  Span part = quoted_part(source, where);
  text_format(out, "%*s%5d | ", indent, "", source_position(source, where.begin).line);
  for (uint32_t at = part.begin; at < part.end; at++) text_add_char(out, printable(source->bytes[at]));
  text_format(out, "\n%*s      | ", indent, "");
  for (uint32_t at = part.begin; at < part.end && (at < where.end || at < other.end); at++) {
    char mark = mark_at(where, at);
    if (mark == ' ' || at == other.begin) mark = mark_at(other, at);
    if (at == where.begin) mark = '^';
    if (!is_continuation_byte(source->bytes[at])) text_add_char(out, mark);
  }
  text_add_char(out, '\n');
}

static void add_obstacle(Text *out, const Source *source, int indent, const LoopOutcome *loop) {
  Span where = loop->why.where, other = loop->why.other;
  if (where.begin == loop->node->where.begin && !span_exists(other)) return;
  bool shares_line =
      span_exists(other) && span_contains(quoted_part(source, where), (Span){other.begin, other.begin + 1});
  add_quotation(out, source, indent, where, shares_line ? other : (Span){0});
  if (span_exists(other) && !shares_line) add_quotation(out, source, indent, other, (Span){0});
}

static void add_loop(Text *out, const Source *source, const LoopOutcome *loop) {
  int indent = 2 + 2 * (loop->depth < MOST_INDENTED_LEVELS ? loop->depth : MOST_INDENTED_LEVELS);
  const char *header = loop->header ? loop->header->path : NULL;
  if (header) {
    source = loop->header;
    loop = loop->in_header;
  }
  text_format(out, "%*sL%d, line %d%s%s: ", indent, "", loop->number,
              source_position(source, loop->node->where.begin).line, header ? " of " : "",
              header ? header : "");
  add_header(out, source, loop->node);
  indent += 4;
  text_format(out, "\n%*s%s: %s", indent, "", verdict_name(loop->verdict), loop->why.text);
  if (loop->why.reason) text_format(out, " [%s]", reason_name(loop->why.reason));
  text_add_char(out, '\n');
  add_obstacle(out, source, indent, loop);
  if (loop->advice) text_format(out, "%*sadvice: %s\n", indent, "", loop->advice);
}

static void add_indented(Text *out, const char *title, const char *lines) {
  text_format(out, "    %s:\n", title);
  while (*lines) {
    size_t length = strcspn(lines, "\n");
    text_format(out, "      %.*s\n", (int)length, lines);
    lines += length + (lines[length] != '\0');
  }
}

static void add_details(Text *out, const Outcome *file, const RegionOutcome *region) {
  const RegionDetails *details = region->details;
  Arena *scratch = arena_new();
  add_indented(out, "as written", nest_describe(scratch, details->original));
  Replay run = replay(scratch, details->original, details->program, file->options, &file->machine);
  Text steps = text_new(scratch);
  for (int k = 0; k < details->program.count; k++) {
    const StepOutcome *step = &run.steps[k];
    text_format(&steps, "%s ", step_print(scratch, step->solved));
    if (step_transforms(step->solved))
      text_format(&steps, "-> %.6g\n",
                  fitness_cost(details->fitness, scratch,
                               route_of(scratch, details->original, run.steps, k + 1), NULL));
  }
  if (details->winner->hash != details->original->hash) {
    add_indented(out, "cost after each step", steps.bytes);
    add_indented(out, "result", nest_describe(scratch, details->winner));
  }
  if (details->fitness->explain)
    add_indented(out, "what the model counts",
                 details->fitness->explain(details->fitness, scratch, details->winner));
  arena_free(scratch);
}

static void add_region(Text *out, const Outcome *file, const RegionOutcome *region, bool in_detail) {
  if (!region->is_rewritten && !in_detail) return;
  text_format(out, "  lines %d-%d: %s %s\n", source_position(file->source, region->span.begin).line,
              report_last_line(file->source, region->span), region->is_rewritten ? "program" : "kept:",
              region->is_rewritten ? region->program : region->why.text);
  if (region->is_rewritten) text_format(out, "    %s\n", region->description);
  text_format(out, "    cost in %s: ", region->cost_unit);
  if (region->serial_cost > 0) text_format(out, "%.6g serial, ", region->serial_cost);
  text_format(out, "%.6g with no steps, %.6g with the program", region->cost_before, region->cost_after);
  if (region->evaluations) text_format(out, "; %lld evaluations", (long long)region->evaluations);
  text_add_char(out, '\n');
  if (in_detail && region->is_rewritten && region->details) add_details(out, file, region);
}

static void add_functions_of(Text *out, const Outcome *file, bool in_detail) {
  for (int f = 0; f < file->functions.count; f++) {
    const FunctionOutcome *function = &file->functions.items[f];
    Position at = source_position(file->source, function->function->span.begin);
    text_format(out, "%s:%d:%d: function '%s'\n", file->source->path, at.line, at.column,
                function->function->name);
    for (int k = 0; k < function->loops.count; k++) add_loop(out, file->source, &function->loops.items[k]);
    for (int k = 0; k < function->regions.count; k++)
      add_region(out, file, &function->regions.items[k], in_detail);
  }
}

void report_analysis(Text *out, const Outcome *file) {
  if (file->options->output.records_profile) {
    report_summary(out, file);
    return;
  }
  report_ranking(out, file);
  if (!file->functions.count) text_format(out, "%s: no loops\n", file->source->path);
  add_functions_of(out, file, false);
  report_fronts(out, file);
}

void report_explanation(Text *out, const Outcome *file) {
  report_ranking(out, file);
  add_functions_of(out, file, true);
}
