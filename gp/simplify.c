#include "gp/simplify.h"

typedef struct {
  Arena *arena;
  Space *space;
  Chain chain;
  Program program;
  double score;
} Simplifier;

static double score_of(Space *space, const Draft *draft) {
  return draft_cost(draft) * (1 + space->fitness->length_penalty * draft->count);
}

static void adopt(Simplifier *simplifier, const Draft *draft, Program program) {
  simplifier->chain = (Chain){COPY_ARRAY(simplifier->arena, Link, draft->links, draft->count), draft->count};
  simplifier->program = program;
  simplifier->score = score_of(simplifier->space, draft);
}

static bool adopt_if_better(Simplifier *simplifier, const Draft *draft) {
  double score = score_of(simplifier->space, draft);
  if (score > simplifier->score) return false;
  Program program = chain_program(simplifier->arena, draft->worker, draft_chain(draft));
  int links = draft->count - simplifier->chain.count;
  if (score == simplifier->score && (links ? links > 0 : program.count >= simplifier->program.count))
    return false;
  adopt(simplifier, draft, program);
  return true;
}

/* The later links find their loops again. */
static bool drop_link(Simplifier *simplifier, int index, Match match) {
  Chain chain = simplifier->chain;
  if (index >= chain.count) return false;
  Draft draft;
  draft_begin(&draft, simplifier->space->workers);
  draft_follow_all(&draft, chain, 0, index, match);
  draft_follow_all(&draft, chain, index + 1, chain.count, match);
  return adopt_if_better(simplifier, &draft);
}

/* Two steps may undo each other, so that neither can go alone. */
static bool drop_pair(Simplifier *simplifier, int first) {
  Chain chain = simplifier->chain;
  for (int second = first + 1; second < chain.count; second++) {
    if (chain.links[first].step.op != chain.links[second].step.op) continue;
    Draft draft;
    draft_begin(&draft, simplifier->space->workers);
    draft_follow_all(&draft, chain, 0, first, MATCH_SOURCE);
    draft_follow_all(&draft, chain, first + 1, second, MATCH_SOURCE);
    draft_follow_all(&draft, chain, second + 1, chain.count, MATCH_SOURCE);
    if (adopt_if_better(simplifier, &draft)) return true;
  }
  return false;
}

/* The later steps run to the letter. */
static bool drop_step(Simplifier *simplifier, int index) {
  Program program = simplifier->program;
  if (index >= program.count) return false;
  Draft draft;
  draft_begin(&draft, simplifier->space->workers);
  draft_run(&draft, (Program){program.steps, index});
  draft_run(&draft, (Program){program.steps + index + 1, program.count - index - 1});
  return adopt_if_better(simplifier, &draft);
}

Program simplify(Arena *arena, Space *space, Chain chain) {
  Simplifier simplifier = {space->workers->young, space};
  Draft draft;
  draft_begin(&draft, space->workers);
  draft_run(&draft, chain_program(simplifier.arena, space->workers, chain));
  adopt(&simplifier, &draft, chain_program(simplifier.arena, space->workers, draft_chain(&draft)));
  for (bool has_dropped = true; has_dropped;) {
    has_dropped = false;
    space_trim(space);
    for (int i = simplifier.chain.count - 1; i >= 0; i--)
      has_dropped |= drop_link(&simplifier, i, MATCH_SOURCE) || drop_link(&simplifier, i, MATCH_LEVEL) ||
                     drop_pair(&simplifier, i);
    for (int i = simplifier.program.count - 1; i >= 0; i--) has_dropped |= drop_step(&simplifier, i);
  }
  Program program = simplifier.program;
  return (Program){COPY_ARRAY(arena, Step, program.steps, program.count), program.count};
}
