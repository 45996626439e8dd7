#include "loopir/analysis/obstacle.h"

#include "ast/print.h"
#include "loopir/analysis/certainty.h"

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

static const char *describe_doubt(Arena *arena, const Region *region, Doubt doubt) {
  if (doubt.kind == DOUBT_PLACE)
    return arena_format(arena, "it is not known which element %s is",
                        access_describe(arena, region, doubt.access));
  if (doubt.kind == DOUBT_CONDITION)
    return arena_format(arena, "it is not known which iterations reach %s",
                        access_describe(arena, region, doubt.access));
  if (doubt.kind == DOUBT_PARAMETER)
    return arena_format(
        arena, "that depends on `%s`",
        node_describe(arena, region->unit, region->parameters[doubt.parameter].value.expression));
  return "their subscripts are too intricate to tell";
}

void obstacle_describe(Arena *arena, const Region *region, const Dependence *dependence, const char *prefix,
                       Refusal *why) {
  if (!why) return;
  const Access *from = &region->statements[dependence->source].accesses[dependence->source_access];
  const Access *to = &region->statements[dependence->target].accesses[dependence->target_access];
  const char *later = access_describe(arena, region, to), *earlier = access_describe(arena, region, from);
  const char *action = dependence->is_flow ? "read" : "overwrite", *past = from->writes ? "wrote" : "read";
  const char *distance = describe_distance(arena, region, dependence);
  bool accumulates = from->is_float_update && to->is_float_update;
  Doubt doubt = accumulates ? (Doubt){DOUBT_NONE} : dependence_doubt(region, dependence);
  if (accumulates)
    refuse(arena, why, REASON_FLOAT_REDUCTION, to->cause->where,
           "%s%s accumulates floating-point values, and another order may change the result", prefix, later);
  else if (doubt.kind == DOUBT_NONE)
    refuse(arena, why, REASON_DEPENDENCE, to->cause->where, "%s%s %ss what %s %s %s", prefix, later, action,
           earlier, past, distance);
  else if (doubt.kind == DOUBT_OVERWRITTEN)
    refuse(arena, why, REASON_DEPENDENCE, to->cause->where,
           "%s%s uses the storage that %s also wrote %s; no value passes, but it could not be made private",
           prefix, later, earlier, distance);
  else
    refuse(arena, why, REASON_POSSIBLE_DEPENDENCE, to->cause->where, "%s%s may %s what %s %s %s; %s", prefix,
           later, action, earlier, past, distance, describe_doubt(arena, region, doubt));
  why->other = from->cause->where;
}
