#include "tests/support/steps.h"

#include "base/text.h"
#include "grammar/program.h"
#include "tests/support/lift.h"
#include "tests/support/unit.h"

static State run(Arena *arena, const char *c_source, const char *text, Refusal *last) {
  Refusal why = {0};
  State state = {nest_from_region(arena, lift_text(arena, c_source), &why)};
  assert_non_null(state.nest);
  Program program;
  assert_true(program_parse(arena, text, &program, &(Diagnostics){arena}));
  for (int i = 0; i < program.count; i++) {
    Attempt attempt = {
        arena,      arena, ~(Bits)0, .vector_bytes = 32, .vector_registers = 16, .cache_bytes = 512 << 10,
        .why = &why};
    bool must_apply = !last || i + 1 < program.count;
    if (step_apply(&attempt, program.steps[i], &state) != must_apply)
      fail_msg("step %d of `%s`: %s", i + 1, text, must_apply ? why.text : "it was accepted");
  }
  if (last) *last = why;
  return state;
}

const Nest *nest_after(Arena *arena, const char *c_source, const char *program) {
  return run(arena, c_source, program, NULL).nest;
}

Refusal refusal_of(Arena *arena, const char *c_source, const char *program) {
  Refusal why;
  run(arena, c_source, program, &why);
  return why;
}

static void add_children(Text *text, const Nest *nest, const Tree *tree) {
  for (int c = 0; c < tree->child_count; c++) {
    const Tree *child = tree->children[c];
    if (c) text_add(text, " ");
    if (tree_is_statement(child)) {
      text_format(text, "S%d", bits_first(child->statements));
      continue;
    }
    text_format(text, "%s(", nest_loop_label(text->arena, nest, child));
    add_children(text, nest, child);
    text_add(text, ")");
  }
}

const char *nest_outline(Arena *arena, const Nest *nest) {
  Text text = text_new(arena);
  add_children(&text, nest, nest->root);
  return text.bytes;
}
