/* Each loop gets the header of a source loop, and the set of values that reach each place is kept exactly. So
   it is enough to check, at each statement, that its whole domain arrives and to test for the rest. */
#include "emit/loops/rearrange.h"

#include "ast/build.h"
#include "ast/print.h"
#include "emit/loops/comments.h"
#include "emit/loops/rearrange_conditions.h"
#include "emit/loops/source_header.h"
#include "loopir/analysis/storage.h"
#include "loopir/sets.h"
#include "loopir/tree.h"

#include <stdlib.h>
#include <string.h>

enum { ISL_OPERATIONS = 1000000 };

typedef struct {
  Arena *arena, *sets;
  Comments *comments;
  isl_ctx *isl;
  const FlatNest *flat;
  const Region *region;
  isl_basic_set *possible;                  /* the parameter values with which the region may start */
  int depths[MAX_STATEMENTS][MAX_COUNTERS]; /* at which each source counter now runs */
} Writer;

static void free_set(void *set) { isl_basic_set_free(set); }

static isl_basic_set *owned(const Writer *w, isl_basic_set *set) {
  arena_defer(w->sets, free_set, set);
  return set;
}

static Spot within(const Writer *w, Spot spot, isl_basic_set *values) {
  spot.known = owned(w, isl_basic_set_intersect(isl_basic_set_copy(spot.known), isl_basic_set_copy(values)));
  return spot;
}

/* Whether the rows of the statement's loops are its own counters in some order, upward or downward. */
static bool find_depths(Writer *w, int s) {
  const Statement *statement = &w->region->statements[s];
  if (statement->binding_count || w->flat->places[s].depth != statement->domain.depth) return false;
  Bits found = 0;
  for (int d = 0; d < statement->domain.depth; d++) {
    const Affine *row = flat_row(w->flat, s, d);
    Bits counters = affine_counters(row);
    if (bits_count(counters) != 1 || (counters & found) || affine_parameters(row) || row->constant ||
        abs(row->counter[bits_first(counters)]) != 1)
      return false;
    found |= counters;
    w->depths[s][bits_first(counters)] = d;
  }
  return true;
}

static const SourceLoop *source_at(const Writer *w, int s, int depth) {
  return statement_loop(&w->region->statements[s], bits_first(affine_counters(flat_row(w->flat, s, depth))));
}

static bool runs_downward(const Writer *w, int s, int depth) {
  return flat_row(w->flat, s, depth)->counter[source_at(w, s, depth)->depth] < 0;
}

static Affine in_new_order(const Writer *w, int s, const Affine *a) {
  Affine moved = *a;
  memset(moved.counter, 0, sizeof moved.counter);
  FOR_EACH_BIT (c, affine_counters(a)) moved.counter[w->depths[s][c]] = a->counter[c];
  return moved;
}

/* The constraints of a domain around statement `s` that have all counters of `with` and none of `without`. */
static isl_basic_set *part_of(const Writer *w, int s, const Domain *domain, Bits with, Bits without) {
  LIST(Affine) chosen = {0};
  for (int c = 0; c < domain->constraint_count; c++) {
    Bits counters = affine_counters(&domain->constraints[c]);
    if ((counters & with) == with && !(counters & without))
      PUSH(w->arena, chosen, in_new_order(w, s, &domain->constraints[c]));
  }
  return owned(w, sets_domain(w->isl, w->region->parameter_count,
                              &(Domain){MAX_COUNTERS, chosen.items, chosen.count}));
}

typedef struct {
  const Writer *w;
  const Spot *spot;
  int statement;
  bool has_failed; /* a counter is out of scope, or a new loop's counter would hide another variable */
} Renaming;

static const Node *rename_counter(const Node *node, void *context) {
  Renaming *r = context;
  if (!node->var) return NULL;
  for (const SourceLoop *loop = r->w->region->statements[r->statement].loop; loop; loop = loop->parent) {
    if (loop->counter != node->var) continue;
    int depth = r->w->depths[r->statement][loop->depth];
    r->has_failed |= depth >= r->spot->depth;
    if (r->has_failed || !strcmp(r->spot->counters[depth]->name, node->var->name)) return NULL;
    return node_var(r->w->arena, r->spot->counters[depth]);
  }
  for (int d = 0; d < r->spot->depth; d++)
    r->has_failed |= !strcmp(r->spot->counters[d]->name, node->var->name);
  return NULL;
}

/* A part of statement `s`, or of a loop around it; NULL if it cannot stand here. */
static const Node *node_at(const Writer *w, const Spot *spot, int s, const Node *node) {
  Renaming renaming = {w, spot, s};
  node = node_rewrite(w->arena, node, rename_counter, &renaming);
  return !renaming.has_failed && node_print(w->sets, w->region->unit, node) ? node : NULL;
}

static const Node *block_if(const Writer *w, const Node *condition, Nodes statements) {
  const Node *block = build_block(w->arena, statements);
  return condition ? build_if(w->arena, condition, block, NULL) : block;
}

static const Node *statement_at(const Writer *w, Spot spot, int s) {
  const Statement *statement = &w->region->statements[s];
  isl_basic_set *domain = part_of(w, s, &statement->domain, 0, 0);
  isl_basic_set *possible = within(w, (Spot){.known = domain}, w->possible).known;
  const Node *body = node_at(w, &spot, s, statement->body), *condition = NULL;
  if (!body || isl_basic_set_is_subset(possible, spot.known) != isl_bool_true ||
      !spot_condition(&spot, domain, &condition))
    return NULL;
  Nodes statements = {0};
  comments_around(w->comments, s, body, &statements);
  return block_if(w, condition, statements);
}

/* The header that all statements under the loop had in the source. */
static bool common_header(const Writer *w, const Tree *tree, int depth, LoopHeader *header) {
  int leader = bits_first(tree->statements);
  const SourceLoop *loop = source_at(w, leader, depth);
  if (tree->tile || tree->jam || tree->unroll || tree->packs || tree->is_wavefront ||
      !header_read(w->region, loop, header))
    return false;
  FOR_EACH_BIT (s, tree->statements) {
    const SourceLoop *own = source_at(w, s, depth);
    LoopHeader other;
    if (!header_read(w->region, own, &other) || !headers_match(header, &other) ||
        !type_equal(own->counter->type, loop->counter->type) ||
        runs_downward(w, s, depth) != runs_downward(w, leader, depth))
      return false;
  }
  return true;
}

typedef struct {
  const Node *first, *test, *step;
  bool is_harmless;
} Control;

/* `inside` has the loop's own counter in scope, as C has it in a header. */
static Control source_control(const Writer *w, const Spot *inside, int s, const LoopHeader *header) {
  return (Control){node_at(w, inside, s, header->first), node_at(w, inside, s, header->test),
                   node_at(w, inside, s, header->step),
                   header_is_harmless(header, inside->counters[inside->depth - 1])};
}

/* For a signed counter between a literal and a variable of its type, give or take a constant. A loop that has
   an iteration then overflows at neither end, unless the source's did. */
static Control reversed_control(const Writer *w, const Spot *spot, int s, const SourceLoop *loop) {
  Affine least = header_end(loop, -1), greatest = header_end(loop, 1);
  greatest = in_new_order(w, s, &greatest);
  const Node *operand = spot_operand(spot, &greatest);
  const Type *type = loop->counter->type;
  bool is_literal = affine_is_constant(&greatest);
  if (!affine_is_constant(&least) || !type->is_signed || type->size < 4 ||
      !(is_literal || (operand && operand->kind == NODE_VAR && !operand->macro && greatest.constant <= 0 &&
                       type_equal(operand->type, type))) ||
      (loop->is_downward && !is_literal && !greatest.constant))
    return (Control){0};
  int offset = greatest.constant + loop->is_downward;
  bool is_harmless = is_literal || (!offset && type->size == 4);
  const Node *low = build_int(w->arena, least.constant),
             *high = is_literal ? build_int(w->arena, offset) : operand;
  if (!is_literal && offset) high = build_binary(w->arena, OP_SUB, operand, build_int(w->arena, -offset));
  const Node *counter = node_var(w->arena, loop->counter);
  const Node *step =
      build_unary(w->arena, loop->is_downward ? OP_POST_INCREMENT : OP_POST_DECREMENT, counter);
  if (loop->is_downward)
    return (Control){low, build_binary(w->arena, OP_LT, counter, high), step, is_harmless};
  return (Control){high, build_binary(w->arena, OP_GE, counter, low), step, is_harmless};
}

static const Node *body_at(const Writer *w, Spot spot, int loop);

/* NULL if the counter cannot be declared there. */
static const Node *initial_statement(const Writer *w, const Var *counter, bool declares, const Node *first) {
  const Node *variable = node_var(w->arena, counter);
  if (!declares) return build_statement(w->arena, build_assign(w->arena, OP_NONE, variable, first));
  const char *declaration = var_declare(w->arena, counter, counter->name);
  return declaration && w->region->unit->standard >= 1999
             ? build_declaration(w->arena, variable, declaration, first)
             : NULL;
}

static const Node *loop_at(const Writer *w, Spot spot, int index) {
  const Tree *tree = w->flat->loops[index].tree;
  int s = bits_first(tree->statements), depth = spot.depth;
  const SourceLoop *loop = source_at(w, s, depth);
  LoopHeader header;
  if (!common_header(w, tree, depth, &header)) return NULL;
  for (int d = 0; d < depth; d++)
    if (!strcmp(spot.counters[d]->name, loop->counter->name)) return NULL;
  Spot inside = spot;
  inside.counters[inside.depth++] = loop->counter;
  bool is_reversed = runs_downward(w, s, depth) != loop->is_downward;
  Control control = source_control(w, &inside, s, &header);
  if (!control.first || !control.test || !control.step) return NULL;
  if (is_reversed) control = reversed_control(w, &spot, s, loop);
  const Node *initial =
      control.first ? initial_statement(w, loop->counter, header.declares, control.first) : NULL;
  if (!initial) return NULL;

  /* A header that could overflow must run only where the source ran it. */
  const Node *condition = NULL;
  if (!control.is_harmless) {
    isl_basic_set *reached = part_of(w, s, &loop->domain, 0, is_reversed ? 0 : bit(loop->depth));
    reached = owned(w, isl_basic_set_eliminate(isl_basic_set_copy(reached), isl_dim_set, (unsigned)depth,
                                               (unsigned)(MAX_COUNTERS - depth)));
    if (!spot_condition(&spot, reached, &condition)) return NULL;
    spot = within(w, spot, reached);
  }
  Nodes statements = {0};
  comments_before_loop(w->comments, tree->sources, &statements);
  inside.known = within(w, spot, part_of(w, s, &loop->domain, bit(loop->depth), 0)).known;
  const Node *body = body_at(w, inside, index);
  if (!body) return NULL;
  PUSH(w->arena, statements, build_for(w->arena, initial, control.test, control.step, body));
  return block_if(w, condition, statements);
}

static const Var *variable_of(const Writer *w, int lifetime) {
  return w->region->arrays[w->flat->body->lifetimes.items[lifetime].array].variable;
}

static int home_of(const Writer *w, int lifetime) {
  return storage_of(w->flat, &w->flat->body->lifetimes.items[lifetime]).home;
}

static Bits statements_in(const Writer *w, int loop) {
  return (loop < 0 ? w->flat->nest->root : w->flat->loops[loop].tree)->statements;
}

/* Whether each temporary is a scalar with one live copy, and so can keep its name and its declaration. */
static bool temporaries_stay_scalars(const Writer *w) {
  for (int i = 0; i < w->flat->body->lifetimes.count; i++) {
    const Var *variable = variable_of(w, i);
    if (!variable || variable->type->kind == TYPE_ARRAY || !var_declare(w->arena, variable, "") ||
        (variable->type_may_change && !variable->before_name) ||
        storage_of(w->flat, &w->flat->body->lifetimes.items[i]).open)
      return false;
    for (int k = 0; k < i; k++)
      if (!strcmp(variable_of(w, k)->name, variable->name) &&
          (statements_in(w, home_of(w, k)) & statements_in(w, home_of(w, i))))
        return false;
  }
  return true;
}

static const Node *body_at(const Writer *w, Spot spot, int loop) {
  Nodes statements = {0};
  for (int i = 0; i < w->flat->body->lifetimes.count; i++) {
    const Var *variable = variable_of(w, i);
    if (home_of(w, i) == loop && !is_declared_before(w->region, variable))
      PUSH(w->arena, statements,
           build_declaration(w->arena, build_name(w->arena, variable->type, variable->name),
                             var_declare(w->arena, variable, variable->name), NULL));
  }
  const Tree *tree = loop < 0 ? w->flat->nest->root : w->flat->loops[loop].tree;
  for (int c = 0, next_loop = loop + 1; c < tree->child_count; c++) {
    const Tree *child = tree->children[c];
    const Node *code = tree_is_loop(child) ? loop_at(w, spot, next_loop)
                                           : statement_at(w, spot, bits_first(child->statements));
    if (!code) return NULL;
    PUSH(w->arena, statements, code);
    if (tree_is_loop(child)) next_loop = w->flat->loops[next_loop].end;
  }
  return build_block(w->arena, statements);
}

const Node *rearranged_loops(Arena *arena, const Nest *nest) {
  const Region *region = nest_region(nest);
  if (region->prologue_count || region->epilogue_count) return NULL;
  Arena *sets = arena_new();
  FlatNest *flat = flat_nest_new(sets, nest);
  flat_trace(flat, nest->root->statements);
  Comments comments = comments_of(arena, region);
  Writer w = {arena, sets, &comments, sets_context_new(ISL_OPERATIONS), flat, region};
  Domain given = given_values(sets, region);
  w.possible = owned(&w, sets_domain(w.isl, region->parameter_count, &given));
  bool is_plain = temporaries_stay_scalars(&w);
  for (int s = 0; s < region->statement_count; s++) is_plain &= find_depths(&w, s);
  const Node *loops = is_plain ? body_at(&w, (Spot){arena, region, .known = w.possible}, -1) : NULL;
  if (isl_ctx_last_error(w.isl) != isl_error_none) loops = NULL;
  arena_free(sets);
  isl_ctx_free(w.isl);
  if (!loops) return NULL;
  Nodes statements = {0};
  comments_left_over(&comments, &statements);
  PUSH(arena, statements, loops);
  return build_block(arena, statements);
}
