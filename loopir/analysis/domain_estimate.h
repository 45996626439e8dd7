/* The size of a domain at the estimated parameter values. Only estimates rest on it, never a proof. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_DOMAIN_ESTIMATE_H
#define LOOPGP_LOOPIR_ANALYSIS_DOMAIN_ESTIMATE_H

#include "loopir/trips.h"

typedef struct {
  const Domain *domain;
  const double *parameters;
  double instances;
  Point centre;
  LIST(Point) corners;
  Bits coupled; /* counters that share a constraint with another, as in a triangle */
} DomainEstimate;

DomainEstimate domain_estimate(Arena *arena, const Domain *domain, const double *parameters);
Range estimate_range(const DomainEstimate *shape, const Affine *a);
/* The number of steps along `direction` that stay inside, through the centre. */
double estimate_chord(const DomainEstimate *shape, const Point *direction);
/* The same, past the sides that a move in one of the `free` directions could get around; infinite if none is
 * left. */
double estimate_reach(const DomainEstimate *shape, const Point *direction, const Point *free, int free_count);
bool estimate_contains(const DomainEstimate *shape, const Point *point);

#endif
