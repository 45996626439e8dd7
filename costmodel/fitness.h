/* What a search knows of a model. */
#ifndef LOOPGP_COSTMODEL_FITNESS_H
#define LOOPGP_COSTMODEL_FITNESS_H

#include "costmodel/machine.h"
#include "grammar/program.h"
#include "loopir/analysis/plan.h"

/* A count behind a cost. The name is a literal, and a key in reports. */
typedef struct {
  const char *name;
  double value;
} Figure;

typedef LIST(Figure) Figures;

typedef struct Fitness Fitness;
struct Fitness {
  const char *name, *unit;
  /* The cost of the nest with threads and vectors placed where they pay; lower is better, INFINITY is
     unusable. Fills `plan` unless it is NULL. May be called from several threads, each with its own
     `scratch`, which the caller resets. */
  double (*cost)(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan);
  /* The cost of the nest as the compiler alone would run it. NULL for a model that always writes its result.
   */
  double (*serial_cost)(const Fitness *self, Arena *scratch, const Nest *nest);
  /* What the cost is made of, as lines of text. NULL for a model with nothing to add. */
  const char *(*explain)(const Fitness *self, Arena *arena, const Nest *nest);
  /* A rewrite must divide the serial cost by this much, which is well above the model's own error. */
  double required_gain;
  double length_penalty; /* the share of a cost that one more step must save */
  bool is_slow;          /* it compiles or runs code, so searches should take a small budget */
  void *data;
  /* The counts of a nest, or with NULL, of the region as written. NULL for a model that has none. */
  Figures (*figures)(const Fitness *self, Arena *arena, const Nest *nest);
  /* For a model that judges the steps and not their result: it overrules `cost`, which still plans. */
  double (*route_cost)(const Fitness *self, Arena *scratch, Route route);
  /* About how many lines the nest's fast path takes. Searches put a price on them, which is no part of the
     cost. Called like `cost`. NULL for a model under which lines are free. */
  int (*lines)(const Fitness *self, Arena *scratch, const Nest *nest);
  /* For a model that is told the first program to reach a nest too. It overrules `cost` likewise. */
  double (*program_cost)(const Fitness *self, Arena *scratch, const Nest *nest, Program program);
};

/* Costs within this ratio are alike, and the program with fewer lines wins. */
#define ALIKE_COSTS 1.03

static inline int fitness_lines(const Fitness *fitness, Arena *scratch, const Nest *nest) {
  return fitness->lines ? fitness->lines(fitness, scratch, nest) : 0;
}

/* The share of a cost that one more line must save, in any nest that comes from `original`. */
double fitness_line_price(const Fitness *fitness, const Nest *original);
/* What a cost is multiplied by, for its lines, before it is compared with another. */
double price_of_lines(double line_price, int lines);
/* The model's `required_gain`, raised by the price of the lines that `nest` has beyond those of `original`.
 */
double fitness_required_gain(const Fitness *fitness, Arena *scratch, const Nest *original, const Nest *nest);

/* The cost of a program, under any kind of model. */
static inline double fitness_cost(const Fitness *fitness, Arena *scratch, Route route, Plan *plan) {
  if (!fitness->route_cost && !fitness->program_cost)
    return fitness->cost(fitness, scratch, route_end(route), plan);
  if (plan) fitness->cost(fitness, scratch, route_end(route), plan);
  if (fitness->program_cost) return fitness->program_cost(fitness, scratch, route_end(route), route.program);
  return fitness->route_cost(fitness, scratch, route);
}

/* A fitness serves the nests of one region, and may cache what it learns of them in `arena`. */
const Fitness *steps_fitness(Arena *arena, double trip_count, double overhead);
const Fitness *machine_fitness(Arena *arena, const Machine *machine);
/* The same, but where sizes are only guessed, a cost also answers for thin shapes; see costmodel/shapes.h. */
const Fitness *machine_fitness_over_shapes(Arena *arena, const Machine *machine, const Nest *original);

#endif
