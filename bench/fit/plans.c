#include "bench/fit/plans.h"

#include "base/text.h"

#include <string.h>

static int loop_count(const Nest *nest) {
  Cursor cursors[MAX_NEST_LOOPS];
  return nest_loops(nest, cursors);
}

const char *plan_print(Arena *arena, const Nest *nest, const Plan *plan) {
  Text text = text_new(arena);
  for (int l = 0, count = loop_count(nest); l < count; l++)
    text_add(&text, plan->loops[l].threads ? "t" : "-");
  text_add(&text, " ");
  for (int s = 0; s < nest_region(nest)->statement_count; s++)
    text_format(&text, "%c", plan->lanes[s].statements ? 'a' + plan->lanes[s].depth : '-');
  return text.bytes;
}

bool plan_parse(const char *text, const Nest *nest, Plan *plan) {
  int loops = loop_count(nest), statements = nest_region(nest)->statement_count;
  if ((int)strlen(text) != loops + 1 + statements || text[loops] != ' ') return false;
  *plan = (Plan){0};
  for (int l = 0; l < loops; l++) plan->loops[l].threads = text[l] == 't' ? THREADS_BLOCKS : THREADS_NONE;
  for (int s = 0; s < statements; s++) {
    int depth = text[loops + 1 + s] - 'a';
    if (depth >= 0 && depth < MAX_NEST_DEPTH) plan->lanes[s] = (LanePlan){bit(s), depth};
  }
  return true;
}
