#include "gp/space.h"

#include "loopir/analysis/body.h"

#include <string.h>

enum { MOST_WORKERS = 64, JOBS_WORTH_A_THREAD = 8, MOST_NEST_BYTES = 96 << 20 };

static const Transition refused;

static void release_space(void *data) {
  Space *space = data;
  for (int i = 0; i < space->worker_count; i++) {
    arena_free(space->workers[i].nests);
    arena_free(space->workers[i].young);
    arena_free(space->workers[i].scratch);
    gsl_rng_free(space->workers[i].random);
  }
  for (int i = 0; i < MEMO_SHARDS; i++) pthread_mutex_destroy(&space->memo[i].lock);
}

static int operator_named(const char *name) { return operator_find(name, strlen(name)); }

Space *space_new(Arena *arena, const Nest *original, const Fitness *fitness, const SearchOptions *options) {
  Space *space = NEW(arena, Space);
  *space = (Space){.arena = arena,
                   .original = original,
                   .fitness = fitness,
                   .line_price = fitness_line_price(fitness, original),
                   .attempt = search_attempt(options->machine, options->operators),
                   .up = operator_named("Up"),
                   .down = operator_named("Down"),
                   .pre = operator_named("Pre"),
                   .post = operator_named("Post"),
                   .schedule = operator_named("Schedule"),
                   .distribute = operator_named("Distribute"),
                   .worker_count = options->jobs < MOST_WORKERS ? options->jobs : MOST_WORKERS};
  for (int op = 0; op < operator_count(); op++)
    if (bits_has(options->operators, op) && !operator_at(op)->is_move) space->transformations |= bit(op);
  space->drawn = space->transformations;
  /* isl's scheduler finds nothing that the other steps do not, and takes as long as hundreds of them. */
  if (!options->names_operators) space->drawn &= ~bit(space->schedule);
  space->workers = NEW_ARRAY(arena, Worker, space->worker_count);
  for (int i = 0; i < space->worker_count; i++)
    space->workers[i] = (Worker){space, arena_new(), arena_new(), arena_new(), gsl_rng_alloc(gsl_rng_taus2)};
  for (int i = 0; i < MEMO_SHARDS; i++) pthread_mutex_init(&space->memo[i].lock, NULL);
  arena_defer(arena, release_space, space);
  space->team = team_new(arena, space->worker_count);
  return space;
}

typedef struct {
  Space *space;
  WorkerJob *job;
  void *context;
} Spread;

static void run_on_worker(void *context, int member, int index) {
  const Spread *spread = context;
  spread->job(spread->context, &spread->space->workers[member], index);
}

void space_spread(Space *space, int count, WorkerJob *job, void *context) {
  int members = space->fitness->is_slow ? count : count / JOBS_WORTH_A_THREAD;
  team_run(space->team, members, count, run_on_worker, &(Spread){space, job, context});
}

void space_trim(Space *space) {
  size_t bytes = 0;
  for (int i = 0; i < space->worker_count; i++) bytes += arena_bytes(space->workers[i].nests);
  if (bytes < MOST_NEST_BYTES) return;
  for (int i = 0; i < MEMO_SHARDS; i++) space->memo[i].table = (Table){0};
  for (int i = 0; i < space->worker_count; i++) arena_reset(space->workers[i].nests);
}

void space_end_generation(Space *space) {
  for (int i = 0; i < space->worker_count; i++) arena_reset(space->workers[i].young);
}

static Attempt begin_attempt(Worker *worker) {
  Attempt attempt = worker->space->attempt;
  attempt.arena = worker->nests;
  attempt.scratch = worker->scratch;
  arena_reset(worker->scratch);
  return attempt;
}

/* A printed program must give the same nest where all operators are allowed. */
static bool holds_with_all_operators(Worker *worker, State state, Step step, const Nest *nest) {
  Attempt attempt = begin_attempt(worker);
  if (attempt.allowed == bits_below(operator_count())) return true;
  attempt.allowed = bits_below(operator_count());
  return step_apply(&attempt, step, &state) && state.nest->hash == nest->hash;
}

static const Transition *compute_transition(Worker *worker, State state, Step step) {
  Attempt attempt = begin_attempt(worker);
  State after = state;
  if (!step_apply(&attempt, step, &after) || after.nest->hash == state.nest->hash) return NULL;
  /* What counts is the step as it will be printed. */
  if (attempt.arguments.count > step.arguments.count)
    return worker_transform(worker, state, (Step){step.op, attempt.arguments});
  if (!holds_with_all_operators(worker, state, step, after.nest)) return NULL;
  Transition transition = {after, step.arguments, site_of(worker->space->original, state),
                           after.nest->body != state.nest->body &&
                               after.nest->hash == after.nest->body->lifted_hash};
  return COPY(worker->nests, Transition, &transition);
}

/* Equal nests may differ in where their loops came from, which anchors and sites see. */
static uint64_t hash_sources(uint64_t hash, const Tree *tree) {
  for (int i = 0; i < tree->child_count; i++) hash = hash_sources(hash, tree->children[i]);
  return tree->sources ? hash_mix(hash, tree->sources) : hash;
}

const Transition *worker_transform(Worker *worker, State state, Step step) {
  Space *space = worker->space;
  if (!bits_has(space->transformations, step.op)) return NULL;
  uint64_t key = hash_sources(state.nest->hash, state.nest->root);
  key = step_hash(hash_bytes(key, state.cursor.child, state.cursor.depth), step);
  pthread_mutex_t *lock = &space->memo[key % MEMO_SHARDS].lock;
  Table *table = &space->memo[key % MEMO_SHARDS].table;
  pthread_mutex_lock(lock);
  const Transition *transition = table_get(table, key);
  pthread_mutex_unlock(lock);
  if (!transition) {
    transition = compute_transition(worker, state, step);
    if (!transition) transition = &refused;
    pthread_mutex_lock(lock);
    table_put(worker->nests, table, key, transition);
    pthread_mutex_unlock(lock);
  }
  return transition == &refused ? NULL : transition;
}

bool worker_move(Worker *worker, State *state, Step step) {
  Attempt attempt = begin_attempt(worker);
  return step_apply(&attempt, step, state);
}

double space_score(const Space *space, double cost, int lines, int length) {
  return cost * (1 + space->fitness->length_penalty * length) * price_of_lines(space->line_price, lines);
}

Score *space_add_score(Space *space, uint64_t nest) {
  Score *score = NEW(space->arena, Score);
  score->nest = nest;
  table_put(space->arena, &space->scores, nest, score);
  PUSH(space->arena, space->scored, score);
  return score;
}

int analysis_effort(const Body *body) {
  int effort = 4 * body->region->statement_count;
  for (int i = 0; i < body->dependences.count; i++) effort += bits_count(body->dependences.items[i].all);
  return effort;
}

void space_add_analysis(Space *space, Analysis analysis) {
  if (table_get(&space->analysed, analysis.step)) return;
  if (!table_get(&space->analysed, analysis.work)) space->analysis_effort += analysis.effort;
  table_put(space->arena, &space->analysed, analysis.step, space);
  table_put(space->arena, &space->analysed, analysis.work, space);
  PUSH(space->arena, space->analyses, analysis);
}
