/* Coordinate descent on the arguments of the best program. */
#include "gp/run.h"
#include "gp/sample.h"

typedef struct {
  Chain chain;
  int link, argument;
  Choices choices;
} Line;

static void breed_on_line(const void *context, int index, ChainBuilder *builder, Individual *child) {
  (void)child;
  const Line *line = context;
  for (int i = 0; i < line->chain.count; i++) {
    Link link = line->chain.links[i];
    link.step.arguments = link.solved;
    if (i == line->link) link.step.arguments.values[line->argument] = line->choices.values[index];
    chain_follow(builder, &link, MATCH_SOURCE);
  }
}

static Choices choices_for(Space *space, Chain chain, int link) {
  ChainBuilder builder;
  chain_begin(&builder, space->workers);
  chain_follow_all(&builder, chain, 0, link, MATCH_SOURCE);
  if (builder.state.nest->hash != chain.links[link].before) return (Choices){0};
  return choices_at((State){builder.state.nest, chain.links[link].cursor}, chain.links[link].step.op);
}

/* Tries every usual value of one argument. */
static void search_line(Run *run, int link, int argument) {
  Line line = {run->hall.members->chain, link, argument};
  if (link >= line.chain.count || argument >= line.chain.links[link].solved.count) return;
  line.choices = choices_for(run->space, line.chain, link);
  int64_t left = run_evaluations_left(run);
  int count = left < line.choices.value_count ? (int)left : line.choices.value_count;
  if (count <= 0) return;
  Individual children[MOST_ARGUMENT_VALUES];
  breed_children(run->space, children, count, breed_on_line, &line);
  run_admit(run, run->living, children, count);
  space_end_generation(run->space);
}

void run_polish(Run *run) {
  double before = 0;
  do {
    before = run->hall.members->score;
    for (int link = 0; link < run->hall.members->chain.count; link++)
      for (int argument = 0; argument < MAX_ARGUMENTS; argument++) search_line(run, link, argument);
  } while (run->hall.members->score < before);
}
