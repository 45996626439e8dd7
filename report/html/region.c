/* The section of one region. */
#include "report/html/html.h"

#include "driver/replay.h"

#include <math.h>

typedef struct {
  const char *label;   /* as HTML */
  const char *meaning; /* for a tooltip */
  double cost;
} Row;

typedef LIST(Row) Rows;

static void open_figure(Text *out, const char *title) {
  text_format(out, "<figure><figcaption>%s</figcaption>\n", title);
}

/* A row for each transformation, with the moves that lead to it. */
static void add_step_rows(const Shown *shown, Rows *rows) {
  Arena *scratch = shown->scratch;
  const RegionDetails *details = shown->region->details;
  Replay run =
      replay(scratch, details->original, details->program, shown->file->options, &shown->file->machine);
  Text moves = text_new(scratch);
  for (int k = 0; k < details->program.count; k++) {
    const StepOutcome *step = &run.steps[k];
    const char *name = html_escape(scratch, step_print(scratch, step->solved));
    if (!step_transforms(step->solved)) {
      text_format(&moves, "%s ", name);
      continue;
    }
    PUSH(scratch, *rows,
         (Row){arena_format(scratch, "<code>%s<b>%s</b></code>", moves.bytes, name),
               operator_at(step->solved.op)->summary,
               fitness_cost(details->fitness, scratch, route_of(scratch, details->original, run.steps, k + 1),
                            NULL)});
    text_truncate(&moves, 0);
  }
}

static void add_steps(Text *out, const Shown *shown) {
  Arena *scratch = shown->scratch;
  const RegionOutcome *region = shown->region;
  Rows rows = {0};
  if (region->serial_cost > 0)
    PUSH(scratch, rows, (Row){"as written", "as the compiler alone would run it", region->serial_cost});
  PUSH(scratch, rows,
       (Row){"with threads and vectors", "no steps yet; threads and vectors go where they pay",
             region->cost_before});
  if (region->details)
    add_step_rows(shown, &rows);
  else
    PUSH(scratch, rows, (Row){"the program", "all its steps", region->cost_after});
  double largest = 0;
  for (int r = 0; r < rows.count; r++)
    if (isfinite(rows.items[r].cost)) largest = fmax(largest, rows.items[r].cost);
  text_format(out,
              "<table class=\"steps\"><tr><th>Step</th><th colspan=\"2\">Cost after it, in %s</th></tr>\n",
              region->cost_unit);
  for (int r = 0; r < rows.count; r++) {
    const Row *row = &rows.items[r];
    text_format(out, "<tr><td title=\"%s\">%s", html_escape(scratch, row->meaning), row->label);
    text_format(out,
                "</td><td class=\"bar\"><div style=\"width:%.1f%%\"></div></td><td class=\"amount\" "
                "title=\"%.10g\">%s</td></tr>\n",
                row->cost < largest ? 100 * row->cost / largest : 100, row->cost,
                html_amount(scratch, row->cost));
  }
  text_add(out, "</table>\n");
}

static void add_trees(Text *out, const Shown *shown) {
  const RegionDetails *details = shown->region->details;
  text_add(out, "<div class=\"pair\">");
  open_figure(out, "Loops before");
  html_tree(out, shown->scratch, details->original, NULL);
  text_add(out, "</figure>");
  open_figure(out, shown->region->is_rewritten ? "Loops after" : "Best loops found, not written");
  html_tree(out, shown->scratch, details->winner, &details->plan);
  text_add(out, "</figure></div>\n");
}

static void add_search(Text *out, const Shown *shown) {
  text_add(out, "<div class=\"pair\">");
  open_figure(out, "The program, step by step");
  add_steps(out, shown);
  text_add(out, "</figure>");
  open_figure(out, "The search");
  if (shown->region->history.count)
    html_curve(out, shown->scratch, shown->region);
  else
    text_add(out, "<p class=\"note\">There was no search.</p>");
  text_add(out, "</figure></div>\n");
}

static void add_sources(Text *out, const Shown *shown) {
  const RegionOutcome *region = shown->region;
  const Source *source = shown->file->source;
  text_add(out, "<div class=\"pair source\">");
  open_figure(out, "Source before");
  html_code(out, shown->scratch, source_text(shown->scratch, source, region->rewrite.span),
            source_position(source, region->rewrite.span.begin).line);
  text_add(out, "</figure>");
  open_figure(out, region->rewrite.is_guarded ? "Source after: a guard, the new loops, and the original"
                                              : "Source after");
  html_code(out, shown->scratch, region->rewrite.text, 0);
  text_add(out, "</figure></div>\n");
}

static void add_evidence(Text *out, const Shown *shown) {
  const RegionOutcome *region = shown->region;
  if (region->seconds_after > 0)
    text_format(out, "<p class=\"note\">Measured: %ss before, %ss after.</p>\n",
                html_amount(shown->scratch, region->seconds_original),
                html_amount(shown->scratch, region->seconds_after));
  if (region->verification.status != VERIFY_NOT_ASKED)
    text_format(out, "<p class=\"note\">%s: %s.</p>\n",
                region->verification.status == VERIFY_PASSED ? "Verified" : "Unverified",
                html_escape(shown->scratch, region->verification.text));
}

void html_region(Text *out, const Shown *shown) {
  const RegionOutcome *region = shown->region;
  if (region->is_rewritten)
    text_format(out, "<p class=\"program\"><code>%s</code></p>\n",
                html_escape(shown->scratch, region->program));
  add_evidence(out, shown);
  if (region->details) add_trees(out, shown);
  add_search(out, shown);
  if (region->is_rewritten) add_sources(out, shown);
}
