#include "report/hotspots.h"

#include "driver/job.h"
#include "driver/profile.h"

#include <math.h>
#include <stdlib.h>

/* Guesses multiply along a chain of calls, and soon mean nothing. */
#define MOST_CALLS 1e7
enum { LONGEST_CHAIN = 64 };

typedef struct {
  struct Callee *caller;
  double count;
} Call;

typedef struct Callee {
  LIST(Call) calls;
  double count; /* of its runs; 0 until it is asked for */
} Callee;

static Callee *callee_of(Hotspots *hotspots, const Function *function) {
  uint64_t key =
      hash_mix(hash_string(function->name), function->is_static ? (uint64_t)hotspots->file_count : 0);
  Callee *callee = table_get(&hotspots->callees, key);
  if (!callee) table_put(hotspots->arena, &hotspots->callees, key, callee = NEW(hotspots->arena, Callee));
  return callee;
}

/* As often as its busiest call. A call that closes a cycle finds the 1 that stands in meanwhile. */
static double runs_of(Callee *callee, int depth) {
  if (callee->count > 0 || depth == LONGEST_CHAIN) return fmax(1, callee->count);
  double most = callee->count = 1;
  for (const Call *call = callee->calls.items; call < callee->calls.items + callee->calls.count; call++)
    if (call->caller != callee) most = fmax(most, call->count * runs_of(call->caller, depth + 1));
  return callee->count = fmin(most, MOST_CALLS);
}

typedef struct {
  Hotspots *hotspots;
  const Outcome *file;
  const FunctionOutcome *function;
} Survey;

static HeldLoop held_loop(const Survey *survey, int number) {
  Arena *arena = survey->hotspots->arena;
  const LoopOutcome *loop = &survey->function->loops.items[number - 1];
  return (HeldLoop){number, source_position(survey->file->source, loop->node->where.begin).line,
                    refusal_copy(arena, &loop->why), loop->advice ? arena_string(arena, loop->advice) : NULL};
}

int last_loop_in(const FunctionOutcome *function, int number) {
  int depth = function->loops.items[number - 1].depth;
  while (number < function->loops.count && function->loops.items[number].depth > depth) number++;
  return number;
}

/* A record is of the outermost of its loops, so those inside it are passed over. */
static double measured_seconds(const Survey *survey, int first, int last) {
  double seconds = 0;
  for (int number = first; number <= last; number++) {
    const NestRecord *record = profile_of_loop(survey->file, survey->function, number);
    if (!record) continue;
    seconds += record->seconds;
    number = last_loop_in(survey->function, number);
  }
  return seconds;
}

static Hotspot *add_hotspot(const Survey *survey, int first, int last, double cycles) {
  Hotspots *hotspots = survey->hotspots;
  const Function *function = survey->function->function;
  PUSH(hotspots->arena, hotspots->nests,
       (Hotspot){arena_string(hotspots->arena, survey->file->source->path),
                 arena_string(hotspots->arena, function->name), hotspots->file_count - 1,
                 (int)(survey->function - survey->file->functions.items), held_loop(survey, first),
                 .cycles = cycles, .seconds = measured_seconds(survey, first, last),
                 .owner = callee_of(hotspots, function)});
  return &hotspots->nests.items[hotspots->nests.count - 1];
}

static void add_kept(const Survey *survey, int first, int last) {
  const LoopOutcome *loops = survey->function->loops.items;
  Reason reason = loops[first - 1].why.reason;
  if (reason == REASON_NOT_SELECTED || reason == REASON_ALREADY_OPTIMIZED) return;
  Hotspot *hotspot = add_hotspot(survey, first, last, loops[first - 1].cycles);
  int heaviest = last;
  for (int number = first; number < last; number++)
    if (last_loop_in(survey->function, number) == number &&
        loops[number - 1].cycles > loops[heaviest - 1].cycles)
      heaviest = number;
  const Refusal *why = &loops[heaviest - 1].why;
  bool points_at_loop = why->where.begin == loops[heaviest - 1].node->where.begin;
  if (why->reason != reason || (!points_at_loop && why->where.begin != hotspot->loop.why.where.begin))
    hotspot->inner = held_loop(survey, heaviest);
}

static void add_nests(const Survey *survey) {
  const FunctionOutcome *function = survey->function;
  const RegionOutcome *region = function->regions.items, *end = region + function->regions.count;
  for (int number = 1; number <= function->loops.count; number++) {
    while (region < end && (!region->is_rewritten || region->loops.first < number)) region++;
    int last = last_loop_in(function, number);
    if (region < end && region->loops.first == number) {
      if (region->loops.last > last) last = region->loops.last;
      Hotspot *hotspot = add_hotspot(survey, number, last, region->cycles);
      hotspot->description = arena_string(survey->hotspots->arena, region->description);
      hotspot->gain = report_gain(region);
      number = last;
    } else if (region == end || region->loops.first > last) {
      add_kept(survey, number, last);
      number = last;
    }
  }
}

void hotspots_add(Hotspots *hotspots, const Outcome *file) {
  hotspots->file_count++;
  for (const CallEstimate *call = file->calls.items; call < file->calls.items + file->calls.count; call++) {
    Callee *caller = callee_of(hotspots, call->caller), *callee = callee_of(hotspots, call->callee);
    PUSH(hotspots->arena, callee->calls, (Call){caller, call->count});
  }
  for (int f = 0; f < file->functions.count; f++)
    add_nests(&(Survey){hotspots, file, &file->functions.items[f]});
}

static int heaviest_first(const void *first, const void *second) {
  const Hotspot *a = first, *b = second;
  if (a->seconds != b->seconds) return a->seconds > b->seconds ? -1 : 1;
  if (a->cycles != b->cycles) return a->cycles > b->cycles ? -1 : 1;
  if (a->file_index != b->file_index) return a->file_index - b->file_index;
  return a->function_index != b->function_index ? a->function_index - b->function_index
                                                : a->loop.number - b->loop.number;
}

void hotspots_rank(Hotspots *hotspots) {
  Hotspot *nests = hotspots->nests.items;
  double cycles = 0, seconds = 0;
  for (int k = 0; k < hotspots->nests.count; k++) {
    cycles += nests[k].cycles *= runs_of(nests[k].owner, 0);
    seconds += nests[k].seconds;
  }
  hotspots->is_measured = seconds > 0;
  for (int k = 0; k < hotspots->nests.count; k++)
    nests[k].share = seconds > 0 ? nests[k].seconds / seconds : nests[k].cycles / fmax(1, cycles);
  if (nests) qsort(nests, (size_t)hotspots->nests.count, sizeof *nests, heaviest_first);
}

Hotspots hotspots_of(Arena *arena, const Outcome *const *files, int count) {
  Hotspots hotspots = {arena};
  for (int f = 0; f < count; f++) hotspots_add(&hotspots, files[f]);
  hotspots_rank(&hotspots);
  return hotspots;
}

HotspotTotal hotspots_total(const Hotspots *hotspots, bool rewritten) {
  HotspotTotal total = {0};
  for (int k = 0; k < hotspots->nests.count; k++) {
    if ((hotspots->nests.items[k].description != NULL) != rewritten) continue;
    total.count++;
    total.share += hotspots->nests.items[k].share;
  }
  return total;
}

double hotspots_gain(const Hotspots *hotspots) {
  double after = 0;
  for (int k = 0; k < hotspots->nests.count; k++) {
    const Hotspot *nest = &hotspots->nests.items[k];
    if (nest->description && !nest->gain.factor) return 0;
    after += nest->description ? nest->share / nest->gain.factor : nest->share;
  }
  return after > 0 ? 1 / after : 0;
}

const char *hotspots_basis(const Hotspots *hotspots) {
  return hotspots->is_measured
             ? "as the profile measured it"
             : "estimated from the code, with guesses for unknown sizes; --profile measures it";
}
