/* A nest as the networks see it: numbers near 1 that do not grow with its size. Trained models depend on
   their order and scale, so a change here needs a new format in weights.c. */
#ifndef LOOPGP_COSTMODEL_LEARNED_TRAITS_H
#define LOOPGP_COSTMODEL_LEARNED_TRAITS_H

#include "costmodel/appraisal.h"
#include "costmodel/learned/line_counts.h"
#include "grammar/program.h"

/* The outline is read off the loop tree. */
enum {
  OUTLINE_IS_REWRITTEN,
  OUTLINE_WORK,
  OUTLINE_CONTIGUOUS, /* references, by how the innermost loop moves them */
  OUTLINE_STILL,
  OUTLINE_STRIDED,
  OUTLINE_UNSHARED, /* moving references for each instance, once jammed copies share them */
  OUTLINE_CARRIES,
  OUTLINE_INNER_LANES,
  OUTLINE_JAMMED_LANES,
  OUTLINE_COPIES,
  OUTLINE_EDGES,
  OUTLINE_INNER_TRIPS,
  OUTLINE_NEIGHBOURS, /* statements in the same loop */
  OUTLINE_HAS_NO_LOOP,
  OUTLINE_TILE_LOOPS,
  OUTLINE_TILE_VOLUME,
  OUTLINE_SKEWS,
  OUTLINE_PACKED,
  OUTLINE_UNROLLED,
  OUTLINE_PARALLEL_GRAIN,
  OUTLINE_PARALLEL_TRIPS,
  OUTLINE_WAVEFRONT,
  OUTLINE_COUNT
};

/* The load is what the machine model counts, for each instance of the original's statements. */
enum {
  LOAD_ARITHMETIC,
  LOAD_DIVISIONS,
  LOAD_OTHER_WORK,
  LOAD_LOADS,
  LOAD_STORES,
  LOAD_SHUFFLES,
  LOAD_CHAINS,
  LOAD_STEPS,
  LOAD_ENTRIES,
  LOAD_EDGES,
  LOAD_PACKING,
  LOAD_SPILLS,
  LOAD_MISSED_BYTES,
  LOAD_MISSED_BURSTS = LOAD_MISSED_BYTES + CACHE_LEVELS,
  LOAD_PAGE_WALKS = LOAD_MISSED_BURSTS + CACHE_LEVELS,
  LOAD_FRESH_BYTES,
  LOAD_MEETINGS,
  LOAD_IN_LANES, /* these two are shares */
  LOAD_ON_THREADS,
  LOAD_COUNT
};

/* The traits of a nest are its outline, its load, and the room that each of some operators has left. */
enum {
  FIRST_LOAD = OUTLINE_COUNT,
  FIRST_ROOM = FIRST_LOAD + LOAD_COUNT,
  MAX_ROOMS = 64,
  ROOM_TRAITS = 2,
  MAX_TRAITS = FIRST_ROOM + ROOM_TRAITS * MAX_ROOMS,
  STEP_TRAIT_COUNT = MAX_ARGUMENTS + 3
};

/* Says how much each statement of a region's nests matters. */
typedef struct {
  const Nest *original;
  const LineCounts *profile;   /* or NULL, for the estimated counts */
  double runs[MAX_STATEMENTS]; /* of each original statement, as a multiple of the estimate */
  double work;                 /* of them all */
} Scales;

Scales scales_new(const Nest *original, const LineCounts *profile);
/* The statement's executions, as a share of the original's. */
double scales_share(const Scales *scales, const Nest *nest, int statement);

void count_outline(Arena *scratch, const Scales *scales, const Nest *nest, bool is_as_written,
                   double *outline);
void count_load(const Scales *scales, const Machine *machine, const Appraisal *appraisal, double *load);
/* The loops on which the operator may apply: how many they are, and the executions under them. */
void count_room(const Scales *scales, const Nest *nest, int op, double room[ROOM_TRAITS]);
/* The step's arguments, and the loop that it ran on. */
void count_step(const Scales *scales, const Leg *leg, double *traits);

#endif
