/* The text of a scan: loops, tests and loads, each inside the one before. */
#ifndef LOOPGP_LOOPIR_LIFT_SCAN_LINES_H
#define LOOPGP_LOOPIR_LIFT_SCAN_LINES_H

#include "loopir/lift/places.h"

/* A scan gives up on a loaded value beyond this, so that no sum in its conditions leaves a long. */
#define LARGEST_SCANNED_VALUE (INT64_C(1) << 40)

typedef struct {
  enum { LINE_LOAD, LINE_CHECKED_LOAD, LINE_IF, LINE_FOR } kind;
  const Node *name, *value; /* the variable, and what it starts from */
  const Node *condition, *step;
  bool is_wide; /* a load whose value may be too large for a condition */
} Line;
typedef LIST(Line) Lines;

/* A block that declares `names` and `ends`, and leaves the least and the greatest `value` in the latter. */
const Node *write_scan(Arena *arena, Lines lines, Spellings names, const Node *value,
                       const Node *const ends[2]);

#endif
