#include "bench/fit/table.h"

#include "parser/flag_table.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

static const double LARGEST_SHARE = 0.99;

static const Unknown UNKNOWNS[] = {
#define FIXED(name, value)
#define FITTED(name, prior, fitted) {#name, offsetof(CostWeights, name), prior, -1},
#define BY_COMPILER(name, prior, gcc, clang)                                                                 \
  {#name, offsetof(CostWeights, name), prior, COMPILER_GCC},                                                 \
      {#name, offsetof(CostWeights, name), prior, COMPILER_CLANG},
#include "costmodel/tuning.def"
};

int unknown_count(void) { return COUNT_OF(UNKNOWNS); }
const Unknown *unknown_at(int index) { return &UNKNOWNS[index]; }

AllWeights weights_built_in(void) {
  return (AllWeights){{*cost_weights(COMPILER_GCC), *cost_weights(COMPILER_CLANG)}};
}

double weights_get(const AllWeights *weights, const Unknown *unknown) {
  const CostWeights *own = &weights->of[unknown->family < 0 ? 0 : unknown->family];
  return *(const double *)((const char *)own + unknown->offset);
}

void weights_set(AllWeights *weights, const Unknown *unknown, double value) {
  if (word_matches(unknown->name, "*_share")) value = fmin(value, LARGEST_SHARE);
  for (int family = 0; family < COMPILER_FAMILY_COUNT; family++)
    if (unknown->family < 0 || unknown->family == family)
      *(double *)((char *)&weights->of[family] + unknown->offset) = value;
}

static void add_line(Text *out, const char *line, const AllWeights *weights) {
  const char *open = strchr(line, '('), *close = strchr(line, ')');
  bool is_fitted = false;
  for (const Unknown *unknown = UNKNOWNS;
       *line != ' ' && open && close && unknown < UNKNOWNS + COUNT_OF(UNKNOWNS); unknown++) {
    if (!starts_with(open + 1, arena_format(out->arena, "%s,", unknown->name))) continue;
    if (!is_fitted) text_format(out, "%.*s(%s, %g", (int)(open - line), line, unknown->name, unknown->prior);
    text_format(out, ", %.3g", weights_get(weights, unknown));
    is_fitted = true;
  }
  text_format(out, "%s\n", is_fitted ? close : line);
}

Text table_rewritten(Arena *arena, const char *table, const AllWeights *weights) {
  Text out = text_new(arena);
  for (char *rest = arena_string(arena, table); rest && *rest;) add_line(&out, strsep(&rest, "\n"), weights);
  return out;
}
