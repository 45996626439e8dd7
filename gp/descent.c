#include "gp/descent.h"

#include "gp/sample.h"

enum { MOST_CHANGES = 2, FEW_VALUES = 3, RIVALS = 3, WIDEST_TRADE = 2 };

/* A new step seldom pays with the sizes that suited the old ones. So one that costs up to this much more gets
   its sizes tuned before it is judged. */
static const double HOPEFUL = 1.6;

typedef struct {
  int link, argument, value;
} Change;

typedef struct {
  int dropped, inserted; /* a link, and the place of a new one; or -1 */
  Cursor cursor;
  Step step;
  Change changes[MOST_CHANGES];
  int change_count;
} Edit;

typedef struct {
  const Descent *descent;
  Chain chain;
  LIST(Edit) edits;
} Neighbourhood;

static Arena *young(const Descent *descent) { return descent->run->space->workers->young; }

static int64_t evaluations_left(const Descent *descent) {
  return descent->last_evaluation - descent->run->space->scored.count;
}

static double score(const Descent *descent, const Individual *individual) {
  Survival survival = run_survival(descent->run);
  return survival_score(&survival, individual);
}

static void breed_neighbour(const void *context, int index, ChainBuilder *builder, Individual *child) {
  (void)child;
  const Neighbourhood *around = context;
  const Edit *edit = &around->edits.items[index];
  builder->focus = around->descent->focus;
  builder->budget = BUDGET_NONE;
  for (int i = 0; i <= around->chain.count; i++) {
    if (i == edit->inserted) chain_apply(builder, edit->cursor, edit->step);
    if (i == edit->dropped || i == around->chain.count) continue;
    Link link = around->chain.links[i];
    link.step.arguments = link.solved;
    for (const Change *change = edit->changes; change < edit->changes + edit->change_count; change++)
      if (change->link == i) link.step.arguments.values[change->argument] = change->value;
    chain_follow(builder, &link, MATCH_SOURCE);
  }
}

/* They last until space_end_generation. */
static Population visit(const Neighbourhood *around) {
  Run *run = around->descent->run;
  int64_t left = evaluations_left(around->descent);
  int count = left < 0 ? 0 : left < around->edits.count ? (int)left : around->edits.count;
  Population children = {NEW_ARRAY(young(around->descent), Individual, count), count};
  breed_children(run->space, children.members, count, breed_neighbour, around);
  run_admit(run, run->living, children.members, count);
  return children;
}

static bool keep_best(const Descent *descent, Population children, Individual *best) {
  const Individual *leader = best;
  for (const Individual *child = children.members; child < children.members + children.count; child++)
    if (score(descent, child) < score(descent, leader)) leader = child;
  if (leader == best) return false;
  *best = individual_copy(descent->run->living, leader);
  return true;
}

static bool move_to_best(const Neighbourhood *around, Individual *best) {
  bool has_moved = keep_best(around->descent, visit(around), best);
  space_end_generation(around->descent->run->space);
  return has_moved;
}

/* The nest that the first `count` links lead to. */
static const Nest *nest_after(const Descent *descent, Chain chain, int count) {
  ChainBuilder builder;
  chain_begin(&builder, descent->run->space->workers);
  chain_follow_all(&builder, chain, 0, count, MATCH_SOURCE);
  return builder.state.nest;
}

static Choices choices_for(const Descent *descent, Chain chain, int link) {
  const Nest *nest = nest_after(descent, chain, link);
  if (nest->hash != chain.links[link].before) return (Choices){0};
  return choices_at((State){nest, chain.links[link].cursor}, chain.links[link].step.op);
}

/* Tries every usual value of each argument in turn. */
static bool search_lines(const Descent *descent, Individual *best) {
  bool has_moved = false;
  for (int link = 0; link < best->chain.count; link++)
    for (int argument = 0; link < best->chain.count && argument < best->chain.links[link].solved.count;
         argument++) {
      Neighbourhood around = {descent, best->chain};
      Choices choices = choices_for(descent, best->chain, link);
      for (int v = 0; v < choices.value_count; v++)
        PUSH(young(descent), around.edits,
             (Edit){-1, -1, .changes = {{link, argument, choices.values[v]}}, .change_count = 1});
      has_moved |= move_to_best(&around, best);
    }
  return has_moved;
}

/* The usual value `distance` places from the present one, or that one past the ends. */
static Change stepped(const Choices *choices, Change change, int distance) {
  int at = 0;
  while (at < choices->value_count && choices->values[at] < change.value) at++;
  if (at + distance >= 0 && at + distance < choices->value_count)
    change.value = choices->values[at + distance];
  return change;
}

/* The sizes of one kind of step share the registers or a cache, so one can grow only as another shrinks. */
static bool trade_sizes(const Descent *descent, Individual *best) {
  Neighbourhood around = {descent, best->chain};
  LIST(Change) sizes = {0};
  Choices *choices = NEW_ARRAY(young(descent), Choices, around.chain.count);
  for (int link = 0; link < around.chain.count; link++) {
    const Link *own = &around.chain.links[link];
    if (own->solved.count) choices[link] = choices_for(descent, around.chain, link);
    for (int argument = 0; choices[link].value_count > FEW_VALUES && argument < own->solved.count; argument++)
      PUSH(young(descent), sizes, (Change){link, argument, own->solved.values[argument]});
  }
  for (int a = 0; a < sizes.count; a++)
    for (int b = 0; b < sizes.count; b++) {
      Change up = sizes.items[a], down = sizes.items[b];
      const Link *first = &around.chain.links[up.link], *second = &around.chain.links[down.link];
      if (a == b || first->step.op != second->step.op || !(first->site.statements & second->site.statements))
        continue;
      for (int distance = 1; distance <= WIDEST_TRADE; distance++)
        PUSH(young(descent), around.edits,
             (Edit){-1, -1, .change_count = 2,
                    .changes = {stepped(&choices[up.link], up, distance),
                                stepped(&choices[down.link], down, -distance)}});
    }
  return move_to_best(&around, best);
}

Individual descend_arguments(const Descent *descent, Individual start) {
  while (search_lines(descent, &start) || trade_sizes(descent, &start)) continue;
  return start;
}

static void add_new_steps(Neighbourhood *around, State state) {
  const Descent *descent = around->descent;
  FOR_EACH_BIT (op, descent->run->space->drawn) {
    if (operator_at(op)->may_apply && !operator_at(op)->may_apply(&state)) continue;
    Edit edit = {-1, around->chain.count, state.cursor, {op}};
    PUSH(young(descent), around->edits, edit);
    Choices choices = choices_at(state, op);
    for (int v = 0; choices.most == 1 && choices.value_count <= FEW_VALUES && v < choices.value_count; v++) {
      edit.step.arguments = (Arguments){1, {choices.values[v]}};
      PUSH(young(descent), around->edits, edit);
    }
  }
}

/* Each step dropped, each moved to another loop, and each further step on each loop. */
static Neighbourhood other_steps(const Descent *descent, Chain chain) {
  Neighbourhood around = {descent, chain};
  Cursor loops[MAX_NEST_LOOPS];
  for (int at = chain.count; at >= 0; at--) {
    const Nest *nest = nest_after(descent, chain, at);
    Origins origins = origins_of(descent->run->space->original, nest);
    Bits wanted = at < chain.count ? chain.links[at].site.statements : descent->focus;
    if (at < chain.count) PUSH(young(descent), around.edits, (Edit){at, -1});
    for (int l = 0, count = nest_loops(nest, loops); l < count; l++) {
      if (!(origins_map(&origins, nest_at(nest, loops[l])->statements) & wanted)) continue;
      if (at == chain.count)
        add_new_steps(&around, (State){nest, loops[l]});
      else
        PUSH(young(descent), around.edits, (Edit){at, at, loops[l], chain.links[at].step});
    }
  }
  return around;
}

static bool change_steps(const Descent *descent, Individual *best) {
  Neighbourhood around = other_steps(descent, best->chain);
  Population children = visit(&around);
  uint64_t order = best->order;
  bool has_moved = keep_best(descent, children, best);
  Survival survival = run_survival(descent->run);
  survival.capacity = RIVALS + 1;
  survival.per_order = 1;
  Population rivals = population_of(descent->run->living, children.members, children.count, &survival);
  space_end_generation(descent->run->space);
  for (Individual *rival = rivals.members; !has_moved && rival < rivals.members + rivals.count; rival++) {
    if (rival->order == order || rival->score - best->score > (HOPEFUL - 1) * survival.best_cost) continue;
    search_lines(descent, rival);
    has_moved = keep_best(descent, (Population){rival, 1}, best);
  }
  return has_moved;
}

Individual descend(const Descent *descent, Individual start) {
  do {
    start = descend_arguments(descent, start);
    start.score = score(descent, &start);
  } while (change_steps(descent, &start));
  return start;
}
