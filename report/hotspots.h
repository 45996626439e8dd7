/* The nests of one file or of many, ranked by the time that they take. */
#ifndef LOOPGP_REPORT_HOTSPOTS_H
#define LOOPGP_REPORT_HOTSPOTS_H

#include "report/report.h"

typedef struct {
  int number, line;
  Refusal why;
  const char *advice;
} HeldLoop;

/* A rewritten region, or a loop in which nothing is rewritten. It holds nothing of its outcome's. */
typedef struct {
  const char *path, *function;
  int file_index, function_index; /* in the order of adding, and among that outcome's functions */
  HeldLoop loop;                  /* the first; only a kept one has a reason */
  HeldLoop inner;                 /* the heaviest innermost loop in a kept one, if its obstacle is another */
  const char *description;        /* of the rewrite; NULL for a kept loop */
  Gain gain;
  double cycles;  /* estimated, as written */
  double seconds; /* from a profile, or 0 */
  double share;   /* of all nests' seconds if any has some, and else of their cycles */
  struct Callee *owner;
} Hotspot;

/* Starts as {arena}. */
typedef struct {
  Arena *arena;
  LIST(Hotspot) nests;
  int file_count;
  bool is_measured;
  Table callees; /* by the hash of a name, with that of its file for a static function */
} Hotspots;

void hotspots_add(Hotspots *hotspots, const Outcome *file);
/* Once, after the last file: follows calls from file to file, and sorts the nests, heaviest first. */
void hotspots_rank(Hotspots *hotspots);
Hotspots hotspots_of(Arena *arena, const Outcome *const *files, int count);

typedef struct {
  int count;
  double share;
} HotspotTotal;

HotspotTotal hotspots_total(const Hotspots *hotspots, bool rewritten);
/* How many times as fast all nests together run; 0 under a model that cannot tell. */
double hotspots_gain(const Hotspots *hotspots);
/* A phrase that says where the shares come from. */
const char *hotspots_basis(const Hotspots *hotspots);

/* The number of the last loop within that one, or its own. */
int last_loop_in(const FunctionOutcome *function, int number);

/* How many of each kind a report lists. */
enum { LISTED_HOTSPOTS = 12 };

/* report/project.c: what `loopgp analyze -p` prints. */
void report_project(Text *out, const Hotspots *hotspots);

#endif
