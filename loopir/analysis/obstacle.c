#include "loopir/analysis/obstacle.h"

/* The least distance in the carrying loop, and whether there are others. */
static int64_t least_distance(const Dependence *d, const SourceLoop *loop, bool *varies) {
  Affine row = {0};
  row.counter[d->level] = loop->is_downward ? -1 : 1;
  int64_t least = INT64_MAX;
  FOR_EACH_BIT (g, d->all) {
    int64_t gap = generator_gap(&d->generators[g], &row, &row), weight = d->generators[g].weight;
    if (!weight) {
      *varies |= gap != 0;
      continue;
    }
    gap = (gap + weight - 1) / weight;
    *varies |= least != INT64_MAX && gap != least;
    if (gap < least) least = gap;
  }
  return least;
}

static const char *describe_distance(Arena *arena, const Region *region, const Dependence *d) {
  const Statement *source = &region->statements[d->source];
  if (d->level == statements_common_depth(source, &region->statements[d->target])) return "earlier";
  const SourceLoop *loop = statement_loop(source, d->level);
  bool varies = false;
  long long distance = least_distance(d, loop, &varies);
  if (varies && distance == 1) return arena_format(arena, "in an earlier iteration of L%d", loop->number);
  return arena_format(arena, "%lld%s iteration%s of L%d earlier", distance, varies ? " or more" : "",
                      distance == 1 ? "" : "s", loop->number);
}

void obstacle_describe(Arena *arena, const Region *region, const Dependence *dependence, const char *prefix,
                       Refusal *why) {
  if (!why) return;
  const Access *from = &region->statements[dependence->source].accesses[dependence->source_access];
  const Access *to = &region->statements[dependence->target].accesses[dependence->target_access];
  bool is_sure = access_is_exact(region, from) && access_is_exact(region, to);
  const char *action = dependence->is_flow ? "read" : "overwrite";
  if (from->is_float_update && to->is_float_update)
    refuse(arena, why, REASON_FLOAT_REDUCTION, to->cause->where,
           "%s%s accumulates floating-point values, and another order may change the result", prefix,
           access_describe(arena, region, to));
  else
    refuse(arena, why, REASON_DEPENDENCE, to->cause->where, "%s%s %s%s%s what %s %s %s", prefix,
           access_describe(arena, region, to), is_sure ? "" : "may ", action, is_sure ? "s" : "",
           access_describe(arena, region, from), from->writes ? "wrote" : "read",
           describe_distance(arena, region, dependence));
  why->other = from->cause->where;
}
