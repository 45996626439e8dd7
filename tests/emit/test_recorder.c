/* The recorder of --profile-generate, called directly. tests/driver/test_profile.py has whole programs. */
#include "emit/runtime/loopgp_profile.h"

#include "tests/support/unit.h"

static void add(const loopgp_recording *recording, loopgp_count rows, loopgp_count columns,
                loopgp_count time) {
  loopgp_profile_add(&(loopgp_visit){recording, .size_count_ = 2, .sizes_ = {rows, columns}}, time);
}

static void a_shape_keeps_the_sizes_of_its_longest_call(void **state) {
  loopgp_shape *shapes = NEW_ARRAY(*state, loopgp_shape, LOOPGP_PROFILE_SHAPES);
  loopgp_recording recording = {.shapes_ = shapes};
  add(&recording, 600, 2, 10);
  add(&recording, 2, 600, 5);
  add(&recording, 1000, 3, 30);
  add(&recording, 700, 2, 20);
  assert_int_equal(shapes[0].calls_, 3);
  assert_int_equal(shapes[0].nanoseconds_, 60);
  assert_int_equal(shapes[0].sizes_[0], 1000);
  assert_int_equal(shapes[1].calls_, 1);
  assert_int_equal(shapes[1].sizes_[1], 600);
}

static void no_call_is_lost_among_too_many_shapes(void **state) {
  loopgp_shape *shapes = NEW_ARRAY(*state, loopgp_shape, LOOPGP_PROFILE_SHAPES);
  loopgp_recording recording = {.shapes_ = shapes};
  for (int k = 0; k < 400; k++) add(&recording, 1 << k / 20, (1 << k % 20) - 2, 1);
  loopgp_count calls = 0;
  for (int s = 0; s < LOOPGP_PROFILE_SHAPES; s++) calls += shapes[s].calls_;
  assert_int_equal(calls, 400);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(a_shape_keeps_the_sizes_of_its_longest_call),
                                     ARENA_TEST(no_call_is_lost_among_too_many_shapes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
