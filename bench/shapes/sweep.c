/* Times two builds of library.c against each other at every shape; bench/sweep builds and runs it.

       sweep ORIGINAL.so OPTIMIZED.so FUNCTION MILLISECONDS MOST_WORK WANTED

   For each shape whose call takes at least 10 microseconds, it prints the extents, the microseconds of the
   original's call, the speedup over all of the first calls, trials included, and the speedup in the end. That
   is the first again, unless it was under WANTED: then it is the median of 15 more runs. */
#include "library.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LONGEST = 1000, LEAST_CALLS = 4, RERUNS = 15 };
static const int EXTENTS[] = {1, 2, 3, 7, 64, LONGEST};
static const double shortest_seconds = 10e-6;

typedef struct {
  void *in, *more, *out, *spare, *expected;
  size_t count; /* elements of each that the shape may touch */
  float *in_rows[LONGEST], *out_rows[LONGEST];
  int starts[LONGEST + 1], columns[LONGEST * LONGEST];
} Data;

typedef struct {
  int a, b, c;
} Shape;

typedef struct {
  const char *name, *arguments;
  int extent_count;
  double (*work)(double a, double b, double c);
  double (*size)(double a, double b, double c);
  void (*call)(void *function, Data *data, int a, int b, int c);
} Subject;

#define FACES (a * b + b * c + a * c)
#define IN(type) ((type *)data->in)
#define MORE(type) ((type *)data->more)
#define OUT(type) ((type *)data->out)
#define SPARE(type) ((type *)data->spare)
#define CALL(name, count, work, size, arguments)                                                             \
  static double work_of_##name(double a, double b, double c) { return (void)c, work; }                       \
  static double size_of_##name(double a, double b, double c) { return (void)c, size; }                       \
  static void call_##name(void *function, Data *data, int a, int b, int c) {                                 \
    (void)b, (void)c, ((__typeof__(&(name)))function)arguments;                                              \
  }
#include "calls.def"
#undef CALL

static const Subject SUBJECTS[] = {
#define CALL(name, count, work, size, arguments)                                                             \
  {#name, #arguments, count, work_of_##name, size_of_##name, call_##name},
#include "calls.def"
    {NULL}};

typedef struct {
  const Subject *subject;
  void *original, *optimized;
  Data *data;
  double seconds, most_work, wanted;
} Sweep;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static size_t element_size(const Subject *subject) {
  return strstr(subject->arguments, "double") ? sizeof(double) : sizeof(float);
}

/* Small and positive, so that no sum or recurrence overflows or reaches the denormals. */
static void fill(const Subject *subject, void *array, size_t count) {
  bool is_whole = strstr(subject->arguments, "int");
  for (size_t i = 0; i < count; i++) {
    unsigned noise = (unsigned)(i * 2654435761u) >> 8;
    if (is_whole)
      ((unsigned *)array)[i] = noise;
    else if (element_size(subject) == sizeof(double))
      ((double *)array)[i] = (1 + noise % 1000) * 1e-6;
    else
      ((float *)array)[i] = (float)(1 + noise % 1000) * 1e-6f;
  }
}

/* Returns false past the last. */
static bool shape_at(const Subject *subject, int index, Shape *shape) {
  const int kinds = sizeof EXTENTS / sizeof *EXTENTS;
  *shape =
      (Shape){EXTENTS[index % kinds], EXTENTS[index / kinds % kinds], EXTENTS[index / kinds / kinds % kinds]};
  return index < kinds * kinds * (subject->extent_count > 2 ? kinds : 1);
}

/* 0 if the shape is left out. */
static size_t elements_at(const Sweep *sweep, Shape shape) {
  if (sweep->subject->work(shape.a, shape.b, shape.c) > sweep->most_work) return 0;
  return (size_t)sweep->subject->size(shape.a, shape.b, shape.c) + 4 * LONGEST;
}

static void lay_out_rows(Data *data, Shape shape) {
  for (int row = 0; row < shape.a; row++) {
    data->in_rows[row] = (float *)data->in + row * shape.b;
    data->out_rows[row] = (float *)data->out + row * shape.b;
    data->starts[row + 1] = (row + 1) * shape.b;
    for (int k = 0; k < shape.b; k++) data->columns[row * shape.b + k] = (row + 7 * k) % LONGEST;
  }
}

static double seconds_of(const Sweep *sweep, void *function, Shape shape, long calls) {
  double start = now();
  while (calls--) sweep->subject->call(function, sweep->data, shape.a, shape.b, shape.c);
  return now() - start;
}

static bool results_agree(const Sweep *sweep, Shape shape) {
  const Data *data = sweep->data;
  size_t bytes = data->count * element_size(sweep->subject);
  memcpy(data->out, data->in, bytes);
  seconds_of(sweep, sweep->original, shape, 1);
  memcpy(data->expected, data->out, bytes);
  memcpy(data->out, data->in, bytes);
  seconds_of(sweep, sweep->optimized, shape, 1);
  return !memcmp(data->expected, data->out, bytes);
}

static double speedup(const Sweep *sweep, Shape shape, long calls) {
  double before = seconds_of(sweep, sweep->original, shape, calls);
  return before / seconds_of(sweep, sweep->optimized, shape, calls);
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool time_shape(const Sweep *sweep, Shape shape) {
  if (!(sweep->data->count = elements_at(sweep, shape))) return true;
  lay_out_rows(sweep->data, shape);
  if (!results_agree(sweep, shape)) return false;
  double once = seconds_of(sweep, sweep->original, shape, 2) / 2;
  if (once < shortest_seconds) return true;
  long calls = LEAST_CALLS + (long)(sweep->seconds / once);
  double first = speedup(sweep, shape, calls), last = first;
  if (first < sweep->wanted) {
    double again[RERUNS];
    for (int run = 0; run < RERUNS; run++) again[run] = speedup(sweep, shape, calls);
    qsort(again, RERUNS, sizeof *again, compare_doubles);
    last = again[RERUNS / 2];
  }
  printf("%dx%d", shape.a, shape.b);
  if (sweep->subject->extent_count > 2) printf("x%d", shape.c);
  printf(" %.1f %.3f %.3f\n", 1e6 * once, first, last);
  return true;
}

static void *function_in(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_NOW);
  return handle ? dlsym(handle, name) : NULL;
}

int main(int count, char **words) {
  static Data data;
  if (count != 7) return 2;
  Sweep sweep = {SUBJECTS,
                 function_in(words[1], words[3]),
                 function_in(words[2], words[3]),
                 &data,
                 strtod(words[4], NULL) / 1000,
                 strtod(words[5], NULL),
                 strtod(words[6], NULL)};
  while (sweep.subject->name && strcmp(sweep.subject->name, words[3]) != 0) sweep.subject++;
  if (!sweep.subject->name || !sweep.original || !sweep.optimized)
    return fputs("no such function\n", stderr), 2;
  Shape shape;
  size_t elements = 1;
  for (int s = 0; shape_at(sweep.subject, s, &shape); s++)
    if (elements_at(&sweep, shape) > elements) elements = elements_at(&sweep, shape);
  void **arrays[] = {&data.in, &data.more, &data.out, &data.spare, &data.expected};
  for (int k = 0; k < 5; k++) {
    if (!(*arrays[k] = malloc(elements * element_size(sweep.subject))))
      return fputs("out of memory\n", stderr), 2;
    fill(sweep.subject, *arrays[k], elements);
  }
  for (int s = 0; shape_at(sweep.subject, s, &shape); s++) {
    if (time_shape(&sweep, shape)) continue;
    fprintf(stderr, "the results differ at %d, %d, %d\n", shape.a, shape.b, shape.c);
    return 1;
  }
  return 0;
}
