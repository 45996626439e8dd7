/* cmocka, and an arena for each test. */
#ifndef LOOPGP_TESTS_SUPPORT_UNIT_H
#define LOOPGP_TESTS_SUPPORT_UNIT_H

#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

int arena_setup(void **state);
int arena_teardown(void **state);

/* A test whose `*state` is a fresh Arena. */
#define ARENA_TEST(function) cmocka_unit_test_setup_teardown(function, arena_setup, arena_teardown)

#endif
