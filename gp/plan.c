/* The parts of a region, and the defaults that follow from them. */
#include "gp/run.h"

#include "ast/node.h"
#include "costmodel/survey.h"
#include "loopir/tree.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
  MOST_DEMES = 17,
  MOST_EVALUATIONS = 16000,
  SLOW_EVALUATIONS = 48,
  EXHAUSTIVE_EVALUATIONS = 200000,
  EXHAUSTIVE_LENGTH = 2,
  KEEP = 4,
  BARREN_GENERATIONS = 8,
  BARREN_CHILDREN = 2000
};

/* What the parts of a search cost, in operations. An effort is that of analysis_effort. */
enum { OPERATIONS_PER_CHILD = 80, EFFORT_PER_OPERATION = 8, OPERATIONS_PER_EFFORT = 100 };

enum { INTRICATE_EFFORT = 1500, LEAST_CHILDREN = 24, CALL_LEVELS = 3 };

/* Most loops of a real program gain from threads alone, which the empty program has too. */
static const double PROMISING_GAIN = 1.2;

static int64_t clamp(int64_t value, int64_t least, int64_t greatest) {
  return value < least ? least : value > greatest ? greatest : value;
}

static Bits sources_of(const Tree *tree) {
  Bits sources = tree_is_loop(tree) ? tree->sources : 0;
  for (int i = 0; i < tree->child_count; i++) sources |= sources_of(tree->children[i]);
  return sources;
}

/* How deep the loops go in the functions that `node` calls, through at most `calls` levels of them. */
static int callee_height(const Node *node, int calls, bool is_in_callee) {
  if (!node) return 0;
  int height = node->kind == NODE_CALL && node->function && calls
                   ? callee_height(node->function->body, calls - 1, true)
                   : 0;
  for (int k = 0; k < node->kid_count; k++) {
    int inside = callee_height(node->kids[k], calls, is_in_callee);
    if (inside > height) height = inside;
  }
  return height + (is_in_callee && node_is_loop(node));
}

/* With the loops that Inline would bring in, if the search may use it. */
static int height_in_reach(const Nest *nest, const Tree *tree, Bits operators) {
  if (tree_is_statement(tree)) {
    const Node *body = nest_region(nest)->statements[bits_first(tree->statements)].body;
    bool may_inline = bits_has(operators, operator_find("Inline", strlen("Inline")));
    return may_inline ? callee_height(body, CALL_LEVELS, false) : 0;
  }
  int height = 0;
  for (int i = 0; i < tree->child_count; i++) {
    int inside = height_in_reach(nest, tree->children[i], operators);
    if (inside > height) height = inside;
  }
  return height + 1;
}

/* The ways to order a nest grow steeply with its depth, and slowly with its statements. A nest with a small
   share of the work matters only once the others are fast. */
static int worth_of(const Nest *nest, const Tree *loop, Bits operators) {
  /* Tuning a shallow nest to guessed sizes would only slow a build. */
  bool is_guessed = has_guessed_size(nest_region(nest), body_heaviest(nest->body, loop->statements));
  const int by_depth[] = {0, 24, is_guessed ? 1200 : 2400, 4800, 5600};
  int statements = (int)clamp(bits_count(loop->statements), 1, 9);
  double share = work_of(nest, loop->statements) / work_of(nest, nest->root->statements);
  return (int)(fmin(1, 0.25 + 3 * sqrt(share)) *
               by_depth[clamp(height_in_reach(nest, loop, operators), 1, COUNT_OF(by_depth) - 1)] *
               (3 + statements) / 4);
}

static int count_loops(const Tree *tree, int least_depth) {
  int count = 0;
  for (int i = 0; i < tree->child_count; i++) count += tree_height(tree->children[i]) >= least_depth;
  return count;
}

/* The node whose children are the parts: the root, or a loop that holds all the others, such as a time loop.
 */
static const Tree *parent_of_parts(const Tree *tree) {
  while (count_loops(tree, 1) == 1) {
    int i = 0;
    while (!tree_is_loop(tree->children[i])) i++;
    tree = tree->children[i];
  }
  return count_loops(tree, tree_is_loop(tree) ? 2 : 1) > 1 ? tree : NULL;
}

/* Returns the evaluations that the region deserves. */
static int plan_demes(Run *run, Arena *arena, const Nest *nest) {
  const Tree *root = nest->root;
  Bits operators = run->options.operators;
  run->demes = NEW_ARRAY(arena, Deme, MOST_DEMES);
  Deme *whole = &run->demes[run->deme_count++];
  *whole = (Deme){.focus = ~(Bits)0};
  for (int i = 0; i < root->child_count; i++)
    if (tree_is_loop(root->children[i])) whole->worth += worth_of(nest, root->children[i], operators);
  const Tree *parent = parent_of_parts(root);
  int parts = 0;
  for (int i = 0; parent && i < parent->child_count && run->deme_count < MOST_DEMES; i++) {
    const Tree *part = parent->children[i];
    if (!tree_is_loop(part)) continue;
    int worth = worth_of(nest, part, operators);
    run->demes[run->deme_count++] = (Deme){part->statements, sources_of(part), worth};
    parts += worth;
  }
  if (parent == root) whole->worth /= 2;
  return whole->worth + parts;
}

/* Spaces do not count, so neither do indentation and line ends. */
static uint64_t hash_text(uint64_t hash, const Region *region) {
  for (uint32_t at = region->span.begin; at < region->span.end; at++) {
    unsigned char c = (unsigned char)region->unit->source->bytes[at];
    if (c > ' ') hash = hash_mix(hash, c);
  }
  return hash_mix(hash, 0);
}

bool search_is_intricate(const Nest *nest) { return analysis_effort(nest->body) > INTRICATE_EFFORT; }

/* Each child traces the dependences a few times. */
static int64_t operations_per_child(const Nest *nest) {
  return OPERATIONS_PER_CHILD + analysis_effort(nest->body) / EFFORT_PER_OPERATION;
}

int64_t run_operations(const Run *run) {
  const Space *space = run->space;
  return run->children * operations_per_child(space->original) +
         space->analysis_effort * OPERATIONS_PER_EFFORT;
}

static bool is_rationed(const SearchOptions *options, const Fitness *fitness) {
  return options->most_operations && options->evaluations <= 0 && options->generations <= 0 &&
         options->population <= 0 && options->kind != SEARCH_EXHAUSTIVE && !fitness->is_slow;
}

/* A limit that the user gives replaces the default ones, so that searches can be compared at equal effort. */
static void plan_budget(Run *run, int worth, bool is_slow) {
  SearchOptions *options = &run->options;
  bool is_given = options->evaluations > 0 || options->generations > 0;
  int64_t usual = options->kind == SEARCH_EXHAUSTIVE ? EXHAUSTIVE_EVALUATIONS
                  : is_slow                          ? SLOW_EVALUATIONS
                                                     : clamp(worth, 1, MOST_EVALUATIONS);
  int64_t expected = options->evaluations > 0 ? clamp(options->evaluations, 1, INT_MAX / 2) : usual;
  if (options->population <= 0) options->population = (int)clamp(expected / 40, 12, 200);
  if (options->generations > 0) {
    run->most_children = INT64_MAX;
    if (options->evaluations <= 0) expected = INT_MAX / 2;
  } else {
    if (!is_given) expected = clamp(expected, 4 * (int64_t)options->population, INT_MAX / 2);
    run->most_children = (is_given ? 50 : is_slow ? 20 : 3) * expected;
    options->generations = INT_MAX;
  }
  options->evaluations = expected;
  /* A few generations of a small population do not show that no nest is left. */
  run->most_barren =
      (int)clamp(is_given ? BARREN_CHILDREN / options->population : 0, BARREN_GENERATIONS, INT_MAX);
  if (!is_given && !is_slow && !options->stall && options->kind == SEARCH_GP)
    run->promising_gain = PROMISING_GAIN;
  if (!options->stall)
    options->stall = is_given || options->kind == SEARCH_RANDOM
                         ? SEARCH_NONE
                         : (int)clamp(expected * 2 / 3 / options->population, 3, 100);
}

/* A third of the operations are for new analyses. The others make a small search with a population to suit
   it, which finds more than the start of a large one. */
static void plan_rationed_budget(Run *run, int worth, const Nest *nest) {
  int64_t operations = run->options.most_operations,
          children = operations / 3 * 2 / operations_per_child(nest);
  int64_t usual = clamp(worth, 1, MOST_EVALUATIONS);
  plan_budget(run, (int)clamp(children, 1, usual), false);
  run->most_analysis_effort = operations / 3 / OPERATIONS_PER_EFFORT;
  if (children < usual) run->extent = EXTENT_SHORTENED;
  if (children < LEAST_CHILDREN) run->extent = EXTENT_NONE;
  run->most_children = run->extent == EXTENT_NONE ? 0 : clamp(children, 0, run->most_children);
}

static void plan_breeding(SearchOptions *options) {
  bool is_gp = options->kind == SEARCH_GP || options->kind == SEARCH_NSGA;
  if (options->tournament <= 0) options->tournament = options->kind == SEARCH_NSGA ? 2 : 3;
  if (options->crossover_rate == 0) options->crossover_rate = is_gp ? 0.35 : 0.5;
  if (options->mutation_rate == 0) options->mutation_rate = 0.9;
  if (!options->elites) options->elites = is_gp ? options->population : (options->population + 3) / 4;
  if (options->elites < 0) options->elites = 0;
}

void run_plan(Run *run, Arena *arena, const Nest *original, const Fitness *fitness,
              const SearchOptions *given) {
  SearchOptions *options = &run->options;
  *options = *given;
  if (!options->operators) options->operators = bits_below(operator_count());
  if (options->jobs < 1) options->jobs = team_usable_cpus();
  if (options->keep < 1) options->keep = KEEP;
  if (options->max_length < 1) options->max_length = EXHAUSTIVE_LENGTH;
  if (options->kind == SEARCH_GE && !options->grammar)
    options->grammar = grammar_default(arena, options->operators);
  if (options->kind == SEARCH_GE) options->operators &= options->grammar->operators;
  run->seed = hash_text(hash_mix(0, options->seed), nest_region(original));
  int worth = plan_demes(run, arena, original);
  run->most_analysis_effort = INT64_MAX;
  if (is_rationed(options, fitness))
    plan_rationed_budget(run, worth, original);
  else
    plan_budget(run, worth, fitness->is_slow);
  plan_breeding(options);
  /* Measured times are too noisy to tell a part's share, and the other engines are kept plain. */
  if (options->kind != SEARCH_GP || fitness->is_slow) run->deme_count = 1;
}
