/* The part of a harness that is not the user's file: the runtime of target/runtime/, and its tables. */
#ifndef LOOPGP_TARGET_HARNESS_TABLES_H
#define LOOPGP_TARGET_HARNESS_TABLES_H

#include "base/text.h"
#include "target/harness/cases.h"

/* Start from tables_new. Subjects and cases are numbered as they are added. */
typedef struct {
  Arena *arena;
  const Unit *unit;
  LIST(const char *) shapes; /* as initializers */
  Table shape_indices;
  Text declarations, subjects, cases;
  int subject_count, case_count;
} TableWriter;

typedef enum { RUNTIME_INVENTED, RUNTIME_IN_PLACE } Runtime;

TableWriter tables_new(Arena *arena, const Unit *unit);
/* The index of the shape of `type`, or of its elements if it is an array. */
int tables_shape(TableWriter *tables, const Type *type);
/* Expects the functions of target/harness/probes.h for the first `versions`, unless `inputs` is NULL. */
void tables_add_subject(TableWriter *tables, const Inputs *inputs, int versions, bool is_tolerant);
/* Belongs to the subject that was added last. */
void tables_add_case(TableWriter *tables, const Trial *trial);
/* One C11 file that needs no other. */
Text tables_finish(const TableWriter *tables, Runtime runtime);

/* A line that the harness for invented data prints. */
typedef struct {
  enum { FINDING_NONE, FINDING_INVALID, FINDING_DONE, FINDING_DIFFERS } outcome;
  int style;
  Bits fast_versions;
  double number;
  const char *message;
} Finding;

/* Returns one finding for each case, of FINDING_NONE where there is no line. */
const Finding *findings_read(Arena *arena, const char *output, int case_count);

#endif
