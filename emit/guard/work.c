/* Tests that there is enough work for the fast path, and for threads. */
#include "emit/guard/extremes.h"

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

/* The test that the loop's counter takes at least `least` values. NULL if the model expects fewer anyway, or
   if the test of the work rules that out. */
static const Node *extent_test(Builder *builder, const Statement *statement, const Tree *loop, int least,
                               WorkThreshold work, Bits versioned) {
  const Region *region = builder->region;
  Bits counters = least > 1 ? affine_counters(tree_row(loop, (int)(statement - region->statements))) : 0;
  if (counters == (work.counters & bits_below(statement->domain.depth)) && work.instances >= least)
    return NULL;
  Linear spare;
  if (bits_count(counters) != 1 || !counter_range(builder, statement, bits_first(counters), &spare))
    return NULL;
  spare.constant -= least;
  if (!(linear_parameters(&spare) & ~versioned) || estimated_value(region, &spare) < 0) return NULL;
  Linear shortage = linear_add((Linear){.constant = -1}, -1, spare);
  if (is_known_nonnegative(builder, &spare) ||
      most_instances(builder, statement, work.counters, shortage) < work.instances)
    return NULL;
  return nonnegative_condition(builder, spare);
}

/* With less than one block of a jammed loop, only its remainder would run. And a loop that has become the
   innermost is entered far more often than before. */
static int least_extent(const Builder *builder, const Statement *statement, const Tree *loop) {
  int index = (int)(statement - builder->region->statements);
  if (loop->jam) return loop->jam;
  if (!tree_is_loop(loop) || loop->tile || !tree_is_statement(loop->children[tree_child_with(loop, index)]))
    return 0;
  bool has_moved_in = affine_counters(tree_row(loop, index)) != bit(statement->domain.depth) >> 1;
  return has_moved_in ? LEAST_INNERMOST_TRIPS : 0;
}

void require_work(Builder *builder, const Statement *statement, Thresholds work) {
  if (!statement) return;
  builder->goal = "it does enough work";
  const Node *test = work_test(builder, statement, work.fast_path);
  int index = (int)(statement - builder->region->statements);
  for (const Tree *tree = work.jammed ? work.jammed->root : NULL; tree && !tree_is_statement(tree);
       tree = tree->children[tree_child_with(tree, index)])
    test = build_and(builder->arena, test,
                     extent_test(builder, statement, tree, least_extent(builder, statement, tree),
                                 work.fast_path, work.versioned));
  if (test) builder_add_for_profit(builder, test);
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

const Node *team_condition(Builder *builder, const LoopNeeds *needs, Thresholds work) {
  const Node *test = team_work_test(builder, work);
  const Tree *dealer = work.team.instances > 0 ? needs->dealers[work.team.statement] : NULL;
  if (!dealer || tree_stride(dealer) == 1 || (test && test->kind == NODE_INTEGER)) return test;
  /* A single tile or block would keep only one thread busy. */
  const Statement *statement = &builder->region->statements[work.team.statement];
  return build_and(
      builder->arena, test,
      extent_test(builder, statement, dealer, tree_stride(dealer) + 1, work.team, work.versioned));
}
