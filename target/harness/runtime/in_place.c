/* The harness for a program's own data. Where the region stood, the program now does this:

     if (loopgp_enter(subject)) {
       do REWRITE while (loopgp_again());    its fast path calls loopgp_watch for all that it may write
       if (loopgp_was_fast()) { ORIGINAL; loopgp_compare(); }
       loopgp_leave();
     } else ORIGINAL

   Events go to standard error as "loopgp-in-place SUBJECT EVENT MESSAGE", so that the last one tells how far
   a program came that dies: entered   the guard is about to run for the first time saving    a check begins
     running   the rewrite is about to run
     idle      both versions agree, but have written no number
     done      they agree
     differs */
#include "compare.h"

#include <fcntl.h>
#include <unistd.h>

enum { MAX_SUBJECTS = 256, CALLS_TO_CHECK = 3, MAX_IDLE_CALLS = 500, RUNS = 3 };

typedef struct {
  Extent extent;
  char *bytes, *initial, *results[RUNS];
  int is_compared;
} Watch;

static const int thread_counts[RUNS] = {1, 2, 5};

static struct {
  char is_busy; /* one region at a time, whatever the program's threads and recursion */
  int subject, run, was_fast;
  Watch *watches;
  size_t watch_count, capacity;
  int was_entered[MAX_SUBJECTS], idle[MAX_SUBJECTS], checked[MAX_SUBJECTS], finished_subjects;
  FILE *events;
} state;

int loopgp_enter(int subject);
void loopgp_watch(const char *name, int shape, const void *origin, long low, long high, int is_compared);
int loopgp_again(void);
int loopgp_was_fast(void);
void loopgp_compare(void);
void loopgp_leave(void);
long loopgp_min(long a, long b);
long loopgp_max(long a, long b);
long loopgp_floor(long a, long b);

/* The program might close standard error or flood it, so it gets its standard output instead. */
__attribute__((constructor)) static void keep_standard_error(void) {
  state.events = fdopen(fcntl(STDERR_FILENO, F_DUPFD, STDERR_FILENO + 1), "w");
  if (!state.events) _Exit(STATUS_NO_MEMORY);
  dup2(STDOUT_FILENO, STDERR_FILENO);
}

static void tell(const char *event, const char *message) {
  (void)fprintf(state.events, "\nloopgp-in-place %d %s %s\n", state.subject, event, message);
  if (fflush(state.events)) _Exit(1);
}

static int is_finished(int subject) {
  return state.checked[subject] == CALLS_TO_CHECK || state.idle[subject] == MAX_IDLE_CALLS;
}

int loopgp_enter(int subject) {
  if (subject >= MAX_SUBJECTS || __atomic_test_and_set(&state.is_busy, __ATOMIC_ACQUIRE)) return 0;
  if (is_finished(subject)) {
    loopgp_leave();
    return 0;
  }
  state.subject = subject;
  state.run = state.was_fast = 0;
  if (!state.was_entered[subject]) tell("entered", "-");
  state.was_entered[subject] = 1;
  use_threads(thread_counts[0]);
  return 1;
}

void loopgp_fast_path(void) {
  if (!state.was_fast) tell("running", "-");
  state.was_fast = 1;
}

void loopgp_watch(const char *name, int shape, const void *origin, long low, long high, int is_compared) {
  if (state.run || high <= low) return;
  if (!state.watch_count) tell("saving", "-");
  if (state.watch_count == state.capacity) {
    state.capacity = 2 * state.capacity + 16;
    state.watches = realloc(state.watches, state.capacity * sizeof(Watch));
    if (!state.watches) _Exit(STATUS_NO_MEMORY);
  }
  char *bytes = (char *)origin + low;
  state.watches[state.watch_count++] =
      (Watch){{name, shape, low, high - low}, bytes, copy_of(bytes, high - low), .is_compared = is_compared};
}

int loopgp_again(void) {
  if (!state.was_fast) return 0;
  Watch *end = state.watches + state.watch_count;
  for (Watch *watch = state.watches; watch < end; watch++)
    watch->results[state.run] = copy_of(watch->bytes, watch->extent.length);
  for (const Watch *watch = state.watches; watch < end; watch++)
    if (memcmp(watch->bytes, watch->initial, (size_t)watch->extent.length) != 0)
      memcpy(watch->bytes, watch->initial, (size_t)watch->extent.length);
  if (++state.run == RUNS) return 0;
  use_threads(thread_counts[state.run]);
  return 1;
}

int loopgp_was_fast(void) { return state.was_fast; }

void loopgp_compare(void) {
  char message[MESSAGE_BYTES];
  int is_telling = 0, is_tolerant = loopgp_tables.subjects[state.subject].is_tolerant;
  for (const Watch *watch = state.watches; watch < state.watches + state.watch_count; watch++)
    for (int run = 0; run < RUNS && watch->is_compared; run++) {
      if (!run) is_telling |= has_telling_change(&watch->extent, watch->initial, watch->bytes);
      if (images_agree(&watch->extent, watch->bytes, watch->results[run], is_tolerant, message)) continue;
      char text[2 * MESSAGE_BYTES];
      (void)snprintf(text, sizeof text, "%s (%d thread%s)", message, thread_counts[run], run ? "s" : "");
      tell("differs", text);
      _Exit(0);
    }
  tell(is_telling ? "done" : "idle", "-");
  (is_telling ? state.checked : state.idle)[state.subject]++;
  state.finished_subjects += is_finished(state.subject);
  if (state.finished_subjects == loopgp_tables.subject_count) _Exit(0);
}

void loopgp_leave(void) {
  for (; state.watch_count; state.watch_count--) {
    Watch *watch = &state.watches[state.watch_count - 1];
    free(watch->initial);
    for (int run = 0; run < RUNS; run++) free(watch->results[run]);
  }
  __atomic_clear(&state.is_busy, __ATOMIC_RELEASE);
}

long loopgp_min(long a, long b) { return a < b ? a : b; }
long loopgp_max(long a, long b) { return a > b ? a : b; }
long loopgp_floor(long a, long b) { return round_down(a, b) / b; }
