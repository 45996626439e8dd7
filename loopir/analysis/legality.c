#include "loopir/analysis/legality.h"

#include "loopir/tree.h"

static void lay_children(FlatNest *flat, const Tree *tree, int parent, Place place, int *position) {
  Bits run = 0;
  for (int c = 0; c < tree->child_count; c++) {
    const Tree *child = tree->children[c];
    if (tree_is_statement(child)) {
      run |= child->statements;
      place.position = (*position)++;
      flat->places[bits_first(child->statements)] = place;
      FOR_EACH_BIT (s, run) flat->places[s].run = run;
      continue;
    }
    run = 0;
    int index = flat->loop_count++;
    flat->loops[index] = (LaidLoop){.tree = child, .parent = parent, .depth = place.depth};
    Place inner = place;
    if (child->jam) inner.jams |= bit(inner.depth);
    inner.loops[inner.depth++] = (uint8_t)index;
    lay_children(flat, child, index, inner, position);
    flat->loops[index].end = flat->loop_count;
  }
}

FlatNest *flat_nest_new(Arena *arena, const Nest *nest) {
  FlatNest *flat = NEW(arena, FlatNest);
  flat->nest = nest;
  flat->body = nest->body;
  flat->region = nest->body->region;
  flat->loops = NEW_ARRAY(arena, LaidLoop, tree_loop_count(nest->root));
  flat->courses = NEW_ARRAY(arena, DependenceLevels, nest->body->dependences.count);
  int position = 0;
  lay_children(flat, nest->root, -1, (Place){0}, &position);
  return flat;
}

int flat_common_depth(const FlatNest *flat, int a, int b) {
  const Place *x = &flat->places[a], *y = &flat->places[b];
  int depth = 0;
  while (depth < x->depth && depth < y->depth && x->loops[depth] == y->loops[depth]) depth++;
  return depth;
}

int flat_next(const FlatNest *flat, Bits statements, int previous) {
  int after = previous < 0 ? -1 : flat->places[previous].position, next = -1;
  FOR_EACH_BIT (s, statements)
    if (flat->places[s].position > after &&
        (next < 0 || flat->places[s].position < flat->places[next].position))
      next = s;
  return next;
}

static Signs signs_in(const Tree *loop, const Dependence *d, Bits live) {
  return dependence_signs(d, live, tree_row(loop, d->source), tree_row(loop, d->target));
}

bool flat_turns_back(const FlatNest *flat, int loop, int dependence) {
  const Dependence *d = &flat->body->dependences.items[dependence];
  int depth = flat->loops[loop].depth;
  if (!dependence_within(d, flat->loops[loop].tree->statements) ||
      !bits_has(flat->courses[dependence].carried, depth))
    return false;
  while (++depth < flat_common_depth(flat, d->source, d->target))
    if (signs_in(flat_tree(flat, d->source, depth), d, d->all).negative) return true;
  return false;
}

static Signs masked(Signs signs, Bits live) { return (Signs){signs.negative & live, signs.positive & live}; }

/* Within a run, the iterations of the jammed loops come innermost. Returns what even they leave unordered. */
static Bits trace_jams(const Place *place, const Dependence *d, const Signs *signs, Bits live,
                       DependenceLevels *course) {
  FOR_EACH_BIT (depth, place->jams)
    if ((signs[depth].negative | signs[depth].positive) & live) course->lanes |= (uint16_t)bit(depth);
  FOR_EACH_BIT (depth, place->jams) live = dependence_narrow(d, live, masked(signs[depth], live));
  return live;
}

static bool trace(FlatNest *flat, const Dependence *d, DependenceLevels *course) {
  const Place *source = &flat->places[d->source], *target = &flat->places[d->target];
  int common = flat_common_depth(flat, d->source, d->target);
  Signs signs[MAX_NEST_DEPTH];
  Bits live = d->all, stepwise = d->all;
  *course = (DependenceLevels){0};
  for (int depth = 0; depth < common && live; depth++) {
    LaidLoop *loop = &flat->loops[source->loops[depth]];
    Signs here = signs[depth] = signs_in(loop->tree, d, live);
    if (here.negative && !d->commutes) return false;
    if (stepwise) course->reached |= (uint16_t)bit(depth);
    if (here.negative | here.positive) {
      course->carried |= (uint16_t)bit(depth);
      *(d->commutes ? &loop->carries_update : &loop->carries) = true;
      const Tree *child = tree_only_loop(loop->tree);
      if (child && !loop->is_tangled) loop->is_tangled = here.negative || signs_in(child, d, live).negative;
    }
    if (here.negative && depth) flat->loops[loop->parent].is_tangled = true;
    /* One iteration of a tile loop or a jammed one holds several row values, so it orders no pair for sure.
     */
    if (tree_stride(loop->tree) == 1) live = dependence_narrow(d, live, here);
    if (!loop->tree->tile) stepwise = dependence_narrow(d, stepwise, masked(here, stepwise));
  }
  if (live && source->run == target->run) live = trace_jams(source, d, signs, live, course);
  course->is_tied = live != 0;
  return !live || d->commutes || source->position < target->position;
}

const Dependence *flat_trace(FlatNest *flat, Bits statements) {
  if (statements == flat->traced) return NULL;
  const Dependences *all = &flat->body->dependences;
  for (int i = 0; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (!dependence_within(d, statements)) continue;
    if (d->twin != i)
      flat->courses[i] = flat->courses[d->twin];
    else if (!trace(flat, d, &flat->courses[i]))
      return d;
  }
  flat->traced = statements;
  return NULL;
}

Bits dependence_live_at(const Dependence *dependence, const Nest *nest, Cursor cursor) {
  Bits live = dependence->all;
  const Tree *loop = nest->root;
  for (int level = 0; level + 1 < cursor.depth && live; level++) {
    loop = loop->children[cursor.child[level]];
    if (tree_stride(loop) == 1) live = dependence_narrow(dependence, live, signs_in(loop, dependence, live));
  }
  return live;
}
