/* Breadth-first search of every program up to a number of transformations, each on any loop and with any
   usual arguments. A generation is one length. */
#include "gp/run.h"
#include "gp/sample.h"

typedef struct {
  Cursor cursor;
  Step step;
} Option;

/* All that can follow one chain. */
typedef struct {
  Chain chain;
  LIST(Option) options;
} Fork;

typedef LIST(Individual) Frontier;

static void add_arguments(Arena *arena, Fork *fork, Option option, const Choices *choices) {
  PUSH(arena, fork->options, option);
  if (option.step.arguments.count == choices->most) return;
  int at = option.step.arguments.count++;
  for (int i = 0; i < choices->value_count; i++) {
    option.step.arguments.values[at] = choices->values[i];
    add_arguments(arena, fork, option, choices);
  }
}

static Fork fork_after(Space *space, Chain chain) {
  Fork fork = {chain};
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
}

/* Adds the new nests one link after `chain` to `next`. Returns false if the budget ran out first. */
static bool expand(Run *run, Chain chain, Frontier *next) {
  enum { BATCH = 256 };
  Fork fork = fork_after(run->space, chain);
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

bool run_exhaust(Run *run) {
  Frontier frontier = {0};
  PUSH(run->living, frontier, run->hall.members[0]);
  for (int length = 0; length < run->options.max_length && frontier.count; length++) {
    Frontier next = {0};
    bool is_complete = true;
    for (int i = 0; is_complete && i < frontier.count; i++)
      is_complete = expand(run, frontier.items[i].chain, &next);
    run_admit(run, run->living, next.items, next.count);
    if (!run_record(run, next.items, next.count) || !is_complete) return false;
    frontier = next;
  }
  return true;
}
