/* The size of a domain at the estimated parameter values. Only estimates rest on it, never a proof. */
#ifndef LOOPGP_LOOPIR_SHAPE_H
#define LOOPGP_LOOPIR_SHAPE_H

#include "loopir/region.h"

typedef struct {
  double at[MAX_COUNTERS];
} Point;

typedef struct {
  const Domain *domain;
  const double *parameters;
  double instances;
  Point centre;
  LIST(Point) corners;
  Bits coupled; /* counters that share a constraint with another, as in a triangle */
} Shape;

typedef struct {
  double low, high;
} Range;

Shape shape_measure(Arena *arena, const Domain *domain, const double *parameters);
Range shape_range(const Shape *shape, const Affine *a);
/* The number of steps along `direction` that stay inside, through the centre. */
double shape_chord(const Shape *shape, const Point *direction);
/* The same, past the sides that a move in one of the `free` directions could get around; infinite if none is
 * left. */
double shape_reach(const Shape *shape, const Point *direction, const Point *free, int free_count);
bool shape_contains(const Shape *shape, const Point *point);

#endif
