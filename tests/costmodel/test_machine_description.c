#include "costmodel/machine_host.h"
#include "tests/support/unit.h"

#include <math.h>
#include <sched.h>
#include <string.h>

static Machine load(Arena *arena, const char *target) {
  Diagnostics diagnostics = {arena};
  Machine machine;
  assert_true(machine_load(arena, target, &machine, &diagnostics));
  return machine;
}

static void assert_survives_printing(Arena *arena, Machine machine) {
  Diagnostics diagnostics = {arena};
  const char *json = machine_print(arena, &machine);
  Machine read;
  assert_true(machine_parse(arena, "m.json", json, strlen(json), &read, &diagnostics));
  assert_string_equal(machine_print(arena, &read), json);
}

static void every_description_survives_printing(void **state) {
  for (int i = 0; machine_shipped_name(i); i++) {
    assert_string_equal(load(*state, machine_shipped_name(i)).name, machine_shipped_name(i));
    assert_survives_printing(*state, load(*state, machine_shipped_name(i)));
  }
  assert_survives_printing(*state, machine_host());
}

static void a_file_gives_its_fields(void **state) {
  Machine machine = load(*state, "costmodel/machines/arm.json");
  assert_int_equal(machine.vector_bytes, 16);
  assert_int_equal(machine.caches[1].bytes, 1 << 20);
  assert_true(machine.caches[2].is_shared && !machine.caches[1].is_shared);
  assert_true(machine.gigahertz == 2.6);
}

static void each_fault_is_named(void **state) {
  static const char *const cases[][3] = {
      {"\"format\": 1", "\"format\": 2", "\"format\" must be 1"},
      {"\"cores\": 8", "\"cores\": 0", "\"cores\" must be a whole number from 1 to 65536"},
      {"\"cores\": 8", "\"cores\": 2.5", "\"cores\" must be a whole number"},
      {"\"cores\": 8", "\"cores\": \"8\"", "\"cores\" must be a whole number"},
      {"\"cores\": 8,", "", "\"cores\" is missing"},
      {"\"cores\": 8", "\"cores\": 8, \"cores\": 8", "duplicate"},
      {"\"cores\": 8", "\"cores\": 8,,", "must be JSON"},
      {"\"ways\"", "\"way\"", "\"l1.way\" is not a field"},
      {"\"vector_bytes\": 32", "\"vector_bytes\": 24", "power of two"},
      {"\"shared\": false", "\"shared\": 0", "\"l1.shared\" must be true or false"},
      {"\"bytes\": 524288", "\"bytes\": 2048", "\"l2.bytes\" must be at least"},
      {"\"avx2\"", "\"*/\"", "\"name\" must be"},
  };
  Machine machine = load(*state, "avx2");
  const char *good = machine_print(*state, &machine);
  for (int i = 0; i < COUNT_OF(cases); i++) {
    const char *at = strstr(good, cases[i][0]);
    assert_non_null(at);
    const char *json =
        arena_format(*state, "%.*s%s%s", (int)(at - good), good, cases[i][1], at + strlen(cases[i][0]));
    Diagnostics diagnostics = {*state};
    assert_false(machine_parse(*state, "m.json", json, strlen(json), &machine, &diagnostics));
    assert_non_null(strstr(diagnostics.list.items[0].text, cases[i][2]));
    assert_int_equal(machine.cores, 8);
  }
}

static void an_unreadable_target_lists_the_names(void **state) {
  static const char *const targets[] = {"avx3", "costmodel", "/dev/zero"};
  for (int i = 0; i < COUNT_OF(targets); i++) {
    Diagnostics diagnostics = {*state};
    Machine machine;
    assert_false(machine_load(*state, targets[i], &machine, &diagnostics));
    assert_non_null(strstr(diagnostics.list.items[0].text, "host, avx2, avx512, arm, server64"));
  }
}

static void figures_are_set_by_name_within_their_range(void **state) {
  Machine machine = load(*state, "avx2");
  assert_true(machine_set_figure(&machine, "l2.latency_cycles", 0.5));
  assert_true(machine.caches[1].latency_cycles == 1);
  assert_false(machine_set_figure(&machine, "cores", 3));
  assert_false(machine_set_figure(&machine, "gigahertz", NAN));
}

static void topology_counts_cores_and_repeats_a_missing_level(void **state) {
  Machine machine = load(*state, "avx2");
  machine_read_topology(&machine, "tests/costmodel/topology", (const int[]){0, 1, 2}, 3);
  assert_int_equal(machine.cores, 2);
  assert_int_equal(machine.line_bytes, 128);
  assert_int_equal(machine.caches[0].bytes, 48 << 10);
  assert_false(machine.caches[0].is_shared);
  assert_true(machine.caches[1].is_shared);
  assert_int_equal(machine.caches[2].bytes, 4 << 20);
}

static void the_host_has_only_the_cores_that_it_may_use(void **state) {
  (void)state;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
  assert_int_equal(machine_host().cores, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(every_description_survives_printing),
                                     ARENA_TEST(a_file_gives_its_fields),
                                     ARENA_TEST(each_fault_is_named),
                                     ARENA_TEST(an_unreadable_target_lists_the_names),
                                     ARENA_TEST(figures_are_set_by_name_within_their_range),
                                     ARENA_TEST(topology_counts_cores_and_repeats_a_missing_level),
                                     ARENA_TEST(the_host_has_only_the_cores_that_it_may_use)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
