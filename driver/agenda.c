/* The regions of all selected functions, heaviest first, each with its share of the file's budget. */
#include "driver/job.h"
#include "driver/models.h"
#include "driver/profile.h"
#include "driver/settings.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  FunctionOutcome *function;
  const Region *region;
  double weight;
  Recurrence recurrence; /* unseen where a profile knows better */
  bool is_set_up;
} Item;

typedef LIST(Item) Agenda;

static int compare_places(Span a, Span b) { return (a.begin > b.begin) - (a.begin < b.begin); }

static int heaviest_first(const void *first, const void *second) {
  const Item *a = first, *b = second;
  if (a->is_set_up != b->is_set_up) return a->is_set_up - b->is_set_up;
  if (a->weight != b->weight) return a->weight > b->weight ? -1 : 1;
  return compare_places(a->region->span, b->region->span);
}

static int in_source_order(const void *first, const void *second) {
  return compare_places(((const RegionOutcome *)first)->span, ((const RegionOutcome *)second)->span);
}

static void free_arena(void *arena) { arena_free(arena); }

/* A training run may be short, so only its shares count. They are of a run so long that hot nests come before
   those whose weight is a guess. */
static double weight_of(const Job *job, const Table *call_counts, const Region *region) {
  const double cycles_in_run = 1e14, share = profile_share(job->outcome, region);
  return share < 0 ? region_weight(call_counts, region) : 1 + share * cycles_in_run;
}

/* Not where the result would have no threads of its own in a build that gives the original some. */
static bool may_replace_directives(const Job *job) {
  const OutputOptions *output = &job->options->output;
  return !output->plain_if_unguarded && !output->omits_openmp && job->outcome->machine.cores > 1 &&
         !model_at(job->options->fitness.model)->is_for_size;
}

/* Refining needs isl, so it waits for the region's turn. */
static void add_function(Arena *arena, const Job *job, const Table *call_counts, Agenda *agenda) {
  verdicts_start(job);
  Arena *own = arena_new();
  LiftOptions options = driver_lift_options(job->options);
  profile_add_sizes(own, job->outcome, &options);
  options.defers_refining = true;
  options.enters_openmp = true;
  options.takes_directives = may_replace_directives(job);
  options.operations = NEW(own, _Atomic int64_t);
  Lifted lifted =
      lift_function(own, job->outcome->unit, job->function->function, COPY(own, LiftOptions, &options));
  keep_unmodelled(job, &lifted, true);
  for (int k = 0; k < lifted.regions.count; k++) {
    const Region *region = lifted.regions.items[k];
    bool is_guessed = !job->script && profile_share(job->outcome, region) < 0;
    PUSH(arena, *agenda,
         (Item){job->function, region, weight_of(job, call_counts, region),
                is_guessed ? region_recurrence(call_counts, region) : RUNS_UNSEEN});
  }
  if (lifted.regions.count)
    arena_defer(arena, free_arena, own);
  else
    arena_free(own);
}

/* The share is generous, since most time loops run far longer than is guessed. But light nests must not
   add up to outweigh the file's heaviest. */
static void mark_set_up(Agenda agenda) {
  const double most_share = 0.5;
  double repeated = 0, heaviest = 0;
  for (const Item *item = agenda.items; item < agenda.items + agenda.count; item++) {
    if (item->recurrence != RUNS_REPEATEDLY) continue;
    repeated += item->weight;
    heaviest = fmax(heaviest, item->weight);
  }
  for (Item *item = agenda.items; item < agenda.items + agenda.count; item++)
    item->is_set_up = item->recurrence == RUNS_ONCE && item->weight < fmin(most_share * repeated, heaviest);
}

static void keep_set_up(const Job *job, const Region *region) {
  Refusal why = {REASON_COLD, .text =
                                  "it seems to run only once, so the effort went to nests that are repeated; "
                                  "select it with --function or --lines"};
  verdicts_keep_region(NULL, job, region, &why, true);
}

/* Returns the operations that it took. */
static int64_t work_through(Job job, Agenda agenda) {
  double claims_left = 0;
  for (int k = 0; k < agenda.count; k++) claims_left += effort_claim(agenda.items[k].weight);
  Effort file = effort_for_file();
  for (int k = 0; k < agenda.count && job.outcome->status == LOOPGP_OK; k++) {
    const Item *item = &agenda.items[k];
    Effort given = effort_for_region(file, effort_claim(item->weight), claims_left), left = given;
    claims_left -= effort_claim(item->weight);
    job.function = item->function;
    job.progress = (double)k / agenda.count;
    job.weight = item->weight;
    job.effort = &left;
    if (item->is_set_up && !effort_reaches_set_up(file))
      keep_set_up(&job, item->region);
    else
      optimize_with_parts(&job, item->region);
    file.analysis -= given.analysis - left.analysis;
    file.search -= given.search - left.search;
  }
  return effort_spent(file);
}

int64_t optimize_functions(Outcome *outcome, const Script *script) {
  Job job = {.options = outcome->options, .outcome = outcome, .script = script};
  Arena *arena = arena_new();
  Table call_counts = call_counts_guess(arena, outcome->unit);
  Agenda agenda = {0};
  for (int k = 0; k < outcome->functions.count; k++) {
    job.function = &outcome->functions.items[k];
    add_function(arena, &job, &call_counts, &agenda);
  }
  if (agenda.count) mark_set_up(agenda);
  /* A script has no budget, and its warnings read best in the file's order. */
  if (!script && agenda.count) qsort(agenda.items, (size_t)agenda.count, sizeof(Item), heaviest_first);
  int64_t operations = work_through(job, agenda);
  for (int k = 0; k < outcome->functions.count; k++) {
    job.function = &outcome->functions.items[k];
    if (job.function->regions.count)
      qsort(job.function->regions.items, (size_t)job.function->regions.count, sizeof(RegionOutcome),
            in_source_order);
    verdicts_finish(&job);
  }
  job_release(&job, arena);
  return operations;
}
