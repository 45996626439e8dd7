#include "loopir/analysis/domain_estimate.h"

#include <math.h>

/* Stands in for a side that no constraint bounds. */
static const double UNBOUNDED_TRIPS = 1000;

enum { MOST_SIDES = 96 };

/* A constraint at the estimated parameter values. */
typedef struct {
  Point slopes;
  double constant;
  int depth; /* of its innermost counter; -1 without one */
} Side;

typedef struct {
  Side items[MOST_SIDES];
  int count;
} Sides;

static bool are_parallel(const Side *a, const Side *b) {
  for (int c = 0; c < MAX_COUNTERS; c++)
    if (a->slopes.at[c] != b->slopes.at[c]) return false;
  return true;
}

static void add_side(Sides *sides, Side side) {
  for (side.depth = MAX_COUNTERS - 1; side.depth >= 0 && side.slopes.at[side.depth] == 0;) side.depth--;
  if (side.depth < 0) return;
  for (Side *known = sides->items; known < sides->items + sides->count; known++) {
    if (!are_parallel(known, &side)) continue;
    known->constant = fmin(known->constant, side.constant);
    return;
  }
  if (sides->count < MOST_SIDES) sides->items[sides->count++] = side;
}

/* Adds what an inner counter's bounds imply for the outer ones. Samples would else miss a thin domain, such
   as the border that a Split leaves. */
static void project(Sides *sides, int depth) {
  for (int l = 0, count = sides->count; l < count; l++)
    for (int h = 0; h < count; h++) {
      const Side *low = &sides->items[l], *high = &sides->items[h];
      double up = low->slopes.at[depth], down = -high->slopes.at[depth];
      if (low->depth != depth || high->depth != depth || up <= 0 || down <= 0) continue;
      Side sum = {.constant = down * low->constant + up * high->constant};
      for (int c = 0; c < depth; c++) sum.slopes.at[c] = down * low->slopes.at[c] + up * high->slopes.at[c];
      add_side(sides, sum);
    }
}

static void find_sides(const Domain *domain, const double *parameters, Sides *sides) {
  sides->count = 0;
  for (const Affine *constraint = domain->constraints;
       constraint < domain->constraints + domain->constraint_count; constraint++) {
    Side side = {.constant = affine_value(constraint, NULL, parameters)};
    for (int c = 0; c < MAX_COUNTERS; c++) side.slopes.at[c] = constraint->counter[c];
    add_side(sides, side);
  }
  for (int depth = domain->depth - 1; depth > 0; depth--) project(sides, depth);
}

static Range counter_range(const Sides *sides, const Point *outer, int depth) {
  Range range = {-INFINITY, INFINITY};
  for (const Side *side = sides->items; side < sides->items + sides->count; side++) {
    if (side->depth != depth) continue;
    double rest = side->constant;
    for (int c = 0; c < depth; c++) rest += side->slopes.at[c] * outer->at[c];
    double bound = -rest / side->slopes.at[depth];
    if (side->slopes.at[depth] > 0)
      range.low = fmax(range.low, ceil(bound));
    else
      range.high = fmin(range.high, floor(bound));
  }
  if (isinf(range.low)) range.low = isinf(range.high) ? 0 : range.high - UNBOUNDED_TRIPS;
  if (isinf(range.high)) range.high = range.low + UNBOUNDED_TRIPS;
  return range;
}

/* The midpoint rule, with one sample where no inner bound depends on the counter. */
static void integrate(DomainEstimate *shape, const Sides *sides, Point point, int depth, double weight) {
  if (depth == shape->domain->depth) {
    shape->instances += weight;
    for (int c = 0; c < depth; c++) shape->centre.at[c] += weight * point.at[c];
    return;
  }
  Range range = counter_range(sides, &point, depth);
  double trips = range.high - range.low + 1;
  if (trips < 1) return;
  bool matters = bits_has(shape->coupled, depth) && shape->coupled >> (depth + 1);
  int samples = (int)fmin(trips, !matters ? 1 : bits_count(shape->coupled) > 4 ? 3 : 9);
  for (int s = 0; s < samples; s++) {
    point.at[depth] = floor(range.low + (s + 0.5) * trips / samples);
    integrate(shape, sides, point, depth + 1, weight * trips / samples);
  }
}

static void add_corners(Arena *arena, DomainEstimate *shape, const Sides *sides, Point point, int depth) {
  if (depth == shape->domain->depth) {
    PUSH(arena, shape->corners, point);
    return;
  }
  Range range = counter_range(sides, &point, depth);
  point.at[depth] = range.low;
  add_corners(arena, shape, sides, point, depth + 1);
  point.at[depth] = range.high;
  if (range.high > range.low) add_corners(arena, shape, sides, point, depth + 1);
}

DomainEstimate domain_estimate(Arena *arena, const Domain *domain, const double *parameters) {
  DomainEstimate shape = {.domain = domain, .parameters = parameters};
  for (int i = 0; i < domain->constraint_count; i++) {
    Bits counters = affine_counters(&domain->constraints[i]);
    if (bits_count(counters) > 1) shape.coupled |= counters;
  }
  Sides sides;
  find_sides(domain, parameters, &sides);
  integrate(&shape, &sides, (Point){0}, 0, 1);
  add_corners(arena, &shape, &sides, (Point){0}, 0);
  if (shape.instances < 1) {
    shape.instances = 1;
    shape.centre = shape.corners.items[0];
    return shape;
  }
  for (int c = 0; c < domain->depth; c++) shape.centre.at[c] /= shape.instances;
  return shape;
}

Range estimate_range(const DomainEstimate *shape, const Affine *a) {
  Range range = {INFINITY, -INFINITY};
  for (int i = 0; i < shape->corners.count; i++) {
    double value = 0;
    for (int c = 0; c < shape->domain->depth; c++) value += a->counter[c] * shape->corners.items[i].at[c];
    if (value < range.low) range.low = value;
    if (value > range.high) range.high = value;
  }
  double rest = affine_value(a, NULL, shape->parameters);
  return (Range){range.low + rest, range.high + rest};
}

static double slope_along(const Affine *a, const Point *direction) {
  double slope = 0;
  for (int c = 0; c < MAX_COUNTERS; c++) slope += a->counter[c] * direction->at[c];
  return slope;
}

double estimate_reach(const DomainEstimate *shape, const Point *direction, const Point *free,
                      int free_count) {
  double forward = INFINITY, backward = INFINITY;
  for (int i = 0; i < shape->domain->constraint_count; i++) {
    const Affine *constraint = &shape->domain->constraints[i];
    double slope = slope_along(constraint, direction);
    for (int f = 0; f < free_count && slope != 0; f++)
      if (slope_along(constraint, &free[f]) != 0) slope = 0;
    if (slope == 0) continue;
    double room = affine_value(constraint, shape->centre.at, shape->parameters) / fabs(slope);
    if (slope < 0)
      forward = fmin(forward, room);
    else
      backward = fmin(backward, room);
  }
  return fmax(1, forward + backward + 1);
}

double estimate_chord(const DomainEstimate *shape, const Point *direction) {
  double chord = estimate_reach(shape, direction, NULL, 0);
  return isinf(chord) ? UNBOUNDED_TRIPS : chord;
}

bool estimate_contains(const DomainEstimate *shape, const Point *point) {
  for (int i = 0; i < shape->domain->constraint_count; i++)
    if (affine_value(&shape->domain->constraints[i], point->at, shape->parameters) < -0.5) return false;
  return true;
}
