#include "gp/pareto.h"
#include "tests/support/unit.h"

#include <math.h>

static void points_stand_in_fronts_with_their_room(void **state) {
  const ParetoPoint points[] = {{{5, 5}}, {{1, 9}}, {{9, 1}},  {{2, 7}},
                                {{6, 6}}, {{5, 5}}, {{9, 10}}, {{INFINITY, INFINITY}}};
  const int fronts[] = {0, 0, 0, 0, 2, 1, 3, 4};
  const Standing *standings = pareto_standings(*state, points, COUNT_OF(points));
  for (int k = 0; k < COUNT_OF(points); k++) assert_int_equal(standings[k].front, fronts[k]);
  assert_true(isinf(standings[1].crowding) && isinf(standings[2].crowding));
  assert_true(standings[0].crowding == (7 + 6) / 8.0 && standings[3].crowding == (4 + 4) / 8.0);
}

static void the_front_has_the_shortest_of_equals_and_nothing_unusable(void **state) {
  ScoredProgram all[] = {{.program.count = 3, .point = {{4, 1}}},
                         {.program.count = 2, .point = {{4, 1}}},
                         {.cost = INFINITY, .point = {{0, 0}}},
                         {.point = {{4, 2}}},
                         {.point = {{3, 8}}}};
  Indices front = pareto_front(*state, (ScoredPrograms){all, COUNT_OF(all)});
  assert_int_equal(front.count, 2);
  assert_int_equal(front.items[0], 4);
  assert_int_equal(front.items[1], 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(points_stand_in_fronts_with_their_room),
                                     ARENA_TEST(the_front_has_the_shortest_of_equals_and_nothing_unusable)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
