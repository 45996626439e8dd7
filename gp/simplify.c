#include "gp/simplify.h"

#include "loopir/analysis/body.h"
#include "loopir/tree.h"

enum { MOST_MERGED_LINKS = 3 };

typedef struct {
  Arena *arena;
  Space *space;
  Chain chain;
  Program program;
  uint64_t nest;
  double score;
  int lines;
  double most_cost; /* up to which fewer lines are better, whatever the score */
} Simplifier;

static double score_of(Space *space, const ChainBuilder *builder) {
  return space_score(space, chain_cost(builder), chain_lines(builder), builder->count);
}

static void adopt(Simplifier *simplifier, const ChainBuilder *builder, Program program) {
  simplifier->chain =
      (Chain){COPY_ARRAY(simplifier->arena, Link, builder->links, builder->count), builder->count};
  simplifier->program = program;
  simplifier->nest = builder->state.nest->hash;
  simplifier->score = score_of(simplifier->space, builder);
  simplifier->lines = chain_lines(builder);
}

/* Its steps, and of equally many, its arguments. */
static int length_of(Program program) {
  int length = program.count * MAX_LINKS * MAX_ARGUMENTS;
  for (int i = 0; i < program.count; i++)
    if (step_transforms(program.steps[i])) length += program.steps[i].arguments.count;
  return length;
}

static bool adopt_if_better(Simplifier *simplifier, const ChainBuilder *builder) {
  double score = score_of(simplifier->space, builder);
  bool is_plainer = chain_cost(builder) <= simplifier->most_cost && chain_lines(builder) < simplifier->lines;
  if (score > simplifier->score && !is_plainer) return false;
  Program program = chain_program(simplifier->arena, builder->worker, chain_built(builder));
  int links = builder->count - simplifier->chain.count;
  if (score == simplifier->score &&
      (links ? links > 0 : length_of(program) >= length_of(simplifier->program)))
    return false;
  adopt(simplifier, builder, program);
  return true;
}

static void begin_variant(const Simplifier *simplifier, ChainBuilder *builder) {
  chain_begin(builder, simplifier->space->workers);
  if (simplifier->space->is_frugal) builder->budget = BUDGET_NONE;
}

/* The later links find their loops again. */
static bool drop_link(Simplifier *simplifier, int index, Match match) {
  Chain chain = simplifier->chain;
  if (index >= chain.count) return false;
  ChainBuilder builder;
  begin_variant(simplifier, &builder);
  chain_follow_all(&builder, chain, 0, index, match);
  chain_follow_all(&builder, chain, index + 1, chain.count, match);
  return adopt_if_better(simplifier, &builder);
}

/* Two steps may undo each other, so that neither can go alone. */
static bool drop_pair(Simplifier *simplifier, int first) {
  Chain chain = simplifier->chain;
  for (int second = first + 1; second < chain.count; second++) {
    if (chain.links[first].step.op != chain.links[second].step.op) continue;
    ChainBuilder builder;
    begin_variant(simplifier, &builder);
    chain_follow_all(&builder, chain, 0, first, MATCH_SOURCE);
    chain_follow_all(&builder, chain, first + 1, second, MATCH_SOURCE);
    chain_follow_all(&builder, chain, second + 1, chain.count, MATCH_SOURCE);
    if (adopt_if_better(simplifier, &builder)) return true;
  }
  return false;
}

/* The later steps run to the letter. */
static bool drop_step(Simplifier *simplifier, int index) {
  Program program = simplifier->program;
  if (index >= program.count) return false;
  ChainBuilder builder;
  begin_variant(simplifier, &builder);
  chain_run(&builder, (Program){program.steps, index});
  chain_run(&builder, (Program){program.steps + index + 1, program.count - index - 1});
  return adopt_if_better(simplifier, &builder);
}

static void drop_steps(Simplifier *simplifier) {
  for (bool has_dropped = true; has_dropped;) {
    has_dropped = false;
    space_trim(simplifier->space);
    for (int i = simplifier->chain.count - 1; i >= 0; i--)
      has_dropped |= drop_link(simplifier, i, MATCH_SOURCE) || drop_link(simplifier, i, MATCH_LEVEL) ||
                     drop_pair(simplifier, i);
    for (int i = simplifier->program.count - 1; i >= 0; i--) has_dropped |= drop_step(simplifier, i);
  }
}

/* Another way to the same nest is not worth a new analysis. */
static void begin_detour(const Simplifier *simplifier, ChainBuilder *builder) {
  chain_begin(builder, simplifier->space->workers);
  builder->budget = BUDGET_NONE;
}

static bool adopt_if_same_nest(Simplifier *simplifier, const ChainBuilder *builder) {
  return builder->state.nest->hash == simplifier->nest && adopt_if_better(simplifier, builder);
}

/* A step that comes before a Tile needs no moves past the tile loops, and may make a later one needless. */
static bool move_link(Simplifier *simplifier, int from, int to, Match match) {
  Chain chain = simplifier->chain;
  ChainBuilder builder;
  begin_detour(simplifier, &builder);
  for (int i = 0; i <= chain.count; i++) {
    if (i == to && !chain_follow(&builder, &chain.links[from], match)) return false;
    if (i != from && i < chain.count) chain_follow(&builder, &chain.links[i], MATCH_SOURCE);
  }
  return adopt_if_same_nest(simplifier, &builder);
}

/* Distributes one of the source's nests first, and gives each later step only its heaviest statement's loop.
   That spares the light statements, such as one that clears a sum, the jams and tiles that the heavy ones
   need. */
static void distribute_first(Simplifier *simplifier, int child) {
  const Space *space = simplifier->space;
  const Tree *nest = space->original->root->children[child];
  ChainBuilder builder;
  begin_detour(simplifier, &builder);
  Cursor cursor = cursor_child((Cursor){0}, child);
  if (!tree_is_loop(nest) || !chain_apply(&builder, cursor, (Step){.op = space->distribute})) return;
  for (int i = 0; i < simplifier->chain.count; i++) {
    Link link = simplifier->chain.links[i];
    if (link.site.statements & nest->statements) {
      if (link.step.op == space->distribute) continue;
      link.site.statements = bit(body_heaviest(space->original->body, link.site.statements));
    }
    link.step.arguments = link.solved;
    chain_follow(&builder, &link, MATCH_SOURCE);
  }
  if (chain_lines(&builder) < simplifier->lines) adopt_if_better(simplifier, &builder);
}

static bool reorder(Simplifier *simplifier, int from) {
  for (int to = 0; to <= simplifier->chain.count; to++)
    if (to != from && to != from + 1 &&
        (move_link(simplifier, from, to, MATCH_SOURCE) || move_link(simplifier, from, to, MATCH_LEVEL)))
      return true;
  return false;
}

/* Puts `step`, on any loop, in the place of the links from `begin` up to `end`. */
static bool replace_links(Simplifier *simplifier, int begin, int end, Step step) {
  Chain chain = simplifier->chain;
  uint64_t goal = end < chain.count ? chain.links[end].before : simplifier->nest;
  ChainBuilder start;
  begin_detour(simplifier, &start);
  chain_follow_all(&start, chain, 0, begin, MATCH_SOURCE);
  Cursor loops[MAX_NEST_LOOPS];
  int count = nest_loops(start.state.nest, loops);
  for (int i = 0; i < count; i++) {
    ChainBuilder builder = start;
    if (!chain_apply(&builder, loops[i], step) || builder.state.nest->hash != goal) continue;
    chain_follow_all(&builder, chain, end, chain.count, MATCH_SOURCE);
    if (adopt_if_same_nest(simplifier, &builder)) return true;
  }
  return false;
}

/* Tries for a few links the step of any of them: bare, as it is, and with each value of a single argument. */
static bool merge_links(Simplifier *simplifier, int begin) {
  Chain chain = simplifier->chain;
  for (int end = begin + 1; end <= chain.count && end <= begin + MOST_MERGED_LINKS; end++)
    for (const Link *link = chain.links + begin; link < chain.links + end; link++) {
      const Operator *entry = operator_at(link->step.op);
      if (replace_links(simplifier, begin, end, (Step){link->step.op}) ||
          replace_links(simplifier, begin, end, (Step){link->step.op, link->solved}))
        return true;
      for (int value = 2; entry->max_arguments == 1 && value <= end - begin + 1; value++)
        if (value >= entry->least && value <= entry->greatest &&
            replace_links(simplifier, begin, end, (Step){link->step.op, {1, {value}}}))
          return true;
    }
  return false;
}

static Simplifier simplifier_of(Space *space, Program program) {
  Simplifier simplifier = {space->workers->young, space};
  ChainBuilder builder;
  chain_begin(&builder, space->workers);
  chain_run(&builder, program);
  adopt(&simplifier, &builder, chain_program(simplifier.arena, space->workers, chain_built(&builder)));
  return simplifier;
}

static Program program_copy(Arena *arena, Program program) {
  return (Program){COPY_ARRAY(arena, Step, program.steps, program.count), program.count};
}

Program simplify(Arena *arena, Space *space, Chain chain) {
  Simplifier simplifier = simplifier_of(space, chain_program(space->workers->young, space->workers, chain));
  drop_steps(&simplifier);
  return program_copy(arena, simplifier.program);
}

Program simplify_within(Arena *arena, Space *space, Program program, double most_cost) {
  Simplifier simplifier = simplifier_of(space, program);
  simplifier.most_cost = most_cost;
  for (int c = 0; c < space->original->root->child_count; c++) distribute_first(&simplifier, c);
  drop_steps(&simplifier);
  return program_copy(arena, simplifier.program);
}

Program simplify_thoroughly(Arena *arena, Space *space, Program program) {
  Simplifier simplifier = simplifier_of(space, program);
  for (bool is_shorter = true; is_shorter;) {
    is_shorter = false;
    for (int i = 0; i < simplifier.chain.count; i++) {
      space_trim(space);
      is_shorter |= merge_links(&simplifier, i) || reorder(&simplifier, i);
    }
    if (is_shorter) drop_steps(&simplifier);
  }
  return program_copy(arena, simplifier.program);
}
