/* Calls each rewritten kernel and its original on the same inputs, and compares all that they leave.
 * It is the caller in another file: it sets the floating-point environment, and reads errno and the flags.
 *
 * Usage: harness JOBS THREADS...   A line of JOBS is `REWRITTEN ORIGINAL RUN_COUNT RUN...`, with the names of
 * two entry functions. Prints `@ REWRITTEN VERDICT RUN THREADS FAST_PATH_RAN` after whatever a job prints. */
#define _GNU_SOURCE
#include "prelude.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef _OPENMP
void omp_set_num_threads(int count);
#else
#define omp_set_num_threads(count) (void)(count)
#endif

/* Bytes around each block in which a stray store shows. AddressSanitizer sees more without them. */
#ifdef __SANITIZE_ADDRESS__
enum { MARGIN = 0 };
#else
enum { MARGIN = 128 };
#endif
enum { MOST_ITEMS = 256, MOST_ROWS = 1 << 16, CPU_SECONDS = 20, WALL_SECONDS = 300 };

typedef void Entry(const long *values, void *const *pointers);

typedef struct {
  char fill[16];
  size_t bytes; /* with the margins */
  unsigned char *data, *initial, *expected;
} Block;

typedef struct {
  long values[MOST_ITEMS];
  void *pointers[MOST_ITEMS];
  Block blocks[MOST_ITEMS];
  long block_count;
  int rounding;
  bool flushes_to_zero, compares_flags;
} Run;

/* What a call leaves outside its arrays. */
typedef struct {
  uint64_t kept;
  int error, flags, rounding;
} Traces;

/* Shared with the parent, which reports it however the job ends. */
typedef struct {
  const char *verdict;
  int run, threads, fast_path_ran;
} Progress;

int fast_path_ran;
static uint64_t kept;
static void *rows[MOST_ROWS];
static long row_count;

void forget_errno(void) { errno = 0; }

void keep_integer(unsigned long long value) {
  kept = (kept ^ (kept >> 29) ^ value) * 0x9e3779b97f4a7c15u + 1;
}

static void keep_real(double value) {
  uint64_t bits = 0;
  if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
  keep_integer(bits);
}

void keep_number(double _Complex value) {
  keep_real(__real__ value);
  keep_real(__imag__ value);
}

void *make_rows(void *base, long count, long pitch_bytes, int is_shuffled) {
  assert(row_count + count <= MOST_ROWS);
  void **table = rows + row_count;
  row_count += count;
  for (long i = 0; i < count; i++) {
    long place = !is_shuffled ? i : i % 2 ? count - 1 - i / 2 : i / 2;
    table[i] = (char *)base + place * pitch_bytes;
  }
  return table;
}

void *make_records(void **table, long count) {
  assert(row_count + 2 * count <= MOST_ROWS);
  void **records = rows + row_count;
  row_count += 2 * count;
  for (long i = 0; i < count; i++) records[2 * i] = NULL, records[2 * i + 1] = table[i];
  return records;
}

const long *make_offsets(long count, long pitch, int is_shuffled) {
  static long offsets[MOST_ROWS];
  assert(row_count + count <= MOST_ROWS);
  long *table = offsets + row_count;
  row_count += count;
  for (long i = 0; i < count; i++) table[i] = pitch * (!is_shuffled ? i : i % 2 ? count - 1 - i / 2 : i / 2);
  return table;
}

static uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 32);
}

static void fill_block(const Block *block, uint64_t state) {
  void *data = block->initial + MARGIN;
  size_t bytes = block->bytes - 2 * MARGIN;
  if (strcmp(block->fill, "double") == 0)
    for (size_t i = 0; i < bytes / 8; i++) ((double *)data)[i] = next_random(&state) / 2.9e9 - 0.7;
  else if (strcmp(block->fill, "float") == 0)
    for (size_t i = 0; i < bytes / 4; i++) ((float *)data)[i] = (float)(next_random(&state) / 2.9e9 - 0.7);
  else if (strcmp(block->fill, "indices") == 0)
    for (size_t i = 0; i < bytes / 4; i++) ((int *)data)[i] = (int)(next_random(&state) % 8);
  else if (strcmp(block->fill, "ascending") == 0)
    for (size_t i = 0, sum = 0; i < bytes / 4; i++) ((int *)data)[i] = (int)(sum += next_random(&state) % 4);
  else
    for (size_t i = 0; i < bytes; i++) ((unsigned char *)data)[i] = (unsigned char)next_random(&state);
}

static long read_number(void) { return strtol(strtok(NULL, " "), NULL, 10); }

static void read_run(Run *run) {
  for (long i = 0, count = read_number(); i < count; i++) run->values[i] = read_number();
  run->block_count = read_number();
  for (long i = 0; i < run->block_count; i++) {
    Block *block = &run->blocks[i];
    snprintf(block->fill, sizeof block->fill, "%s", strtok(NULL, " "));
    block->bytes = (size_t)read_number() + 2 * MARGIN;
    block->data = malloc(block->bytes);
    block->expected = malloc(block->bytes);
    block->initial = calloc(1, block->bytes);
    fill_block(block, block->bytes + 977 * (size_t)i);
  }
  for (long i = 0, count = read_number(); i < count; i++) {
    Block *block = &run->blocks[read_number()];
    run->pointers[i] = block->data + MARGIN + read_number();
  }
  read_number(); /* the count of callers, which is 1 */
  run->rounding = (int[]){FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[read_number()];
  run->flushes_to_zero = read_number();
  run->compares_flags = read_number();
}

static void flush_to_zero(void) {
  fenv_t environment;
  fegetenv(&environment);
#if defined __x86_64__
  environment.__mxcsr |= 1 << 15 | 1 << 6; /* results, and operands */
#elif defined __aarch64__
  environment.__fpcr |= 1 << 24;
#endif
  fesetenv(&environment);
}

static Traces call(Entry *entry, const Run *run) {
  for (const Block *b = run->blocks; b < run->blocks + run->block_count; b++)
    memcpy(b->data, b->initial, b->bytes);
  kept = 0;
  row_count = 0;
  fesetenv(FE_DFL_ENV);
  fesetround(run->rounding);
  if (run->flushes_to_zero) flush_to_zero();
  errno = EILSEQ;
  entry(run->values, run->pointers);
  Traces traces = {kept, errno, run->compares_flags ? fetestexcept(FE_ALL_EXCEPT) : 0, fegetround()};
  fesetenv(FE_DFL_ENV);
  return traces;
}

static bool traces_agree(Traces actual, Traces expected) {
  if (actual.kept != expected.kept)
    fputs("a kept value differs\n", stderr);
  else if (actual.error != expected.error)
    fprintf(stderr, "errno is %d, not %d\n", actual.error, expected.error);
  else if (actual.flags != expected.flags)
    fprintf(stderr, "the exception flags are %#x, not %#x\n", actual.flags, expected.flags);
  else if (actual.rounding != expected.rounding)
    fputs("the rounding mode differs\n", stderr);
  else
    return true;
  return false;
}

/* The sign and payload of a NaN may differ. */
static bool both_are_nan(const Block *block, size_t byte) {
  if (strcmp(block->fill, "double") == 0)
    return isnan(((double *)block->data)[byte / 8]) && isnan(((double *)block->expected)[byte / 8]);
  return strcmp(block->fill, "float") == 0 && isnan(((float *)block->data)[byte / 4]) &&
         isnan(((float *)block->expected)[byte / 4]);
}

static bool blocks_are_as_expected(const Run *run) {
  for (const Block *b = run->blocks; b < run->blocks + run->block_count; b++) {
    if (memcmp(b->data, b->expected, b->bytes) == 0) continue;
    for (size_t byte = 0; byte < b->bytes; byte++)
      if (b->data[byte] != b->expected[byte] && !both_are_nan(b, byte)) {
        fprintf(stderr, "p[%d] differs at byte %ld\n", (int)(b - run->blocks), (long)byte - MARGIN);
        return false;
      }
  }
  return true;
}

/* Returns the verdict. The process ends soon after, so nothing is freed. */
static const char *run_job(Entry *rewritten, Entry *original, char **thread_counts,
                           volatile Progress *progress) {
  static Run run;
  for (long index = 0, count = read_number(); index < count; index++) {
    read_run(&run);
    progress->run = (int)index;
    progress->verdict = "original-fails";
    Traces expected = call(original, &run);
    for (Block *b = run.blocks; b < run.blocks + run.block_count; b++) memcpy(b->expected, b->data, b->bytes);
    progress->verdict = "output-fails";
    for (char **threads = thread_counts; *threads; threads++) {
      progress->threads = atoi(*threads);
      omp_set_num_threads(progress->threads);
      fast_path_ran = 0;
      Traces actual = call(rewritten, &run);
      progress->fast_path_ran |= fast_path_ran;
      if (!blocks_are_as_expected(&run) || !traces_agree(actual, expected)) return "mismatch";
    }
  }
  return "same";
}

int main(int count, char **arguments) {
  FILE *jobs = count > 2 ? fopen(arguments[1], "r") : NULL;
  Progress *progress =
      mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (!jobs || progress == MAP_FAILED) return 2;
  static char line[1 << 18];
  while (fgets(line, sizeof line, jobs)) {
    const char *name = strtok(line, " ");
    Entry *rewritten = (Entry *)dlsym(RTLD_DEFAULT, name);
    Entry *original = (Entry *)dlsym(RTLD_DEFAULT, strtok(NULL, " "));
    *progress = (Progress){"harness-fails", 0, 0, 0};
    if (fork() == 0) {
      setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
      alarm(WALL_SECONDS);
      progress->verdict = run_job(rewritten, original, arguments + 2, progress);
      _exit(0);
    }
    int status = 0;
    wait(&status);
    if (WIFSIGNALED(status)) fprintf(stderr, "%s\n", strsignal(WTERMSIG(status)));
    fprintf(stderr, "@ %s %s %d %d %d\n", name, progress->verdict, progress->run, progress->threads,
            progress->fast_path_ran);
  }
  return 0;
}
