/* A file's nests by the time that a profile has measured. */
#include "driver/profile.h"
#include "report/report.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
  const NestRecord *record;
  const FunctionOutcome *function;
  const LoopOutcome *loop;
} Row;

static int hottest_first(const void *a, const void *b) {
  const Row *left = a, *right = b;
  if (left->record->seconds != right->record->seconds)
    return left->record->seconds < right->record->seconds ? 1 : -1;
  uint32_t left_place = left->loop->node->where.begin, right_place = right->loop->node->where.begin;
  return (left_place > right_place) - (left_place < right_place);
}

static void add_row(Text *out, const Source *source, const Row *row) {
  const NestRecord *record = row->record;
  /* A loop that is not modelled may hold nests, so its time is no share of theirs. */
  const char *share =
      record->site.kind == PROBE_NEST ? arena_format(out->arena, "%.1f%%", 100 * record->share) : "";
  text_format(out, "  %8s %6s  '%s' L%d, line %d: %.0f call%s", seconds_print(out->arena, record->seconds),
              share, row->function->function->name, row->loop->number,
              source_position(source, row->loop->node->where.begin).line, record->calls,
              record->calls == 1 ? "" : "s");
  for (int k = 0; record->sizes && k < record->site.size_count; k++)
    text_format(out, "%s %s=%" PRId64, k ? "" : ",", record->site.size_names[k], record->sizes[k]);
  text_format(out, "; %s", verdict_name(row->loop->verdict));
  if (row->loop->why.reason) text_format(out, " [%s]", reason_name(row->loop->why.reason));
  text_add_char(out, '\n');
}

void report_ranking(Text *out, const Outcome *file) {
  LIST(Row) rows = {0};
  for (int f = 0; f < file->functions.count; f++) {
    const FunctionOutcome *function = &file->functions.items[f];
    for (int k = 0; k < function->loops.count; k++) {
      const NestRecord *record = profile_of_loop(file, function, k + 1);
      if (record) PUSH(out->arena, rows, (Row){record, function, &function->loops.items[k]});
    }
  }
  if (!rows.count) return;
  qsort(rows.items, (size_t)rows.count, sizeof *rows.items, hottest_first);
  text_format(out, "%s: nests by measured time\n", file->source->path);
  for (int r = 0; r < rows.count; r++) add_row(out, file->source, &rows.items[r]);
}
