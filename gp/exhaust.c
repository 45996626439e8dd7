/* Breadth-first search of every program up to a number of transformations, each on any loop and with any
   usual arguments. A generation is one length.

   Tile alone has thousands of combinations of sizes. Where programs of the full length could not all be
   scored, a step's arguments are tied to one value, and only the best programs get every combination. */
#include "gp/run.h"
#include "gp/sample.h"

#include <math.h>

typedef struct {
  Cursor cursor;
  Step step;
} Option;

/* All that can stand between two chains. */
typedef struct {
  Chain chain, tail;
  bool ties_arguments;
  LIST(Option) options;
} Fork;

typedef LIST(Individual) Frontier;

static void add_arguments(Arena *arena, Fork *fork, Option option, const Choices *choices) {
  PUSH(arena, fork->options, option);
  if (option.step.arguments.count == choices->most) return;
  int at = option.step.arguments.count++;
  for (int i = 0; i < choices->value_count; i++) {
    if (fork->ties_arguments && at && choices->values[i] != option.step.arguments.values[0]) continue;
    option.step.arguments.values[at] = choices->values[i];
    add_arguments(arena, fork, option, choices);
  }
}

static Fork fork_after(Space *space, Chain chain, bool ties_arguments) {
  Fork fork = {chain, .ties_arguments = ties_arguments};
  ChainBuilder builder;
  chain_begin(&builder, space->workers);
  chain_follow_all(&builder, chain, 0, chain.count, MATCH_SOURCE);
  Cursor loops[MAX_NEST_LOOPS];
  int count = nest_loops(builder.state.nest, loops);
  for (int i = 0; i < count; i++) {
    State state = {builder.state.nest, loops[i]};
    FOR_EACH_BIT (op, space->transformations) {
      if (operator_at(op)->may_apply && !operator_at(op)->may_apply(&state)) continue;
      Choices choices = choices_at(state, op);
      add_arguments(space->workers->young, &fork, (Option){loops[i], {.op = op}}, &choices);
    }
  }
  return fork;
}

static void breed_option(const void *context, int index, ChainBuilder *builder, Individual *child) {
  (void)child;
  const Fork *fork = context;
  chain_follow_all(builder, fork->chain, 0, fork->chain.count, MATCH_SOURCE);
  chain_apply(builder, fork->options.items[index].cursor, fork->options.items[index].step);
  chain_follow_all(builder, fork->tail, 0, fork->tail.count, MATCH_SOURCE);
}

/* Adds the fork's new nests to `next`. Returns false if the budget ran out first. */
static bool expand(Run *run, Fork fork, Frontier *next) {
  enum { BATCH = 256 };
  while (fork.options.count && run_evaluations_left(run) > 0) {
    int count = fork.options.count < BATCH ? fork.options.count : BATCH;
    if (count > run_evaluations_left(run)) count = (int)run_evaluations_left(run);
    Individual children[BATCH];
    breed_children(run->space, children, count, breed_option, &fork);
    for (int i = 0; i < count; i++)
      if (children[i].is_new) PUSH(run->living, *next, individual_copy(run->living, &children[i]));
    fork.options.items += count;
    fork.options.count -= count;
  }
  space_end_generation(run->space);
  return !fork.options.count;
}

static Fork fork_at_link(Space *space, Chain chain, int at) {
  const Link *link = &chain.links[at];
  Fork fork = {{chain.links, at}, {link + 1, chain.count - at - 1}};
  ChainBuilder builder;
  chain_begin(&builder, space->workers);
  chain_follow_all(&builder, chain, 0, at, MATCH_SOURCE);
  if (builder.state.nest->hash != link->before) return fork;
  Choices choices = choices_at((State){builder.state.nest, link->cursor}, link->step.op);
  if (choices.most > 1)
    add_arguments(space->workers->young, &fork, (Option){link->cursor, {.op = link->step.op}}, &choices);
  return fork;
}

static void untie_best(Run *run) {
  Population best = run->hall;
  Frontier next = {0};
  for (int i = 0; i < best.count; i++)
    for (int at = 0; at < best.members[i].chain.count; at++)
      expand(run, fork_at_link(run->space, best.members[i].chain, at), &next);
  run_admit(run, run->living, next.items, next.count);
  if (next.count) run_record(run, next.items, next.count);
}

static bool must_tie_arguments(const Run *run) {
  int options = fork_after(run->space, (Chain){0}, false).options.count;
  return options > fork_after(run->space, (Chain){0}, true).options.count &&
         pow(options, run->options.max_length) > (double)run->options.evaluations;
}

bool run_exhaust(Run *run) {
  run->ties_arguments = must_tie_arguments(run);
  Frontier frontier = {0};
  PUSH(run->living, frontier, run->hall.members[0]);
  for (int length = 0; length < run->options.max_length && frontier.count; length++) {
    Frontier next = {0};
    bool is_complete = true;
    for (int i = 0; is_complete && i < frontier.count; i++)
      is_complete = expand(run, fork_after(run->space, frontier.items[i].chain, run->ties_arguments), &next);
    run_admit(run, run->living, next.items, next.count);
    if (!run_record(run, next.items, next.count) || !is_complete) return false;
    frontier = next;
  }
  if (run->ties_arguments) untie_best(run);
  return true;
}
