#include "base/spelling.h"

#include <string.h>
#include <strings.h>

enum { LONGEST_WORD = 32, SHORTEST_PREFIX = 3 };

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static int same(const char *a, const char *b) { return !strncasecmp(a, b, 1); }

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
  for (size_t i = 0; i <= a_length; i++) edits[i][0] = i;
  for (size_t j = 0; j <= b_length; j++) edits[0][j] = j;
  for (size_t i = 1; i <= a_length; i++)
    for (size_t j = 1; j <= b_length; j++) {
      size_t best = smaller(smaller(edits[i - 1][j], edits[i][j - 1]) + 1,
                            edits[i - 1][j - 1] + !same(a + i - 1, b + j - 1));
      if (i > 1 && j > 1 && same(a + i - 1, b + j - 2) && same(a + i - 2, b + j - 1))
        best = smaller(best, edits[i - 2][j - 2] + 1);
      edits[i][j] = best;
    }
  return edits[a_length][b_length];
}

Spelling spelling_of(const char *word, size_t length) {
  return (Spelling){.word = word, .length = length, .distance = length / 3 + 2};
}

void spelling_consider(Spelling *spelling, const char *name) {
  size_t length = strlen(name), common = smaller(length, spelling->length);
  if (length > LONGEST_WORD || spelling->length > LONGEST_WORD) return;
  size_t distance = edit_distance(spelling->word, spelling->length, name, length);
  if (common >= SHORTEST_PREFIX && !strncasecmp(name, spelling->word, SHORTEST_PREFIX))
    distance = smaller(distance, 2);
  if (distance >= spelling->distance || distance >= spelling->length) return;
  spelling->nearest = name;
  spelling->distance = distance;
}
