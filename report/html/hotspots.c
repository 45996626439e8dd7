/* The heaviest nests of several files, with links to their functions' cards. */
#include "report/hotspots.h"
#include "report/html/html.h"

static void add_reason(Text *out, Arena *scratch, const HeldLoop *loop) {
  text_add(out, html_prose(scratch, loop->why.text));
  if (loop->why.reason) text_format(out, " <span class=\"note\">[%s]</span>", reason_name(loop->why.reason));
  if (loop->advice) text_format(out, "<small>To change that, %s.</small>", html_prose(scratch, loop->advice));
}

static void add_row(Text *out, Arena *scratch, const Hotspot *nest, int card) {
  text_format(out,
              "<tr><td class=\"share\">%.1f%%<div style=\"width:%.1f%%\"></div></td><td class=\"place\">"
              "<a href=\"#f%d\"><code>%s</code></a> L%d<small>%s:%d</small></td><td class=\"why\">",
              100 * nest->share, 100 * nest->share, card, html_escape(scratch, nest->function),
              nest->loop.number, html_escape(scratch, nest->path), nest->loop.line);
  if (nest->description)
    text_add(out, html_escape(scratch, nest->description));
  else
    add_reason(out, scratch, &nest->loop);
  if (nest->inner.number) {
    text_format(out, "<div>Inside it, L%d: ", nest->inner.number);
    add_reason(out, scratch, &nest->inner);
    text_add(out, "</div>");
  }
  text_add(out, "</td><td class=\"amount\">");
  html_gain(out, nest->gain);
  text_add(out, "</td></tr>\n");
}

static void add_table(Text *out, const Hotspots *hotspots, const int *first_cards, bool rewritten) {
  HotspotTotal total = hotspots_total(hotspots, rewritten);
  if (!total.count) return;
  text_format(
      out,
      "<nav><h2>%s</h2><p class=\"note\">%d in all, with %.1f%% of the time in loops as written, %s.</p>\n"
      "<table>\n",
      rewritten ? "The heaviest nests that are rewritten" : "The heaviest nests that are kept", total.count,
      100 * total.share, hotspots_basis(hotspots));
  for (int k = 0, listed = 0; k < hotspots->nests.count && listed < LISTED_HOTSPOTS; k++) {
    const Hotspot *nest = &hotspots->nests.items[k];
    if ((nest->description != NULL) != rewritten) continue;
    add_row(out, hotspots->arena, nest, first_cards[nest->file_index] + nest->function_index);
    listed++;
  }
  text_add(out, "</table></nav>\n");
}

void html_hotspots(Text *out, Arena *scratch, const Outcome *const *files, int count) {
  Hotspots hotspots = hotspots_of(scratch, files, count);
  int *first_cards = NEW_ARRAY(scratch, int, count);
  for (int f = 0; f < count; f++) first_cards[f] = f ? first_cards[f - 1] + files[f - 1]->functions.count : 1;
  add_table(out, &hotspots, first_cards, true);
  add_table(out, &hotspots, first_cards, false);
}
