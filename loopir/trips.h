/* The ranges and trip counts of a domain's counters at given parameter values. Only estimates rest on them,
   never a proof. */
#ifndef LOOPGP_LOOPIR_TRIPS_H
#define LOOPGP_LOOPIR_TRIPS_H

#include "loopir/region.h"

/* Stands in for a side that no constraint bounds. */
enum { UNBOUNDED_TRIPS = 1000 };

typedef struct {
  double at[MAX_COUNTERS];
} Point;

/* Both ends are included. An empty one has `high` below `low`. */
typedef struct {
  double low, high;
} Range;

typedef struct {
  Range of[MAX_COUNTERS];
} CounterBox;

/* A constraint with the parameters' values put in. */
typedef struct {
  Point slopes;
  double constant;
  int depth; /* of its innermost counter */
} Face;

enum { MAX_FACES = 96 };

typedef struct {
  Face items[MAX_FACES];
  int count;
} Faces;

void faces_of_domain(Faces *faces, const Domain *domain, const double *parameters);
/* Adds what the bounds of the counter at `depth` imply for the outer ones (Fourier-Motzkin elimination). */
void faces_project(Faces *faces, int depth);
/* The widest range of the counter at `depth` while each outer one is within its range in `outer`. */
Range faces_range(const Faces *faces, const CounterBox *outer, int depth);

/* A box around the domain. */
CounterBox domain_box(const Domain *domain, const double *parameters);
Range box_range(const CounterBox *box, const Affine *a, const double *parameters);
/* The trip count of each counter, with the outer ones in the middles of their ranges. It is zero or negative
   for an empty loop, by how far that is from running. */
Point domain_trips(const Domain *domain, const double *parameters);
/* The product of the trip counts of `counters`; zero if any loop is empty. */
double domain_instances(const Domain *domain, const double *parameters, Bits counters);

/* Whether an `if` on the parameters alone stands around it. */
bool domain_is_optional(const Domain *domain);

#endif
