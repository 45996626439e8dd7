#include "gp/sample.h"

#include "loopir/analysis/body.h"
#include "loopir/tree.h"

#include <math.h>
#include <string.h>

enum { TRIES_FOR_A_LINK = 6, SHORTEST_RAMP = 4, LONGEST_RAMP = 20 };

static const double INLINE_CHANCE = 0.6, STRIPS_CHANCE = 0.4, JUMP_CHANCE = 0.45, MOVE_CHANCE = 0.45,
                    SOLVE_CHANCE = 0.5, ALL_ARGUMENTS_CHANCE = 0.5;

Choices choices_at(State state, int op) {
  const Operator *entry = operator_at(op);
  Choices choices = {.most = entry->max_arguments};
  int greatest = entry->greatest;
  if (choices.most && entry->limits) entry->limits(&state, &choices.most, &greatest);
  if (choices.most > entry->max_arguments) choices.most = entry->max_arguments;
  for (int i = 0; i < (entry->usual_count ? entry->usual_count : MOST_ARGUMENT_VALUES); i++) {
    int value = entry->usual_count ? entry->usual[i] : entry->least + i;
    if (value <= greatest && value <= entry->greatest && choices.value_count < MOST_ARGUMENT_VALUES)
      choices.values[choices.value_count++] = value;
  }
  if (!choices.value_count || choices.most < 0) choices.most = 0;
  return choices;
}

static Arguments sample_arguments(gsl_rng *random, State state, int op) {
  Arguments arguments = {0};
  if (!operator_at(op)->max_arguments || random_chance(random, SOLVE_CHANCE)) return arguments;
  Choices choices = choices_at(state, op);
  if (!choices.most) return arguments;
  arguments.count =
      random_chance(random, ALL_ARGUMENTS_CHANCE) ? choices.most : 1 + random_below(random, choices.most);
  for (int i = 0; i < arguments.count; i++)
    arguments.values[i] = choices.values[random_below(random, choices.value_count)];
  return arguments;
}

bool sample_transformation(Worker *worker, State state, Step *step) {
  if (!state.cursor.depth) return false;
  double weights[64] = {0};
  FOR_EACH_BIT (op, worker->space->drawn) weights[op] = 1;
  for (;;) {
    int op = random_weighted(worker->random, weights, operator_count());
    if (op < 0) return false;
    weights[op] = 0;
    if (operator_at(op)->may_apply && !operator_at(op)->may_apply(&state)) continue;
    *step = (Step){op, sample_arguments(worker->random, state, op)};
    return true;
  }
}

Step sample_move(Worker *worker) {
  const Space *space = worker->space;
  const int moves[] = {space->up, space->down, space->down, space->pre, space->post};
  return (Step){.op = moves[random_below(worker->random, COUNT_OF(moves))]};
}

static Cursor jump(const ChainBuilder *builder) {
  const Nest *nest = builder->state.nest;
  Origins origins = origins_of(builder->worker->space->original, nest);
  Cursor loops[MAX_NEST_LOOPS];
  double weights[MAX_NEST_LOOPS];
  int count = nest_loops(nest, loops);
  for (int i = 0; i < count; i++) {
    Bits statements = nest_at(nest, loops[i])->statements;
    weights[i] =
        origins_map(&origins, statements) & ~builder->focus ? 0 : sqrt(sqrt(work_of(nest, statements)));
  }
  int chosen = random_weighted(builder->worker->random, weights, count);
  return chosen < 0 ? (Cursor){0} : loops[chosen];
}

Cursor sample_loop(ChainBuilder *builder) {
  Worker *worker = builder->worker;
  State state = builder->state;
  if (!state.cursor.depth || random_chance(worker->random, JUMP_CHANCE)) return jump(builder);
  while (random_chance(worker->random, MOVE_CHANCE)) worker_move(worker, &state, sample_move(worker));
  return state.cursor;
}

bool sample_link(ChainBuilder *builder) {
  for (int i = 0; i < TRIES_FOR_A_LINK; i++) {
    State state = {builder->state.nest, sample_loop(builder)};
    Step step;
    if (sample_transformation(builder->worker, state, &step) && chain_apply(builder, state.cursor, step))
      return true;
  }
  return false;
}

/* Overlap and Panel cannot be added later either. The last loop that allows one ends the longest pipeline. */
static void open_with_strips(ChainBuilder *builder, const char *name) {
  Step opening = {.op = operator_find(name, strlen(name))};
  Cursor loops[MAX_NEST_LOOPS];
  int l = bits_has(builder->worker->space->transformations, opening.op)
              ? nest_loops(builder->state.nest, loops)
              : 0;
  while (l--) {
    if (!operator_at(opening.op)->may_apply(&(State){builder->state.nest, loops[l]})) continue;
    if (random_chance(builder->worker->random, STRIPS_CHANCE) && chain_apply(builder, loops[l], opening))
      return;
  }
}

/* For a step whose gain lies in those that it allows, so that selection alone would seldom keep it. */
static bool open_with(ChainBuilder *builder, const char *name) {
  Step opening = {.op = operator_find(name, strlen(name))};
  const Nest *nest = builder->state.nest;
  if (!bits_has(builder->worker->space->transformations, opening.op)) return false;
  for (int c = 0; c < nest->root->child_count; c++) {
    State state = {nest, cursor_child((Cursor){0}, c)};
    if (tree_is_loop(nest->root->children[c]) && operator_at(opening.op)->may_apply(&state) &&
        chain_apply(builder, state.cursor, opening))
      return true;
  }
  return false;
}

/* Makes lanes of the heaviest nest's innermost loop. Each of the two steps is a heavy loss without the other.
 */
static void open_with_lanes(ChainBuilder *builder) {
  const Nest *nest = builder->state.nest;
  int child = tree_child_with(nest->root, body_heaviest(nest->body, nest->root->statements));
  int distance = tree_height(nest->root->children[child]) - 1;
  Step swap = {operator_find("Interchange", strlen("Interchange")), {1, {distance}}};
  Step jam = {.op = operator_find("Jam", strlen("Jam"))};
  Bits needed = bit(swap.op) | bit(jam.op);
  Cursor cursor = cursor_child((Cursor){0}, child);
  if (distance > 0 && distance <= operator_at(swap.op)->greatest &&
      !(needed & ~builder->worker->space->transformations) && chain_apply(builder, cursor, swap))
    chain_apply(builder, builder->state.cursor, jam);
}

/* Predicate alone looks like a loss, since the loops behind a test are priced without their traffic. */
static void open_behind_test(ChainBuilder *builder, int way) {
  if (way == 3 || !open_with(builder, "Predicate"))
    open_with(builder, "Assume");
  else if (way == 1)
    open_with(builder, "Tile");
  else {
    open_with(builder, "Distribute");
    open_with_lanes(builder);
  }
}

void sample_chain(ChainBuilder *builder, int index) {
  const Region *region = nest_region(builder->worker->space->original);
  Bits loops = 0;
  FOR_EACH_BIT (i, builder->focus & bits_below(region->statement_count)) {
    for (const SourceLoop *loop = region->statements[i].loop; loop; loop = loop->parent)
      loops |= bit((loop->number - region->loops[0]->number) & 63);
  }
  int longest = SHORTEST_RAMP + bits_count(loops);
  if (longest > LONGEST_RAMP) longest = LONGEST_RAMP;
  /* Inline cannot be added later, and seldom pays by itself. */
  Step opening = {.op = operator_find("Inline", strlen("Inline"))};
  if (random_chance(builder->worker->random, INLINE_CHANCE)) {
    Cursor loop = jump(builder);
    if (loop.depth > 1 && !~builder->focus) loop.depth = 1;
    chain_apply(builder, loop, opening);
  }
  open_with_strips(builder, "Overlap");
  open_with_strips(builder, "Panel");
  open_with_strips(builder, "Bulk");
  if (index % 2) open_with(builder, "Privatize");
  if (index % 4) open_behind_test(builder, index % 4);
  for (int length = 1 + index % longest; length > 0; length--) sample_link(builder);
}
