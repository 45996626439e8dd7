#include "base/source.h"
#include "base/table.h"
#include "base/text.h"
#include "tests/support/unit.h"

#include <string.h>

static void list_keeps_its_items_as_it_grows(void **state) {
  LIST(int) list = {0};
  for (int i = 0; i < 100000; i++) PUSH(*state, list, 3 * i);
  assert_int_equal(list.count, 100000);
  for (int i = 0; i < list.count; i++) assert_int_equal(list.items[i], 3 * i);
}

static void table_finds_what_was_put_last(void **state) {
  Table table = {0};
  for (uint64_t key = 0; key < 1000; key++) table_put(*state, &table, key, "old");
  table_put(*state, &table, 0, "new");
  assert_string_equal(table_get(&table, 0), "new");
  assert_string_equal(table_get(&table, 999), "old");
  assert_null(table_get(&table, 1000));
  assert_int_equal(table.count, 1000);
}

static void text_formats_past_its_capacity(void **state) {
  Text text = text_new(*state);
  text_format(&text, "%040d", 7);
  text_add(&text, "!");
  assert_int_equal(text.length, 41);
  assert_string_equal(text.bytes + 38, "07!");
}

static void every_kind_of_line_end_counts_once(void **state) {
  const Source *source = source_new(*state, "a.c", "a\r\nb\rc\nde", 9);
  assert_string_equal(source->newline, "\r\n");
  assert_int_equal(source_position(source, 8).line, 4);
  assert_int_equal(source_position(source, 8).column, 2);
  assert_string_equal(source_text(*state, source, source_line(source, 1)), "a");
}

static void only_invalid_utf8_is_replaced(void **state) {
  const char *valid = "a\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80";
  assert_string_equal(text_valid_utf8(*state, valid), valid);
  /* Overlong, a surrogate, too large, and cut short: every byte gives one replacement of three bytes. */
  const char *invalid[] = {"\xc0\xaf", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"};
  for (int k = 0; k < COUNT_OF(invalid); k++)
    assert_int_equal(strlen(text_valid_utf8(*state, invalid[k])), 3 * strlen(invalid[k]));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(list_keeps_its_items_as_it_grows), ARENA_TEST(table_finds_what_was_put_last),
      ARENA_TEST(text_formats_past_its_capacity), ARENA_TEST(every_kind_of_line_end_counts_once),
      ARENA_TEST(only_invalid_utf8_is_replaced)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
