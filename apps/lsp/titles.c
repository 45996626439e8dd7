#include "apps/lsp/titles.h"

#include "ast/print.h"
#include "base/text.h"
#include "loopir/analysis/body.h"
#include "loopir/analysis/description.h"
#include "loopir/ops/step.h"

#include <math.h>
#include <string.h>

enum { MOST_QUOTED_BYTES = 36 };

const char *title_gain(Arena *arena, double gain) {
  if (!(gain > 0) || !isfinite(gain)) return "";
  if (gain >= 1.05) return arena_format(arena, " (predicted %.1f times as fast)", gain);
  if (1 / gain >= 1.05) return arena_format(arena, " (predicted %.1f times as slow)", 1 / gain);
  return " (predicted no faster)";
}

typedef struct {
  Arena *arena;
  Arguments arguments;
  State before, after;
  const char *loop; /* what the one under the cursor is called */
} Change;

static const char *quoted(Arena *arena, const Nest *nest, int statement) {
  const Region *region = nest_region(nest);
  const char *text = node_describe(arena, region->unit, region->statements[statement].body);
  size_t length = strlen(text) - (*text && text[strlen(text) - 1] == ';'), shown = length;
  if (shown > MOST_QUOTED_BYTES) shown = MOST_QUOTED_BYTES;
  while (is_continuation_byte(text[shown])) shown--;
  return arena_format(arena, "`%.*s%s`", (int)shown, text, shown < length ? "..." : "");
}

static const char *loop_name(Arena *arena, const Nest *nest, const Tree *loop) {
  return arena_format(arena, "%sloop %s", loop->tile ? "tile " : "", nest_counter_name(nest, loop));
}

/* Earlier steps may have made several loops of one. */
static const char *which_copy(Arena *arena, State state) {
  const Tree *loop = state_loop(&state);
  Cursor cursors[MAX_NEST_LOOPS];
  for (int l = nest_loops(state.nest, cursors) - 1; l >= 0; l--) {
    const Tree *other = nest_at(state.nest, cursors[l]);
    if (other != loop && other->sources & loop->sources && other->tile == loop->tile)
      return arena_format(arena, ", in the part with %s",
                          quoted(arena, state.nest, body_heaviest(state.nest->body, loop->statements)));
  }
  return "";
}

/* The loop so many levels inside `state`'s that holds `statement`, or the innermost that does. */
static const Tree *loop_inside(State state, int statement, int levels) {
  const Tree *parent = nest_at(state.nest, cursor_parent(state.cursor));
  for (; levels >= 0 && tree_is_loop(parent->children[tree_child_with(parent, statement)]); levels--)
    parent = parent->children[tree_child_with(parent, statement)];
  return parent;
}

static int heaviest_of(const Change *change) {
  return body_heaviest(change->before.nest->body, state_loop(&change->before)->statements);
}

static const char *name_inside(const Change *change, int levels) {
  return loop_name(change->arena, change->after.nest,
                   loop_inside(change->after, heaviest_of(change), levels));
}

static int added_siblings(const Change *change) {
  Cursor parent = cursor_parent(change->before.cursor);
  return nest_at(change->after.nest, parent)->child_count - nest_at(change->before.nest, parent)->child_count;
}

static const char *interchange(const Change *change) {
  return arena_format(change->arena, "swap %s with %s", change->loop, name_inside(change, 0));
}

static const char *tile(const Change *change) {
  Text names = text_new(change->arena), sizes = text_new(change->arena);
  for (int l = 0, count = change->arguments.count; l < count; l++) {
    if (l) text_add(&names, l + 1 < count ? ", " : " and ");
    text_add(&names,
             nest_counter_name(change->after.nest, loop_inside(change->after, heaviest_of(change), l)));
    text_format(&sizes, "%s%d", l ? "x" : "", change->arguments.values[l]);
  }
  return arena_format(change->arena, "cut loops %s into tiles of %s", names.bytes, sizes.bytes);
}

static const char *distribute(const Change *change) {
  if (added_siblings(change) > 1)
    return arena_format(change->arena, "split %s into %d loops", change->loop, added_siblings(change) + 1);
  int second = bits_first(state_next_sibling(&change->after)->statements);
  return arena_format(change->arena, "split %s before %s", change->loop,
                      quoted(change->arena, change->after.nest, second));
}

static const char *next_loop(const Change *change) {
  const Tree *next = state_next_sibling(&change->before);
  if (!next) return "what follows";
  if (!tree_is_loop(next)) return quoted(change->arena, change->before.nest, bits_first(next->statements));
  return arena_format(change->arena, "the %s after it", loop_name(change->arena, change->before.nest, next));
}

static const char *fusion(const Change *change) {
  return arena_format(change->arena, "merge %s with %s", change->loop, next_loop(change));
}

static const char *shift(const Change *change) {
  return arena_format(change->arena, "line up %s and %s, so that they can merge", change->loop,
                      next_loop(change));
}

static const char *skew(const Change *change) {
  int statement = heaviest_of(change);
  if (state_loop(&change->after)->is_wavefront)
    return arena_format(change->arena, "run %s and %s as a wavefront", change->loop, name_inside(change, 1));
  for (int l = 0; l < MAX_NEST_DEPTH; l++) {
    const Tree *old = loop_inside(change->before, statement, l),
               *fresh = loop_inside(change->after, statement, l);
    if (!affine_equal(tree_row(old, statement), tree_row(fresh, statement)))
      return arena_format(change->arena, "make %s run over %s",
                          loop_name(change->arena, change->before.nest, old),
                          nest_loop_label(change->arena, change->after.nest, fresh));
  }
  return NULL;
}

static const char *jam(const Change *change) {
  return arena_format(change->arena, "run %d iterations of %s together inside %s",
                      change->arguments.values[0], change->loop, name_inside(change, MAX_NEST_DEPTH));
}

static const char *unroll(const Change *change) {
  if (!change->arguments.count) return arena_format(change->arena, "write out %s in full", change->loop);
  return arena_format(change->arena, "write the body of %s %d times", change->loop,
                      change->arguments.values[0]);
}

static const char *split(const Change *change) {
  if (!change->arguments.count)
    return arena_format(change->arena, "cut the special cases out of %s", change->loop);
  return arena_format(change->arena, "peel off the %s iteration of %s",
                      change->arguments.values[0] == 1 ? "first" : "last", change->loop);
}

static const char *expand(const Change *change) {
  const Body *body = change->before.nest->body;
  for (const Lifetime *one = body->lifetimes.items; one < body->lifetimes.items + body->lifetimes.count;
       one++)
    if (one->users & state_loop(&change->before)->statements)
      return arena_format(change->arena, "give each iteration of %s a place of its own for `%s`",
                          change->loop, body->region->arrays[one->array].name);
  return NULL;
}

static const char *relayout(const Change *change) {
  if (!change->arguments.count)
    return arena_format(change->arena, "copy the arrays that %s strides through, so that they run along it",
                        change->loop);
  return arena_format(change->arena,
                      "copy array %d of those that %s strides through, so that it runs along it",
                      change->arguments.values[0], change->loop);
}

static const char *overlap(const Change *change) {
  return arena_format(change->arena, "run %s in strips of %d, each after the rows that it needs",
                      change->loop, change->arguments.values[0]);
}

static const char *schedule(const Change *change) {
  Text order = text_new(change->arena);
  const Tree *outer = NULL;
  for (int l = 0; outer != loop_inside(change->after, heaviest_of(change), l); l++) {
    outer = loop_inside(change->after, heaviest_of(change), l);
    text_format(&order, "%s%s", l ? ", " : "", nest_loop_label(change->arena, change->after.nest, outer));
  }
  return arena_format(change->arena, "let isl regroup %s, in the order (%s)", change->loop, order.bytes);
}

static const struct {
  const char *name;
  const char *(*phrase)(const Change *change); /* may return NULL */
  const char *before, *after;                  /* else the words around the loop's name */
} PHRASES[] = {{"Interchange", interchange},
               {"Tile", tile},
               {"Distribute", distribute},
               {"Fusion", fusion},
               {"Shift", shift},
               {"Skew", skew},
               {"Jam", jam},
               {"Unroll", unroll},
               {"Split", split},
               {"Expand", expand},
               {"Schedule", schedule},
               {"Reverse", NULL, "run ", " the other way"},
               {"Motion", NULL, "compute before ", " what does not change in it"},
               {"Pack", NULL, "copy what ", " reuses into contiguous buffers"},
               {"Defer", NULL, "compute the terms of ", " in strips, and add them in order afterwards"},
               {"Diamond", NULL, "cut ", " and the loops in it into diamond tiles"},
               {"Relayout", relayout},
               {"Assume", NULL, "move a test of data out of ", ", into the guard"},
               {"Predicate", NULL, "move the tests of data in ", " into the loops behind them"},
               {"Contract", NULL, "merge ", " with its readers, and keep only the live rows between them"},
               {"Overlap", overlap},
               {"Panel", NULL, "run ", " in strips, each on its own rows and columns first"},
               {"Privatize", NULL, "keep one private row of the work arrays that ", " fills again and again"},
               {"Bulk", NULL, "tile ", " and the next, with the terms from outside each tile first"},
               {"Inline", NULL, "inline the calls in ", ""},
               {"Fold", NULL, "fold the constants in ", ""},
               {"Reuse", NULL, "compute once what ", " computes twice"}};

static const char *phrase_of(const Change *change, const char *name) {
  for (int k = 0; k < COUNT_OF(PHRASES); k++) {
    if (strcmp(PHRASES[k].name, name) != 0) continue;
    if (PHRASES[k].phrase) return PHRASES[k].phrase(change);
    return arena_format(change->arena, "%s%s%s", PHRASES[k].before, change->loop, PHRASES[k].after);
  }
  return NULL;
}

const char *title_of_step(Arena *arena, Step step, State before, State after) {
  Change change = {arena, step.arguments, before, after, loop_name(arena, before.nest, state_loop(&before))};
  change.after.cursor = before.cursor;
  const char *phrase = phrase_of(&change, operator_at(step.op)->name);
  if (!phrase)
    phrase = arena_format(arena, "rewrite %s, which leaves %s", change.loop,
                          rewrite_describe(arena, after.nest, NEW(arena, Plan)));
  return arena_format(arena, "%s: %s%s", step_print(arena, step), phrase, which_copy(arena, before));
}
