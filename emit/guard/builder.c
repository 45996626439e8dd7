#include "emit/guard/builder.h"

#include "ast/print.h"

#include <string.h>

void builder_fail(Builder *builder, Reason reason, Span where, const char *text) {
  if (!builder->failure.reason) builder->failure = (Refusal){.reason = reason, .where = where, .text = text};
}

void builder_fail_goal(Builder *builder) {
  builder_fail(builder, REASON_UNSUPPORTED, builder->region->span,
               arena_format(builder->arena, "no test at run time could show that %s", builder->goal));
}

static GuardStage *last_stage(Builder *builder) {
  return &builder->guard.stages.items[builder->guard.stages.count - 1];
}

void builder_add(Builder *builder, const char *condition) {
  GuardStage *stage = last_stage(builder);
  for (int c = 0; c < stage->conditions.count; c++)
    if (!strcmp(stage->conditions.items[c], condition)) return;
  PUSH(builder->arena, stage->conditions, condition);
  builder->condition_count++;
}

void builder_declare(Builder *builder, const char *declaration) {
  PUSH(builder->arena, builder->guard.declarations, declaration);
}

const char *builder_flag(Builder *builder) {
  if (!builder->guard.flag) builder->guard.flag = names_fresh(builder->code->names, "is_safe");
  return builder->guard.flag;
}

Code builder_statements(const Builder *builder) {
  Code statements = *builder->code;
  statements.text = text_new(builder->arena);
  statements.level = 0;
  return statements;
}

void builder_run(Builder *builder, const Code *statements) {
  builder_flag(builder);
  last_stage(builder)->statements = statements->text.bytes;
  PUSH(builder->arena, builder->guard.stages, (GuardStage){0});
  builder->condition_count++;
}

const char *without_needless_parens(Arena *arena, const char *text) {
  if ((strncmp(text, "(sizeof", strlen("(sizeof")) && strncmp(text, "(_Generic", strlen("(_Generic"))) ||
      strpbrk(text, "|?"))
    return text;
  const char *at = text + 1;
  for (int depth = 1; *at && (depth += (*at == '(') - (*at == ')'));) at++;
  return *at && !at[1] ? arena_substring(arena, text + 1, (size_t)(at - text - 1)) : text;
}

const char *builder_operand(Builder *builder, const Node *node) {
  const Unit *unit = builder->region->unit;
  const char *text = node_print_operand(builder->arena, unit, node);
  if (text) return text;
  builder_fail(builder, REASON_UNSUPPORTED, span_exists(node->where) ? node->where : builder->region->span,
               arena_format(builder->arena, "`%s` cannot be spelled before the nest",
                            node_describe(builder->arena, unit, node)));
  return "0";
}
