/* The program that `loopgp calibrate` compiles with the downstream compiler and runs. It prints one
 * `name value` line for each figure. Every figure is the best of several trials, since noise only slows.
 * The caller defines VECTOR_BYTES, LINE_BYTES, CORES, and the sizes of the caches L1, L2 and L3. */
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef double Vector __attribute__((vector_size(VECTOR_BYTES)));

enum { TRIALS = 7, ROUNDS = 200000, REGIONS = 2000, LEAST_STREAMED = 1 << 26 };

/* Hides a value from the optimizer, so that it can neither fold nor reorder a chain. */
#define OPAQUE(x) __asm__ volatile("" : "+r"(x))
#define EIGHT(s) s s s s s s s s
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11)

/* Sets `best` to the least seconds that the statement takes. */
#define TIME(best, ...)                                                                                      \
  double best = INFINITY;                                                                                    \
  for (int trial = 0; trial < TRIALS; trial++) {                                                             \
    double start = omp_get_wtime();                                                                          \
    __VA_ARGS__;                                                                                             \
    best = fmin(best, omp_get_wtime() - start);                                                              \
  }

static volatile double near_one = 1.0000000001, sink;
static volatile Vector vector_sink;

/* An addition of two registers takes one cycle on every core that matters. */
static double measure_hertz(void) {
  uintptr_t x = 0, step = 1;
  OPAQUE(step);
  TIME(seconds, for (int i = 0; i < 10 * ROUNDS; i++) { EIGHT(x += step; OPAQUE(x);) })
  return 80.0 * ROUNDS / seconds;
}

#define LATENCY(name, operator)                                                                              \
  static double name(void) {                                                                                 \
    double x = near_one, y = near_one;                                                                       \
    TIME(seconds, for (int i = 0; i < ROUNDS; i++) { EIGHT(x = x operator y;) } sink = x)                    \
    return seconds / (8.0 * ROUNDS);                                                                         \
  }
LATENCY(add_seconds, +)
LATENCY(multiply_seconds, *)
LATENCY(divide_seconds, /)

#define DECLARE(k) Vector x##k = y * (near_one + k);
#define KEEP(k) vector_sink = x##k;
#define DIVIDE(k) x##k /= y;
#define ADD_OR_MULTIPLY(k) x##k = k % 2 ? x##k + y : x##k * y;
#define THROUGHPUT(name, step)                                                                               \
  static double name(void) {                                                                                 \
    Vector y = (Vector){0} + near_one;                                                                       \
    EACH(DECLARE)                                                                                            \
    TIME(seconds, for (int i = 0; i < ROUNDS; i++){EACH(step)} EACH(KEEP))                                   \
    return seconds / (12.0 * ROUNDS);                                                                        \
  }
THROUGHPUT(vector_divide_seconds, DIVIDE)
THROUGHPUT(vector_operation_seconds, ADD_OR_MULTIPLY)

static void *allocate(size_t bytes) {
  void *block = aligned_alloc(4096, (bytes + 4095) / 4096 * 4096);
  if (!block) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  return memset(block, 0, bytes);
}

static void read_all(volatile Vector *data, size_t bytes, size_t passes) {
  for (size_t pass = 0; pass < passes; pass++)
    for (volatile Vector *p = data, *end = data + bytes / (8 * sizeof *p) * 8; p < end;) {
      EIGHT((void)*p++;)
    }
}

static void write_all(volatile Vector *data, size_t bytes, size_t passes) {
  for (size_t pass = 0; pass < passes; pass++)
    for (volatile Vector *p = data, *end = data + bytes / (8 * sizeof *p) * 8; p < end;) {
      EIGHT(*p++ = (Vector){0};)
    }
}

static double bytes_per_second(void (*stream)(volatile Vector *, size_t, size_t), size_t bytes, int threads) {
  size_t share = bytes / (size_t)threads / 4096 * 4096, passes = LEAST_STREAMED / bytes + 1;
  double best = INFINITY, start = 0;
#pragma omp parallel num_threads(threads)
  {
    Vector *data = allocate(share);
    for (int trial = 0; trial < TRIALS; trial++) {
#pragma omp single
      start = omp_get_wtime();
      stream(data, share, passes);
#pragma omp barrier
#pragma omp single
      best = fmin(best, omp_get_wtime() - start);
    }
    free(data);
  }
  return (double)(share * passes) * threads / best;
}

/* Follows one random cycle through all lines, which no prefetcher can guess. */
static double load_seconds(size_t bytes) {
  size_t lines = bytes / LINE_BYTES, stride = LINE_BYTES / sizeof(void *);
  void **links = allocate(bytes);
  for (size_t i = 0; i < lines; i++) links[i * stride] = &links[i * stride];
  uint64_t random = 1;
  for (size_t i = lines - 1; i > 0; i--) {
    random = random * 6364136223846793005u + 1442695040888963407u;
    void **other = &links[(random >> 33) % i * stride], *held = *other;
    *other = links[i * stride];
    links[i * stride] = held;
  }
  void **p = links;
  TIME(seconds, for (int i = 0; i < ROUNDS; i++) { p = *p; } OPAQUE(p))
  free(links);
  return seconds / ROUNDS;
}

static void enter_regions(int regions, int barriers) {
  for (int i = 0; i < regions; i++) {
#pragma omp parallel num_threads(CORES)
    for (int j = 0; j < barriers; j++) {
#pragma omp barrier
    }
  }
}

static void report(const char *name, double value) { printf("%s %.4g\n", name, value); }

static void report_level(const char *level, size_t bytes, double hertz) {
  printf("%s.latency_cycles %.4g\n", level, load_seconds(bytes) * hertz);
  printf("%s.bytes_per_cycle %.4g\n", level, bytes_per_second(read_all, bytes, 1) / hertz);
}

int main(void) {
  const size_t most = (size_t)1 << 30, beyond = 8 * (size_t)L3 < most ? 8 * (size_t)L3 : most;
  const size_t within_l3 = L3 / 2 < 8 * (size_t)L2 ? L3 / 2 : 8 * (size_t)L2;
  double hertz = measure_hertz();
  report("gigahertz", hertz / 1e9);
  report("add_latency", add_seconds() * hertz);
  report("multiply_latency", multiply_seconds() * hertz);
  report("divide_latency", divide_seconds() * hertz);
  report("divide_cycles", vector_divide_seconds() * hertz);
  report("float_operations_per_cycle", 1 / (vector_operation_seconds() * hertz));
  report("loads_per_cycle", bytes_per_second(read_all, L1 / 2, 1) / hertz / VECTOR_BYTES);
  report("stores_per_cycle", bytes_per_second(write_all, L1 / 2, 1) / hertz / VECTOR_BYTES);
  report_level("l1", L1 / 2, hertz);
  report_level("l2", L2 / 2, hertz);
  report_level("l3", within_l3, hertz);
  report_level("memory", beyond, hertz);
  report("memory.all_cores_bytes_per_cycle", bytes_per_second(read_all, beyond, CORES) / hertz);
  TIME(forks, enter_regions(REGIONS, 0))
  TIME(barriers, enter_regions(1, REGIONS))
  report("fork_cycles", forks / REGIONS * hertz);
  report("barrier_cycles", barriers / REGIONS * hertz);
  return 0;
}
