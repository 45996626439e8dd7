/* What the machine model counts, apart from what it makes of the counts. */
#ifndef LOOPGP_COSTMODEL_FEATURES_H
#define LOOPGP_COSTMODEL_FEATURES_H

#include "base/text.h"
#include "costmodel/machine.h"
#include "costmodel/survey.h"

/* Instructions, where a vector one counts once. */
typedef struct {
  double operations[WORK_KIND_COUNT];
  double loads, stores, shuffles;
} Instructions;

/* How the compiler lays a kernel out. */
typedef struct {
  int lanes; /* a depth, or -1 for scalar code */
  int vector_bytes;
  Bits unrolled; /* the depths of short loops that vanish */
  bool is_flat;  /* the loop at depth `around` is then the innermost */
  int around;
  bool is_original; /* a compiler may inline it where it sees that the arrays are apart */
  bool selects;     /* branches are written as selects */
} CodeShape;

/* The work of a core on one kernel, for one choice of lanes. A step is one pass through the generated body.
 */
typedef struct {
  double entries, steps_per_entry;
  Instructions step, entry;
  double chain_cycles;      /* from one step to the next, through carried values */
  double copy_chain_cycles; /* within a step, from each jammed copy to the next */
  double vector_bytes;      /* 0 for scalars */
  bool is_vector_loop, is_unrolled;
  bool chains_continue;                 /* from one entry into the next, so that entries cannot overlap */
  double live_registers, held_operands; /* the second can be loaded again where registers run out */
  double copies, addresses;
  double saved_loop_steps; /* the share of the steps that unrolling frees from the loop's test */
  double edge_instances;   /* run by the general code, each at the price of `edge` */
  Instructions edge;
  double edge_lanes;    /* that share that price */
  double packing_moves; /* loads and stores that fill buffers */
} CoreFeatures;

/* What one statement draws from beyond each cache. */
typedef struct {
  double missed_bytes[CACHE_LEVELS];
  double missed_bursts[CACHE_LEVELS]; /* fresh starts, which no prefetcher foresaw */
  double lone_bytes[CACHE_LEVELS];    /* of the longest single stream, whose misses overlap least */
  double page_walks;
  double first_tlb_misses; /* which a walk down a column has even within a tile, unless it is packed */
  double fresh_bytes;      /* of heap buffers, which the system must map and clear */
} TrafficFeatures;

/* Returns false if a compiler would not vectorize that way. */
bool core_features(const Survey *survey, const Machine *machine, const Kernel *kernel, CodeShape shape,
                   CoreFeatures *features);
/* Fills one entry for each statement, and the bytes that one execution of each loop touches. */
void traffic_features(const Survey *survey, const Machine *machine, TrafficFeatures *by_statement,
                      double *loop_bytes);

void traffic_add(TrafficFeatures *sum, const TrafficFeatures *more);

double core_cycles(const Machine *machine, const CoreFeatures *features);
typedef struct {
  double cycles;
  double stall_cycles; /* the part that no prefetcher foresees */
} TrafficPrice;

TrafficPrice traffic_price(const Machine *machine, const TrafficFeatures *features);
/* The two overlap, but not fully. */
double overlapped_cycles(const Machine *machine, double core, TrafficPrice traffic);

#endif
