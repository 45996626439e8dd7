/* The budget of one file, and which nests get it first. Effort is counted in operations, never timed, so that
   the output repeats. An operation is one of isl's, or as much other work. */
#ifndef LOOPGP_DRIVER_EFFORT_H
#define LOOPGP_DRIVER_EFFORT_H

#include "driver/outcome.h"

/* Operations that are left. Searches have an account of their own, so that those of heavy nests cannot take
   from lighter ones the analysis that threading them as written needs. */
typedef struct {
  int64_t analysis, search;
} Effort;

Effort effort_for_file(void);
/* Regions share the searches in proportion to this. */
double effort_claim(double weight);
/* What a region and its parts may take of what the `file` has left. `claims_left` includes the region's. */
Effort effort_for_region(Effort file, double claim, double claims_left);
/* What the next search may take of a region's effort. */
int64_t effort_for_search(Effort region, double weight, const Nest *nest);
/* Of both kinds, by a file that has this much left. */
int64_t effort_spent(Effort file);
/* Whether the file has taken so little that its set-up can be afforded too: the nests that run once, and take
   much less time than those that run repeatedly. */
bool effort_reaches_set_up(Effort file);

/* A guess at how often each function of the unit runs. */
Table call_counts_guess(Arena *arena, const Unit *unit);

/* As far as the calls from the file's `main` tell. They do not through a pointer, a recursion or a `goto`. */
typedef enum { RUNS_UNSEEN, RUNS_ONCE, RUNS_REPEATEDLY } Recurrence;
Recurrence region_recurrence(const Table *call_counts, const Region *region);
/* About how many cycles the region takes in a whole run of its program. It need not be refined. */
double region_weight(const Table *call_counts, const Region *region);

#endif
