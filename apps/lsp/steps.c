/* The single steps that are legal on one loop, of a nest as written or of one that has taken steps before. */
#include "apps/lsp/offers.h"
#include "apps/lsp/preview.h"
#include "apps/lsp/titles.h"
#include "loopir/tree.h"

#include <string.h>

/* Of a step whose argument picks a loop or a cut. */
enum { MOST_CHOICES = 4 };

/* Offered beside the size that the step solves for. */
static const struct {
  const char *name;
  int sizes[3];
} SIZES[] = {{"Tile", {16, 32, 64}}, {"Jam", {2, 4, 8}}};

typedef struct {
  const Work *work;
  const Place *place;
  Offers *offers;
  const Outcome *outcome;
  const RegionDetails *details;
  const Chain *chain; /* that the steps extend, or NULL */
  State state;
  const char *program; /* that leads to `state` */
  Table results;       /* the nests that steps have led to, by hash */
} Listing;

static bool start_listing(Listing *listing) {
  const RegionOutcome *region = preview_region(listing->outcome, listing->place);
  if (!region) return false;
  listing->details = region->details;
  listing->state.nest = region->details->winner;
  return true;
}

static bool put_cursor_on(Listing *listing, int number) {
  const Script *script = listing->chain ? &listing->chain->script : NULL;
  /* A block that only has threads has a bare anchor for its program. */
  const char *before =
      script && (script->program.count > 1 || script->ranges.count) ? listing->chain->program : "";
  listing->program = arena_format(listing->work->arena, "%s%sL%d", before, *before ? " " : "", number);
  return nest_find_loop(listing->state.nest, number, &listing->state.cursor);
}

static Attempt attempt_of(const Listing *listing) {
  Attempt attempt = search_attempt(&listing->outcome->machine, listing->work->options->search.operators);
  attempt.arena = attempt.scratch = listing->work->arena;
  return attempt;
}

/* A step keeps the threads that a nest has, from an earlier action or from the user's own directive. */
static bool uses_threads(const Listing *listing) {
  return listing->details->region->directive || (listing->chain && listing->chain->uses_threads);
}

static double cost_of(const Listing *listing, const Nest *nest, bool with_threads) {
  const Fitness *fitness = listing->details->fitness;
  if (with_threads || !fitness->serial_cost) return fitness->cost(fitness, listing->work->arena, nest, NULL);
  return fitness->serial_cost(fitness, listing->work->arena, nest);
}

static void add_offer(const Listing *listing, const char *title, const char *program, const Nest *nest,
                      bool with_threads) {
  Arena *arena = listing->work->arena;
  double gain =
      cost_of(listing, listing->state.nest, uses_threads(listing)) / cost_of(listing, nest, with_threads);
  PUSH(arena, *listing->offers,
       (Offer){KIND_STEP, arena_format(arena, "%s%s", title, title_gain(arena, gain)), listing->place->lines,
               listing->place->function->name, program, with_threads,
               .replaces_block = listing->chain != NULL});
}

/* Returns how many arguments it ran with, or -1 if it was refused. */
static int try_step(Listing *listing, Step step) {
  Arena *arena = listing->work->arena;
  Attempt attempt = attempt_of(listing);
  State state = listing->state;
  if (!step_apply(&attempt, step, &state)) return -1;
  step.arguments = attempt.arguments;
  if (!table_get(&listing->results, state.nest->hash))
    add_offer(listing, title_of_step(arena, step, listing->state, state),
              arena_format(arena, "%s %s", listing->program, step_print(arena, step)), state.nest,
              uses_threads(listing));
  table_put(arena, &listing->results, state.nest->hash, state.nest);
  return step.arguments.count;
}

static void try_sizes(Listing *listing, int index, int argument_count) {
  for (int k = 0; k < COUNT_OF(SIZES); k++)
    for (int s = 0; s < COUNT_OF(SIZES[k].sizes) && !strcmp(SIZES[k].name, operator_at(index)->name); s++) {
      Step step = {index, {argument_count}};
      for (int a = 0; a < argument_count; a++) step.arguments.values[a] = SIZES[k].sizes[s];
      try_step(listing, step);
    }
}

static void try_operator(Listing *listing, int index) {
  const Operator *op = operator_at(index);
  if (op->is_move || !bits_has(listing->work->options->search.operators, index) ||
      (op->may_apply && !op->may_apply(&listing->state)))
    return;
  int solved = try_step(listing, (Step){index}), count = 0, greatest = 0;
  if (solved > 0) try_sizes(listing, index, solved);
  if (op->limits && op->max_arguments == 1) op->limits(&listing->state, &count, &greatest);
  for (int k = op->least; count && k <= greatest && k < op->least + MOST_CHOICES; k++)
    try_step(listing, (Step){index, {1, {k}}});
}

static void try_operators(Listing *listing) {
  for (int k = 0; k < operator_count(); k++) try_operator(listing, k);
}

/* The next nest joins the region only if it is selected too. */
static void try_fusion_with_next_nest(const Listing *alone) {
  const Node *next = alone->place->next_loop;
  if (!next || span_contains(alone->details->region->span, next->where)) return;
  Place both = *alone->place;
  both.lines.last = lines_of(alone->work->document->source, next->where).last;
  Listing listing = {alone->work, &both, alone->offers, preview(alone->work, &both, NULL)};
  if (!start_listing(&listing) || !put_cursor_on(&listing, both.loop->loop_number)) return;
  try_operator(&listing, operator_find("Fusion", strlen("Fusion")));
  try_operator(&listing, operator_find("Contract", strlen("Contract")));
}

static void offer_threads(const Listing *listing) {
  if (uses_threads(listing)) return;
  const Fitness *fitness = listing->details->fitness;
  const Nest *nest = listing->state.nest;
  Plan plan = {0};
  fitness->cost(fitness, listing->work->arena, nest, &plan);
  Cursor cursors[MAX_NEST_LOOPS];
  for (int l = 0, count = nest_loops(nest, cursors); l < count; l++) {
    if (plan.loops[l].threads == THREADS_NONE) continue;
    const char *title =
        arena_format(listing->work->arena, "Run this nest on threads, over %s, in its present order",
                     nest_counter_name(nest, nest_at(nest, cursors[l])));
    add_offer(listing, title, listing->chain ? listing->chain->program : listing->program, nest, true);
    return;
  }
}

void offer_steps(const Work *work, const Place *place, const Outcome *as_written, Offers *offers) {
  Listing listing = {work, place, offers, as_written};
  if (!start_listing(&listing) || !put_cursor_on(&listing, place->loop->loop_number)) return;
  try_operators(&listing);
  try_fusion_with_next_nest(&listing);
  offer_threads(&listing);
}

static bool leads_to(Cursor outer, Cursor inner) {
  return outer.depth <= inner.depth && !memcmp(outer.child, inner.child, outer.depth);
}

/* Moves on to a loop that comes later in preorder. */
static bool move_to(Listing *listing, Cursor target) {
  State *state = &listing->state;
  while (state->cursor.depth != target.depth || !leads_to(state->cursor, target)) {
    const char *move = "Up";
    if (leads_to(cursor_parent(state->cursor), target)) move = "Post";
    if (leads_to(state->cursor, target)) move = "Down";
    Attempt attempt = attempt_of(listing);
    if (!step_apply(&attempt, (Step){operator_find(move, strlen(move))}, state)) return false;
    listing->program = arena_format(listing->work->arena, "%s %s", listing->program, move);
  }
  return true;
}

static int source_number(const Nest *nest, const Tree *loop) {
  return loop->sources ? nest_region(nest)->loops[bits_first(loop->sources)]->number : 0;
}

/* Generated code names a tile loop's counter after that of its source loop, with a suffix. */
static bool has_counter(const Nest *nest, const Tree *loop, const char *counter) {
  const char *name = nest_counter_name(nest, loop);
  return starts_with(counter, name) && counter[strlen(name)] == (loop->tile ? '_' : '\0');
}

static bool is_meant(const Listing *listing, const Tree *loop, ChainCursor cursor) {
  const Nest *nest = listing->state.nest;
  if (cursor.counter) return has_counter(nest, loop, cursor.counter);
  FOR_EACH_BIT (l, loop->sources)
    if (nest_region(nest)->loops[l]->number == cursor.number) return true;
  return false;
}

/* Returns whether the cursor means any loop. */
static bool try_meant_loops(Listing *listing, ChainCursor cursor) {
  const Nest *nest = listing->state.nest;
  Cursor cursors[MAX_NEST_LOOPS];
  bool means_any = false;
  for (int l = 0, count = nest_loops(nest, cursors); l < count; l++) {
    const Tree *loop = nest_at(nest, cursors[l]);
    bool is_outermost = cursors[l].depth == 1;
    if (cursor.counter || cursor.number ? !is_meant(listing, loop, cursor) : !is_outermost) continue;
    means_any = true;
    if (put_cursor_on(listing, source_number(nest, loop)) && move_to(listing, cursors[l]))
      try_operators(listing);
  }
  return means_any;
}

void offer_further_steps(const Work *work, const Place *place, const Chain *chain, ChainCursor cursor,
                         Offers *offers) {
  Listing listing = {work, place, offers, preview(work, place, chain), .chain = chain};
  if (!start_listing(&listing)) return;
  if (!try_meant_loops(&listing, cursor)) try_meant_loops(&listing, (ChainCursor){0});
  offer_threads(&listing);
}
