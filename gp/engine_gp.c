/* Crossover and mutation of chains. A program is a tree with one leaf, so swapping subtrees swaps tails. */
#include "gp/compound.h"
#include "gp/engine.h"
#include "gp/sample.h"

enum { TRIES_FOR_A_MUTATION = 3 };

static const double KIND_CHANCE = 0.2, APPEND_CHANCE = 0.45, ANOTHER_LINK_CHANCE = 0.3,
                    ANOTHER_ARGUMENT_CHANCE = 0.3, RESIZE_CHANCE = 0.15, FAR_CHANCE = 0.25;

/* An edit may move loops, and either Match can be the one that keeps the sense of a later step. */
static void follow(ChainBuilder *builder, Chain chain, int begin, int end) {
  for (int i = begin; i < end; i++)
    chain_follow(builder, &chain.links[i],
                 random_chance(builder->worker->random, 0.5) ? MATCH_SOURCE : MATCH_LEVEL);
}

static void exchange_tails(ChainBuilder *builder, Chain mother, Chain father) {
  follow(builder, mother, 0, random_below(builder->worker->random, mother.count + 1));
  follow(builder, father, random_below(builder->worker->random, father.count), father.count);
}

/* The father gives what he does to one source loop and the loops in it, and the mother gives the rest. */
static void exchange_segments(ChainBuilder *builder, Chain mother, Chain father) {
  Bits segment = nest_at(builder->state.nest, sample_loop(builder))->statements;
  for (int i = 0; i < mother.count; i++)
    if (mother.links[i].site.statements & ~segment) follow(builder, mother, i, i + 1);
  for (int i = 0; i < father.count; i++)
    if (!(father.links[i].site.statements & ~segment)) follow(builder, father, i, i + 1);
}

/* The father gives all his steps of some kinds, such as his tiles or his jams, and the mother the others. A
   step's place in its own program, as a share of the length, orders it among those of the other. */
static void exchange_kinds(ChainBuilder *builder, Chain mother, Chain father) {
  gsl_rng *random = builder->worker->random;
  Bits kinds = 0;
  for (int i = 0; i < father.count; i++)
    if (random_chance(random, KIND_CHANCE)) kinds |= bit(father.links[i].step.op);
  if (father.count) kinds |= bit(father.links[random_below(random, father.count)].step.op);
  for (int m = 0, f = 0; m < mother.count || f < father.count;) {
    bool is_fathers =
        m == mother.count || (f < father.count && (f + 1) * mother.count < (m + 1) * father.count);
    const Link *link = is_fathers ? &father.links[f++] : &mother.links[m++];
    if (bits_has(kinds, link->step.op) == is_fathers) chain_follow(builder, link, MATCH_SOURCE);
  }
}

/* Each mutation fills an empty draft from a chain that is not empty, and returns whether it changed a link.
 */
typedef bool Mutation(ChainBuilder *builder, Chain chain);

static int follow_to_any_link(ChainBuilder *builder, Chain chain) {
  int at = random_below(builder->worker->random, chain.count);
  follow(builder, chain, 0, at);
  return at;
}

static Cursor loop_of(const ChainBuilder *builder, const Link *link) {
  Cursor cursor = {0};
  if (link->before == builder->state.nest->hash) return link->cursor;
  site_find(builder->worker->space->original, builder->state.nest, link->site, MATCH_SOURCE, &cursor);
  return cursor;
}

/* Several links at once cross a valley that selection would not. */
static bool insert_links(ChainBuilder *builder, Chain chain) {
  gsl_rng *random = builder->worker->random;
  int at = random_chance(random, APPEND_CHANCE) ? chain.count : random_below(random, chain.count);
  follow(builder, chain, 0, at);
  bool has_grown = sample_link(builder);
  while (random_chance(random, ANOTHER_LINK_CHANCE)) has_grown |= sample_link(builder);
  follow(builder, chain, at, chain.count);
  return has_grown;
}

static bool delete_link(ChainBuilder *builder, Chain chain) {
  follow(builder, chain, follow_to_any_link(builder, chain) + 1, chain.count);
  return true;
}

static bool replace_transformation(ChainBuilder *builder, Chain chain) {
  int at = follow_to_any_link(builder, chain);
  State state = {builder->state.nest, loop_of(builder, &chain.links[at])};
  Step step;
  if (!sample_transformation(builder->worker, state, &step) || !chain_apply(builder, state.cursor, step))
    return false;
  follow(builder, chain, at + 1, chain.count);
  return true;
}

static bool replace_moves(ChainBuilder *builder, Chain chain) {
  int at = follow_to_any_link(builder, chain);
  builder->state.cursor = loop_of(builder, &chain.links[at]);
  if (!chain_apply(builder, sample_loop(builder), chain.links[at].step)) return false;
  follow(builder, chain, at + 1, chain.count);
  return true;
}

/* What pays on one loop often pays on another. */
static bool repeat_link(ChainBuilder *builder, Chain chain) {
  int at = follow_to_any_link(builder, chain);
  follow(builder, chain, at, at + 1);
  if (!chain_apply(builder, sample_loop(builder), chain.links[at].step)) return false;
  follow(builder, chain, at + 1, chain.count);
  return true;
}

static int neighbour(gsl_rng *random, const Choices *choices, int value) {
  if (random_chance(random, FAR_CHANCE)) return choices->values[random_below(random, choices->value_count)];
  int above = 0;
  while (above < choices->value_count && choices->values[above] <= value) above++;
  int below = above - 1 - (above && choices->values[above - 1] == value);
  bool goes_up = above < choices->value_count && (below < 0 || random_chance(random, 0.5));
  return goes_up ? choices->values[above] : below >= 0 ? choices->values[below] : value;
}

static Arguments nudge(gsl_rng *random, const Choices *choices, Arguments arguments) {
  if (!arguments.count || random_chance(random, RESIZE_CHANCE)) {
    int count = arguments.count ? random_below(random, choices->most + 1) : 1;
    for (int i = arguments.count; i < count; i++)
      arguments.values[i] = choices->values[random_below(random, choices->value_count)];
    arguments.count = count;
    return arguments;
  }
  do {
    int *value = &arguments.values[random_below(random, arguments.count)];
    *value = neighbour(random, choices, *value);
  } while (random_chance(random, ANOTHER_ARGUMENT_CHANCE));
  return arguments;
}

static bool change_argument(ChainBuilder *builder, Chain chain) {
  double weights[MAX_LINKS];
  for (int i = 0; i < chain.count; i++)
    weights[i] = operator_at(chain.links[i].step.op)->max_arguments ? 0.5 + chain.links[i].solved.count : 0;
  int at = random_weighted(builder->worker->random, weights, chain.count);
  if (at < 0) return false;
  follow(builder, chain, 0, at);
  const Link *link = &chain.links[at];
  State state = {builder->state.nest, loop_of(builder, link)};
  if (!state.cursor.depth) return false;
  Choices choices = choices_at(state, link->step.op);
  if (!choices.most) return false;
  Step step = {link->step.op, nudge(builder->worker->random, &choices, link->solved)};
  if (!chain_apply(builder, state.cursor, step)) return false;
  follow(builder, chain, at + 1, chain.count);
  return true;
}

static void mutate(ChainBuilder *builder, Chain chain) {
  static Mutation *const mutations[] = {insert_links, delete_link,     replace_transformation, replace_moves,
                                        repeat_link,  change_argument, mutate_register_tile,   mutate_fusion};
  static const double weights[COUNT_OF(mutations)] = {45, 10, 10, 8, 5, 22, 8, 5};
  for (int i = 0; chain.count && i < TRIES_FOR_A_MUTATION; i++) {
    if (mutations[random_weighted(builder->worker->random, weights, COUNT_OF(weights))](builder, chain))
      return;
    chain_clear(builder);
  }
  insert_links(builder, chain);
}

static void cross(ChainBuilder *builder, Chain mother, Chain father) {
  static const double weights[] = {5, 3, 2};
  int way = random_weighted(builder->worker->random, weights, COUNT_OF(weights));
  (way == 0 ? exchange_kinds : way == 1 ? exchange_segments : exchange_tails)(builder, mother, father);
}

void breed_chain(const Birth *birth, ChainBuilder *builder, Individual *child) {
  (void)child;
  if (!birth->mother) {
    sample_chain(builder, birth->index);
    return;
  }
  Chain chain = birth->mother->chain;
  if (birth->father) {
    cross(builder, chain, birth->father->chain);
    /* A mutation would mostly spoil what the parents gave, so it is only for a child that is nothing new. */
    if (!birth->mutates || !table_get(&builder->worker->space->scores, builder->state.nest->hash)) return;
    chain = (Chain){COPY_ARRAY(builder->worker->young, Link, builder->links, builder->count), builder->count};
    chain_clear(builder);
  }
  if (birth->mutates)
    mutate(builder, chain);
  else
    follow(builder, chain, 0, chain.count);
}
