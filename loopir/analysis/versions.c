#include "loopir/analysis/versions.h"

#include "ast/build.h"
#include "ast/print.h"
#include "base/text.h"
#include "loopir/analysis/description.h"

const Node *version_condition(Arena *arena, const LoopVersion *version) {
  const Node *condition = NULL;
  FOR_EACH_BIT (p, version->parameters) {
    const Parameter *parameter = &nest_region(version->nest)->parameters[p];
    const Node *size = build_int(arena, version->below ? version->below : (int64_t)parameter->estimate);
    condition =
        build_and(arena, condition,
                  build_binary(arena, version->below ? OP_LT : OP_EQ, parameter->value.expression, size));
  }
  return condition;
}

const char *versions_describe(Arena *arena, const Versions *versions) {
  Text text = text_new(arena);
  for (const LoopVersion *version = versions->items; version < versions->items + versions->count; version++) {
    const Unit *unit = nest_region(version->nest)->unit;
    const char *own = rewrite_describe(arena, version->nest, version->plan);
    text_format(&text, "; where %s, %s%s", node_describe(arena, unit, version_condition(arena, version)),
                version->below ? "" : "the window unrolled, ", own);
  }
  return text.bytes;
}
