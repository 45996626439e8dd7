#include "grammar/program.h"

#include "base/table.h"
#include "base/text.h"
#include "tests/support/unit.h"

#include <string.h>

static const char *reprinted(Arena *arena, const char *text) {
  Diagnostics diagnostics = {arena};
  Program program;
  assert_true(program_parse(arena, text, &program, &diagnostics));
  assert_int_equal(diagnostics.list.count, 0);
  return program_print(arena, program);
}

static void both_spellings_print_as_the_flat_one(void **state) {
  static const char *const CASES[][2] = {
      {"", ""},
      {" \t\r\n", ""},
      {"L2 Up Pre Distribute", "L2 Up Pre Distribute"},
      {"Distribute(Pre(Up(L2)))", "L2 Up Pre Distribute"},
      {"Tile(Down(L1), 32, 64)", "L1 Down Tile(32,64)"},
      {"Tile( 32 , 64 , Down(L1) )", "L1 Down Tile(32,64)"},
      {"Fusion(L1 Distribute(2))\nL12 Jam()", "L1 Distribute(2) Fusion L12 Jam"},
      {"Interchange(L3(Fusion(L1)))", "L1 Fusion L3 Interchange"},
  };
  for (int i = 0; i < COUNT_OF(CASES); i++) assert_string_equal(reprinted(*state, CASES[i][0]), CASES[i][1]);
}

static void errors_name_their_place_and_cause(void **state) {
  static const char *const CASES[][2] = {
      {"L1 Distrbute", "1:4 unknown-step unknown step 'Distrbute'; did you mean 'Distribute'?"},
      {"L1\n  tile", "2:3 unknown-step unknown step 'tile'; did you mean 'Tile'?"},
      {"L1 Fuse", "1:4 unknown-step unknown step 'Fuse'; did you mean 'Fusion'?"},
      {"l2", "1:1 unknown-step unknown step 'l2'; did you mean 'L2'?"},
      {"L1 Vectorize", "1:4 unknown-step unknown step 'Vectorize'; --help lists the steps"},
      {"L0", "1:1 bad-argument there is no loop L0; loops count from L1"},
      {"L1 Tile(8,0)", "1:11 bad-argument Tile takes numbers from 2 to 65536, not 0"},
      {"L1 Tile(-8)", "1:9 bad-argument Tile takes numbers from 2 to 65536, not -8"},
      {"L1 Tile(4294967304)", "1:9 bad-argument Tile takes numbers from 2 to 65536, not 4294967304"},
      {"L1 Tile(8,8,8,8,8)", "1:17 bad-argument Tile takes at most 4 numbers"},
      {"L1 Fusion(2)", "1:11 bad-argument Fusion takes no number"},
      {"L1 Tile(8", "1:8 bad-program this '(' is never closed"},
      {"L1 Tile(8 8)", "1:11 bad-program expected ',' or ')', but found '8'"},
      {"L1 Tile(8,)", "1:11 bad-program expected a number or a step, but found ')'"},
      {"Fusion(L1,L2)", "1:11 bad-program a step takes one inner program; separate its steps by spaces"},
      {"L1)", "1:3 bad-program expected a step such as L1 or Tile(32,32), but found ')'"},
      {"L1 \xff", "1:4 bad-program expected a step such as L1 or Tile(32,32), but found the byte 0xff"},
  };
  Arena *arena = *state;
  for (int i = 0; i < COUNT_OF(CASES); i++) {
    Diagnostics diagnostics = {arena};
    assert_false(program_parse(arena, CASES[i][0], &(Program){0}, &diagnostics));
    assert_int_equal(diagnostics.error_count, 1);
    const Diagnostic *error = diagnostics.list.items;
    assert_string_equal(arena_format(arena, "%d:%d %s %s", error->position.line, error->position.column,
                                     error->name, error->text),
                        CASES[i][1]);
  }
}

static void deep_nesting_needs_no_stack(void **state) {
  enum { DEPTH = 300000 };
  Text text = text_new(*state);
  for (int i = 0; i < DEPTH; i++) text_add(&text, "Up(");
  text_add(&text, "L1");
  for (int i = 0; i < DEPTH; i++) text_add_char(&text, ')');
  Program program;
  assert_true(program_parse(*state, text.bytes, &program, &(Diagnostics){*state}));
  assert_int_equal(program.count, DEPTH + 1);
  assert_true(step_is_anchor(program.steps[0]));
}

static void any_text_gives_one_error_or_a_program_that_reads_back(void **state) {
  static const char *const PIECES[] = {"L1", "L", "Tile", "Jam", "Up", "(", "(",  ")",
                                       ")",  ",", " ",    " ",   "8",  "-", "\n", "\x80"};
  Arena *arena = *state;
  int accepted = 0;
  for (uint64_t trial = 0; trial < 20000; trial++) {
    arena_reset(arena);
    Text text = text_new(arena);
    for (uint64_t i = 0; i <= trial % 9; i++) text_add(&text, PIECES[hash_mix(trial, i) % COUNT_OF(PIECES)]);
    Diagnostics diagnostics = {arena};
    Program program;
    bool is_read = program_parse(arena, text.bytes, &program, &diagnostics);
    assert_int_equal(diagnostics.error_count, !is_read);
    if (is_read)
      assert_string_equal(reprinted(arena, program_print(arena, program)), program_print(arena, program));
    accepted += is_read;
  }
  assert_true(accepted > 500);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(both_spellings_print_as_the_flat_one),
                                     ARENA_TEST(errors_name_their_place_and_cause),
                                     ARENA_TEST(deep_nesting_needs_no_stack),
                                     ARENA_TEST(any_text_gives_one_error_or_a_program_that_reads_back)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
