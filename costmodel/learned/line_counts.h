/* How often each line of a file ran, from the text that gcov writes. */
#ifndef LOOPGP_COSTMODEL_LEARNED_LINE_COUNTS_H
#define LOOPGP_COSTMODEL_LEARNED_LINE_COUNTS_H

#include "base/diagnostic.h"

typedef struct {
  int line;
  double count;
} LineCount;

typedef struct LineCounts {
  const char *file; /* without its folders */
  LIST(LineCount) lines;
} LineCounts;

/* `path` is for messages. Returns NULL after an error. */
const LineCounts *line_counts_parse(Arena *arena, const char *path, const char *text,
                                    Diagnostics *diagnostics);
bool line_counts_are_of(const LineCounts *counts, const char *source_path);
/* Negative for a line without code. */
double line_count(const LineCounts *counts, int line);

#endif
