#include "gp/chain.h"

#include "gp/scored.h"
#include "loopir/analysis/body.h"

#include <math.h>
#include <string.h>

enum { HEAVY_EFFORT = 400 };

void chain_begin(ChainBuilder *builder, Worker *worker) {
  builder->worker = worker;
  builder->focus = ~(Bits)0;
  builder->budget = BUDGET_ANY;
  builder->analysis = (Analysis){0};
  chain_clear(builder);
}

void chain_clear(ChainBuilder *builder) {
  builder->state = (State){.nest = builder->worker->space->original};
  builder->count = 0;
}

static bool is_paid_for(const ChainBuilder *builder, uint64_t key) {
  return key == builder->analysis.step || table_get(&builder->worker->space->analysed, key);
}

static void spend_budget(ChainBuilder *builder, Analysis analysis) {
  builder->analysis = analysis;
  builder->budget = BUDGET_NONE;
}

/* isl's scheduler takes as long when it fails, and on heavy statements that a step has revised, longer than a
   whole search. Its answer depends only on the statements. */
static bool pay_for_schedule(ChainBuilder *builder, State state, Step step) {
  const Body *body = state.nest->body;
  uint64_t key = step_hash(hash_mix(body->hash, nest_at(state.nest, state.cursor)->statements), step);
  if (is_paid_for(builder, key)) return true;
  if (builder->budget == BUDGET_NONE || !operator_at(step.op)->may_apply(&state)) return false;
  int effort = analysis_effort(body);
  const Space *space = builder->worker->space;
  if (effort > HEAVY_EFFORT && (space->is_frugal || body->hash != space->original->body->hash)) return false;
  spend_budget(builder, (Analysis){key, key, effort});
  return true;
}

static const Transition *revise_within_budget(ChainBuilder *builder, State state, Step step) {
  const Tree *loop = nest_at(state.nest, state.cursor);
  uint64_t key = step_hash(hash_mix(hash_mix(state.nest->body->hash, loop->statements), loop->sources), step);
  bool is_free = is_paid_for(builder, key);
  if (!is_free && builder->budget == BUDGET_NONE) return NULL;
  const Transition *transition = worker_transform(builder->worker, state, step);
  if (!transition || is_free) return transition;
  const Body *body = transition->after.nest->body;
  /* Lifting again is done anew for each loop, even where the statements come out the same. */
  uint64_t work = transition->opens ? key : body->hash;
  int analyses = transition->opens ? ANALYSES_PER_LIFTING : body->hash != state.nest->body->hash;
  spend_budget(builder, (Analysis){key, work, analyses * analysis_effort(body)});
  return transition;
}

static const Transition *transform_within_budget(ChainBuilder *builder, State state, Step step) {
  const Space *space = builder->worker->space;
  if (builder->budget != BUDGET_ANY && operator_at(step.op)->changes_body) {
    if (step.op != space->schedule) return revise_within_budget(builder, state, step);
    if (!bits_has(space->transformations, step.op) || !pay_for_schedule(builder, state, step)) return NULL;
  }
  return worker_transform(builder->worker, state, step);
}

static bool stays_in_focus(const ChainBuilder *builder, const Transition *transition) {
  if (!~builder->focus) return true;
  if (transition->site.statements & ~builder->focus) return false;
  Origins origins = origins_of(builder->worker->space->original, transition->after.nest);
  const Tree *result = nest_at(transition->after.nest, transition->after.cursor);
  return !(origins_map(&origins, result->statements) & ~builder->focus);
}

bool chain_has_loop_at(const ChainBuilder *builder, Cursor cursor) {
  const Tree *tree = builder->state.nest->root;
  for (int level = 0; level < cursor.depth; tree = tree->children[cursor.child[level++]])
    if (cursor.child[level] >= tree->child_count) return false;
  return tree_is_loop(tree);
}

bool chain_apply(ChainBuilder *builder, Cursor cursor, Step step) {
  if (builder->count == MAX_LINKS || !chain_has_loop_at(builder, cursor)) return false;
  const Transition *transition = transform_within_budget(builder, (State){builder->state.nest, cursor}, step);
  if (!transition || !stays_in_focus(builder, transition)) return false;
  builder->links[builder->count++] = (Link){step,   transition->solved, transition->site,
                                            cursor, transition->opens,  builder->state.nest->hash};
  builder->state = transition->after;
  for (int i = 0; i < builder->count; i++)
    if (builder->links[i].before == builder->state.nest->hash) builder->count = i;
  return true;
}

static bool cursors_equal(Cursor a, Cursor b) {
  return a.depth == b.depth && !memcmp(a.child, b.child, a.depth);
}

bool chain_follow(ChainBuilder *builder, const Link *link, Match match) {
  const Nest *original = builder->worker->space->original, *nest = builder->state.nest;
  if (link->before == nest->hash) return chain_apply(builder, link->cursor, link->step);
  Cursor first = {0}, second = {0};
  if (!site_find(original, nest, link->site, match, &first)) return false;
  if (chain_apply(builder, first, link->step)) return true;
  site_find(original, nest, link->site, match == MATCH_SOURCE ? MATCH_LEVEL : MATCH_SOURCE, &second);
  return !cursors_equal(first, second) && chain_apply(builder, second, link->step);
}

void chain_follow_all(ChainBuilder *builder, Chain chain, int begin, int end, Match match) {
  for (int i = begin; i < end; i++) chain_follow(builder, &chain.links[i], match);
}

void chain_run(ChainBuilder *builder, Program program) {
  bool is_ours = true;
  for (int i = 0; i < program.count; i++) {
    Step step = program.steps[i];
    if (step_is_anchor(step))
      is_ours = worker_move(builder->worker, &builder->state, step);
    else if (is_ours && step_transforms(step))
      chain_apply(builder, builder->state.cursor, step);
    else if (is_ours)
      worker_move(builder->worker, &builder->state, step);
  }
}

typedef struct {
  Arena *arena; /* NULL while only measuring */
  const Space *space;
  LIST(Step) steps;
} Writer;

static int add_move(Writer *writer, int op) {
  if (writer->arena) PUSH(writer->arena, writer->steps, (Step){.op = op});
  return 1;
}

/* Moves among the children of `parent`, from a loop, or from before the first child if `from` is -1. */
static int add_sideways(Writer *writer, const Tree *parent, int from, int to) {
  int moves = 0;
  for (int at = from; at != to;) {
    at += to > from ? 1 : -1;
    if (!tree_is_loop(parent->children[at])) continue;
    const Space *space = writer->space;
    moves += add_move(writer, to < from ? space->pre : from < 0 && !moves ? space->down : space->post);
  }
  return moves;
}

/* Returns how many moves lead from one loop to the other. */
static int add_route(Writer *writer, const Nest *nest, Cursor from, Cursor to) {
  const Tree *parent = nest->root;
  int level = 0, moves = 0;
  for (; level < from.depth && level < to.depth && from.child[level] == to.child[level]; level++)
    parent = parent->children[to.child[level]];
  for (; from.depth > (level < to.depth ? level + 1 : level); from.depth--)
    moves += add_move(writer, writer->space->up);
  for (; level < to.depth; level++) {
    moves += add_sideways(writer, parent, level < from.depth ? from.child[level] : -1, to.child[level]);
    parent = parent->children[to.child[level]];
  }
  return moves;
}

/* Of equally short ways, the one from an anchor reads best. */
static void add_way(Writer *writer, State state, Cursor to) {
  Writer ruler = {.space = writer->space};
  const Region *region = nest_region(state.nest);
  int shortest = state.cursor.depth ? add_route(&ruler, state.nest, state.cursor, to) + 1 : INT32_MAX;
  int anchor = 0;
  for (int i = 0; i < region->loop_count; i++) {
    Cursor start = {0};
    if (!nest_find_loop(state.nest, region->loops[i]->number, &start)) continue;
    int length = 1 + add_route(&ruler, state.nest, start, to);
    if (length >= shortest) continue;
    shortest = length;
    anchor = region->loops[i]->number;
    state.cursor = start;
  }
  if (anchor) PUSH(writer->arena, writer->steps, step_anchor(anchor));
  add_route(writer, state.nest, state.cursor, to);
}

Program chain_program(Arena *arena, Worker *worker, Chain chain) {
  Writer writer = {arena, worker->space};
  State state = {.nest = worker->space->original};
  for (int i = 0; i < chain.count; i++) {
    const Link *link = &chain.links[i];
    if (link->before != state.nest->hash) break;
    const Transition *transition = worker_transform(worker, (State){state.nest, link->cursor}, link->step);
    if (!transition) break;
    add_way(&writer, state, link->cursor);
    PUSH(arena, writer.steps, (Step){link->step.op, link->solved});
    state = transition->after;
  }
  return (Program){writer.steps.items, writer.steps.count};
}

static Route chain_route(Worker *worker, Chain chain) {
  const Nest *original = worker->space->original;
  Leg *legs = NEW_ARRAY(worker->young, Leg, chain.count);
  Route route = {original, legs};
  for (const Link *link = chain.links; link < chain.links + chain.count; link++) {
    State before = {route_end(route), link->cursor};
    const Transition *transition = worker_transform(worker, before, link->step);
    if (!transition) break;
    legs[route.count++] = (Leg){before, {link->step.op, link->solved}, transition->after.nest};
  }
  return route;
}

double chain_score(Worker *worker, Chain chain, const Nest *nest) {
  const Fitness *fitness = worker->space->fitness;
  Route route = fitness->route_cost ? chain_route(worker, chain) : (Route){nest};
  if (fitness->program_cost) route.program = chain_program(worker->young, worker, chain);
  arena_reset(worker->scratch);
  double cost = fitness_cost(fitness, worker->scratch, route, NULL);
  return isnan(cost) ? INFINITY : cost;
}

double chain_cost(const ChainBuilder *builder) {
  Space *space = builder->worker->space;
  const Nest *nest = builder->state.nest;
  /* Another route to a known nest has a cost of its own. */
  if (space->fitness->route_cost) return chain_score(builder->worker, chain_built(builder), nest);
  Score *score = table_get(&space->scores, nest->hash);
  if (!score) {
    score = space_add_score(space, nest->hash);
    score->cost = chain_score(builder->worker, chain_built(builder), nest);
    if (space->log) scored_add_chain(builder, score->cost);
  }
  return score->cost;
}

int chain_lines(const ChainBuilder *builder) {
  Worker *worker = builder->worker;
  arena_reset(worker->scratch);
  return fitness_lines(worker->space->fitness, worker->scratch, builder->state.nest);
}
