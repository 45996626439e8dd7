/* What programs built with --profile-generate have recorded. A profile has one JSON object on each line, for
   the calls of one nest at similar sizes in one run, so runs merge by appending. */
#ifndef LOOPGP_COSTMODEL_PROFILE_H
#define LOOPGP_COSTMODEL_PROFILE_H

#include "base/diagnostic.h"
#include "loopir/affine.h"

typedef enum {
  PROBE_NEST, /* a loop that can be modelled, with those in it; only these count towards shares */
  PROBE_RUN,  /* neighbouring nests that form one region */
  PROBE_LOOP  /* an outermost loop that cannot be modelled */
} ProbeKind;

/* What is measured. */
typedef struct {
  ProbeKind kind;
  const char *file, *function;
  int first, last;      /* the numbers of its first and its last outermost loop */
  uint32_t fingerprint; /* of the text from the one through the other */
  const char *size_names[MAX_PARAMETERS];
  int size_count;
} ProbeSite;

/* Calls whose sizes are alike within a factor of two. */
typedef struct {
  double calls, seconds;
  bool has_sizes;
  int64_t sizes[MAX_PARAMETERS];
} Shape;

typedef struct {
  ProbeSite site;
  LIST(Shape) shapes;
  double calls, seconds;
  const int64_t *sizes; /* at which it spent most time; NULL if none were recorded */
  double share;         /* of the time of all nests, in all files */
  bool is_cold;         /* it is among the nests that together took the last hundredth of that */
} NestRecord;

typedef struct Profile {
  LIST(NestRecord) records;
  uint64_t hash; /* of all that was read */
} Profile;

/* A line up to the counts, which emit/runtime/loopgp_profile.h adds. */
const char *profile_line_head(Arena *arena, const ProbeSite *site);
/* Whether the text is meant as a profile of this kind, damaged or not. */
bool looks_like_profile(const char *text);
/* Returns `earlier`, which may be NULL, merged with the text; or NULL after an error. */
const Profile *profile_parse(Arena *arena, const Profile *earlier, const char *path, const char *text,
                             size_t length, Diagnostics *diagnostics);

#endif
