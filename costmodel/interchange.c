#include "costmodel/interchange.h"

#include "loopir/analysis/legality.h"
#include "loopir/analysis/short_loops.h"
#include "loopir/tree.h"

/* It makes no test at run time, so it must see that the arrays are apart, and that the domains are boxes. */
static bool is_plain_to_see(const Body *body, Bits statements) {
  const Region *region = body->region;
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &region->statements[s];
    if (body->shapes[s].coupled) return false;
    for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
         access++) {
      const Array *array = &region->arrays[access->array];
      bool is_typed = array->dimension_count < 2 || bits_has(array->typed_dimensions, 1);
      if (!access->node || !access_is_exact(region, access) || !is_typed ||
          (array->kind != ARRAY_VARIABLE && !array->is_restrict))
        return false;
    }
  }
  return true;
}

/* Whether nothing is left inside the loop once the compiler has unrolled the short ones. */
static bool is_innermost(const Body *body, const Tree *loop) {
  for (int c = 0; c < loop->child_count; c++) {
    const Tree *child = loop->children[c];
    if (!tree_is_loop(child)) continue;
    int s = bits_first(child->statements);
    if (!(affine_counters(tree_row(child, s)) & short_counters(body, s)) || !is_innermost(body, child))
      return false;
  }
  return true;
}

static const Tree *swapped(Arena *arena, const Tree *outer, const Tree *inner) {
  Rows outer_rows, inner_rows;
  Forest body = {0};
  rows_take(&outer_rows, outer);
  rows_take(&inner_rows, inner);
  forest_add_children(&body, inner);
  Forest inside = forest_of(tree_new(arena, outer, &outer_rows, &body));
  return tree_new(arena, inner, &inner_rows, &inside);
}

const Nest *compiler_interchange(Arena *arena, const Machine *machine, const Nest *nest, int child) {
  const Tree *outer = nest->root->children[child];
  Bits statements = outer->statements;
  if (machine->compiler.family != COMPILER_GCC || machine->compiler.level < 3 || !tree_is_loop(outer) ||
      !is_plain_to_see(nest->body, statements))
    return NULL;
  Cursor cursor = cursor_child((Cursor){0}, child);
  const Tree *inner = tree_only_loop(outer);
  for (; inner && !is_innermost(nest->body, inner); inner = tree_only_loop(outer)) {
    outer = inner;
    cursor = cursor_child(cursor, 0);
  }
  if (!inner) return NULL;
  Forest replacement = forest_of(swapped(arena, outer, inner));
  const Nest *changed =
      nest_new(arena, nest->body, tree_splice(arena, nest->root, cursor, 1, &replacement), nest->expanded);
  return flat_trace(flat_nest_new(arena, changed), statements) ? NULL : changed;
}
