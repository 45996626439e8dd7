/* Stands in for libgomp. The threads of a team are coroutines that run one at a time from barrier to barrier,
 * the last one first, and dynamic loops hand out their chunks backwards. OpenMP allows that order, so a loop
 * that is wrongly parallel fails on every run, where real threads would seldom show it on small inputs. */
#include <assert.h>
#include <errno.h>
#include <fenv.h>
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

enum { MOST_THREADS = 8, STACK_BYTES = 1 << 21, MOST_OPEN_LOOPS = 1 << 12 };

typedef unsigned long long Unsigned;

typedef struct {
  Unsigned start, step, iterations, chunk, chunks_left, turn;
} Loop;

typedef struct {
  ucontext_t context;
  bool is_done, awaits_turn;
  Unsigned present;    /* its iteration of an ordered loop */
  long loops, singles; /* that it has met */
} Thread;

/* What a real thread keeps from one region to the next. A worker starts with its creator's modes. */
typedef struct {
  fenv_t environment;
  int error;
  bool exists;
} Own;

static Own owns[MOST_THREADS];
static Thread threads[MOST_THREADS];
static char stacks[MOST_THREADS][STACK_BYTES];
static ucontext_t scheduler;
static Loop loops[MOST_OPEN_LOOPS];
static long loop_count, single_count;
static int wanted = 1, team_size = 1, current;
static void (*team_body)(void *), *team_data;

void omp_set_num_threads(int count) { wanted = count; }
int omp_get_max_threads(void) { return wanted; }
int omp_get_num_threads(void) { return team_size; }
int omp_get_thread_num(void) { return current; }
int omp_in_parallel(void) { return team_body != NULL; }
int omp_get_level(void) { return omp_in_parallel(); }
int omp_get_dynamic(void) { return 0; }

static void save_own(int thread) {
  owns[thread] = (Own){.error = errno, .exists = true};
  fegetenv(&owns[thread].environment);
}

static void load_own(int thread) {
  fesetenv(&owns[thread].environment);
  errno = owns[thread].error;
}

static void run_thread(void) {
  load_own(current);
  team_body(team_data);
  save_own(current);
  threads[current].is_done = true;
}

/* Returns whether any thread had stopped for its turn, rather than at a barrier. */
static bool resume_those_awaiting(void) {
  bool any = false;
  for (current = team_size - 1; current >= 0; current--) {
    if (!threads[current].awaits_turn) continue;
    any = true;
    swapcontext(&scheduler, &threads[current].context);
  }
  return any;
}

/* `open_loops` is 1 for a combined construct, whose loop every thread is already in. */
static void run_team(void (*body)(void *), void *data, unsigned size, long open_loops) {
  assert(!team_body && "parallel regions are nested");
  team_body = body;
  team_data = data;
  team_size = size ? (int)size : wanted;
  assert(team_size <= MOST_THREADS);
  loop_count = open_loops;
  single_count = 0;
  for (int i = 0; i < team_size; i++) {
    if (!i || !owns[i].exists) save_own(i);
    threads[i] = (Thread){.loops = open_loops};
    getcontext(&threads[i].context);
    threads[i].context.uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_BYTES};
    threads[i].context.uc_link = &scheduler;
    makecontext(&threads[i].context, run_thread, 0);
  }
  while (!threads[0].is_done) {
    for (current = team_size - 1; current >= 0; current--) swapcontext(&scheduler, &threads[current].context);
    while (resume_those_awaiting()) continue;
    for (int i = 1; i < team_size; i++)
      assert(threads[i].is_done == threads[0].is_done && "only some threads reach a barrier");
  }
  team_body = NULL;
  team_size = 1;
  current = 0;
  load_own(0);
}

void GOMP_parallel(void (*body)(void *), void *data, unsigned size, unsigned flags) {
  (void)flags;
  run_team(body, data, size, 0);
}

void GOMP_barrier(void) {
  if (!team_body) return;
  save_own(current);
  swapcontext(&threads[current].context, &scheduler);
  load_own(current);
}

bool GOMP_single_start(void) {
  if (threads[current].singles++ < single_count) return false;
  single_count++;
  return true;
}

void GOMP_atomic_start(void) {}
void GOMP_atomic_end(void) {}
void GOMP_critical_start(void) {}
void GOMP_critical_end(void) {}
void GOMP_critical_name_start(void **name) { (void)name; }
void GOMP_critical_name_end(void **name) { (void)name; }
void GOMP_loop_end(void) { GOMP_barrier(); }
void GOMP_loop_end_nowait(void) {}

static Loop new_loop(bool is_empty, bool is_upward, Unsigned start, Unsigned end, Unsigned step,
                     Unsigned chunk) {
  Unsigned iterations = is_empty    ? 0
                        : is_upward ? (end - start - 1) / step + 1
                                    : (start - end - 1) / -step + 1;
  return (Loop){start, step, iterations, chunk, (iterations + chunk - 1) / chunk};
}

static Loop new_signed_loop(long start, long end, long step, long chunk) {
  return new_loop(step > 0 ? start >= end : start <= end, step > 0, (Unsigned)start, (Unsigned)end,
                  (Unsigned)step, (Unsigned)chunk);
}

static void enter_loop(Loop loop) {
  if (threads[current].loops++ == loop_count) loops[loop_count++ % MOST_OPEN_LOOPS] = loop;
}

/* Each thread takes its share and no more, so that all of them get work. */
bool GOMP_loop_ull_nonmonotonic_dynamic_next(Unsigned *first, Unsigned *end) {
  Loop *loop = &loops[(threads[current].loops - 1) % MOST_OPEN_LOOPS];
  Unsigned chunks = (loop->iterations + loop->chunk - 1) / loop->chunk;
  if (loop->chunks_left <= chunks * (Unsigned)current / (Unsigned)team_size) return false;
  Unsigned from = --loop->chunks_left * loop->chunk, to = from + loop->chunk;
  *first = loop->start + from * loop->step;
  *end = loop->start + (to < loop->iterations ? to : loop->iterations) * loop->step;
  return true;
}

bool GOMP_loop_nonmonotonic_dynamic_next(long *first, long *end) {
  Unsigned from = 0, to = 0;
  if (!GOMP_loop_ull_nonmonotonic_dynamic_next(&from, &to)) return false;
  *first = (long)from;
  *end = (long)to;
  return true;
}

bool GOMP_loop_ull_nonmonotonic_dynamic_start(bool is_upward, Unsigned start, Unsigned end, Unsigned step,
                                              Unsigned chunk, Unsigned *first, Unsigned *last) {
  enter_loop(new_loop(is_upward ? start >= end : start <= end, is_upward, start, end, step, chunk));
  return GOMP_loop_ull_nonmonotonic_dynamic_next(first, last);
}

bool GOMP_loop_nonmonotonic_dynamic_start(long start, long end, long step, long chunk, long *first,
                                          long *last) {
  enter_loop(new_signed_loop(start, end, step, chunk));
  return GOMP_loop_nonmonotonic_dynamic_next(first, last);
}

void GOMP_parallel_loop_nonmonotonic_dynamic(void (*body)(void *), void *data, unsigned size, long start,
                                             long end, long step, long chunk, unsigned flags) {
  (void)flags;
  loops[0] = new_signed_loop(start, end, step, chunk);
  run_team(body, data, size, 1);
}

static Loop *present_loop(void) { return &loops[(threads[current].loops - 1) % MOST_OPEN_LOOPS]; }

void GOMP_ordered_start(void) {
  Thread *self = &threads[current];
  while ((self->awaits_turn = present_loop()->turn != self->present)) GOMP_barrier();
}

void GOMP_ordered_end(void) {}

static bool take_present(long *first, long *end) {
  const Loop *loop = present_loop();
  *first = (long)(loop->start + threads[current].present * loop->step);
  *end = (long)((Unsigned)*first + loop->step);
  return threads[current].present < loop->iterations;
}

bool GOMP_loop_ordered_static_start(long start, long end, long step, long chunk, long *first, long *last) {
  assert(chunk == 1);
  enter_loop(new_signed_loop(start, end, step, chunk));
  threads[current].present = (Unsigned)current;
  return take_present(first, last);
}

bool GOMP_loop_ordered_static_next(long *first, long *end) {
  GOMP_ordered_start();
  present_loop()->turn++;
  threads[current].present += (Unsigned)team_size;
  return take_present(first, end);
}
