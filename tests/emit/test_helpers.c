/* The run-time's functions, called directly. test_runtime.py has what takes a process of its own. */
#include "emit/runtime/loopgp_runtime.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static void blocks_are_aligned_and_chained(void **state) {
  (void)state;
  void *chain = loopgp_allocate(-5);
  for (int bytes = 0; bytes < 200; bytes += 7) {
    chain = loopgp_allocate_more(chain, bytes);
    assert_non_null(chain);
    assert_int_equal((uintptr_t)chain % 64, 0);
    memset(chain, 0xff, (size_t)bytes);
  }
  errno = EDOM;
  /* The sanitized build would report a leak if this did not free the chain. */
  chain = loopgp_allocate_more(chain, 1e18);
  assert_null(chain);
  assert_null(loopgp_allocate_more(chain, 8));
  loopgp_release(chain);
  assert_int_equal(errno, EDOM);
}

static void ranges_stop_at_the_ends_of_memory(void **state) {
  (void)state;
  char a[16];
  assert_true(loopgp_disjoint(a, 0, 8, a + 8, 0, 8));
  assert_true(loopgp_disjoint(a + 8, 0, 8, a, -8, 8));
  assert_false(loopgp_disjoint(a, 0, 9, a + 8, 0, 8));
  assert_false(loopgp_disjoint(a, 0, 8, a + 8, -1, 8));
  assert_false(loopgp_disjoint(a, 0, 1e30, a + 8, 0, 8));
  assert_false(loopgp_disjoint(a, 0, 8, a + 8, -1e30, 8));
}

static void areas_are_sorted_and_told_apart(void **state) {
  (void)state;
  enum { COUNT = 50 };
  char bytes[8 * COUNT + 8];
  for (int longer = -1; longer < COUNT - 1; longer++) {
    loopgp_area areas[2 * COUNT];
    for (int k = 0; k < COUNT; k++) {
      int place = k * 23 % COUNT;
      loopgp_note_area(areas + k, bytes + 8 * place, 0, place == longer ? 9 : 8);
    }
    assert_false(loopgp_are_apart(areas, areas + COUNT, 0));
    assert_int_equal(loopgp_are_apart(areas, areas + COUNT, 1), longer < 0);
  }
}

static void a_read_must_lie_in_a_gap(void **state) {
  (void)state;
  enum { COUNT = 6, STEP = 5, WIDTH = 2 };
  char bytes[STEP * (COUNT + 2)];
  loopgp_area areas[2 * COUNT];
  for (int k = 0; k < COUNT; k++) loopgp_note_area(areas + k, bytes + STEP * (k + 1), 0, WIDTH);
  assert_true(loopgp_are_apart(areas, areas + COUNT, 0));
  for (int hint = 0; hint <= COUNT; hint++)
    for (int from = 0; from < (int)sizeof bytes; from++)
      for (int to = from + 1; to <= (int)sizeof bytes; to++) {
        int is_clear = 1;
        for (int b = from; b < to; b++) is_clear &= b < STEP || b >= STEP * (COUNT + 1) || b % STEP >= WIDTH;
        loopgp_area *nearby = areas + hint;
        assert_int_equal(loopgp_misses(areas, areas + COUNT, &nearby, bytes, from, to), is_clear);
      }
}

static void quotients_round_down(void **state) {
  (void)state;
  assert_true(loopgp_quotient(-7, 2) == -4 && loopgp_quotient(7, 2) == 3 && loopgp_quotient(-8, 2) == -4);
  assert_true(loopgp_floor_divide(-7, 2) == -4 && loopgp_floor_divide(7, 2) == 3);
}

static void a_team_stays_within_its_bound(void **state) {
  (void)state;
  int numbers = 0;
  assert_int_equal(loopgp_threads(0, 0), 1);
  const int threads = loopgp_threads(1, 0);
#pragma omp parallel num_threads(threads) reduction(+ : numbers)
  numbers += loopgp_thread();
  loopgp_join(threads);
  assert_in_range(threads, 1, loopgp_most_threads());
  assert_int_equal(numbers, threads * (threads - 1) / 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_are_aligned_and_chained),
                                     cmocka_unit_test(ranges_stop_at_the_ends_of_memory),
                                     cmocka_unit_test(areas_are_sorted_and_told_apart),
                                     cmocka_unit_test(a_read_must_lie_in_a_gap),
                                     cmocka_unit_test(quotients_round_down),
                                     cmocka_unit_test(a_team_stays_within_its_bound)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
