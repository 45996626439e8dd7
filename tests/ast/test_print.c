#include "ast/node.h"
#include "ast/print.h"
#include "tests/support/parse.h"
#include "tests/support/unit.h"

static const Unit *with_body(Arena *arena, const char *before, const char *body) {
  return parse_text(arena, arena_format(arena, "%s\nvoid f(int i, int k, int *v) {\n  %s\n}", before, body));
}

static const Node *parameter(Arena *arena, const Unit *unit, int index) {
  return node_var(arena, function_named(unit, "f")->parameters[index]);
}

static const Node *first_statement(const Unit *unit) { return function_named(unit, "f")->body->kids[0]; }

/* The first statement with `k - 1` for `i`. */
static const char *shifted(Arena *arena, const char *before, const char *body) {
  const Unit *unit = with_body(arena, before, body);
  const Node *i = parameter(arena, unit, 0);
  const Node *value =
      node_binary(arena, OP_SUB, i->type, parameter(arena, unit, 1), node_integer(arena, i->type, 1));
  const char *text = node_print(arena, unit, node_substitute(arena, first_statement(unit), i->var, value));
  return text ? text : "unprintable";
}

static void changes_are_spliced_into_the_text(void **state) {
  assert_string_equal(shifted(*state, "#define N 4", "v[i]=i*N /* why */ +i;"),
                      "v[k - 1]=(k - 1)*N /* why */ +(k - 1);");
  assert_string_equal(shifted(*state, "", "i[v] = 0;"), "(k - 1)[v] = 0;");
  assert_string_equal(shifted(*state, "", "if (i)\r\n    v[0] = \\\r\n1;"), "if (k - 1)\n  v[0] = 1;");
}

static void macro_arguments_change_only_as_a_whole(void **state) {
  assert_string_equal(shifted(*state, "#define TWO(x) v[x] * x", "k = TWO(i);"), "k = TWO((k - 1));");
  assert_string_equal(shifted(*state, "#define NAMED(x) x + *#x", "k = NAMED(i);"), "k = k - 1 + *\"i\";");
  assert_string_equal(shifted(*state, "int i2;\n#define BOTH(x) x + x##2", "k = BOTH(i);"),
                      "k = k - 1 + i2;");
  assert_string_equal(shifted(*state, "#define N 4\n#define AT(x) v[x * N + i]", "AT(k) = 0;"),
                      "v[k * N + (k - 1)] = 0;");

  const Unit *unit = with_body(*state, "#define TWICE(x) x + x", "TWICE(i);");
  const Node *statement = first_statement(unit);
  statement =
      node_replace(*state, statement, node_of_kind(statement, NODE_VAR, 1), parameter(*state, unit, 1));
  assert_string_equal(node_print(*state, unit, statement), "i + k;");
}

static void no_value_of_a_macro_is_printed(void **state) {
  assert_string_equal(shifted(*state, "#define HERE v[i]", "HERE = 0;"), "unprintable");
  assert_string_equal(shifted(*state, "#define SUM 2 + 1\n#define GO k = i * SUM\n", "GO;"), "unprintable");
  assert_string_equal(shifted(*state, "#define SUM 2 + 1", "k = i * SUM;"), "k = (k - 1) * SUM;");
  assert_string_equal(shifted(*state, "#define T long\n#define GO() k = (T)i + sizeof(T)", "GO();"),
                      "k = (T)(k - 1) + sizeof(T);");
}

static void macros_are_enclosed_in_new_places(void **state) {
  const Unit *unit = with_body(*state, "#define N 4", "v[N * 2] = 0;");
  const Node *product = node_of_kind(first_statement(unit), NODE_BINARY, 0);
  const Node *sum = node_binary(*state, OP_ADD, product->type, parameter(*state, unit, 0), product);
  assert_string_equal(node_print(*state, unit, sum), "i + (N * 2)");
  assert_string_equal(node_print_operand(*state, unit, product->kids[0]), "(N)");
  assert_string_equal(node_print_operand(*state, unit, node_of_kind(first_statement(unit), NODE_INDEX, 0)),
                      "v[N * 2]");
}

static void generated_expressions_print_their_meaning(void **state) {
  const Unit *unit = with_body(*state, "", ";");
  const Node *i = parameter(*state, unit, 0);
  const Node *difference = node_binary(*state, OP_SUB, i->type, i, i);
  const struct {
    const Node *node;
    const char *text;
  } cases[] = {{node_binary(*state, OP_SUB, i->type, difference, difference), "i - i - (i - i)"},
               {node_binary(*state, OP_SHL, i->type, i, difference), "i << (i - i)"},
               {node_unary(*state, OP_NEGATE, i->type, node_integer(*state, i->type, -1)), "- -1"},
               {node_cast(*state, type_integer(8, true), difference), "(long)(i - i)"},
               {node_integer(*state, i->type, INT32_MIN), "(-2147483647 - 1)"},
               {node_integer(*state, type_integer(4, false), -1), "4294967295U"},
               {node_integer(*state, type_integer(8, false), 1), "1UL"}};
  for (int c = 0; c < COUNT_OF(cases); c++)
    assert_string_equal(node_print(*state, unit, cases[c].node), cases[c].text);
}

static void an_else_stays_with_its_if(void **state) {
  const Unit *unit = with_body(*state, "", "if (i) while (k) k--; else i = 1; if (k) i++;");
  const Node *body = function_named(unit, "f")->body;
  const Node *changed =
      node_replace(*state, body->kids[0], node_of_kind(body, NODE_EXPRESSION, 0), body->kids[1]);
  assert_string_equal(node_print(*state, unit, changed), "if (i) {\n\twhile (k) if (k) i++;\n} else i = 1;");
}

static void declarations_keep_their_macros(void **state) {
  assert_string_equal(shifted(*state, "#define T long\n#define GO() const T a = i, *b[2] = {0}", "GO();"),
                      "const T a = k - 1, *b[2] = {0};");
  const Unit *unit =
      parse_text(*state, "#define T float\n#define N 3\n"
                         "void f(const T a[N][N], const T b) { const T *const p = 0, s[N] = {0}; }");
  const Function *f = function_named(unit, "f");
  assert_string_equal(var_declare(*state, f->parameters[0], "x"), "const T (*x)[N]");
  assert_string_equal(var_declare(*state, f->parameters[1], "x"), "T x");
  assert_string_equal(var_declare(*state, node_of_kind(f->body, NODE_DECLARE, 0)->var, "x"), "const T *x");
  assert_string_equal(var_declare(*state, node_of_kind(f->body, NODE_DECLARE, 1)->var, "*x"), "T (*x)[N]");
}

static void a_list_becomes_a_compound_literal(void **state) {
  const Unit *unit = with_body(*state, "struct P { int x, y; };", "const struct P p = {i, k};");
  const Node *declare = first_statement(unit)->kids[0];
  assert_string_equal(
      node_print(*state, unit, node_assignment(*state, node_var(*state, declare->var), declare->kids[0])),
      "p = (struct P){i, k};");
}

static void sizeof_does_not_need_the_counter(void **state) {
  const Unit *unit = with_body(*state, "", "for (int j = 0;;) k = sizeof v[j] + sizeof *v;");
  assert_string_equal(node_print(*state, unit, first_statement(unit)->kids[3]),
                      "k = sizeof v[(*(int *)0)] + sizeof *v;");
}

static void types_wrap_their_names(void **state) {
  const Unit *unit =
      parse_text(*state, "void f(int n, double (*const a)[4], const char *b[], int (*c)(int),\n"
                         "       double d[n][n], struct { int x; } *e) {}");
  const Var *const *parameters = function_named(unit, "f")->parameters;
  assert_string_equal(type_declare(*state, parameters[1]->type, "x"), "double (*x)[4]");
  assert_string_equal(type_declare(*state, parameters[2]->type, "x"), "const char **x");
  assert_string_equal(type_declare(*state, parameters[3]->type, ""), "int (*)(int)");
  assert_null(type_declare(*state, parameters[4]->type, "x"));
  assert_null(type_declare(*state, parameters[5]->type, "x"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(changes_are_spliced_into_the_text),
      ARENA_TEST(macro_arguments_change_only_as_a_whole),
      ARENA_TEST(no_value_of_a_macro_is_printed),
      ARENA_TEST(macros_are_enclosed_in_new_places),
      ARENA_TEST(generated_expressions_print_their_meaning),
      ARENA_TEST(an_else_stays_with_its_if),
      ARENA_TEST(declarations_keep_their_macros),
      ARENA_TEST(a_list_becomes_a_compound_literal),
      ARENA_TEST(sizeof_does_not_need_the_counter),
      ARENA_TEST(types_wrap_their_names),

  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
