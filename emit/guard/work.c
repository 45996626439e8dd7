/* Tests that there is enough work for the fast path, and for threads. */
#include "emit/guard/extremes.h"

#include "loopir/analysis/body.h"
#include "loopir/tree.h"
#include "loopir/trips.h"

#include <isl/ilp.h>
#include <isl/val.h>
#include <math.h>

/* The original would take many minutes for each call. */
static const double absurd_instances = 1e12;
enum { LEAST_INNERMOST_TRIPS = 4 };

const Statement *busiest_statement(const Region *region) {
  double parameters[MAX_PARAMETERS] = {0}, most = 0;
  for (int p = 0; p < region->parameter_count; p++) parameters[p] = region->parameters[p].estimate;
  const Statement *busiest = NULL;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++) {
    Point trips = domain_trips(&s->domain, parameters);
    double instances = 1;
    for (int d = 0; d < s->domain.depth; d++) instances *= fmax(trips.at[d], 1.5);
    if (instances <= most) continue;
    most = instances;
    busiest = s;
  }
  return busiest;
}

static double greatest_on(isl_basic_set *points, int counter, int sign) {
  isl_aff *value = isl_aff_zero_on_domain_space(isl_basic_set_get_space(points));
  value = isl_aff_set_coefficient_si(value, isl_dim_in, counter, sign);
  isl_val *found = isl_basic_set_max_val(points, value);
  double greatest = isl_val_is_int(found) == isl_bool_true ? isl_val_get_d(found) : INFINITY;
  isl_val_free(found);
  isl_aff_free(value);
  return greatest;
}

/* An upper bound on instances_number, with the types that the parameters have in this build, and where
   `given` is at least zero. */
static double most_instances(const Builder *builder, const Statement *statement, Bits counters,
                             Linear given) {
  isl_basic_set *values = isl_basic_set_add_constraint(
      parameters_in_this_build(builder, false), isl_inequality_from_aff(linear_to_isl(builder, &given, 0)));
  isl_basic_set *points =
      isl_basic_set_intersect_params(domain_set(builder, &statement->domain), isl_basic_set_params(values));
  double most = 1;
  FOR_EACH_BIT (c, counters & bits_below(statement->domain.depth))
    most *= greatest_on(points, c, 1) + greatest_on(points, c, -1) + 1;
  isl_basic_set_free(points);
  return most;
}

/* The test that the statement has enough instances, or NULL if it always has. */
static const Node *enough_work(Builder *builder, const Statement *statement, WorkThreshold work) {
  double least = fmin(ceil(work.instances), NUMBER_REACH);
  Bits counters = work.counters & bits_below(statement->domain.depth);
  Number instances = instances_number(builder, statement, counters);
  if (instances.low >= least) return NULL;
  Linear count;
  if (least > INT32_MAX || bits_count(counters) != 1 ||
      !counter_range(builder, statement, bits_first(counters), &count) || !linear_parameters(&count))
    return number_comparison(builder, instances, OP_GE, least);
  count.constant -= (int64_t)least;
  return nonnegative_condition(builder, count);
}

static const Node *work_test(Builder *builder, const Statement *statement, WorkThreshold work) {
  const Node *test = work.instances > 1 ? enough_work(builder, statement, work) : NULL;
  if (!test) return NULL;
  bool is_users_choice = work.statement < 0;
  if (most_instances(builder, statement, work.counters, (Linear){0}) < work.instances)
    builder_fail(builder, REASON_NO_GAIN, builder->region->span, "its bounds allow too little work to gain");
  else if (work.instances > absurd_instances && !is_users_choice)
    builder_fail(builder, REASON_NO_GAIN, builder->region->span,
                 "it would gain only at sizes that no program has");
  return test;
}

static double estimated_value(const Region *region, const Linear *linear) {
  double value = (double)linear->constant;
  FOR_EACH_BIT (p, linear_parameters(linear))
    value += (double)linear->parameter[p] * region->parameters[p].estimate;
  return value;
}

/* The test that a counter takes at least `least` values. NULL if the model expects fewer anyway, or if the
   test of the work rules that out. */
static const Node *extent_test(Builder *builder, const Statement *statement, Bits counters, int least,
                               WorkThreshold work) {
  const Region *region = builder->region;
  if (least <= 1 ||
      (counters == (work.counters & bits_below(statement->domain.depth)) && work.instances >= least))
    return NULL;
  Linear spare;
  if (bits_count(counters) != 1 || !counter_range(builder, statement, bits_first(counters), &spare))
    return NULL;
  spare.constant -= least;
  if (!linear_parameters(&spare) || estimated_value(region, &spare) < 0) return NULL;
  Linear shortage = linear_add((Linear){.constant = -1}, -1, spare);
  if (is_known_nonnegative(builder, &spare) ||
      most_instances(builder, statement, work.counters, shortage) < work.instances)
    return NULL;
  return nonnegative_condition(builder, spare);
}

/* With less than one block of a jammed loop, only its remainder would run. And a loop that has become the
   innermost is entered far more often than before. */
static int least_extent(const Nest *nest, int statement, const Tree *loop) {
  if (loop->jam) return loop->jam;
  if (!tree_is_loop(loop) || loop->tile ||
      !tree_is_statement(loop->children[tree_child_with(loop, statement)]))
    return 0;
  int depth = nest_region(nest)->statements[statement].domain.depth;
  return affine_counters(tree_row(loop, statement)) != bit(depth) >> 1 ? LEAST_INNERMOST_TRIPS : 0;
}

static bool has_conjunct(const Node *test, const Node *part) {
  if (test && test->op == OP_LOGICAL_AND)
    return has_conjunct(test->kids[0], part) || has_conjunct(test->kids[1], part);
  return test && node_equal(test, part);
}

/* `test` and those of single extents. The nest's statement at `index` has the counters of `statement`. */
static const Node *with_extents(Builder *builder, const Node *test, const Statement *statement,
                                const Nest *nest, int index, WorkThreshold work) {
  for (const Tree *tree = nest->root; !tree_is_statement(tree);
       tree = tree->children[tree_child_with(tree, index)]) {
    int least = least_extent(nest, index, tree);
    const Node *own =
        least ? extent_test(builder, statement, affine_counters(tree_row(tree, index)), least, work) : NULL;
    if (own && !has_conjunct(test, own)) test = build_and(builder->arena, test, own);
  }
  return test;
}

static const Node *either(Builder *builder, const Node *a, const Node *b) {
  return a ? build_binary(builder->arena, OP_LOGICAL_OR, a, b) : b;
}

static const Node *any_version(Builder *builder, const Versions *versions) {
  const Node *test = NULL;
  for (int v = 0; v < versions->count; v++)
    test = either(builder, test,
                  builder_operand(builder, version_condition(builder->arena, &versions->items[v])));
  return test;
}

/* That a version runs, and has work enough. It starts no buffers, and so needs far less. */
static const Node *version_test(Builder *builder, const Statement *statement, const Versions *versions) {
  const LoopVersion *first = versions->items;
  WorkThreshold work = {.counters = bits_below(MAX_COUNTERS), first->least_work};
  const Node *test =
      build_and(builder->arena, any_version(builder, versions), enough_work(builder, statement, work));
  int heaviest = body_heaviest(first->nest->body, first->nest->root->statements);
  if (!first->below || nest_region(first->nest)->statements[heaviest].loop != statement->loop) return test;
  return with_extents(builder, test, statement, first->nest, heaviest, work);
}

static bool size_may_vary(const Statement *statement) {
  for (int c = 0; c < statement->domain.constraint_count; c++)
    if (affine_parameters(&statement->domain.constraints[c])) return true;
  return false;
}

static bool implies(WorkThreshold a, WorkThreshold b) {
  return a.statement == b.statement && a.counters == b.counters && a.instances >= b.instances;
}

static const Node *team_work_test(Builder *builder, Thresholds work) {
  if (work.team.instances <= 0 || implies(work.fast_path, work.team)) return NULL;
  const Statement *statement = &builder->region->statements[work.team.statement];
  if (!size_may_vary(statement)) return NULL;
  if (most_instances(builder, statement, work.team.counters, (Linear){0}) < work.team.instances)
    return build_int(builder->arena, 0);
  return enough_work(builder, statement, work.team);
}

void require_work(Builder *builder, const Statement *statement, Thresholds work) {
  if (!statement) return;
  builder->goal = "it does enough work";
  const Node *test = work_test(builder, statement, work.fast_path);
  if (work.jammed)
    test = with_extents(builder, test, statement, work.jammed, (int)(statement - builder->region->statements),
                        work.fast_path);
  const Node *team = work.needs_team ? team_work_test(builder, work) : NULL;
  if (team && team->kind != NODE_INTEGER && work.timing.variable)
    test = build_and(builder->arena, test,
                     either(builder, team, builder_call(builder, type_int(), HELPER_HAS_TRIALS, (Nodes){0})));
  if (test && work.versions.count)
    test = either(builder, test, version_test(builder, statement, &work.versions));
  if (test) builder_add_for_profit(builder, test);
}

const Node *team_condition(Builder *builder, const LoopNeeds *needs, Thresholds work) {
  const Node *test = team_work_test(builder, work);
  const Tree *dealer = work.team.instances > 0 ? needs->dealers[work.team.statement] : NULL;
  if (!dealer || tree_stride(dealer) == 1 || (test && test->kind == NODE_INTEGER)) return test;
  /* A single tile or block would keep only one thread busy. */
  const Statement *statement = &builder->region->statements[work.team.statement];
  const Node *several =
      extent_test(builder, statement, affine_counters(tree_row(dealer, work.team.statement)),
                  tree_stride(dealer) + 1, work.team);
  if (several && work.versions.count && work.versions.items[0].below)
    several = either(builder, several, any_version(builder, &work.versions));
  return build_and(builder->arena, test, several);
}
