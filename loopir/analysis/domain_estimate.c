#include "loopir/analysis/domain_estimate.h"

#include <math.h>

static Range only(double value) { return (Range){value, value}; }

/* The midpoint rule, with one sample where no inner bound depends on the counter. */
static void integrate(DomainEstimate *shape, const Faces *faces, CounterBox *outer, int depth,
                      double weight) {
  if (depth == shape->domain->depth) {
    shape->instances += weight;
    for (int c = 0; c < depth; c++) shape->centre.at[c] += weight * outer->of[c].low;
    return;
  }
  Range range = faces_range(faces, outer, depth);
  double trips = range.high - range.low + 1;
  if (trips < 1) return;
  bool matters = bits_has(shape->coupled, depth) && shape->coupled >> (depth + 1);
  int most_samples = bits_count(shape->coupled) > 4 ? 3 : 9;
  int samples = matters ? (int)fmin(trips, most_samples) : 1;
  for (int s = 0; s < samples; s++) {
    outer->of[depth] = only(floor(range.low + (s + 0.5) * trips / samples));
    integrate(shape, faces, outer, depth + 1, weight * trips / samples);
  }
}

static void add_corners(Arena *arena, DomainEstimate *shape, const Faces *faces, CounterBox *outer,
                        int depth) {
  if (depth == shape->domain->depth) {
    Point corner = {0};
    for (int c = 0; c < depth; c++) corner.at[c] = outer->of[c].low;
    PUSH(arena, shape->corners, corner);
    return;
  }
  Range range = faces_range(faces, outer, depth);
  outer->of[depth] = only(range.low);
  add_corners(arena, shape, faces, outer, depth + 1);
  outer->of[depth] = only(range.high);
  if (range.high > range.low) add_corners(arena, shape, faces, outer, depth + 1);
}

DomainEstimate domain_estimate(Arena *arena, const Domain *domain, const double *parameters) {
  DomainEstimate shape = {.domain = domain, .parameters = parameters};
  for (int i = 0; i < domain->constraint_count; i++) {
    Bits counters = affine_counters(&domain->constraints[i]);
    if (bits_count(counters) > 1) shape.coupled |= counters;
  }
  Faces faces;
  faces_of_domain(&faces, domain, parameters);
  /* Samples would else miss a thin domain, such as the border that a Split leaves. */
  for (int depth = domain->depth - 1; depth > 0; depth--) faces_project(&faces, depth);
  CounterBox outer = {0};
  integrate(&shape, &faces, &outer, 0, 1);
  add_corners(arena, &shape, &faces, &outer, 0);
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
