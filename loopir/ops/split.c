/* Split (index-set splitting, peeling): cut the iteration space where the statements change character. */
#include "loopir/analysis/revision.h"
#include "loopir/ops/step.h"

#include <stdlib.h>

enum { OPERATIONS = 1000000, MAX_CUTS = 3, MAX_GENERATORS_CUT = 500 };
enum { PEEL_FIRST = 1, PEEL_LAST = 2 };

/* One plane that parts the statements of a loop into those before it, on it and after it. */
typedef struct {
  const Body *body;
  Bits statements;
  Affine plane; /* grows as the loop runs */
} Cut;

typedef struct {
  const Revision *revision;
  Bits sides[3];
} Pieces;

static bool add_piece(Revision *revision, isl_ctx *context, Statement piece, Domain domain, int origin,
                      Bits *side) {
  if (domain_is_empty(context, &revision->region, &domain)) return false;
  piece.domain = domain;
  piece.interior = NULL;
  *side |= bit(revision_add(revision, &piece, origin));
  return true;
}

static const void *cut_statements(Arena *arena, void *context) {
  const Cut *cut = context;
  const Region *region = cut->body->region;
  Revision *revision = revision_new(arena, cut->body);
  Pieces *pieces = NEW(arena, Pieces);
  Affine after = cut->plane, opposite = affine_scale(-1, &cut->plane), before = opposite;
  after.constant--;
  before.constant--;
  isl_ctx *isl = sets_context_new(OPERATIONS);
  for (int s = 0; s < region->statement_count; s++) {
    const Statement *statement = &region->statements[s];
    if (!bits_has(cut->statements, s)) {
      revision_add(revision, statement, s);
      continue;
    }
    Domain from_plane = domain_with(arena, &statement->domain, &cut->plane);
    add_piece(revision, isl, *statement, domain_with(arena, &statement->domain, &before), s,
              &pieces->sides[0]);
    add_piece(revision, isl, *statement, domain_with(arena, &from_plane, &opposite), s, &pieces->sides[1]);
    add_piece(revision, isl, *statement, domain_with(arena, &statement->domain, &after), s,
              &pieces->sides[2]);
  }
  isl_ctx_free(isl);
  bool is_cut = (pieces->sides[0] != 0) + (pieces->sides[1] != 0) + (pieces->sides[2] != 0) > 1;
  pieces->revision = is_cut ? revision_finish(revision) : NULL;
  return pieces->revision ? pieces : NULL;
}

/* A cut makes up to nine dependences of each that it touches, and all of them go through isl. */
static bool is_affordable(const Body *body, Bits statements) {
  int effort = 0;
  for (int i = 0; i < body->dependences.count; i++) {
    const Dependence *d = &body->dependences.items[i];
    if (bits_has(statements, d->source) || bits_has(statements, d->target)) effort += bits_count(d->all);
  }
  return effort <= MAX_GENERATORS_CUT;
}

static bool cut_loop(Attempt *attempt, State *state, const Affine *plane) {
  const Nest *nest = state->nest;
  Cut cut = {nest->body, state_loop(state)->statements, *plane};
  uint64_t key = hash_bytes(hash_mix(hash_string("cut"), cut.statements), plane, sizeof *plane);
  const Pieces *pieces = affine_fits(plane) && is_affordable(nest->body, cut.statements)
                             ? body_cached(nest->body, key, cut_statements, &cut)
                             : NULL;
  if (!pieces) return false;
  const Revision *revision = pieces->revision;
  Nest whole = {revision->body,
                tree_renumber(attempt->arena, nest->root, revision->origins, revision->count)};
  /* A statement with an empty domain would vanish, and the cursor's path with it. */
  if (tree_loop_count(whole.root) != tree_loop_count(nest->root) ||
      revision->count <= nest_region(nest)->statement_count)
    return false;
  Forest loops = {0};
  for (int side = 0; side < 3; side++)
    forest_add(&loops, tree_restrict(attempt->arena, nest_at(&whole, state->cursor), pieces->sides[side]));
  const Tree *root = tree_splice(attempt->arena, whole.root, state->cursor, 1, &loops);
  return step_accept(
      attempt, state,
      nest_new(attempt->arena, revision->body, root, revision_renumber(revision, nest->expanded)),
      root->statements);
}

/* The counter that the loop runs over, if that is one source loop's for all its statements; else -1. */
static int shared_counter(const Region *region, const Tree *loop) {
  int first = bits_first(loop->statements);
  const Affine *row = tree_row(loop, first);
  int counter = bits_first(affine_counters(row));
  if (loop->tile || bits_count(affine_counters(row)) != 1) return -1;
  FOR_EACH_BIT (s, loop->statements)
    if (!affine_equal(row, tree_row(loop, s)) ||
        statements_common_depth(&region->statements[first], &region->statements[s]) <= counter)
      return -1;
  return counter;
}

/* Cuts where `plane` is zero, if it fixes the loop's counter from those further out. */
static bool cut_at(Attempt *attempt, State *state, int counter, Affine plane) {
  if (affine_counters(&plane) >> counter != 1 || abs(plane.counter[counter]) != 1) return false;
  const Tree *loop = state_loop(state);
  if (plane.counter[counter] * loop->rows[0]->counter[counter] < 0) plane = affine_scale(-1, &plane);
  return cut_loop(attempt, state, &plane);
}

/* A write and a read of one array cross where their subscripts meet. */
static bool cut_at_crossing(Attempt *attempt, State *state, int counter, const Statement *statement) {
  const Region *region = nest_region(state->nest);
  for (int w = 0; w < statement->access_count; w++)
    for (int r = 0; statement->accesses[w].writes && r < statement->access_count; r++) {
      const Access *write = &statement->accesses[w], *read = &statement->accesses[r];
      if (write->array != read->array || !access_is_exact(region, write) || !access_is_exact(region, read))
        continue;
      for (int d = 0; d < region->arrays[write->array].dimension_count; d++)
        if (cut_at(attempt, state, counter,
                   affine_add(&write->subscripts[d].low, -1, &read->subscripts[d].low)))
          return true;
    }
  return false;
}

static bool cut_crossings(Attempt *attempt, State *state, int cuts_left) {
  const Region *region = nest_region(state->nest);
  int counter = shared_counter(region, state_loop(state)),
      siblings = nest_at(state->nest, cursor_parent(state->cursor))->child_count;
  bool is_cut = false;
  FOR_EACH_BIT (s, counter < 0 ? 0 : state_loop(state)->statements)
    if ((is_cut = cut_at_crossing(attempt, state, counter, &region->statements[s]))) break;
  if (!(cuts_left -= is_cut)) return true;
  Cursor parent = cursor_parent(state->cursor);
  int first = state->cursor.child[parent.depth],
      pieces = nest_at(state->nest, parent)->child_count - siblings + 1;
  for (int piece = first; piece < first + pieces; piece++) {
    Cursor at = cursor_child(parent, piece);
    /* Backwards, so that new pieces do not move the children still to come. */
    for (int c = nest_at(state->nest, at)->child_count - 1; c >= 0; c--) {
      if (!tree_is_loop(nest_at(state->nest, at)->children[c])) continue;
      State inner = {state->nest, cursor_child(at, c)};
      is_cut |= cut_crossings(attempt, &inner, cuts_left);
      state->nest = inner.nest;
    }
  }
  return is_cut;
}

static const void *separate_interiors(Arena *arena, void *context) {
  const Cut *cut = context;
  const Region *region = cut->body->region;
  Revision *revision = revision_new(arena, cut->body);
  isl_ctx *isl = sets_context_new(OPERATIONS);
  for (int s = 0; s < region->statement_count; s++) {
    const Statement *statement = &region->statements[s],
                    *interior = bits_has(cut->statements, s) ? statement->interior : NULL;
    Domain rest = statement->domain;
    for (int i = rest.constraint_count; interior && i < interior->domain.constraint_count; i++) {
      Affine outside = affine_scale(-1, &interior->domain.constraints[i]);
      outside.constant--;
      add_piece(revision, isl, *statement, domain_with(arena, &rest, &outside), s, &(Bits){0});
      rest = domain_with(arena, &rest, &interior->domain.constraints[i]);
    }
    revision_add(revision, interior ? interior : statement, s);
  }
  isl_ctx_free(isl);
  return revision_finish(revision);
}

/* The borders stay beside their interior in the same loops; emit/ separates them there. */
static bool split_interiors(Attempt *attempt, State *state) {
  const Nest *nest = state->nest;
  Cut cut = {nest->body};
  FOR_EACH_BIT (s, state_loop(state)->statements)
    cut.statements |= (Bits)(nest_region(nest)->statements[s].interior != NULL) << s;
  const Revision *revision = cut.statements
                                 ? body_cached(nest->body, hash_mix(hash_string("interior"), cut.statements),
                                               separate_interiors, &cut)
                                 : NULL;
  if (!revision) return false;
  const Tree *root = tree_renumber(attempt->arena, nest->root, revision->origins, revision->count);
  return step_accept(
      attempt, state,
      nest_new(attempt->arena, revision->body, root, revision_renumber(revision, nest->expanded)),
      root->statements);
}

static bool peel(Attempt *attempt, State *state, bool is_last) {
  const Region *region = nest_region(state->nest);
  const Tree *loop = state_loop(state);
  int counter = shared_counter(region, loop);
  if (counter < 0) return false;
  const Domain *domain = &statement_loop(&region->statements[bits_first(loop->statements)], counter)->domain;
  for (int i = 0; i < domain->constraint_count; i++)
    if ((domain->constraints[i].counter[counter] * loop->rows[0]->counter[counter] < 0) == is_last &&
        cut_at(attempt, state, counter, domain->constraints[i]))
      return true;
  return false;
}

static bool may_split(const State *state) { return state->cursor.depth > 0; }

static bool split(Attempt *attempt, State *state) {
  if (!may_split(state)) return step_refuse(attempt, state, "the cursor is on no loop");
  Attempt quiet = *attempt;
  quiet.why = NULL;
  if (attempt->arguments.count)
    return peel(&quiet, state, attempt->arguments.values[0] == PEEL_LAST) ||
           step_refuse(attempt, state, "that edge cannot be peeled");
  return split_interiors(&quiet, state) || cut_crossings(&quiet, state, MAX_CUTS) ||
         step_refuse(attempt, state, "no subscript is clamped here, and no read crosses a write");
}

/* Each peel costs a new analysis, and pays only where the edge differs: there a subscript stands still. */
static void split_limits(const State *state, int *count, int *greatest) {
  const Region *region = nest_region(state->nest);
  const Tree *loop = state_loop(state);
  *greatest = PEEL_LAST;
  *count = 0;
  if (!state->cursor.depth || shared_counter(region, loop) < 0) return;
  const Dependences *all = &state->nest->body->dependences;
  for (int i = 0; i < all->count && !*count; i++) {
    const Dependence *d = &all->items[i];
    if (!bits_has(loop->statements, d->source) || !bits_has(loop->statements, d->target)) continue;
    const Affine *row = loop->rows[0];
    Bits rays = d->all & ~d->vertices;
    Signs source = dependence_signs(d, rays, row, &(Affine){0}),
          target = dependence_signs(d, rays, &(Affine){0}, row);
    *count = !(source.negative | source.positive) != !(target.negative | target.positive);
  }
}

static const int EDGES[] = {PEEL_FIRST, PEEL_LAST};

const Operator OPERATOR_SPLIT = {"Split",
                                 "cut the iterations where a subscript is clamped or a read crosses a write; "
                                 "with 1 or 2, peel the first or the last",
                                 .max_arguments = 1,
                                 .least = PEEL_FIRST,
                                 .greatest = PEEL_LAST,
                                 .usual = EDGES,
                                 .usual_count = COUNT_OF(EDGES),
                                 .changes_body = true,
                                 .apply = split,
                                 .may_apply = may_split,
                                 .limits = split_limits};
