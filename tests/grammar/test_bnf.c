#include "grammar/bnf.h"

#include "base/table.h"
#include "base/text.h"
#include "grammar/mapping.h"
#include "tests/support/unit.h"

#include <string.h>

static const Grammar *parsed(Arena *arena, const char *text) {
  Diagnostics diagnostics = {arena};
  const Grammar *grammar = grammar_parse(arena, "g.bnf", text, strlen(text), &diagnostics);
  if (diagnostics.list.count) fail_msg("%s", diagnostics.list.items[0].text);
  return grammar;
}

/* The program and how many codons it used, in a region with the loops L4 to L6. */
static const char *mapped(Arena *arena, const Grammar *grammar, const int *codons, int count) {
  Program program;
  int used = 0;
  if (!grammar_map(arena, grammar, (LoopNumbers){(const int[]){4, 5, 6}, 3}, (Codons){codons, count},
                   &program, &used))
    return "invalid";
  return arena_format(arena, "%s/%d", program_print(arena, program), used);
}

#define MAPPED(grammar, ...)                                                                                 \
  mapped(*state, grammar, (const int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})))

static Bits operator_bit(const char *name) { return bit(operator_find(name, strlen(name))); }

static void codons_choose_leftmost_and_wrap(void **state) {
  const Grammar *grammar = parsed(*state, "# a comment\r\n"
                                          "<p> ::= L<n> <steps>\r\n"
                                          "<n> ::= GE_RANGE:loops\r\n"
                                          "<steps> ::= <step>  # the last\r\n"
                                          "   | <step> <steps>\r\n"
                                          "<step> ::= Fusion | \"Tile(\"<size>')' | Up\r\n"
                                          "<size> ::= 8 | 1<digit>\r\n"
                                          "<digit> ::= GE_RANGE:10");
  assert_string_equal(MAPPED(grammar, 7, 2, 3, 99), "L5 Fusion/3");
  assert_string_equal(MAPPED(grammar, 2, 1, 2, 0, 1, 1, 16), "L6 Up Tile(16)/7");
  assert_string_equal(MAPPED(grammar, 2, 4), "L6 Up/2");
  assert_string_equal(MAPPED(grammar, 3), "invalid");
  assert_int_equal(grammar->operators, operator_bit("Fusion") | operator_bit("Tile") | operator_bit("Up"));
  assert_int_equal(grammar->rules[0].least_depth, 3);
  assert_false(grammar->rules[2].productions[0].is_recursive);
  assert_true(grammar->rules[2].productions[1].is_recursive);
}

static void spare_bars_add_no_production(void **state) {
  const Grammar *grammar = parsed(*state, "<p> ::= | L4 <s> || L5 | # last\n<s> ::= Up | \"\" |");
  assert_int_equal(grammar->rules[0].production_count, 2);
  assert_int_equal(grammar->rules[1].production_count, 2);
  assert_string_equal(MAPPED(grammar, 2, 0), "L4 Up/2");
  assert_string_equal(MAPPED(grammar, 2, 1), "L4/2");
}

static void a_derivation_has_a_depth_limit(void **state) {
  const Grammar *grammar = parsed(*state, "<p> ::= L4 | <p> Up");
  int codons[MAX_DERIVATION_DEPTH + 1] = {0};
  for (int i = 0; i < MAX_DERIVATION_DEPTH - 1; i++) codons[i] = 1;
  assert_string_not_equal(mapped(*state, grammar, codons, COUNT_OF(codons)), "invalid");
  codons[MAX_DERIVATION_DEPTH - 1] = 1;
  assert_string_equal(mapped(*state, grammar, codons, COUNT_OF(codons)), "invalid");
}

static void the_default_grammar_names_just_the_allowed_operators(void **state) {
  Bits all = bits_below(operator_count());
  Bits moves = operator_bit("Up") | operator_bit("Down") | operator_bit("Pre") | operator_bit("Post");
  assert_int_equal(parsed(*state, grammar_default_text(*state, all))->operators, all);
  assert_int_equal(parsed(*state, grammar_default_text(*state, moves))->operators, moves);
  assert_int_equal(grammar_default(*state, operator_bit("Jam"))->operators, moves | operator_bit("Jam"));
}

static void errors_name_their_line(void **state) {
  static const char *const CASES[][2] = {
      {"", "1:1 bad-grammar expected a rule"},
      {"<p> = L1", "1:1 bad-grammar expected a rule"},
      {"<p> ::= L1 <step>\n<steps> ::= Up",
       "1:12 undefined-symbol <step> is not defined; did you mean <steps>?"},
      {"<p> ::= L1 <s>\n<s> ::= Up\n | Tiel",
       "3:4 unknown-step in 'L1 Tiel': unknown step 'Tiel'; did you mean 'Tile'?"},
      {"<p> ::= L1 Tile(<n>)\n<n> ::= 8 | 0", "2:13 bad-argument in 'L1 Tile(0)': Tile takes numbers from 2"},
      {"<p> ::= L1 <a>\n<a> ::= Up <b>\n<b> ::= Down <b>", "3:1 endless-rule <b> never ends"},
      {"<p> ::= |\n<q> ::= Up", "1:8 bad-grammar a production is missing"},
      {"<p> ::= L1\n<p> ::= L2", "2:1 bad-grammar <p> is already defined on line 1"},
      {"<p> ::= L1 <a b>", "1:12 bad-grammar expected a name"},
      {"<p> ::= \"L1", "1:9 bad-grammar this quote is never closed"},
      {"<p> ::= L<n>\n<n> ::= GE_RANGE:many", "2:9 bad-grammar GE_RANGE: takes 'loops' or a number"},
      {"<p> ::= L1\n\x01", "2:1 bad-grammar a grammar is text"},
      {"<p> ::= L1\n<q> ::= Up", "2:1 unused-rule <q> cannot be reached"},
  };
  Arena *arena = *state;
  for (int i = 0; i < COUNT_OF(CASES); i++) {
    Diagnostics diagnostics = {arena};
    const Grammar *grammar = grammar_parse(arena, "g.bnf", CASES[i][0], strlen(CASES[i][0]), &diagnostics);
    assert_int_equal(diagnostics.list.count, 1);
    assert_int_equal(!grammar, diagnostics.error_count);
    const Diagnostic *fault = diagnostics.list.items;
    const char *message = arena_format(arena, "%d:%d %s %s", fault->position.line, fault->position.column,
                                       fault->name, fault->text);
    assert_string_equal(arena_format(arena, "%.*s", (int)strlen(CASES[i][1]), message), CASES[i][1]);
  }
}

static void a_grammar_that_doubles_at_each_level_is_refused(void **state) {
  Text text = text_new(*state);
  for (int i = 0; i < 40; i++) text_format(&text, "<r%d> ::= <r%d> <r%d>\n", i, i + 1, i + 1);
  text_add(&text, "<r40> ::= L1");
  Diagnostics diagnostics = {*state};
  assert_null(grammar_parse(*state, "g.bnf", text.bytes, text.length, &diagnostics));
  assert_non_null(strstr(diagnostics.list.items[0].text, "<r0> needs more than"));
}

static void any_text_gives_a_grammar_or_one_error(void **state) {
  static const char *const PIECES[] = {"<a>", "<b>", "\n<b> ::= ", " L1 ", " Up ",           "|",
                                       "|",   "\"",  "#",          "<",    "GE_RANGE:loops", "\"\""};
  Arena *arena = *state;
  int accepted = 0;
  for (uint64_t trial = 0; trial < 20000; trial++) {
    arena_reset(arena);
    Text text = text_new(arena);
    text_add(&text, "<a> ::= ");
    for (uint64_t i = 0; i <= trial % 9; i++) text_add(&text, PIECES[hash_mix(trial, i) % COUNT_OF(PIECES)]);
    Diagnostics diagnostics = {arena};
    const Grammar *grammar = grammar_parse(arena, "g.bnf", text.bytes, text.length, &diagnostics);
    assert_int_equal(diagnostics.error_count, !grammar);
    accepted += grammar != NULL;
  }
  assert_true(accepted > 500);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(codons_choose_leftmost_and_wrap),
                                     ARENA_TEST(spare_bars_add_no_production),
                                     ARENA_TEST(a_derivation_has_a_depth_limit),
                                     ARENA_TEST(the_default_grammar_names_just_the_allowed_operators),
                                     ARENA_TEST(errors_name_their_line),
                                     ARENA_TEST(a_grammar_that_doubles_at_each_level_is_refused),
                                     ARENA_TEST(any_text_gives_a_grammar_or_one_error)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
