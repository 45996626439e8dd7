/* Adding statements to the block that is being written. */
#include "emit/loops/emitter.h"

#include <stdlib.h>

void put(Emitter *e, const Node *statement) { PUSH(e->arena, e->statements, statement); }

Nodes scope_open(Emitter *e) {
  Nodes outer = e->statements;
  e->statements = (Nodes){0};
  return outer;
}

const Node *scope_close(Emitter *e, Nodes outer) {
  const Node *block = build_block(e->arena, e->statements);
  e->statements = outer;
  return block;
}

const Node *index_name(Emitter *e, const char *name) { return build_name(e->arena, e->index_type, name); }

void put_keep_loop(Emitter *e) {
  const char *name = code_helper(e->code, HELPER_KEEP_LOOP);
  put(e, build_statement(e->arena, build_call(e->arena, type_other(), name, (Nodes){0})));
}

void put_assignment(Emitter *e, const Node *target, const Node *value) {
  put(e, build_statement(e->arena, build_assign(e->arena, OP_NONE, target, value)));
}

void put_declaration(Emitter *e, const char *specifiers, const char *declarator, const Node *name,
                     const Node *initializer) {
  put(e, build_declarator(e->arena, name, specifiers, declarator, initializer));
}

const Node *put_constant(Emitter *e, const char *name, const Node *value) {
  const Node *constant = index_name(e, name);
  put_declaration(e, arena_format(e->arena, "const %s", e->index_type->canonical), name, constant, value);
  return constant;
}

void put_if(Emitter *e, const Node *condition, const Node *then, const Node *otherwise) {
  put(e, condition ? build_if(e->arena, condition, then, otherwise) : then);
}

static const Node *step_node(Arena *arena, const Node *variable, int64_t step) {
  if (llabs(step) == 1) return build_unary(arena, step > 0 ? OP_POST_INCREMENT : OP_POST_DECREMENT, variable);
  return build_assign(arena, step > 0 ? OP_ADD : OP_SUB, variable, build_int(arena, llabs(step)));
}

void put_loop(Emitter *e, Directive directive, LoopControl control, const Node *body) {
  Arena *arena = e->arena;
  const char *type = e->index_type->canonical;
  const Node *variable = index_name(e, control.name), *initial = NULL;
  Nodes outer = scope_open(e);
  if (control.first && e->region->unit->standard < 1999) {
    put_declaration(e, type, control.name, variable, NULL);
    initial = build_statement(arena, build_assign(arena, OP_NONE, variable, control.first));
  } else if (control.first) {
    initial = build_declarator(arena, variable, type, control.name, control.first);
  }
  const Node *loop =
      build_for(arena, initial, build_binary(arena, control.comparison, variable, control.bound),
                step_node(arena, variable, control.step), body);
  if (directive.words) loop = build_pragma(arena, directive.words, directive.clauses, loop);
  if (directive.macro)
    loop =
        build_form(arena, NULL, PRECEDENCE_COMMA, arena_format(arena, "%s `0", directive.macro), NODES(loop));
  put(e, loop);
  put(e, scope_close(e, outer));
}

void put_counted_loop(Emitter *e, Directive directive, const char *name, int count, const Node *body) {
  put_loop(e, directive, (LoopControl){name, build_int(e->arena, 0), OP_LT, build_int(e->arena, count), 1},
           body);
}

Sum counted_variable(Emitter *e, const char *name, int count) {
  return sum_value(e->arena, index_name(e, name), (Magnitude){0, count});
}
