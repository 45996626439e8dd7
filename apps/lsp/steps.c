/* The single steps that are legal on one loop. */
#include "apps/lsp/offers.h"
#include "apps/lsp/preview.h"
#include "driver/replay.h"

/* Of a step whose argument picks a loop or a cut. */
enum { MOST_CHOICES = 4 };

typedef struct {
  const Work *work;
  const Place *place;
  Offers *offers;
  const Outcome *outcome;
  const RegionDetails *details;
  State state;
  Table results; /* the nests that steps have led to, by hash */
} Listing;

static bool is_part(Arena *arena, const RegionOutcome *region) {
  Script script;
  return script_parse(arena, region->program, &script) || script.ranges.count;
}

/* Finds the region that taking a step will work on. That is the one that was searched, unless the search
   preferred a part of it. Returns false if the loop is in none. */
static bool start_listing(Listing *listing) {
  const Place *place = listing->place;
  int number = place->loop->loop_number;
  const RegionOutcome *region = listing->outcome ? preview_region(listing->outcome, place) : NULL;
  if (!region || is_part(listing->work->arena, region)) {
    listing->outcome = preview(listing->work, place, arena_format(listing->work->arena, "L%d", number));
    region = preview_region(listing->outcome, place);
  }
  if (!region) return false;
  listing->details = region->details;
  listing->state.nest = region->details->original;
  return nest_find_loop(listing->state.nest, number, &listing->state.cursor);
}

static void add_offer(const Listing *listing, const char *step, const char *title) {
  Arena *arena = listing->work->arena;
  const Place *place = listing->place;
  PUSH(arena, *listing->offers,
       (Offer){KIND_STEP, title, place->lines, place->function->name,
               arena_format(arena, "L%d %s", place->loop->loop_number, step), .uses_threads = !*step});
}

static void try_step(Listing *listing, Step step) {
  Arena *arena = listing->work->arena;
  Attempt attempt = search_attempt(&listing->outcome->machine, listing->work->options->search.operators);
  attempt.arena = attempt.scratch = arena;
  State state = listing->state;
  if (!step_apply(&attempt, step, &state) || table_get(&listing->results, state.nest->hash)) return;
  table_put(arena, &listing->results, state.nest->hash, state.nest);
  const char *name = step_print(arena, (Step){step.op, attempt.arguments});
  const char *label =
      nest_loop_label(arena, listing->state.nest, nest_at(listing->state.nest, listing->state.cursor));
  add_offer(listing, name,
            arena_format(arena, "%s on loop %s: %s", name, label, operator_at(step.op)->summary));
}

static void try_operator(Listing *listing, int index) {
  const Operator *op = operator_at(index);
  if (op->is_move || !bits_has(listing->work->options->search.operators, index) ||
      (op->may_apply && !op->may_apply(&listing->state)))
    return;
  try_step(listing, (Step){index});
  int count = 0, greatest = 0;
  if (op->limits && op->max_arguments == 1) op->limits(&listing->state, &count, &greatest);
  for (int k = op->least; count && k <= greatest && k < op->least + MOST_CHOICES; k++)
    try_step(listing, (Step){index, {1, {k}}});
}

/* The next nest joins the region only if it is selected too. */
static void try_fusion_with_next_nest(const Listing *alone) {
  const Node *next = alone->place->next_loop;
  if (!next || span_contains(alone->details->region->span, next->where)) return;
  Place both = *alone->place;
  both.lines.last = lines_of(alone->work->document->source, next->where).last;
  Listing listing = {alone->work, &both, alone->offers};
  if (start_listing(&listing)) try_operator(&listing, operator_find("Fusion", sizeof "Fusion" - 1));
}

static void offer_threads(const Listing *listing) {
  const Fitness *fitness = listing->details->fitness;
  Plan plan = {0};
  fitness->cost(fitness, listing->work->arena, listing->state.nest, &plan);
  for (int k = 0; k < MAX_NEST_LOOPS; k++) {
    if (plan.loops[k].threads == THREADS_NONE) continue;
    add_offer(listing, "", "Run this nest on threads as it is written");
    return;
  }
}

void offer_steps(const Work *work, const Place *place, const Outcome *searched, Offers *offers) {
  Listing listing = {work, place, offers, searched};
  if (!start_listing(&listing)) return;
  for (int k = 0; k < operator_count(); k++) try_operator(&listing, k);
  try_fusion_with_next_nest(&listing);
  offer_threads(&listing);
}
