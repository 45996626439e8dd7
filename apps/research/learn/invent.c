/* A subject is a few stages that hand arrays on, perhaps inside a loop over time. Axis a has the counter
   COUNTERS[a] and the size SIZES[a], and an array is declared along the axes that index it. */
#include "apps/research/learn/invent.h"

#include "base/table.h"
#include "base/text.h"
#include "gp/random.h"

#include <math.h>

enum { MOST_AXES = 4, MOST_ARRAYS = 24 };
static const char COUNTERS[] = "ijkl", SIZES[] = "nmpq";

typedef struct {
  int count;
  int at[MOST_AXES];
} Axes;

typedef struct {
  const char *name, *quarter, *half;
  bool is_integer;
} Element;

static const Element ELEMENTS[] = {
    {"double", "0.25", "0.5"}, {"float", "0.25f", "0.5f"}, {"unsigned", "3u", "5u", true}};

typedef struct {
  Arena *arena;
  gsl_rng *random;
  const Element *element;
  bool is_square; /* all axes are of one size, so any counter may index any dimension */
  Axes arrays[MOST_ARRAYS];
  int array_count, last_written;
  Text body;
  int depth;
} Inventor;

static bool chance(const Inventor *v, double p) { return random_chance(v->random, p); }
static int below(const Inventor *v, int count) { return random_below(v->random, count); }

static double between(const Inventor *v, double low, double high) {
  return low * pow(high / low, gsl_rng_uniform(v->random));
}

static Axes in_order(Bits set) {
  Axes axes = {0};
  FOR_EACH_BIT (a, set) axes.at[axes.count++] = a;
  return axes;
}

static Bits set_of(Axes axes) {
  Bits set = 0;
  for (int d = 0; d < axes.count; d++) set |= bit(axes.at[d]);
  return set;
}

static Axes shuffled(const Inventor *v, Bits set, double p) {
  Axes axes = in_order(set);
  for (int d = chance(v, p) ? axes.count - 1 : 0; d > 0; d--) {
    int other = below(v, d + 1), kept = axes.at[d];
    axes.at[d] = axes.at[other];
    axes.at[other] = kept;
  }
  return axes;
}

static Bits some_of(const Inventor *v, Bits set, int count) {
  Axes axes = shuffled(v, set, 1);
  if (axes.count > count) axes.count = count;
  return set_of(axes);
}

static int new_array(Inventor *v, Axes axes) {
  v->arrays[v->array_count] = axes;
  return v->array_count++;
}

/* The element along `axes`, with `offset` added in dimension `moved`. */
static const char *element_at(const Inventor *v, int array, Axes axes, int moved, int offset) {
  Text text = text_new(v->arena);
  text_format(&text, "a%d", array);
  for (int d = 0; d < axes.count; d++)
    text_format(&text, d == moved && offset ? "[%c%+d]" : "[%c]", COUNTERS[axes.at[d]], offset);
  return text.bytes;
}

static const char *element_of(const Inventor *v, int array) {
  return element_at(v, array, v->arrays[array], 0, 0);
}

/* Reads along these axes: the last result, another earlier array, or a new one. */
static const char *operand(Inventor *v, Bits set, int target) {
  for (int tries = 0; tries < 3 && v->array_count; tries++) {
    int array = !tries && v->last_written >= 0 ? v->last_written : below(v, v->array_count);
    if (array == target || v->arrays[array].count != bits_count(set) || !chance(v, 0.6)) continue;
    if (set_of(v->arrays[array]) == set) return element_of(v, array);
    if (v->is_square) return element_at(v, array, shuffled(v, set, 1), 0, 0);
  }
  return element_of(v, new_array(v, shuffled(v, set, 0.7)));
}

static void line(Inventor *v, const char *text) {
  text_format(&v->body, "%*s%s\n", 2 * v->depth + 2, "", text);
}

/* With `limit` from 0, it stops at that axis's counter. */
static void open_loop(Inventor *v, int axis, int margin, int limit) {
  char counter = COUNTERS[axis];
  line(v,
       arena_format(v->arena, "for (int %c = %d; %c < %c%s; %c++) {", counter, margin, counter,
                    limit < 0 ? SIZES[axis] : COUNTERS[limit], margin && limit < 0 ? " - 1" : "", counter));
  v->depth++;
}

static void open_loops(Inventor *v, Axes order, int margin, int outer) {
  for (int d = 0; d < order.count; d++) {
    int limit = d ? order.at[below(v, d)] : outer;
    open_loop(v, order.at[d], margin, v->is_square && chance(v, 0.25) ? limit : -1);
  }
}

static void close_loops(Inventor *v, int depth) {
  while (v->depth > depth) {
    v->depth--;
    line(v, "}");
  }
}

/* A product of operands that between them use every axis. */
static const char *product(Inventor *v, Bits all, int target) {
  int rank = bits_count(all) == 2 ? 2 : bits_count(all) - 1;
  Bits first = 0, second = 0, kept = set_of(v->arrays[target]);
  /* Where there is a choice, both take part in the sum. */
  do {
    first = some_of(v, all, rank);
    second = (all & ~first) | some_of(v, first, rank > 2 && chance(v, 0.3) ? 2 : 1);
  } while (bits_count(all) > 2 && !((first & ~kept) && (second & ~kept)));
  const char *left = operand(v, first, target);
  const char *right = operand(v, second, target);
  int form = below(v, 8);
  if (form == 0) return arena_format(v->arena, "(%s - %s) * (%s - %s)", left, right, left, right);
  if (form == 1) return arena_format(v->arena, "%s * %s * %s", v->element->half, left, right);
  if (form == 2)
    return arena_format(v->arena, "%s * %s + %s", left, right, operand(v, some_of(v, all, rank), target));
  return arena_format(v->arena, "%s * %s", left, right);
}

static void contract(Inventor *v, Bits all) {
  Bits kept = some_of(v, all, bits_count(all) - 1 - (bits_count(all) == 4 && chance(v, 0.3)));
  int depth = v->depth, target = new_array(v, shuffled(v, kept, 0.3)), form = below(v, 4);
  const char *result = element_of(v, target), *term = product(v, all, target);
  Axes outer = shuffled(v, form ? kept : all, form ? 0.3 : 1);
  open_loops(v, outer, 0, -1);
  if (form == 1) line(v, arena_format(v->arena, "%s = 0;", result));
  if (form == 2) line(v, arena_format(v->arena, "%s *= %s;", result, v->element->half));
  if (form == 3) line(v, arena_format(v->arena, "%s sum = 0;", v->element->name));
  if (form) open_loops(v, shuffled(v, all & ~kept, 0.5), 0, outer.at[0]);
  line(v, arena_format(v->arena, "%s += %s;", form == 3 ? "sum" : result, term));
  close_loops(v, depth + outer.count);
  if (form == 3) line(v, arena_format(v->arena, "%s = %s * sum;", result, v->element->quarter));
  close_loops(v, depth);
  v->last_written = target;
}

/* Each element is worked out from finished ones in its own row or column. */
static void eliminate(Inventor *v) {
  Axes order = shuffled(v, 7, 1);
  int pivot = order.at[0], row = order.at[1], column = order.at[2], depth = v->depth;
  Axes own = {2, {row, column}}, along = {2, {row, pivot}}, across = {2, {pivot, column}};
  int target = new_array(v, own);
  bool is_by_row = chance(v, 0.5);
  const char *result = element_of(v, target),
             *finished = element_at(v, target, is_by_row ? along : across, 0, 0);
  const char *factor = operand(v, set_of(is_by_row ? across : along), target);
  open_loops(v, shuffled(v, set_of(own), 1), 0, -1);
  open_loop(v, pivot, 0, is_by_row ? column : row);
  if (chance(v, 0.7))
    line(v, arena_format(v->arena, "%s -= %s * %s;", result, finished, factor));
  else
    line(v, arena_format(v->arena, "%s = %s < %s + %s ? %s : %s + %s;", result, result, finished, factor,
                         result, finished, factor));
  close_loops(v, depth);
  v->last_written = target;
}

static const char *neighbours(const Inventor *v, int source) {
  Axes axes = v->arrays[source];
  Text sum = text_new(v->arena);
  text_add(&sum, element_of(v, source));
  int terms = 1;
  for (int d = 0; d < 2 * axes.count; d++) {
    if (!chance(v, 0.75)) continue;
    text_format(&sum, " + %s", element_at(v, source, axes, d / 2, d % 2 ? 1 : -1));
    terms++;
  }
  /* A mean, so that values neither grow nor fade into subnormal ones. */
  if (v->element->is_integer || chance(v, 0.2)) return arena_format(v->arena, "(%s) / %d", sum.bytes, terms);
  return arena_format(v->arena, "(%s) * ((%s)1 / %d)", sum.bytes, v->element->name, terms);
}

/* A stencil, a recurrence along one dimension, or work on single elements. */
static void sweep(Inventor *v, int source, int target) {
  Axes axes = v->arrays[target];
  Bits all = set_of(axes);
  const Element *element = v->element;
  int depth = v->depth, form = below(v, 5);
  const char *input = element_of(v, source), *value = NULL;
  if (form < 3) {
    value = neighbours(v, source);
  } else if (form == 3) {
    value = arena_format(v->arena, "%s * (%s + %s)", element->half,
                         element_at(v, target, axes, below(v, axes.count), -1), input);
  } else {
    const char *weight = operand(v, some_of(v, all, 1 + below(v, axes.count)), target);
    value = arena_format(v->arena, "%s * %s + %s * %s", element->half, input, element->quarter, weight);
  }
  Axes order = chance(v, 0.3) ? shuffled(v, all, 1) : axes;
  for (int d = 0; d < order.count; d++) open_loop(v, order.at[d], 1, -1);
  line(v, arena_format(v->arena, "%s = %s;", element_of(v, target), value));
  close_loops(v, depth);
  v->last_written = target;
}

static void sweep_through_time(Inventor *v, int rank, int stages) {
  Axes axes = in_order(bits_below(rank));
  int first = new_array(v, axes), source = first;
  line(v, "for (int t = 0; t < steps; t++) {");
  v->depth++;
  for (int stage = 1; stage <= stages; stage++) {
    int target = stage == stages ? first : new_array(v, axes);
    sweep(v, source, target);
    source = target;
  }
  close_loops(v, 0);
}

static void pipeline(Inventor *v, int rank, int stages) {
  for (int stage = 0; stage < stages; stage++) {
    if (rank == 3 && v->is_square && chance(v, 0.4)) {
      eliminate(v);
    } else if ((stage == stages - 1 && rank > 2) || chance(v, 0.55)) {
      contract(v, bits_below(rank));
    } else {
      bool follows = v->last_written >= 0 && v->arrays[v->last_written].count > 1;
      int source = follows ? v->last_written : new_array(v, shuffled(v, 3, 0.3));
      sweep(v, source, new_array(v, v->arrays[source]));
    }
  }
}

static const char *whole_file(const Inventor *v, const int *sizes, int steps) {
  Text text = text_new(v->arena), parameters = text_new(v->arena), arguments = text_new(v->arena);
  for (int a = 0; a < v->array_count; a++) {
    text_format(&parameters, ", %s a%d", v->element->name, a);
    for (int d = 0; d < v->arrays[a].count; d++) text_format(&parameters, "[%d]", sizes[v->arrays[a].at[d]]);
    text_format(&arguments, ", a[%d]", a);
  }
  text_format(&text, "void work(int steps, int n, int m, int p, int q%s) {\n%s}\n", parameters.bytes,
              v->body.bytes);
  text_format(&text, "void call(void **a) { work(%d, %d, %d, %d, %d%s); }\n", steps, sizes[0], sizes[1],
              sizes[2], sizes[3], arguments.bytes);
  return text.bytes;
}

Subject invent_subject(Arena *arena, uint64_t seed, int number) {
  Inventor v = {arena, gsl_rng_alloc(gsl_rng_mt19937), .last_written = -1, .body = text_new(arena)};
  random_seed(v.random, hash_mix(hash_mix(0, seed), (uint64_t)number));
  v.element = &ELEMENTS[chance(&v, 0.7) ? 0 : chance(&v, 0.7) ? 1 : 2];
  v.is_square = chance(&v, 0.5);
  bool is_timed = chance(&v, 0.25);
  int stages = 1 + below(&v, 3), sizes[MOST_AXES];
  int rank = is_timed ? 2 + chance(&v, 0.25) : chance(&v, 0.3) ? 2 : 3 + chance(&v, 0.15);
  double work = between(&v, 8e6, 8e7) / stages;
  double points = is_timed ? between(&v, 5e4, 1.5e6) : rank == 2 ? between(&v, 3e5, 3e6) : work;
  for (int a = 0; a < MOST_AXES; a++) {
    double size = pow(points, 1.0 / rank) * between(&v, 0.75, 1.33);
    sizes[a] = a && v.is_square ? sizes[0] : (int)(chance(&v, 0.15) ? exp2(round(log2(size))) : size);
  }
  (is_timed ? sweep_through_time : pipeline)(&v, rank, stages);
  Subject subject = {arena_format(arena, "generated-%d.c", number),
                     whole_file(&v, sizes, (int)fmax(8, work / points / 2)), "work"};
  gsl_rng_free(v.random);
  return subject;
}
