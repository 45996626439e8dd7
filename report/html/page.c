/* One page without scripts or outside files: an overview, then a card for each function. */
#include "report/html/html.h"

#include "driver/models.h"

enum { MOST_INDENTED_LEVELS = 8 };

static const char STYLE[] = {
#include "embedded/report/html/style.css.inc"
};

typedef struct {
  int loops[VERDICT_PARALLEL + 1], rewritten;
  bool uses_openmp;
  Gain best;
} Totals;

static void count_function(Totals *totals, const FunctionOutcome *function) {
  for (int l = 0; l < function->loops.count; l++) totals->loops[function->loops.items[l].verdict]++;
  for (int r = 0; r < function->regions.count; r++) {
    const RegionOutcome *region = &function->regions.items[r];
    if (!region->is_rewritten) continue;
    totals->rewritten++;
    totals->uses_openmp |= region->rewrite.uses_openmp;
    Gain gain = report_gain(region);
    if (gain.factor > totals->best.factor) totals->best = gain;
  }
}

static void add_head(Text *out, const char *title) {
  text_format(out,
              "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
              "'unsafe-inline'\">\n<meta name=\"generator\" content=\"loopgp %s\">\n"
              "<title>%s: loopgp report</title>\n<style>\n%s</style>\n</head>\n<body>\n",
              loopgp_version(), title, STYLE);
}

static void add_header(Text *out, Arena *scratch, const Outcome *file, const char *title,
                       const Totals *totals) {
  const Options *options = file->options;
  text_format(out, "<header><p class=\"brand\">loopgp %s</p><h1>%s</h1>\n", loopgp_version(), title);
  text_format(out, "<p class=\"note\">Model <b>%s</b>", model_at(options->fitness.model)->name);
  if (file->machine.name)
    text_format(out, ", target <b>%s</b> with %d thread%s", html_escape(scratch, file->machine.name),
                file->machine.cores, file->machine.cores == 1 ? "" : "s");
  if (!options->search.apply)
    text_format(out, ", search <b>%s</b> with seed %lld", search_kind_name(options->search.kind),
                (long long)options->search.seed);
  if (totals->rewritten)
    text_format(out, ". Compile with <code>-O3%s -ffp-contract=off</code>",
                totals->uses_openmp ? " -fopenmp" : "");
  text_add(out, ".</p>\n<ul class=\"totals\">");
  if (totals->best.factor)
    text_format(out, "<li class=\"gain\"><b>%.1f×</b>best %s gain</li>", totals->best.factor,
                totals->best.basis);
  for (int verdict = VERDICT_PARALLEL; verdict >= VERDICT_KEPT; verdict--)
    text_format(out, "<li><b>%d</b>loop%s %s</li>", totals->loops[verdict],
                totals->loops[verdict] == 1 ? "" : "s", verdict_name((Verdict)verdict));
  text_add(out, "</ul></header>\n");
}

void html_gain(Text *out, Gain gain) {
  if (gain.factor) text_format(out, "<span class=\"gain\">%.1f× %s</span>", gain.factor, gain.basis);
}

static const char *place_of(const Shown *shown) {
  const Source *source = shown->file->source;
  return arena_format(shown->scratch, "%s:%d", html_escape(shown->scratch, source->path),
                      source_position(source, shown->function->function->span.begin).line);
}

static void add_overview_row(Text *out, const Shown *shown, int id) {
  Totals totals = {0};
  count_function(&totals, shown->function);
  text_format(out, "<tr><td><a href=\"#f%d\"><code>%s</code></a> <span class=\"note\">%s</span></td><td>", id,
              html_escape(shown->scratch, shown->function->function->name), place_of(shown));
  for (int verdict = VERDICT_PARALLEL; verdict >= VERDICT_KEPT; verdict--) {
    const char *name = verdict_name((Verdict)verdict);
    if (totals.loops[verdict])
      text_format(out, "<span class=\"tag %s\">%d %s</span> ", name, totals.loops[verdict], name);
  }
  text_add(out, "</td><td class=\"amount\">");
  html_gain(out, totals.best);
  text_add(out, "</td></tr>\n");
}

static void add_obstacle(Text *out, const Shown *shown, const LoopOutcome *loop) {
  const Source *source = shown->file->source;
  Span where = loop->why.where, other = loop->why.other;
  if (!span_exists(where) || (where.begin == loop->node->where.begin && !span_exists(other))) return;
  html_quotation(out, shown->scratch, source, where, other);
  if (span_exists(other) &&
      source_position(source, other.begin).line != source_position(source, where.begin).line)
    html_quotation(out, shown->scratch, source, other, (Span){0});
}

static void add_loop(Text *out, const Shown *shown, const LoopOutcome *loop) {
  Arena *scratch = shown->scratch;
  const char *verdict = verdict_name(loop->verdict), *advice = loop->advice;
  text_format(out,
              "<li><div style=\"padding-left:%dem\"><b>L%d</b> <span class=\"note\">line %d</span></div>"
              "<div><span class=\"tag %s\">%s</span></div><div class=\"why\">%s",
              loop->depth < MOST_INDENTED_LEVELS ? loop->depth : MOST_INDENTED_LEVELS, loop->number,
              source_position(shown->file->source, loop->node->where.begin).line, verdict, verdict,
              html_prose(scratch, loop->why.text));
  if (loop->why.reason) text_format(out, " <span class=\"note\">[%s]</span>", reason_name(loop->why.reason));
  if (loop->verdict == VERDICT_KEPT) add_obstacle(out, shown, loop);
  if (advice) text_format(out, "<small>To change that, %s.</small>", html_prose(scratch, advice));
  text_add(out, "</div></li>\n");
}

static void add_region(Text *out, const Shown *shown) {
  const RegionOutcome *region = shown->region;
  const Source *source = shown->file->source;
  int first = source_position(source, region->span.begin).line, last = report_last_line(source, region->span);
  const char *lines = first == last ? arena_format(shown->scratch, "Line %d", first)
                                    : arena_format(shown->scratch, "Lines %d–%d", first, last);
  if (region->is_rewritten) {
    text_format(out, "<section class=\"region\"><h3>%s", lines);
    html_gain(out, report_gain(region));
    text_add(out, "</h3>\n");
    html_region(out, shown);
    text_add(out, "</section>\n");
  } else if (region->history.count) {
    text_format(out, "<details class=\"region\"><summary>%s: the search found nothing to write</summary>\n",
                lines);
    text_format(out, "<p class=\"note\">Kept: %s.</p>\n", html_prose(shown->scratch, region->why.text));
    html_region(out, shown);
    text_add(out, "</details>\n");
  }
}

static void add_card(Text *out, const Shown *shown, int id) {
  const FunctionOutcome *function = shown->function;
  text_format(out, "<article id=\"f%d\"><h2><code>%s</code> <span class=\"note\">%s</span></h2>\n", id,
              html_escape(shown->scratch, function->function->name), place_of(shown));
  text_add(out, "<ul class=\"verdicts\">\n");
  for (int l = 0; l < function->loops.count; l++) add_loop(out, shown, &function->loops.items[l]);
  text_add(out, "</ul>\n");
  for (int r = 0; r < function->regions.count; r++)
    add_region(out, &(Shown){shown->scratch, shown->file, function, &function->regions.items[r]});
  text_add(out, "</article>\n");
}

static void for_each_function(Text *out, const Outcome *const *files, int count,
                              void (*add)(Text *out, const Shown *shown, int id)) {
  Arena *scratch = arena_new();
  for (int f = 0, id = 1; f < count; f++)
    for (int k = 0; k < files[f]->functions.count; k++) {
      add(out, &(Shown){scratch, files[f], &files[f]->functions.items[k]}, id++);
      arena_reset(scratch);
    }
  arena_free(scratch);
}

void report_html(Text *out, const Outcome *const *files, int count) {
  Arena *scratch = arena_new();
  Totals totals = {0};
  int functions = 0;
  for (int f = 0; f < count; f++)
    for (int k = 0; k < files[f]->functions.count; k++, functions++)
      count_function(&totals, &files[f]->functions.items[k]);
  const char *title =
      count == 1 ? html_escape(scratch, files[0]->source->path) : arena_format(scratch, "%d files", count);
  add_head(out, title);
  add_header(out, scratch, files[0], title, &totals);
  text_add(out, "<main>\n");
  if (!functions) text_add(out, "<article><p>There are no loops to work on.</p></article>\n");
  if (count > 1) html_hotspots(out, scratch, files, count);
  if (functions > 1) {
    text_add(out, "<nav><table><tr><th>Function</th><th>Loops</th><th class=\"amount\">Gain</th></tr>\n");
    for_each_function(out, files, count, add_overview_row);
    text_add(out, "</table></nav>\n");
  }
  for_each_function(out, files, count, add_card);
  text_add(out, "</main>\n</body>\n</html>\n");
  arena_free(scratch);
}
