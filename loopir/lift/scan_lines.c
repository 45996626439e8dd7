#include "loopir/lift/scan_lines.h"

#include "ast/build.h"

static const int64_t beyond_memory = INT64_C(1000000000000000);

static const Node *declared(Arena *arena, const Node *name, int64_t value) {
  return build_declaration(arena, name, arena_format(arena, "long %s", name->var->name),
                           build_int(arena, value));
}

static Nodes enclose(Arena *arena, const Line *line, Nodes inner, const Node *const ends[2]) {
  const Node *body = inner.count == 1 ? inner.items[0] : build_block(arena, inner);
  Nodes outer = {0};
  if (line->kind == LINE_IF) PUSH(arena, outer, build_if(arena, line->condition, body, NULL));
  if (line->kind == LINE_FOR)
    PUSH(
        arena, outer,
        build_for(arena, node_assignment(arena, line->name, line->value), line->condition, line->step, body));
  if (outer.count) return outer;
  PUSH(arena, outer, node_assignment(arena, line->name, line->value));
  for (int s = 0; line->kind == LINE_LOAD && s < inner.count; s++) PUSH(arena, outer, inner.items[s]);
  if (line->kind == LINE_LOAD) return outer;
  const Node *fits =
      build_and(arena, build_binary(arena, OP_GT, line->name, build_int(arena, -LARGEST_SCANNED_VALUE)),
                build_binary(arena, OP_LT, line->name, build_int(arena, LARGEST_SCANNED_VALUE)));
  const Node *anywhere =
      build_block(arena, NODES(node_assignment(arena, ends[SIDE_LOW], build_int(arena, -beyond_memory)),
                               node_assignment(arena, ends[SIDE_HIGH], build_int(arena, beyond_memory))));
  PUSH(arena, outer, build_if(arena, fits, build_block(arena, inner), anywhere));
  return outer;
}

const Node *write_scan(Arena *arena, Lines lines, Spellings names, const Node *value,
                       const Node *const ends[2]) {
  Nodes inner = {0}, all = {0};
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
    const Node *is_beyond = build_binary(arena, side == SIDE_LOW ? OP_LT : OP_GT, value, ends[side]);
    PUSH(arena, inner, build_if(arena, is_beyond, node_assignment(arena, ends[side], value), NULL));
    PUSH(arena, all,
         declared(arena, ends[side], side == SIDE_LOW ? LARGEST_SCANNED_VALUE : -LARGEST_SCANNED_VALUE));
  }
  for (int n = 0; n < names.count; n++) PUSH(arena, all, declared(arena, names.items[n].node, 0));
  for (int k = lines.count - 1; k >= 0; k--) inner = enclose(arena, &lines.items[k], inner, ends);
  for (int s = 0; s < inner.count; s++) PUSH(arena, all, inner.items[s]);
  return build_block(arena, all);
}
