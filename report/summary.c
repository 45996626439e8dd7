/* A line for each nest. */
#include "report/hotspots.h"
#include "report/searches.h"

#include "driver/models.h"

#include <string.h>

typedef struct {
  int rewritten, kept;
  int unlisted[REASON_COUNT];
  bool lists_all, uses_openmp, reassociating_helps;
} Tally;

/* In a file with more nests than this, those that were never candidates are only counted. */
enum { FEW_NESTS = 3 };

static bool is_routine(Reason reason) {
  return reason == REASON_UNKNOWN_CALL || reason == REASON_EARLY_EXIT ||
         reason == REASON_UNKNOWN_TRIP_COUNT || reason == REASON_VOLATILE || reason == REASON_USER_OPENMP ||
         reason == REASON_SWITCHED_OFF || reason == REASON_ALREADY_OPTIMIZED || reason == REASON_NO_GAIN ||
         reason == REASON_NO_SAVING || reason == REASON_COLD;
}

static bool reassociating_helps(const FunctionOutcome *function) {
  for (int k = 0; k < function->loops.count; k++)
    if (function->loops.items[k].why.reason == REASON_FLOAT_REDUCTION && function->loops.items[k].advice)
      return true;
  return false;
}

static bool lists_all(const Outcome *file) {
  int nests = 0;
  for (int f = 0; f < file->functions.count; f++)
    for (int k = 0; k < file->functions.items[f].loops.count; k++)
      nests += !file->functions.items[f].loops.items[k].depth;
  return nests <= FEW_NESTS || file->options->input.functions.count || file->options->input.first_line;
}

static void add_note(Text *out, const Outcome *file, Span where, const char *name, const char *text) {
  report_diagnostic(out, &(Diagnostic){SEVERITY_NOTE, file->source->path,
                                       source_position(file->source, where.begin), name, text});
}

static void add_loop_note(Text *out, const Outcome *file, const LoopOutcome *loop, const char *name,
                          const char *text) {
  const Source *source = loop->header ? loop->header : file->source;
  Span where = (loop->header ? loop->in_header : loop)->node->where;
  report_diagnostic(
      out, &(Diagnostic){SEVERITY_NOTE, source->path, source_position(source, where.begin), name, text});
}

static void add_rewritten(Text *out, const Outcome *file, const FunctionOutcome *function,
                          const RegionOutcome *region) {
  Text text = text_new(out->arena);
  text_format(&text, "in '%s': %s; %s", function->function->name, region->program, region->description);
  Gain gain = report_gain(region);
  if (model_at(file->options->fitness.model)->is_for_size)
    text_format(&text, "; %.0f bytes, from %.0f", region->cost_after, region->serial_cost);
  else if (gain.factor)
    text_format(&text, "; %s %.1f times as fast", gain.basis, gain.factor);
  else
    text_format(&text, "; %.10g %s, from %.10g", region->cost_after, region->cost_unit,
                region->serial_cost > 0 ? region->serial_cost : region->cost_before);
  const LoopOutcome *first = &function->loops.items[region->loops.first - 1];
  add_loop_note(out, file, first, "rewritten", text.bytes);
  const Verification *check = &region->verification;
  if (check->status == VERIFY_PASSED)
    add_loop_note(out, file, first, "verified",
                  arena_format(out->arena, "in '%s': verified%s: %s", function->function->name,
                               check->is_tolerant ? " within the tolerance for --reassociate" : "",
                               check->text));
}

static void add_function(Text *out, const Outcome *file, const FunctionOutcome *function, Tally *tally) {
  int next_region = 0, last_rewritten_loop = 0;
  for (int number = 1; number <= function->loops.count; number = last_loop_in(function, number) + 1) {
    int last = last_loop_in(function, number);
    for (; next_region < function->regions.count; next_region++) {
      const RegionOutcome *region = &function->regions.items[next_region];
      if (region->loops.first > last) break;
      if (!region->is_rewritten) continue;
      add_rewritten(out, file, function, region);
      tally->uses_openmp |= region->rewrite.uses_openmp;
      last_rewritten_loop = region->loops.last;
    }
    const LoopOutcome *loop = &function->loops.items[number - 1];
    if (last_rewritten_loop >= number) {
      tally->rewritten++;
    } else if (loop->why.reason != REASON_NOT_SELECTED) {
      tally->kept++;
      if (!tally->lists_all && is_routine(loop->why.reason))
        tally->unlisted[loop->why.reason]++;
      else
        add_loop_note(out, file, loop, reason_name(loop->why.reason),
                      arena_format(out->arena, "in '%s': L%d kept: %s", function->function->name, number,
                                   loop->why.text));
    }
  }
  tally->reassociating_helps |= reassociating_helps(function);
}

static void add_unlisted(Text *text, const Tally *tally) {
  size_t start = text->length;
  for (Reason reason = REASON_NONE; reason < REASON_COUNT; reason++)
    if (tally->unlisted[reason])
      text_format(text, "%s%d %s", text->length == start ? "; kept without a note: " : ", ",
                  tally->unlisted[reason], reason_name(reason));
  if (text->length > start) text_add(text, " (see loopgp analyze)");
}

static bool add_frame(Text *out, const Outcome *file, const FrameOutcome *frame) {
  Text text = text_new(out->arena);
  text_format(&text, "in '%s': ", frame->function->name);
  if (frame->order.count)
    text_format(&text, "ordered %d locals; %.0f bytes, from %.0f", frame->local_count, frame->bytes_after,
                frame->bytes_before);
  else
    text_format(&text, "no order of %d locals beat %.0f bytes", frame->local_count, frame->bytes_before);
  text_format(&text, "; in %lld evaluations each, evolution reached %.0f and random search %.0f",
              (long long)frame->evaluations, frame->bytes_evolved, frame->bytes_random);
  add_note(out, file, frame->function->span, "frame", text.bytes);
  return frame->order.count > 0;
}

void report_summary(Text *out, const Outcome *file) {
  Tally tally = {.lists_all = lists_all(file)};
  for (int k = 0; k < file->functions.count; k++) add_function(out, file, &file->functions.items[k], &tally);
  report_fronts(out, file);
  int ordered = 0;
  for (int k = 0; k < file->frames.count; k++) ordered += add_frame(out, file, &file->frames.items[k]);
  Text text = text_new(out->arena);
  int nests = tally.rewritten + tally.kept;
  if (file->options->output.restore)
    text_add(&text, file->edits.count ? "restored the original loops" : "found nothing to restore");
  else if (file->probe_count)
    text_format(&text, "added probes to %d loop nest%s; run the program, then pass --profile loopgp.profile",
                file->probe_count, file->probe_count == 1 ? "" : "s");
  else if (!nests)
    text_add(&text, "found no loops to work on");
  else
    text_format(&text, "rewrote %d of %d loop nest%s", tally.rewritten, nests, nests == 1 ? "" : "s");
  add_unlisted(&text, &tally);
  if (tally.reassociating_helps) text_add(&text, "; --reassociate allows more, if last bits may change");
  if (file->frames.count)
    text_format(&text, "; ordered the locals of %d of %d function%s", ordered, file->frames.count,
                file->frames.count == 1 ? "" : "s");
  if (tally.rewritten && !model_at(file->options->fitness.model)->is_for_size)
    text_format(&text, "; compile with -O3%s%s -ffp-contract=off",
                strcmp(file->options->fitness.target, "host") == 0 ? " -march=native" : "",
                tally.uses_openmp ? " -fopenmp" : "");
  report_diagnostic(out, &(Diagnostic){SEVERITY_NOTE, file->source->path, {0}, "summary", text.bytes});
}
