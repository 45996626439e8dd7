/* Finds the regions of a function: each loop alone first, then runs of neighbours that lose nothing together.
 */
#include "ast/openmp.h"
#include "ast/print.h"
#include "ast/trivia.h"
#include "loopir/lift/configuration.h"
#include "loopir/lift/lifter.h"
#include "loopir/lift/openmp.h"
#include "loopir/lift/refine.h"

#include <string.h>

enum { MAX_NESTS = 8, MAX_JOINT_STATEMENTS = 24, MAX_BETWEEN = 12 };

typedef struct {
  Arena *arena, *scratch;
  Surroundings around;
  bool joins_nests, defers_refining, has_openmp;
  Lifted lifted;
} Finder;

static void note_pointer_uses(Finder *finder, const Node *node, bool is_dereferenced, bool is_addressed) {
  Surroundings *around = &finder->around;
  if (!node) return;
  finder->has_openmp |= node->has_user_omp;
  if (node->kind == NODE_DECLARE)
    table_put(finder->scratch, &around->local_names, hash_string(node->var->name), node);
  if (node->kind == NODE_DECLARE && node->kid_count && node->kids[0])
    table_put(finder->scratch, &around->initializers, (uintptr_t)node->var, node->kids[0]);
  if (node_assigned_var(node))
    table_put(finder->scratch, &around->assigned, (uintptr_t)node_assigned_var(node), node);
  if (node->kind == NODE_VAR && !is_dereferenced)
    table_put(finder->scratch, &around->escaping, (uintptr_t)node->var, node);
  bool dereferences =
      node->kind == NODE_INDEX || (node->kind == NODE_MEMBER && node->is_arrow) || node->op == OP_DEREFERENCE;
  bool passes_on = node->kind == NODE_PAREN || (node->kind == NODE_MEMBER && !node->is_arrow);
  for (int k = 0; k < node->kid_count; k++)
    note_pointer_uses(
        finder, node->kids[k],
        node->kind == NODE_PAREN ? is_dereferenced
                                 : dereferences && !k && !is_addressed && node->type->kind != TYPE_ARRAY,
        node->op == OP_ADDRESS || (passes_on && (is_addressed || node->type->kind == TYPE_ARRAY)));
}

static Finder finder_new(Arena *arena, const Unit *unit, const Function *function,
                         const LiftOptions *options) {
  Finder finder = {arena, arena_new(), {unit, function, options}, .joins_nests = true};
  Surroundings *around = &finder.around;
  for (int p = 0; p < function->parameter_count; p++)
    table_put(finder.scratch, &around->local_names, hash_string(function->parameters[p]->name), function);
  note_pointer_uses(&finder, function->body, false, false);
  for (int t = 0; t < unit->trivia_count && unit->trivia[t].span.begin < function->span.end; t++) {
    const Trivia *trivia = &unit->trivia[t];
    if ((trivia->kind == TRIVIA_OFF || trivia->kind == TRIVIA_GENERATED) &&
        trivia->span.end > function->span.begin)
      PUSH(finder.scratch, around->closed, trivia);
  }
  return finder;
}

static Lifted finder_finish(Finder *finder) {
  arena_free(finder->scratch);
  return finder->lifted;
}

/* A loop whose header stands in an #if cannot be copied and so has no span, but a region may take that #if
 * in.
 */
static Span text_of(const Unit *unit, const Node *root) {
  Span where = root->where;
  bool is_split = !span_exists(root->span) && span_exists(where) && !span_holds_whole_groups(unit, where) &&
                  strchr(";}", unit->source->bytes[where.end - 1]);
  return is_split ? where : root->span;
}

static Attempt try_roots(Finder *finder, const Node *const *roots, int count) {
  const Surroundings *around = &finder->around;
  Region place = {around->unit,
                  around->function,
                  around->options,
                  {text_of(around->unit, roots[0]).begin, text_of(around->unit, roots[count - 1]).end},
                  COPY_ARRAY(finder->arena, const Node *, roots, count),
                  count};
  Attempt refused = {0};
  for (int r = 0; r < count; r++) {
    if (span_exists(count == 1 ? place.span : roots[r]->span)) continue;
    Span where = roots[r]->where;
    if (span_exists(where) && !span_is_plain(finder->arena, around->unit, where, &refused.why))
      return refused;
    refuse(finder->arena, &refused.why, REASON_UNSUPPORTED, roots[r]->where,
           "the loop is only a part of what a macro expands to");
    return refused;
  }
  if ((finder->has_openmp && !openmp_place(finder->arena, &place, &refused.why)) ||
      !span_take_directives(finder->arena, around->unit, &place.span,
                            place.directive ? place.directive->count : 0, &refused.why))
    return refused;
  Attempt attempt = lift_roots(finder->arena, around, &place);
  if (!attempt.region) return attempt;
  if (place.directive && !openmp_clauses_hold(finder->arena, attempt.region, &refused.why)) return refused;
  attempt.region = region_configure(finder->arena, attempt.region, &refused.why);
  return attempt.region ? attempt : refused;
}

static void keep_all(Finder *finder, const Node *node, const Refusal *why) {
  if (!node) return;
  if (node->loop_number) PUSH(finder->arena, finder->lifted.kept, (KeptLoop){node, *why});
  for (int k = 0; k < node->kid_count; k++) keep_all(finder, node->kids[k], why);
}

static bool is_selected(const Finder *finder, const Node *loop) {
  const LiftOptions *options = finder->around.options;
  const Source *source = finder->around.unit->source;
  return !options->last_line || (source_position(source, loop->where.begin).line <= options->last_line &&
                                 source_position(source, loop->where.end - 1).line >= options->first_line);
}

/* Keeps the statement with all the loops in it, if it is not ours to change. */
static bool keep_if_off_limits(Finder *finder, const Node *node, bool may_be_root) {
  const Surroundings *around = &finder->around;
  Refusal why;
  if ((may_be_root || node->has_user_omp) && !span_is_open(finder->arena, around->unit, around->closed.items,
                                                           around->closed.count, node->where, &why))
    why.where = node->where;
  else if (node->has_user_omp && !around->options->enters_openmp)
    refuse(finder->arena, &why, REASON_USER_OPENMP, node->where,
           "it is under an OpenMP directive of your own");
  else if (may_be_root && !is_selected(finder, node))
    refuse(finder->arena, &why, REASON_NOT_SELECTED, node->where, "it is outside the lines given by --lines");
  else if (node->kind == NODE_UNKNOWN || node->type)
    refuse(finder->arena, &why, REASON_UNSUPPORTED, node->where,
           "it lies inside an expression or a construct that is not understood");
  else
    return false;
  keep_all(finder, node, &why);
  return true;
}

static int count_inexact(const Region *region) {
  int count = 0;
  for (const Statement *statement = region->statements;
       statement < region->statements + region->statement_count; statement++)
    for (int a = 0; a < statement->access_count; a++)
      count += !access_is_exact(region, &statement->accesses[a]);
  return count;
}

/* A nest that walks an array flatly would fail the test of the dimensions that another one suggests. */
static bool keeps_shapes(const Region *whole, const Region *part) {
  for (int w = 0; w < whole->array_count; w++) {
    const Array *joint = &whole->arrays[w];
    int recovered = joint->dimension_count - bits_count(joint->typed_dimensions);
    for (const Array *own = part->arrays; own < part->arrays + part->array_count; own++)
      if (own->kind == joint->kind && !strcmp(own->name, joint->name) && array_is_written(whole, w) &&
          recovered > 1 && own->dimension_count - bits_count(own->typed_dimensions) < recovered)
        return false;
  }
  return true;
}

static bool loses_nothing(const Region *whole, const Region *first, const Region *second) {
  return whole && whole->loop_count == first->loop_count + second->loop_count &&
         whole->statement_count <= MAX_JOINT_STATEMENTS &&
         count_inexact(whole) <= count_inexact(first) + count_inexact(second) && keeps_shapes(whole, first) &&
         keeps_shapes(whole, second);
}

/* The region that is growing along a list of statements. */
typedef struct {
  Attempt attempt;
  int first, last, nests;
} Run;

static void finish_run(Finder *finder, Run *run) {
  const Region *region = run->attempt.region;
  if (region && !finder->defers_refining) region = region_refine(finder->arena, region);
  if (region) PUSH(finder->arena, finder->lifted.regions, region);
  for (int k = 0; k < run->attempt.kept_count; k++)
    PUSH(finder->arena, finder->lifted.kept, run->attempt.kept[k]);
  *run = (Run){0};
}

static void add_nest(Finder *finder, Run *run, const Node *const *nodes, int index, Attempt alone) {
  const Region *region = run->attempt.region;
  if (region && finder->joins_nests && run->nests < MAX_NESTS && index - run->last <= MAX_BETWEEN &&
      region->statement_count + alone.region->statement_count <= MAX_JOINT_STATEMENTS) {
    Attempt joint = try_roots(finder, nodes + run->first, index - run->first + 1);
    if (loses_nothing(joint.region, region, alone.region)) {
      *run = (Run){joint, run->first, index, run->nests + 1};
      return;
    }
  }
  finish_run(finder, run);
  *run = (Run){alone, index, index, 1};
}

/* Whether one macro opens both this block and a loop in it, so that only the block has text of its own. */
static bool wraps_loop_in_macro(const Finder *finder, const Node *node) {
  if (node == finder->around.function->body || !span_exists(node->span) || node->has_user_omp) return false;
  const Node *block = node->kind == NODE_DO ? node->kids[1] : node;
  for (int k = 0; block->kind == NODE_BLOCK && k < block->kid_count; k++)
    if (block->kids[k]->loop_number && !span_exists(block->kids[k]->span) &&
        block->kids[k]->where.begin == node->where.begin)
      return true;
  return false;
}

static void search(Finder *finder, const Node *const *nodes, int count, bool are_neighbours) {
  Run run = {0};
  for (int k = 0; k < count; k++) {
    const Node *node = nodes[k];
    if (!node) continue;
    bool is_simple = node->kind == NODE_EXPRESSION || node->kind == NODE_EMPTY || node->kind == NODE_IF ||
                     node->kind == NODE_ASSERT;
    if (!are_neighbours || (!is_simple && !node->loop_number)) finish_run(finder, &run);
    if (!has_node(node, is_numbered_loop)) continue;
    if (!node->loop_number) finish_run(finder, &run);
    bool is_wrapper = !node->loop_number && wraps_loop_in_macro(finder, node);
    if (keep_if_off_limits(finder, node, node->loop_number || is_wrapper)) {
      finish_run(finder, &run);
      continue;
    }
    Attempt alone = node->loop_number || is_wrapper ? try_roots(finder, &nodes[k], 1) : (Attempt){0};
    if (alone.region && (!is_wrapper || alone.region->loop_count)) {
      add_nest(finder, &run, nodes, k, alone);
      continue;
    }
    finish_run(finder, &run);
    if (node->loop_number) PUSH(finder->arena, finder->lifted.kept, (KeptLoop){node, alone.why});
    search(finder, node->kids, node->kid_count, node->kind == NODE_BLOCK);
  }
  finish_run(finder, &run);
}

Lifted lift_function(Arena *arena, const Unit *unit, const Function *function, const LiftOptions *options) {
  if (!function->loop_count) return (Lifted){0};
  Finder finder = finder_new(arena, unit, function, options);
  finder.defers_refining = options->defers_refining;
  search(&finder, &function->body, 1, false);
  return finder_finish(&finder);
}

Lifted lift_parts(Arena *arena, const Region *region) {
  Finder finder = finder_new(arena, region->unit, region->function, region->options);
  finder.joins_nests = region->root_count == 1;
  if (region->root_count == 1)
    search(&finder, region->roots[0]->kids, region->roots[0]->kid_count, false);
  else
    search(&finder, region->roots, region->root_count, true);
  return finder_finish(&finder);
}

const Region *lift_again(Arena *arena, const Region *region, const Node *const *roots, int root_count,
                         Refusal *why) {
  Finder finder = finder_new(arena, region->unit, region->function, region->options);
  finder.around.replaced = region;
  Region place = {region->unit,
                  region->function,
                  region->options,
                  region->span,
                  COPY_ARRAY(arena, const Node *, roots, root_count),
                  root_count,
                  region->directive,
                  region->is_in_team};
  Attempt attempt = lift_roots(arena, &finder.around, &place);
  finder_finish(&finder);
  if (!attempt.region && why) *why = attempt.why;
  const Region *lifted = attempt.region ? region_configure(arena, attempt.region, why) : NULL;
  return lifted ? region_refine(arena, lifted) : NULL;
}

const NamedSize *given_size(const LiftOptions *options, const char *name) {
  for (int s = options && name ? options->size_count - 1 : -1; s >= 0; s--)
    if (!strcmp(options->sizes[s].name, name)) return &options->sizes[s];
  return NULL;
}
