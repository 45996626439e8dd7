/* A project at a glance: what was gained, and the heaviest loops that were kept. */
#include "report/hotspots.h"

static const char *plural(int count) { return count == 1 ? "" : "s"; }

static void add_reason(Text *out, const HeldLoop *loop) {
  text_add(out, loop->why.text);
  if (loop->why.reason) text_format(out, " [%s]", reason_name(loop->why.reason));
  text_add_char(out, '\n');
  if (loop->advice) text_format(out, "          advice: %s\n", loop->advice);
}

static void add_nest(Text *out, const Hotspot *nest) {
  text_format(out, "  %5.1f%%  %s:%d: '%s' L%d", 100 * nest->share, nest->path, nest->loop.line,
              nest->function, nest->loop.number);
  if (nest->gain.factor) text_format(out, ", %s %.1f times as fast", nest->gain.basis, nest->gain.factor);
  text_add(out, "\n          ");
  if (nest->description)
    text_format(out, "%s\n", nest->description);
  else
    add_reason(out, &nest->loop);
  if (!nest->inner.number) return;
  text_format(out, "          inside it, L%d at line %d: ", nest->inner.number, nest->inner.line);
  add_reason(out, &nest->inner);
}

static void add_list(Text *out, const Hotspots *hotspots, bool rewritten) {
  HotspotTotal rest = hotspots_total(hotspots, rewritten);
  text_format(out, "\n%s: %d nest%s, with %.1f%% of the time\n", rewritten ? "Rewritten" : "Kept", rest.count,
              plural(rest.count), 100 * rest.share);
  for (int k = 0, listed = 0; k < hotspots->nests.count && listed < LISTED_HOTSPOTS; k++) {
    const Hotspot *nest = &hotspots->nests.items[k];
    if ((nest->description != NULL) != rewritten) continue;
    add_nest(out, nest);
    listed++;
    rest.count--;
    rest.share -= nest->share;
  }
  if (rest.count) text_format(out, "  %5.1f%%  %d more\n", rest.share > 0 ? 100 * rest.share : 0, rest.count);
}

void report_project(Text *out, const Hotspots *hotspots) {
  int nests = hotspots->nests.count;
  text_format(out, "%d file%s, %d loop nest%s", hotspots->file_count, plural(hotspots->file_count), nests,
              plural(nests));
  double gain = hotspots_gain(hotspots);
  if (gain && hotspots_total(hotspots, true).count)
    text_format(out, "; together predicted to run %.1f times as fast", gain);
  text_add_char(out, '\n');
  if (!nests) return;
  text_format(out, "Shares are of the time in loops as written, %s.\n", hotspots_basis(hotspots));
  add_list(out, hotspots, true);
  add_list(out, hotspots, false);
}
