#include "gp/permutation.h"
#include "tests/support/unit.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { LENGTH = 12 };
static const int BACKWARD[LENGTH] = {11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
static const int *const STARTS[] = {BACKWARD};

static double displacement(void *calls, const int *order) {
  ++*(atomic_int *)calls;
  int sum = 0;
  for (int i = 0; i < LENGTH; i++) sum += abs(order[i] - i);
  return sum;
}

static double last_is_first(void *calls, const int *order) {
  ++*(atomic_int *)calls;
  return order[0] == 2 ? 1 : 2;
}

static void crossover_keeps_a_prefix_and_the_order_of_the_rest(void **state) {
  (void)state;
  int child[5];
  permutation_cross(child, (int[]){3, 0, 4, 1, 2}, (int[]){2, 3, 1, 0, 4}, 5, 2);
  assert_memory_equal(child, ((int[]){3, 0, 2, 1, 4}), sizeof child);
}

static void evolution_beats_random_search_on_any_number_of_jobs(void **state) {
  for (uint64_t seed = 1; seed <= 5; seed++) {
    atomic_int calls = 0;
    Permuting problem = {LENGTH, STARTS, 1, displacement, &calls};
    SearchOptions options = {.seed = seed, .evaluations = 300, .jobs = 1};
    Permuted evolved = permutation_evolve(*state, &problem, &options);
    Permuted sampled = permutation_sample(*state, &problem, &options);
    assert_int_equal(calls, 600);
    assert_true(evolved.cost < sampled.cost);
    options.jobs = 3;
    assert_memory_equal(permutation_evolve(*state, &problem, &options).order, evolved.order, sizeof BACKWARD);
  }
}

static void few_orders_are_each_scored_once(void **state) {
  atomic_int calls = 0;
  const int *start = (int[]){0, 1, 2};
  Permuting problem = {3, &start, 1, last_is_first, &calls};
  Permuted found = permutation_evolve(*state, &problem, &(SearchOptions){.seed = 1, .jobs = 1});
  assert_int_equal(calls, 6);
  assert_int_equal(found.order[0], 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(crossover_keeps_a_prefix_and_the_order_of_the_rest),
                                     ARENA_TEST(evolution_beats_random_search_on_any_number_of_jobs),
                                     ARENA_TEST(few_orders_are_each_scored_once)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
