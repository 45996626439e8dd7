#include "loopir/trips.h"

#include <math.h>

static bool are_parallel(const Face *a, const Face *b) {
  for (int c = 0; c < MAX_COUNTERS; c++)
    if (a->slopes.at[c] != b->slopes.at[c]) return false;
  return true;
}

static void add_face(Faces *faces, Face face) {
  for (face.depth = MAX_COUNTERS - 1; face.depth >= 0 && face.slopes.at[face.depth] == 0;) face.depth--;
  if (face.depth < 0) return;
  for (Face *known = faces->items; known < faces->items + faces->count; known++) {
    if (!are_parallel(known, &face)) continue;
    known->constant = fmin(known->constant, face.constant);
    return;
  }
  if (faces->count < MAX_FACES) faces->items[faces->count++] = face;
}

void faces_of_domain(Faces *faces, const Domain *domain, const double *parameters) {
  faces->count = 0;
  for (int i = 0; i < domain->constraint_count; i++) {
    const Affine *constraint = &domain->constraints[i];
    Face face = {.constant = affine_value(constraint, NULL, parameters)};
    for (int c = 0; c < MAX_COUNTERS; c++) face.slopes.at[c] = constraint->counter[c];
    add_face(faces, face);
  }
}

void faces_project(Faces *faces, int depth) {
  for (int l = 0, count = faces->count; l < count; l++)
    for (int h = 0; h < count; h++) {
      const Face *low = &faces->items[l], *high = &faces->items[h];
      double up = low->slopes.at[depth], down = -high->slopes.at[depth];
      if (low->depth != depth || high->depth != depth || up <= 0 || down <= 0) continue;
      Face sum = {.constant = down * low->constant + up * high->constant};
      for (int c = 0; c < depth; c++) sum.slopes.at[c] = down * low->slopes.at[c] + up * high->slopes.at[c];
      add_face(faces, sum);
    }
}

Range faces_range(const Faces *faces, const CounterBox *outer, int depth) {
  Range range = {-INFINITY, INFINITY};
  for (const Face *face = faces->items; face < faces->items + faces->count; face++) {
    if (face->depth != depth) continue;
    double rest = face->constant;
    for (int c = 0; c < depth; c++)
      rest += face->slopes.at[c] * (face->slopes.at[c] > 0 ? outer->of[c].high : outer->of[c].low);
    double bound = -rest / face->slopes.at[depth];
    if (face->slopes.at[depth] > 0)
      range.low = fmax(range.low, ceil(bound));
    else
      range.high = fmin(range.high, floor(bound));
  }
  if (isinf(range.low)) range.low = isinf(range.high) ? 0 : range.high - UNBOUNDED_TRIPS;
  if (isinf(range.high)) range.high = range.low + UNBOUNDED_TRIPS;
  return range;
}

CounterBox domain_box(const Domain *domain, const double *parameters) {
  Faces faces;
  faces_of_domain(&faces, domain, parameters);
  CounterBox box = {0};
  for (int d = 0; d < domain->depth; d++) box.of[d] = faces_range(&faces, &box, d);
  return box;
}

Range box_range(const CounterBox *box, const Affine *a, const double *parameters) {
  Point least, greatest;
  for (int c = 0; c < MAX_COUNTERS; c++) {
    least.at[c] = a->counter[c] > 0 ? box->of[c].low : box->of[c].high;
    greatest.at[c] = a->counter[c] > 0 ? box->of[c].high : box->of[c].low;
  }
  return (Range){affine_value(a, least.at, parameters), affine_value(a, greatest.at, parameters)};
}

Point domain_trips(const Domain *domain, const double *parameters) {
  Faces faces;
  faces_of_domain(&faces, domain, parameters);
  CounterBox middles = {0};
  Point trips = {0};
  for (int d = 0; d < domain->depth; d++) {
    Range range = faces_range(&faces, &middles, d);
    trips.at[d] = range.high - range.low + 1;
    middles.of[d].low = middles.of[d].high = (range.low + range.high) / 2;
  }
  return trips;
}

double domain_instances(const Domain *domain, const double *parameters, Bits counters) {
  Point trips = domain_trips(domain, parameters);
  double product = 1;
  for (int d = 0; d < domain->depth; d++) {
    if (trips.at[d] < 1) return 0;
    if (bits_has(counters, d)) product *= trips.at[d];
  }
  return product;
}

bool domain_is_optional(const Domain *domain) {
  for (int c = 0; c < domain->constraint_count; c++)
    if (!affine_counters(&domain->constraints[c])) return true;
  return false;
}
