/* Profiles in the pipeline: --profile-generate writes probes, and --profile finds their records again. */
#ifndef LOOPGP_DRIVER_PROFILE_H
#define LOOPGP_DRIVER_PROFILE_H

#include "costmodel/profile.h"
#include "driver/outcome.h"

/* A record of the profile, and the loops of this file that it is of. */
typedef struct MeasuredNest {
  const NestRecord *record;
  const char *function;
  int first, last; /* its outermost loops, which an edit elsewhere may have renumbered */
  Span span;
} MeasuredNest;

/* driver/instrument.c: the outcome's edits become probes in its functions, of which it then lists none. */
void instrument_functions(Outcome *outcome);

/* NULL, or why the other options rule out --profile or --profile-generate. */
const char *profile_conflict(const Options *options);
/* What a profile calls the file, and a stretch of it. */
const char *profile_file_name(Arena *arena, const char *path);
uint32_t profile_fingerprint(const Source *source, Span span);

/* Fills `outcome->measured` for the selected functions, and warns of records that no longer fit. */
void profile_attach(Outcome *outcome);
/* Gives `options` the recorded sizes. */
void profile_add_sizes(Arena *arena, const Outcome *outcome, LiftOptions *options);
/* The region's share of the time of all nests of the program: 0 if cold, negative if not measured. */
double profile_share(const Outcome *outcome, const Region *region);
/* Fills `why` if the region is not worth a search. */
bool profile_finds_cold(Arena *arena, const Outcome *outcome, const Region *region, Refusal *why);
/* The nest, or the loop that is not modelled, that starts with this loop; NULL if it was not measured. */
const NestRecord *profile_of_loop(const Outcome *outcome, const FunctionOutcome *function, int number);
/* In three digits, with a unit that suits it. */
const char *seconds_print(Arena *arena, double seconds);

#endif
