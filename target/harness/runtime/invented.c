/* The harness for invented data. Usage: harness MODE CASE:STYLE...

   Each case runs in a process of its own, and gives the line "CASE STYLE OUTCOME FAST NUMBER MESSAGE".
     screen   finds a style, from the given one on, in which the original runs to its end
     compare  compares each rewrite with the original; FAST has a bit for each version whose fast path ran
     digest   hashes what the original writes, into MESSAGE
     time     gives the first probe's least seconds as NUMBER */
#include "memory.h"

#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

typedef enum { OUTCOME_INVALID, OUTCOME_DONE, OUTCOME_DIFFERS } Outcome;

/* Shared with the child, so that it says how far a child came that dies. */
typedef struct {
  Outcome outcome;
  int fast_versions, version, threads;
  double number;
  char message[MESSAGE_BYTES];
} Report;

typedef void Mode(const Subject *subject, void **inputs, Report *report);

static volatile int took_fast_path;

void loopgp_fast_path(void) { took_fast_path = 1; }

static double now(void) {
  struct timespec moment;
  clock_gettime(CLOCK_MONOTONIC, &moment);
  return (double)moment.tv_sec + 1e-9 * (double)moment.tv_nsec;
}

/* In processor time, so that a busy machine is not taken for an endless loop; the clock ends a deadlock. */
static void limit_time(unsigned seconds) {
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
  alarm(WALL_TIME_FACTOR * seconds);
}

static int ran_out_of_time(int status) {
  return WIFSIGNALED(status) && (WTERMSIG(status) == SIGALRM || WTERMSIG(status) == SIGPROF);
}

static void save_initial(void) {
  for (Block *block = memory.blocks; block < memory.blocks + memory.count; block++) {
    free(block->initial);
    block->initial = copy_of(block_bytes(block), block->extent.length);
  }
}

static void restore_initial(void) {
  for (const Block *block = memory.blocks; block < memory.blocks + memory.count; block++)
    memcpy(block_bytes(block), block->initial, (size_t)block->extent.length);
}

/* Only once it has run do we know how much memory there is, and so what the first values were. */
static void run_original(const Subject *subject, void **inputs) {
  subject->probes[VERSION_ORIGINAL](inputs);
  memory.is_frozen = 1;
  for (Block *block = memory.blocks; block < memory.blocks + memory.count; block++)
    block->expected = copy_of(block_bytes(block), block->extent.length);
  memory_seed(inputs);
  save_initial();
}

static void screen(const Subject *subject, void **inputs, Report *report) {
  subject->probes[VERSION_ORIGINAL](inputs);
  report->outcome = OUTCOME_DONE;
}

static int all_agree(const Subject *subject, char *message) {
  for (const Block *block = memory.blocks; block < memory.blocks + memory.count; block++)
    if (block->is_compared &&
        !images_agree(&block->extent, block->expected, block_bytes(block), subject->is_tolerant, message))
      return 0;
  return 1;
}

/* Returns 0 for a difference. */
static int version_agrees(const Subject *subject, void **inputs, unsigned patience, Report *report) {
  took_fast_path = 1;
  for (int t = 0; t < MAX_THREAD_COUNTS && memory.config->threads[t] && took_fast_path; t++) {
    report->threads = memory.config->threads[t];
    use_threads(report->threads);
    restore_initial();
    limit_time(patience);
    took_fast_path = 0;
    subject->probes[report->version](inputs);
    if (!all_agree(subject, report->message)) return 0;
  }
  return 1;
}

static void compare(const Subject *subject, void **inputs, Report *report) {
  double start = now();
  run_original(subject, inputs);
  unsigned patience = 20 + (unsigned)(50 * (now() - start));
  int is_telling = 0;
  for (const Block *block = memory.blocks; block < memory.blocks + memory.count; block++)
    is_telling |= block->is_compared && has_telling_change(&block->extent, block->initial, block->expected);
  report->outcome = OUTCOME_DIFFERS;
  /* The text as written may take its fast path and still start no threads, so the eager one runs too. */
  for (int version = VERSION_WRITTEN; version < VERSION_COUNT; version++) {
    if (!subject->probes[version]) continue;
    report->version = version;
    if (!version_agrees(subject, inputs, patience, report)) return;
    report->fast_versions |= (is_telling && took_fast_path) << version;
  }
  report->outcome = OUTCOME_DONE;
}

/* Leaves out pointers and NaNs, which may differ between two programs. */
static void digest(const Subject *subject, void **inputs, Report *report) {
  run_original(subject, inputs);
  uint64_t hash = 0;
  for (const Block *block = memory.blocks; block < memory.blocks + memory.count; block++) {
    long from = block->is_compared ? 0 : block->extent.length;
    for (Scalar at; (at = next_difference(&block->extent, block->initial, block->expected, &from)).shape;) {
      const char *bytes = block->expected + at.at;
      Value value = {.i64 = 0};
      if (at.shape->kind == SHAPE_FLOAT) {
        double number = (double)load_float(bytes, at.shape->bytes);
        value.twice = __builtin_isnan(number) ? 0 : number;
      } else if (at.shape->kind != SHAPE_POINTER) {
        value.i64 = load_integer(bytes, at.shape->bytes);
      }
      hash += mix(mix(block->key, (uint64_t)(block->extent.start + at.at)), (uint64_t)value.i64);
    }
  }
  (void)snprintf(report->message, MESSAGE_BYTES, "%llx", (unsigned long long)hash);
  report->outcome = OUTCOME_DONE;
}

static void measure(const Subject *subject, void **inputs, Report *report) {
  enum { MAX_RUNS = 25 };
  const double enough_seconds = 0.15;
  use_threads(memory.config->threads[0]);
  save_initial();
  double least = 1e30, first = now();
  for (int run = 0; run == 0 || (run < MAX_RUNS && now() - first < enough_seconds); run++) {
    if (run) restore_initial();
    int growths = memory.growths;
    limit_time(memory.config->seconds * (unsigned)memory.config->threads[0]);
    double start = now();
    subject->probes[VERSION_ORIGINAL](inputs);
    double seconds = now() - start;
    if (seconds < least) least = seconds;
    if (growths == memory.growths) continue;
    /* That run paid for filling memory. */
    memory_seed(inputs);
    save_initial();
    least = 1e30;
    run = -1;
    first = now();
  }
  *report = (Report){OUTCOME_DONE, .fast_versions = took_fast_path, .number = least};
}

static void explain_death(Report *report, int status) {
  const char *text = "it crashes";
  if (ran_out_of_time(status)) text = OUT_OF_TIME;
  if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_STRAY) text = "it touches memory out of bounds";
  if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NO_MEMORY) text = "it needs too much memory";
  (void)snprintf(report->message, MESSAGE_BYTES, "%s", text);
}

/* Returns whether it ran out of time. */
static int run_case(Mode *mode, const Case *config, int style, Report *report) {
  *report = (Report){OUTCOME_INVALID, .message = "-"};
  (void)fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    static void *inputs[MAX_INPUTS];
    limit_time(config->seconds);
    memory_start(config, style, inputs);
    mode(&loopgp_tables.subjects[config->subject], inputs, report);
    _Exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) exit(1);
  if (status) explain_death(report, status);
  return ran_out_of_time(status);
}

static Mode *mode_named(const char *name) {
  if (!strcmp(name, "screen")) return screen;
  if (!strcmp(name, "digest")) return digest;
  return strcmp(name, "time") ? compare : measure;
}

int main(int argc, char **argv) {
  enum { MAX_TIME_OUTS = 2 };
  Report *report = mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int *time_outs = calloc((size_t)loopgp_tables.subject_count, sizeof *time_outs);
  if (argc < 2 || report == MAP_FAILED || !time_outs) exit(1);
  Mode *mode = mode_named(argv[1]);
  for (int a = 2; a < argc; a++) {
    char *rest = NULL;
    long index = strtol(argv[a], &rest, 10);
    if (index < 0 || index >= loopgp_tables.case_count || *rest != ':') exit(1);
    const Case *config = &loopgp_tables.cases[index];
    int style = (int)strtol(rest + 1, NULL, 10), *late = &time_outs[config->subject];
    if (*late >= MAX_TIME_OUTS) continue;
    for (int tries = mode == screen || mode == measure ? STYLE_COUNT : 1;;
         style = (style + 1) % STYLE_COUNT) {
      int is_late = run_case(mode, config, style, report);
      *late += is_late;
      if (report->outcome != OUTCOME_INVALID || is_late || !--tries) break;
    }
    static const char *const outcomes[] = {"invalid", "done", "differs"};
    printf("%ld %d %s %d %.9g %s", index, style, outcomes[report->outcome], report->fast_versions,
           report->number, report->message);
    if (report->outcome == OUTCOME_DIFFERS) {
      printf(" (%d thread%s%s)", report->threads, report->threads == 1 ? "" : "s",
             report->version == VERSION_EAGER ? ", work threshold removed" : "");
      *late = MAX_TIME_OUTS;
    }
    printf("\n");
  }
  free(time_outs);
  return 0;
}
