/* Finds the known name that a word most likely misspells. */
#ifndef LOOPGP_BASE_SPELLING_H
#define LOOPGP_BASE_SPELLING_H

#include <stddef.h>

typedef struct {
  const char *word;
  size_t length;
  const char *nearest; /* NULL while no name is near */
  size_t distance;     /* that a nearer name must beat */
} Spelling;

Spelling spelling_of(const char *word, size_t length);
void spelling_consider(Spelling *spelling, const char *name);

#endif
