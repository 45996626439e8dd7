#include "ast/node.h"
#include "ast/print.h"
#include "base/limits.h"
#include "base/text.h"
#include "parser/parser.h"
#include "tests/support/parse.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void remove_path(void *path) { remove(path); }

static const char *new_folder(Arena *arena) {
  char *folder = mkdtemp(arena_string(arena, "/tmp/loopgp parser-XXXXXX"));
  assert_non_null(folder);
  arena_defer(arena, remove_path, folder);
  return folder;
}

static const char *put_file(Arena *arena, const char *folder, const char *name, const char *text) {
  char *path = arena_format(arena, "%s/%s", folder, name);
  FILE *file = fopen(path, "w");
  assert_true(file && fputs(text, file) >= 0);
  if (file) fclose(file);
  arena_defer(arena, remove_path, path);
  return path;
}

static Diagnostic refusal_of(Arena *arena, const char *bytes, size_t length) {
  Diagnostics diagnostics = {arena};
  assert_null(parse_unit(arena, source_new(arena, "in.c", bytes, length), (CompileFlags){0}, &diagnostics));
  assert_true(diagnostics.error_count > 0);
  return diagnostics.list.items[0];
}

static const char *repeated(Arena *arena, const char *part, int count) {
  Text text = text_new(arena);
  while (count--) text_add(&text, part);
  return text.bytes;
}

static void any_encoding_gives_the_same_tree(void **state) {
  static const char TEXT[] = "\xef\xbb\xbf// caf\xe9\r#define N \\\r\n 4\r\0\n"
                             "void f(int *\xc3\xa9) <% \xc3\xa9<:N:> +\\\n= 1; %>";
  static const char *const PATHS[] = {"IN.C", "-", "-o.c", "no such folder/in.txt"};
  for (int p = 0; p < COUNT_OF(PATHS); p++) {
    Diagnostics diagnostics = {*state};
    const Unit *unit = parse_unit(*state, source_new(*state, PATHS[p], TEXT, sizeof TEXT - 1),
                                  (CompileFlags){0}, &diagnostics);
    assert_non_null(unit);
    const Node *assign = node_of_kind(function_named(unit, "f")->body, NODE_ASSIGN, 0);
    assert_string_equal(node_print(*state, unit, assign), "\xc3\xa9<:N:> += 1");
    assert_string_equal(assign->kids[0]->kids[1]->macro, "N");
  }
  assert_int_equal(parse_text(*state, "")->function_count, 0);
}

static void a_no_break_space_is_white_space(void **state) {
  const Unit *unit = parse_text(*state, "void\u00a0f(int\u3000n,\u00a0int *\u00e9) {\n"
                                        "\u00a0\u00a0for (; n\u2003> 0\u00a0; n--) \u00e9[n] = 1;\n}");
  assert_int_equal(function_named(unit, "f")->loop_count, 1);
  assert_string_equal(node_of_kind(function_named(unit, "f")->body, NODE_VAR, 0)->var->name, "n");
}

static void errors_are_located_and_name_a_way_out(void **state) {
  const char *missing = "\n#include \"absent.h\"\n", *broken = "void f(void) {\r  int 3;\r}";
  Diagnostic error = refusal_of(*state, missing, strlen(missing));
  assert_string_equal(error.name, "missing-header");
  assert_non_null(strstr(error.text, "-I"));
  assert_int_equal(error.position.line, 2);
  error = refusal_of(*state, broken, strlen(broken));
  assert_string_equal(error.name, "syntax-error");
  assert_string_equal(error.path, "in.c");
  assert_int_equal(error.position.line, 2);
  assert_int_equal(error.position.column, 7);
}

static void what_gcc_accepts_is_accepted(void **state) {
  const Unit *unit = parse_text_with_flags(
      *state,
      "#if defined _OPENMP || defined GONE\n#error\n#endif\nf(c) char c; { int *p = c; return g(p); }",
      "-c -o x.o -Werror -fopenmp -fno-tree-pre --param a=b -march=unheard-of -MF x.d -std=gnu89 "
      "-funsigned-char "
      "-D GONE -Wp,-UGONE -m32");
  assert_int_equal(unit->standard, 1989);
  assert_int_equal(unit->pointer_bytes, 4);
  assert_false(function_named(unit, "f")->parameters[0]->type->is_signed);
  assert_int_equal(node_of_kind(function_named(unit, "f")->body, NODE_CALL, 0)->kid_count, 1);
  assert_int_equal(parse_text_with_flags(*state, "", "-std=c11")->standard, 2011);
}

static void headers_and_flags_come_from_the_database(void **state) {
  const char *folder = new_folder(*state);
  const char *code =
      "#define NAME one\n#include <step.h>\n#define NAME two\n#define SECOND\n#include <step.h>\n"
      "int f(void) { return one() + two(); }";
  const char *path = put_file(*state, folder, "in.c", code);
  put_file(*state, folder, "step.h",
           "int NAME(void) {\n#ifdef SECOND\nreturn LATE;\n#else\nreturn EARLY;\n#endif\n}\n#undef NAME\n");
  put_file(*state, folder, "first.h", "#define EARLY 1\n");
  put_file(*state, folder, "flags", "-I . -include first.h");
  static const char *const COMMANDS[] = {"\"command\": \"cc @flags '-DLATE=(2 + 3)' -c in.c\"",
                                         "\"arguments\": [\"cc\", \"@flags\", \"-DLATE=(2 + 3)\", \"in.c\"]"};
  for (int c = 0; c < COUNT_OF(COMMANDS); c++) {
    put_file(
        *state, folder, "compile_commands.json",
        arena_format(*state, "[{\"directory\": \"%s\", \"file\": \"./in.c\", %s}]", folder, COMMANDS[c]));
    Diagnostics diagnostics = {*state};
    CompileFlags flags;
    assert_true(compile_flags_from_database(*state, folder, path, &flags, &diagnostics));
    const Unit *unit = parse_unit(*state, source_new(*state, path, code, strlen(code)), flags, &diagnostics);
    assert_non_null(unit);
    assert_int_equal(unit->function_count, 1);
    for (int k = 0; k < 2; k++) {
      const Node *body = node_of_kind(unit->functions[0]->body, NODE_CALL, k)->function->body;
      assert_false(span_exists(body->span));
      assert_string_equal(node_print(*state, unit, body->kids[0]), k ? "return LATE;" : "return EARLY;");
    }
    assert_false(compile_flags_from_database(*state, folder, "other.c", &flags, &diagnostics));
    assert_string_equal(diagnostics.list.items[0].name, "not-in-database");
  }
}

static void oversized_input_is_refused(void **state) {
  char *zeros = arena_alloc(*state, LIMIT_SOURCE_BYTES + 1);
  assert_string_equal(refusal_of(*state, zeros, LIMIT_SOURCE_BYTES + 1).name, "limit");
  assert_string_equal(refusal_of(*state, zeros, 1000).name, "binary-file");
  const char *deep = arena_format(*state, "void f(void) { %s; }", repeated(*state, "for (;;)", 200000));
  assert_string_equal(refusal_of(*state, deep, strlen(deep)).name, "limit");
}

static void a_deep_expression_is_unknown(void **state) {
  const Unit *unit = parse_text(*state, arena_format(*state, "void f(int a) { a = a%s; for (;;); }",
                                                     repeated(*state, " + a", LIMIT_TREE_DEPTH)));
  const Function *f = function_named(unit, "f");
  assert_int_equal(f->body->kids[0]->kind, NODE_UNKNOWN);
  assert_true(node_mentions(f->body->kids[0], f->parameters[0]));
  assert_int_equal(f->body->kids[1]->loop_number, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(any_encoding_gives_the_same_tree),
      ARENA_TEST(a_no_break_space_is_white_space),
      ARENA_TEST(errors_are_located_and_name_a_way_out),
      ARENA_TEST(what_gcc_accepts_is_accepted),
      ARENA_TEST(headers_and_flags_come_from_the_database),
      ARENA_TEST(oversized_input_is_refused),
      ARENA_TEST(a_deep_expression_is_unknown),

  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
