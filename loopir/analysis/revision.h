/* A copy of a region's statements for a body step to change. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_REVISION_H
#define LOOPGP_LOOPIR_ANALYSIS_REVISION_H

#include "loopir/analysis/body.h"

typedef struct {
  Arena *arena;
  const Body *parent;
  Region region; /* whose lists are replaced, never changed in place */
  Statement statements[MAX_STATEMENTS];
  int origins[MAX_STATEMENTS]; /* the old statement that each new one derives from */
  int count;
  bool overflows;
  const Body *body; /* once finished */
} Revision;

/* Starts with no statements. */
Revision *revision_new(Arena *arena, const Body *parent);
/* Returns the new statement's index. */
int revision_add(Revision *revision, const Statement *statement, int origin);
/* Returns the new array's index. */
int revision_add_array(Revision *revision, const Array *array);
/* Appends the loop and those around it to the region's, where they are new. Returns false if there is no
 * room. */
bool revision_list_loop(Revision *revision, const SourceLoop *loop);
/* A name for a new variable. */
const char *revision_name(Revision *revision, const char *wish);
/* Computes the dependences. Returns NULL if that is past the limits, or a statement cannot be printed. */
const Revision *revision_finish(Revision *revision);
/* The new statements that derive from these old ones. */
Bits revision_renumber(const Revision *revision, Bits old);

/* The domain with one more constraint. */
Domain domain_with(Arena *arena, const Domain *domain, const Affine *constraint);
/* "Could not tell" is false. */
bool domain_is_empty(isl_ctx *context, const Region *region, const Domain *domain);

#endif
