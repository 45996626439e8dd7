#include "ast/trivia.h"

#include "base/bisect.h"

#include <ctype.h>
#include <string.h>

int trivia_before(const Unit *unit, uint32_t offset) {
  int low = 0;
  BISECT(low, unit->trivia_count, middle, unit->trivia[middle].span.begin < offset);
  return low;
}

int group_change(const Unit *unit, const Trivia *directive) {
  const char *word = unit->source->bytes + directive->span.begin;
  while (*word && !isalpha((unsigned char)*word)) word++;
  return !strncmp(word, "if", 2) ? 1 : !strncmp(word, "endif", 5) ? -1 : 0;
}

bool span_holds_whole_groups(const Unit *unit, Span span) {
  int depth = 0;
  for (int t = trivia_before(unit, span.begin);
       t < unit->trivia_count && unit->trivia[t].span.begin < span.end; t++) {
    if (unit->trivia[t].kind != TRIVIA_CONDITIONAL) continue;
    int change = group_change(unit, &unit->trivia[t]);
    if (!depth && change <= 0) return false;
    depth += change;
  }
  return !depth;
}
