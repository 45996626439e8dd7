#include "driver/profile.h"

#include "ast/node.h"
#include "base/file.h"
#include "driver/models.h"
#include "emit/text/code_tokens.h"
#include "emit/text/fingerprint.h"
#include "loopir/lift/measured.h"

#include <string.h>

const char *profile_conflict(const Options *options) {
  bool reads_profile = options->fitness.recorded || options->fitness.profiles.count;
  if (options->fitness.recorded && model_at(options->fitness.model)->is_for_size)
    return "a profile tells of time, and --model size counts bytes; drop one of them";
  if (!options->output.records_profile) return NULL;
  if (reads_profile || options->search.apply || options->evidence.tune || options->evidence.verify)
    return "--profile-generate measures the loops as they are written, so it takes none of --profile, "
           "--apply, "
           "--tune and --verify";
  if (options->output.overwrites_input)
    return "--profile-generate writes a copy that is only for measuring; name it with -o, or use `loopgp cc`";
  return NULL;
}

const char *profile_file_name(Arena *arena, const char *path) {
  const char *real = file_real_path(arena, path);
  return text_valid_utf8(arena, real ? real : path);
}

uint32_t profile_fingerprint(const Source *source, Span span) {
  Arena *scratch = arena_new();
  uint32_t fingerprint = fingerprint_tokens(code_tokens(scratch, source, span), 0);
  arena_free(scratch);
  return fingerprint;
}

static size_t common_ending(const char *a, const char *b) {
  size_t length = 0, a_length = strlen(a), b_length = strlen(b);
  while (length < a_length && length < b_length && a[a_length - 1 - length] == b[b_length - 1 - length])
    length++;
  return length;
}

/* The project may have moved since the run, so this is the file of the same name whose path ends most alike.
 */
static const char *recorded_file(const Profile *profile, const char *path) {
  const char *best = NULL;
  for (int r = 0; r < profile->records.count; r++) {
    const char *file = profile->records.items[r].site.file;
    if (strcmp(file, path) == 0) return file;
    if (strcmp(file_name(file), file_name(path)) != 0) continue;
    if (!best || common_ending(file, path) > common_ending(best, path)) best = file;
  }
  return best;
}

typedef struct {
  const Node **by_number;
  int count;
} Loops;

static bool note_loop(const Node *node, void *context) {
  Loops *loops = context;
  if (node->loop_number >= 1 && node->loop_number <= loops->count) loops->by_number[node->loop_number] = node;
  return true;
}

/* Whether the record is of the loops from number `first` on. */
static bool attach_at(Outcome *outcome, const NestRecord *record, const Function *function, Loops loops,
                      int first) {
  int more = record->site.last - record->site.first;
  if (first > loops.count - more || !loops.by_number[first] || !loops.by_number[first + more]) return false;
  Span span = {loops.by_number[first]->where.begin, loops.by_number[first + more]->where.end};
  if (span.begin >= span.end || profile_fingerprint(outcome->source, span) != record->site.fingerprint)
    return false;
  PUSH(outcome->arena, outcome->measured, (MeasuredNest){record, function->name, first, first + more, span});
  return true;
}

static bool attach_anywhere(Outcome *outcome, const NestRecord *record, const Function *function,
                            Loops loops) {
  if (attach_at(outcome, record, function, loops, record->site.first)) return true;
  for (int first = 1; first <= loops.count; first++)
    if (attach_at(outcome, record, function, loops, first)) return true;
  return false;
}

/* Returns whether the profile knows the function. */
static bool attach_function(Outcome *outcome, const char *file, const Function *function) {
  const Profile *profile = outcome->options->fitness.recorded;
  Loops loops = {NEW_ARRAY(outcome->arena, const Node *, function->loop_count + 1), function->loop_count};
  node_visit(function->body, note_loop, &loops);
  bool is_known = false, is_stale = false;
  for (int r = 0; r < profile->records.count; r++) {
    const NestRecord *record = &profile->records.items[r];
    if (strcmp(record->site.function, function->name) != 0 || strcmp(record->site.file, file) != 0) continue;
    is_known = true;
    is_stale |= !attach_anywhere(outcome, record, function, loops);
  }
  if (is_stale)
    diagnose(
        &outcome->diagnostics, SEVERITY_WARNING, outcome->source->path,
        source_position(outcome->source, function->span.begin), "stale-profile",
        "the profile is stale: loops of '%s' have changed since it was recorded, and their old records are "
        "ignored; delete it, and record a new one",
        function->name);
  return is_known;
}

void profile_attach(Outcome *outcome) {
  const Profile *profile = outcome->options->fitness.recorded;
  if (!profile) return;
  const char *file = recorded_file(profile, profile_file_name(outcome->arena, outcome->source->path));
  bool is_known = false;
  for (int f = 0; file && f < outcome->functions.count; f++)
    is_known |= attach_function(outcome, file, outcome->functions.items[f].function);
  if (!is_known && outcome->functions.count)
    diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path, (Position){0}, "no-profile",
             "the profile has no record of these loops, so their sizes are estimated");
}

void profile_add_sizes(Arena *arena, const Outcome *outcome, LiftOptions *options) {
  LIST(MeasuredSize) sizes = {0};
  for (int m = 0; m < outcome->measured.count; m++) {
    const MeasuredNest *nest = &outcome->measured.items[m];
    for (int k = 0; nest->record->sizes && k < nest->record->site.size_count; k++)
      PUSH(arena, sizes,
           (MeasuredSize){nest->span, nest->record->site.size_names[k], (double)nest->record->sizes[k]});
  }
  options->measured = sizes.items;
  options->measured_count = sizes.count;
}

/* Of several records of one nest, from runs before and after an edit elsewhere, the hottest counts. */
static const NestRecord *nest_around(const Outcome *outcome, const Node *loop) {
  const NestRecord *found = NULL;
  for (int m = 0; m < outcome->measured.count; m++) {
    const MeasuredNest *nest = &outcome->measured.items[m];
    if (nest->record->site.kind == PROBE_NEST && span_contains(nest->span, loop->where) &&
        (!found || nest->record->seconds > found->seconds))
      found = nest->record;
  }
  return found;
}

/* The sum of the nests that the region's loops are, or are in. Returns false unless all were measured. */
static bool measure_region(const Outcome *outcome, const Region *region, NestRecord *sum) {
  *sum = (NestRecord){.is_cold = true};
  const NestRecord *previous = NULL;
  for (int r = 0; r < region->root_count; r++) {
    if (!node_is_loop(region->roots[r]) || !region->roots[r]->loop_number) continue;
    const NestRecord *record = nest_around(outcome, region->roots[r]);
    if (!record) return false;
    if (record == previous) continue;
    previous = record;
    sum->calls += record->calls;
    sum->seconds += record->seconds;
    sum->share += record->share;
    sum->is_cold &= record->is_cold;
  }
  return previous != NULL;
}

double profile_share(const Outcome *outcome, const Region *region) {
  NestRecord sum;
  if (!measure_region(outcome, region, &sum)) return -1;
  return sum.is_cold ? 0 : sum.share;
}

bool profile_finds_cold(Arena *arena, const Outcome *outcome, const Region *region, Refusal *why) {
  NestRecord sum;
  if (!measure_region(outcome, region, &sum) || !sum.is_cold) return false;
  if (sum.calls)
    refuse(arena, why, REASON_COLD, (Span){0},
           "in the profile it took %s, only %.2g%% of the time of all nests",
           seconds_print(arena, sum.seconds), 100 * sum.share);
  else
    refuse(arena, why, REASON_COLD, (Span){0}, "in the profile it never ran");
  return true;
}

const NestRecord *profile_of_loop(const Outcome *outcome, const FunctionOutcome *function, int number) {
  const NestRecord *found = NULL;
  for (int m = 0; m < outcome->measured.count; m++) {
    const MeasuredNest *nest = &outcome->measured.items[m];
    if (nest->first == number && nest->record->site.kind != PROBE_RUN &&
        !strcmp(nest->function, function->function->name) &&
        (!found || nest->record->seconds > found->seconds))
      found = nest->record;
  }
  return found;
}

const char *seconds_print(Arena *arena, double seconds) {
  static const char *const UNITS[] = {"s", "ms", "us", "ns"};
  int unit = 0;
  for (; seconds < 0.9995 && unit + 1 < COUNT_OF(UNITS); unit++) seconds *= 1000;
  return arena_format(arena, seconds < 999 ? "%.3g %s" : "%.0f %s", seconds, UNITS[unit]);
}
