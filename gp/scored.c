#include "gp/scored.h"

#include <math.h>

ScoredLog *scored_log_new(Arena *arena, Objectives objectives) {
  return COPY(arena, ScoredLog, &(ScoredLog){objectives});
}

static uint64_t program_hash(Program program) {
  uint64_t hash = 0;
  for (int i = 0; i < program.count; i++) hash = step_hash(hash, program.steps[i]);
  return hash;
}

void scored_add(Space *space, ScoredProgram entry) {
  ScoredLog *log = space->log;
  uint64_t key = program_hash(entry.program);
  if (table_get(&log->listed, key)) return;
  table_put(space->arena, &log->listed, key, log);
  if (!table_get(&log->indices, entry.nest))
    table_put(space->arena, &log->indices, entry.nest, COPY(space->arena, int, &log->programs.count));
  entry.program.steps = COPY_ARRAY(space->arena, Step, entry.program.steps, entry.program.count);
  PUSH(space->arena, log->programs, entry);
}

static ScoredProgram entry_for(Worker *worker, Chain chain, const Nest *nest, double cost) {
  const ScoredLog *log = worker->space->log;
  int generation = log->history ? *log->history + 1 : 0;
  ScoredProgram entry = {chain_program(worker->young, worker, chain), nest->hash, generation, cost};
  for (int k = 0; k < log->objectives.count; k++) {
    const Objective *objective = &log->objectives.items[k];
    arena_reset(worker->scratch);
    double value = objective->measure ? objective->measure(objective->data, worker->scratch, nest) : cost;
    entry.point.values[k] = isnan(value) || isinf(cost) ? INFINITY : value;
  }
  return entry;
}

typedef struct {
  const Individual *children;
  const Nest *const *nests;
  ScoredProgram *entries;
} Listing;

static bool was_scored(const Space *space, const Individual *child) {
  return child->is_new || space->fitness->route_cost;
}

static void list_child(void *context, Worker *worker, int index) {
  const Listing *listing = context;
  const Individual *child = &listing->children[index];
  if (was_scored(worker->space, child))
    listing->entries[index] = entry_for(worker, child->chain, listing->nests[index], child->cost);
}

void scored_add_children(Space *space, const Individual *children, const Nest *const *nests, int count) {
  Listing listing = {children, nests, NEW_ARRAY(space->workers->young, ScoredProgram, count)};
  space_spread(space, count, list_child, &listing);
  for (int i = 0; i < count; i++)
    if (was_scored(space, &children[i])) scored_add(space, listing.entries[i]);
}

void scored_add_chain(const ChainBuilder *builder, double cost) {
  scored_add(builder->worker->space,
             entry_for(builder->worker, chain_built(builder), builder->state.nest, cost));
}

static ScoredProgram entry_without(Worker *worker, Chain chain, int link, ChainBuilder *builder) {
  chain_begin(builder, worker);
  chain_follow_all(builder, chain, 0, link, MATCH_SOURCE);
  chain_follow_all(builder, chain, link + 1, chain.count, MATCH_SOURCE);
  return entry_for(worker, chain_built(builder), builder->state.nest, chain_cost(builder));
}

static void shorten(Worker *worker, ScoredProgram best) {
  ChainBuilder kept, trial;
  chain_begin(&kept, worker);
  chain_run(&kept, best.program);
  for (int link = kept.count - 1; link >= 0; link--) {
    ScoredProgram shorter = entry_without(worker, chain_built(&kept), link, &trial);
    if (!point_is_no_worse(&shorter.point, &best.point)) continue;
    scored_add(worker->space, shorter);
    best = shorter;
    kept = trial;
    link = kept.count;
  }
}

void scored_shorten_front(Space *space) {
  Table done = {0};
  for (bool has_news = true; has_news;) {
    Indices front = pareto_front(space->arena, space->log->programs);
    has_news = false;
    for (int i = 0; i < front.count; i++) {
      if (table_get(&done, (uint64_t)front.items[i] + 1)) continue;
      table_put(space->arena, &done, (uint64_t)front.items[i] + 1, space);
      has_news = true;
      space_trim(space);
      shorten(space->workers, space->log->programs.items[front.items[i]]);
      space_end_generation(space);
    }
  }
}

ScoredPrograms scored_copy(Arena *arena, const ScoredLog *log) {
  int count = log->programs.count;
  ScoredPrograms copy = {COPY_ARRAY(arena, ScoredProgram, log->programs.items, count), count, count};
  for (ScoredProgram *entry = copy.items; entry < copy.items + count; entry++)
    entry->program.steps = COPY_ARRAY(arena, Step, entry->program.steps, entry->program.count);
  return copy;
}

ParetoPoint scored_point(const ScoredLog *log, const Individual *individual) {
  const int *index = table_get(&log->indices, individual->nest);
  ParetoPoint point = {{INFINITY, INFINITY, INFINITY, INFINITY}};
  if (!index) return point;
  point = log->programs.items[*index].point;
  for (int k = 0; k < log->objectives.count; k++)
    if (!log->objectives.items[k].measure) point.values[k] = individual->cost;
  return point;
}
