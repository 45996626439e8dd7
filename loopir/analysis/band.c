#include "loopir/analysis/band.h"

#include "loopir/analysis/legality.h"

#include <stdlib.h>

enum { MAX_CANDIDATES = 16, MAX_SKEW_SUM = 5, MAX_SHIFT = 256, MAX_CHOICES_TRIED = 400 };

bool loop_edge(const Body *body, const Tree *loop, bool is_last, int statement, Affine *edge) {
  int heaviest = body_heaviest(body, loop->statements);
  const Domain *domain = &body->region->statements[heaviest].domain;
  Bits available = bits_below(body->region->statements[statement].domain.depth);
  *edge = *tree_row(loop, heaviest);
  Bits counters = affine_counters(edge);
  if (!counters) return true;
  /* The loop's own counter goes to its bound, and then every other that the statement lacks. */
  for (int c = bits_last(counters), own = c; c >= 0; c--) {
    if (!edge->counter[c] || (c != own && bits_has(available, c))) continue;
    int wanted = (edge->counter[c] > 0) == is_last ? -1 : 1, i = 0;
    while (i < domain->constraint_count && (domain->constraints[i].counter[c] != wanted ||
                                            affine_counters(&domain->constraints[i]) >> c != 1))
      i++;
    if (i == domain->constraint_count) return false;
    *edge = affine_add(edge, (int64_t)-edge->counter[c] * wanted, &domain->constraints[i]);
  }
  return affine_fits(edge);
}

bool tiles_are_diamonds(const Tree *loop, int statement) {
  const Tree *child = tree_only_loop(loop);
  if (!loop->tile || !child || child->tile != loop->tile) return false;
  const Affine *row = tree_row(loop, statement);
  Affine sum = affine_add(row, 1, tree_row(child, statement));
  Bits times = affine_counters(&sum);
  return times && (affine_counters(row) & times) && (affine_counters(row) & ~times);
}

typedef struct {
  const Dependence *dependence;
  Bits live;
} Constraint;

/* A statement's options at one level, likeliest first. */
typedef struct {
  const Tree *next_loop; /* its outermost loop that the band has not used, or NULL */
  const Tree *holder;    /* the last one that it has used */
  Affine *rows;
  int count;
} Options;

typedef struct {
  const BandRequest *request;
  const Body *body;
  Bits statements;
  Band *band;
  LIST(Constraint) constraints;
  Options options[MAX_STATEMENTS];
  int order[MAX_STATEMENTS], count; /* those with the fewest options first */
  int factors[MAX_BAND];
  Affine rows[MAX_STATEMENTS];
  int chosen[MAX_STATEMENTS];
  int budget;
} Solver;

static void add_option(Options *options, const Affine *row) {
  for (int i = 0; i < options->count; i++)
    if (affine_parallel(&options->rows[i], row)) return;
  if (options->count < MAX_CANDIDATES) options->rows[options->count++] = *row;
}

static void add_edge(const Solver *solver, int statement, const Tree *loop, bool is_last, Options *options) {
  Affine edge;
  if (loop && tree_is_loop(loop) && loop_edge(solver->body, loop, is_last, statement, &edge))
    add_option(options, &edge);
}

static void add_sunk_options(const Solver *solver, int statement, int leader, Options *options) {
  const Tree *holder = options->holder, *main = solver->options[leader].next_loop;
  int at = tree_child_with(holder, statement);
  for (int c = at - 1; c >= 0; c--) add_edge(solver, statement, holder->children[c], true, options);
  for (int c = at + 1; c < holder->child_count; c++)
    add_edge(solver, statement, holder->children[c], false, options);
  add_edge(solver, statement, main, statement > leader, options);
  add_edge(solver, statement, main, statement < leader, options);
  const Statement *own = &solver->body->region->statements[statement];
  for (int c = own->domain.depth - 1; c >= 0; c--) {
    Affine row = {0};
    row.counter[c] = statement_loop(own, c)->is_downward ? -1 : 1;
    add_option(options, &row);
  }
  add_option(options, &(Affine){0});
}

static void add_deeper_options(const Solver *solver, int statement, Options *options) {
  for (const Tree *t = options->next_loop; t && tree_is_loop(t);
       t = t->children[tree_child_with(t, statement)]) {
    bool is_used = false;
    for (int l = 0; l < solver->band->count; l++)
      is_used |= affine_parallel(solver->band->levels[l].rows.of[statement], tree_row(t, statement));
    if (!is_used) add_option(options, tree_row(t, statement));
  }
}

static int loops_left(const Options *options, int statement) {
  int count = 0;
  for (const Tree *t = options->next_loop; t && tree_is_loop(t);
       t = t->children[tree_child_with(t, statement)])
    count++;
  return count;
}

/* Statements with as many loops left as any must take their next; the others may also be sunk. Returns the
   heaviest of the former, or -1 if no loop is left. */
static int list_options(Solver *solver) {
  int most = 0;
  Bits deepest = 0;
  FOR_EACH_BIT (s, solver->statements) {
    int left = loops_left(&solver->options[s], s);
    if (left > most) deepest = 0, most = left;
    if (left == most) deepest |= bit(s);
  }
  if (!most) return -1;
  int leader = body_heaviest(solver->body, deepest);
  solver->count = 0;
  FOR_EACH_BIT (s, deepest) solver->order[solver->count++] = s;
  FOR_EACH_BIT (s, solver->statements & ~deepest) solver->order[solver->count++] = s;
  FOR_EACH_BIT (s, solver->statements) {
    Options *options = &solver->options[s];
    options->count = 0;
    if (options->next_loop) add_option(options, tree_row(options->next_loop, s));
    if (solver->request->may_skip) add_deeper_options(solver, s, options);
    if (!bits_has(deepest, s)) add_sunk_options(solver, s, leader, options);
  }
  return leader;
}

/* No shift mends a ray that runs backward, nor a statement's dependence on itself. */
static bool directions_hold(Solver *solver, int statement, Bits placed) {
  for (int i = 0; i < solver->constraints.count; i++) {
    const Dependence *d = solver->constraints.items[i].dependence;
    if ((d->source != statement && d->target != statement) || !dependence_within(d, placed)) continue;
    Bits live = solver->constraints.items[i].live & (d->source == d->target ? d->all : ~d->vertices);
    if (!dependence_signs(d, live, &solver->rows[d->source], &solver->rows[d->target]).negative) continue;
    if (!solver->band->obstacle) solver->band->obstacle = d;
    return false;
  }
  return true;
}

/* Raises constants until no vertex runs backward: the longest paths of Bellman and Ford. */
static bool solve_shifts(Solver *solver) {
  int shifts[MAX_STATEMENTS] = {0};
  for (int round = 0; round <= solver->count; round++) {
    const Dependence *raised = NULL;
    for (int i = 0; i < solver->constraints.count; i++) {
      const Dependence *d = solver->constraints.items[i].dependence;
      if (d->source == d->target) continue;
      Bits vertices = solver->constraints.items[i].live & d->vertices;
      if (shifts[d->target] >= shifts[d->source])
        vertices = dependence_signs(d, vertices, &solver->rows[d->source], &solver->rows[d->target]).negative;
      FOR_EACH_BIT (g, vertices) {
        int64_t weight = d->generators[g].weight;
        int64_t gap = generator_gap(&d->generators[g], &solver->rows[d->source], &solver->rows[d->target]) +
                      weight * (shifts[d->target] - shifts[d->source]);
        if (gap >= 0) continue;
        raised = d;
        if (-gap / weight > MAX_SHIFT)
          round = solver->count;
        else
          shifts[d->target] += (int)((weight - 1 - gap) / weight);
      }
    }
    if (raised && round == solver->count && !solver->band->obstacle) solver->band->obstacle = raised;
    if (raised) continue;
    FOR_EACH_BIT (s, solver->statements) solver->rows[s].constant += shifts[s] - shifts[solver->order[0]];
    return true;
  }
  return false;
}

static bool choose_from(Solver *solver, int position, Bits placed) {
  if (position == solver->count) return solve_shifts(solver);
  int s = solver->order[position];
  for (int i = 0; i < solver->options[s].count && solver->budget-- > 0; i++) {
    solver->chosen[s] = i;
    solver->rows[s] = solver->options[s].rows[i];
    if (solver->request->mirrors) solver->rows[s] = affine_scale(-1, &solver->rows[s]);
    for (int l = 0; l < solver->band->count; l++)
      if (solver->factors[l])
        solver->rows[s] =
            affine_add(&solver->rows[s], solver->factors[l], solver->band->levels[l].rows.of[s]);
    if (directions_hold(solver, s, placed | bit(s)) && choose_from(solver, position + 1, placed | bit(s)))
      return true;
  }
  return false;
}

/* Tries every way to spread `sum` over the factors of the levels from `level` on. */
static bool choose_skewed(Solver *solver, int level, int sum) {
  if (level == solver->band->count - 1) {
    solver->factors[level] = sum;
    solver->budget = solver->count + MAX_CHOICES_TRIED / (sum ? 8 : 1);
    return choose_from(solver, 0, 0);
  }
  for (int factor = sum; factor >= 0; factor--) {
    solver->factors[level] = factor;
    if (choose_skewed(solver, level + 1, sum - factor)) return true;
  }
  return false;
}

static void advance(Options *options, int statement) {
  options->holder = options->next_loop;
  const Tree *child = options->holder->children[tree_child_with(options->holder, statement)];
  options->next_loop = tree_is_loop(child) ? child : NULL;
}

static void take_level(Solver *solver, int leader, bool is_skewed) {
  BandLevel *level = &solver->band->levels[solver->band->count++];
  level->like = solver->options[leader].next_loop;
  level->is_skewed = is_skewed;
  FOR_EACH_BIT (s, solver->statements) {
    Options *options = &solver->options[s];
    level->rows.of[s] = COPY(solver->request->arena, Affine, &solver->rows[s]);
    if (!options->next_loop || solver->chosen[s]) continue;
    level->own |= bit(s);
    level->sources |= options->next_loop->sources;
    advance(options, s);
  }
}

static bool add_level(Solver *solver) {
  int leader = list_options(solver);
  if (leader < 0) return false;
  solver->band->obstacle = NULL;
  for (int sum = 0; sum <= (solver->request->may_skew ? MAX_SKEW_SUM : 0); sum++)
    if (choose_skewed(solver, 0, sum)) {
      take_level(solver, leader, sum > 0);
      solver->band->obstacle = NULL;
      return true;
    }
  return false;
}

/* Keeps only the pairs that the last level leaves unordered. */
static void narrow_constraints(Solver *solver, const Constraint *from, int count) {
  const BandLevel *last = &solver->band->levels[solver->band->count - 1];
  Constraint *kept = NEW_ARRAY(solver->request->scratch, Constraint, count);
  solver->constraints.items = kept;
  solver->constraints.count = 0;
  for (int i = 0; i < count; i++) {
    const Dependence *d = from[i].dependence;
    Bits live = dependence_narrow(
        d, from[i].live,
        dependence_signs(d, from[i].live, last->rows.of[d->source], last->rows.of[d->target]));
    if (live) kept[solver->constraints.count++] = (Constraint){d, live};
  }
}

const Band *band_find(const BandRequest *request) {
  const Tree *loop = nest_at(request->nest, request->cursor);
  Solver *solver = NEW(request->scratch, Solver);
  solver->request = request;
  solver->body = request->nest->body;
  solver->statements = loop->statements;
  Band *band = solver->band = NEW(request->scratch, Band);
  for (int i = 0; i < solver->body->dependences.count; i++) {
    const Dependence *d = &solver->body->dependences.items[i];
    Bits live = d->twin == i && !d->commutes && dependence_within(d, loop->statements)
                    ? dependence_live_at(d, request->nest, request->cursor)
                    : 0;
    if (live) PUSH(request->scratch, solver->constraints, (Constraint){d, live});
  }
  band->levels[band->count++] = (BandLevel){.own = loop->statements, .like = loop, .sources = loop->sources};
  rows_take(&band->levels[0].rows, loop);
  FOR_EACH_BIT (s, loop->statements) {
    solver->options[s] =
        (Options){.next_loop = loop, .rows = NEW_ARRAY(request->scratch, Affine, MAX_CANDIDATES)};
    advance(&solver->options[s], s);
  }
  Constraint *all = solver->constraints.items;
  int all_count = solver->constraints.count;
  while (band->count < request->levels && band->count < MAX_BAND) {
    if (request->only_last && band->count + 1 < request->levels) {
      narrow_constraints(solver, solver->constraints.items, solver->constraints.count);
    } else {
      solver->constraints.items = all;
      solver->constraints.count = all_count;
    }
    if (!add_level(solver)) break;
  }
  return band;
}

/* Returns what is left under the band's first `levels` loops, once they are made a perfect nest. */
static Forest band_interior(Arena *arena, const Band *band, const Tree *loop, int levels) {
  Forest items = forest_of(loop);
  for (int l = 0; l < levels; l++) {
    Forest inner = {0};
    for (int i = 0; i < items.count; i++) {
      const Tree *opened = tree_restrict(arena, items.items[i], band->levels[l].own);
      const Tree *sunk = tree_restrict(arena, items.items[i], ~band->levels[l].own);
      bool is_sunk_first = sunk && (!opened || bits_first(sunk->statements) < bits_first(opened->statements));
      if (is_sunk_first) forest_add(&inner, sunk);
      if (opened) forest_add_children(&inner, opened);
      if (!is_sunk_first) forest_add(&inner, sunk);
    }
    items = inner;
  }
  return items;
}

const Tree *band_nest(Arena *arena, const Band *band, const Tree *loop, int levels, const int *order) {
  Forest children = band_interior(arena, band, loop, levels);
  for (int l = levels - 1; l >= 0; l--) {
    const BandLevel *level = &band->levels[order ? order[l] : l];
    Tree like = *level->like;
    like.sources = level->sources;
    like.is_wavefront = false;
    children = forest_of(tree_new(arena, &like, &level->rows, &children));
  }
  return children.items[0];
}

const Tree *band_level_in_tiles(Arena *arena, const Tree *inside, const BandLevel *level, int size) {
  Forest children = forest_of(inside);
  return tree_new(arena, &(Tree){.tile = size, .sources = level->sources}, &level->rows, &children);
}
