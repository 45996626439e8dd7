/* Variables, addresses and sizes. */
#include "target/simulate/lowerer.h"

#include "ast/flow/effects.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FRAME_ALIGNMENT = 8 };

static bool fits_register(const Lowerer *l, const Var *variable) {
  Scalar scalar;
  return scalar_of_type(variable->type, &scalar) && !variable->is_address_taken &&
         var_is_automatic(variable) && !table_get(&l->shared, (uintptr_t)variable);
}

void set_home(Lowerer *l, const Var *variable, Home home) {
  table_put(l->arena, &l->homes, (uintptr_t)variable, COPY(l->arena, Home, &home));
}

Home allot_variable(Lowerer *l, const Var *variable) {
  Home home = {true, NO_REGISTER, BASE_FRAME, (uint64_t)l->routine.frame_bytes};
  if (fits_register(l, variable))
    home = (Home){.reg = new_register(l)};
  else
    l->routine.frame_bytes +=
        (variable->type->size + FRAME_ALIGNMENT - 1) / FRAME_ALIGNMENT * FRAME_ALIGNMENT;
  set_home(l, variable, home);
  return home;
}

static bool excerpt_assigns(const Excerpt *excerpt, const Var *variable) {
  for (int r = 0; r < excerpt->root_count; r++)
    if (node_assigns(excerpt->roots[r], variable)) return true;
  return false;
}

/* The last declaration of `name` that starts no later than the offset `limit`. */
static const Node *find_declaration(const Node *node, const char *name, uint32_t limit) {
  if (!node) return NULL;
  if (node->kind == NODE_DECLARE)
    return node->var->where.begin <= limit && !strcmp(node->var->name, name) ? node : NULL;
  const Node *found = NULL;
  for (int k = node->kid_count - 1; k >= 0 && !found; k--)
    found = find_declaration(node->kids[k], name, limit);
  return found;
}

static bool is_assigned_before(const Node *node, const Var *variable, uint32_t limit) {
  if (!node || node->where.begin >= limit) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (is_assigned_before(node->kids[k], variable, limit)) return true;
  return node_assigned_var(node) == variable;
}

static bool is_known(const Lowerer *l, const Node *node, const Var *initialized) {
  if (node->kind == NODE_VAR)
    return node->var != initialized && node->var->type->is_const && known_initializer(l, node->var);
  for (int k = 0; k < node->kid_count; k++)
    if (!node->kids[k] || !is_known(l, node->kids[k], initialized)) return false;
  return node->kind == NODE_INTEGER || node->kind == NODE_FLOAT || node->kind == NODE_PAREN ||
         node->kind == NODE_CAST || node->kind == NODE_BINARY || node->op == OP_NEGATE ||
         node->op == OP_COMPLEMENT;
}

const Node *known_initializer(const Lowerer *l, const Var *variable) {
  const Node *value = variable->type->is_const ? variable->initializer : NULL;
  Scalar scalar;
  if (variable->storage == STORAGE_LOCAL && !variable->is_address_taken) {
    const Node *body = l->function->body,
               *declaration = find_declaration(body, variable->name, variable->where.begin);
    if (declaration && declaration->var == variable &&
        !is_assigned_before(body, variable, l->excerpt->roots[0]->where.begin))
      value = declaration->kids[0];
  }
  return value && scalar_of_type(variable->type, &scalar) && is_known(l, value, variable) ? value : NULL;
}

static void set_known_value(Lowerer *l, const Var *variable, const Object *object) {
  const Node *initializer = object->is_given ? NULL : known_initializer(l, variable);
  if (!initializer) return;
  Operand value = lower_converted(l, initializer, variable->type);
  if (is_constant(value)) world_set(l->world, object->address, scalar_of(l, variable->type), value.bits);
}

/* A free scalar of the region's function is loaded once, and stored at the end if it is a result. */
static Home adopt_free_variable(Lowerer *l, const Var *variable) {
  const Object *object = world_variable(l->world, l->function, variable);
  Home home = {true, NO_REGISTER, BASE_NONE, object->address};
  set_known_value(l, variable, object);
  if (fits_register(l, variable)) {
    home = (Home){.reg = new_register(l)};
    Instruction move = {CODE_LOAD,   .type = scalar_of(l, variable->type), .target = home.reg, NO_REGISTER,
                        NO_REGISTER, .immediate = object->address};
    PUSH(l->arena, l->entry, move);
    move.code = CODE_STORE;
    move.target = NO_REGISTER;
    move.b = home.reg;
    if (!object->is_dead && excerpt_assigns(l->excerpt, variable)) PUSH(l->arena, l->exit, move);
  }
  set_home(l, variable, home);
  return home;
}

Home home_of_variable(Lowerer *l, const Var *variable) {
  const Home *known = table_get(&l->homes, (uintptr_t)variable);
  Home home = known ? *known : adopt_free_variable(l, variable);
  if (home.base == BASE_FRAME && l->is_in_team && (int64_t)home.offset < l->team_frame_bytes)
    home.base = BASE_FRAME_OF_TEAM;
  return home;
}

static Instruction *add_access(Lowerer *l, Opcode code, Home home, Scalar type, int value) {
  Instruction *access = add_instruction(l, code, home.reg, value);
  access->base = home.base;
  access->immediate = home.offset;
  access->type = type;
  return access;
}

Operand address_of(Lowerer *l, Home home) {
  if (!home.is_in_memory) return cannot_lower(l, "the address of a register");
  if (home.base != BASE_NONE) return result_of(l, add_access(l, CODE_ADDRESS, home, SCALAR_U64, NO_REGISTER));
  return add_binary(l, OP_ADD, SCALAR_U64, (Operand){home.reg}, constant(home.offset));
}

Operand read_home(Lowerer *l, Home home, Scalar type) {
  return home.is_in_memory ? result_of(l, add_access(l, CODE_LOAD, home, type, NO_REGISTER))
                           : (Operand){home.reg};
}

void write_home(Lowerer *l, Home home, Scalar type, Operand value) {
  if (home.is_in_memory)
    add_access(l, CODE_STORE, home, type, in_register(l, value));
  else
    add_move(l, home.reg, value);
}

/* The tree keeps the length of an array of variable length only as text, such as "n + 1". */
static Operand lower_length(Lowerer *l, const char **text, int precedence);

static Operand lower_length_variable(Lowerer *l, const char *name) {
  const Node *declaration = find_declaration(l->function->body, name, l->excerpt->roots[0]->where.begin);
  const Var *variable = declaration ? declaration->var : NULL;
  for (int p = 0; p < l->function->parameter_count; p++)
    if (!strcmp(l->function->parameters[p]->name, name)) variable = l->function->parameters[p];
  if (!variable || node_assigns(l->function->body, variable))
    return cannot_lower(l, arena_format(l->arena, "an array whose length '%s' may have changed", name));
  return read_home(l, home_of_variable(l, variable), scalar_of(l, variable->type));
}

static Operand lower_length_term(Lowerer *l, const char **text) {
  const char *start = *text += strspn(*text, " ");
  if (*start == '(') {
    ++*text;
    Operand inner = lower_length(l, text, 0);
    *text += **text == ')';
    return inner;
  }
  while (is_identifier_byte(**text)) ++*text;
  if (isdigit((unsigned char)*start)) return constant(strtoull(start, NULL, 0));
  return lower_length_variable(l, arena_substring(l->arena, start, (size_t)(*text - start)));
}

static Operand lower_length(Lowerer *l, const char **text, int precedence) {
  Operand left = precedence ? lower_length_term(l, text) : lower_length(l, text, 1);
  for (;;) {
    char sign = *(*text += strspn(*text, " "));
    if (!sign || !strchr(precedence ? "*/" : "+-", sign)) return left;
    ++*text;
    Op op = sign == '*' ? OP_MUL : sign == '/' ? OP_DIV : sign == '+' ? OP_ADD : OP_SUB;
    left = add_binary(l, op, SCALAR_I64, left,
                      precedence ? lower_length_term(l, text) : lower_length(l, text, 1));
  }
}

Operand size_of(Lowerer *l, const Type *type) {
  if (type->size || type->kind == TYPE_VOID) return constant(type->size ? (uint64_t)type->size : 1);
  const char *text = type->kind == TYPE_ARRAY ? strchr(type->canonical, '[') : NULL;
  Operand length = constant(0);
  if (text) {
    text++;
    length = lower_length(l, &text, 0);
  }
  if (!text || *text != ']')
    return cannot_lower(l, arena_format(l->arena, "the size of '%s'", type->spelling));
  return add_binary(l, OP_MUL, SCALAR_U64, length, size_of(l, type->element));
}

Operand scaled_by_size(Lowerer *l, Operand index, const Type *element) {
  return add_binary(l, OP_MUL, SCALAR_U64, index, size_of(l, element));
}

static Home moved_by(Lowerer *l, Home home, Operand bytes) {
  if (is_constant(bytes))
    home.offset += bytes.bits;
  else
    home.reg = add_binary(l, OP_ADD, SCALAR_U64, (Operand){home.reg}, bytes).reg;
  return home;
}

static Home target_of(Lowerer *l, const Node *pointer) {
  pointer = node_without_parens(pointer);
  if (pointer->kind == NODE_CAST && pointer->kids[0]->type->kind == TYPE_ARRAY)
    return lower_place(l, pointer->kids[0]);
  Operand address = lower_value(l, pointer);
  return (Home){true, address.reg, BASE_NONE, address.bits};
}

/* The constant in `a[i + 1]` joins the offset, since a signed sum does not wrap. */
static Home lower_element(Lowerer *l, const Node *node) {
  Home home = target_of(l, node->kids[0]);
  const Node *index = node_without_parens(node->kids[1]);
  while (index->kind == NODE_BINARY && (index->op == OP_ADD || index->op == OP_SUB) &&
         index->type->is_signed && index->kids[0]->type->kind == TYPE_INTEGER &&
         index->kids[1]->kind == NODE_INTEGER && node->type->size) {
    uint64_t bytes = (uint64_t)index->kids[1]->value * (uint64_t)node->type->size;
    home.offset += index->op == OP_ADD ? bytes : -bytes;
    index = node_without_parens(index->kids[0]);
  }
  return moved_by(l, home, scaled_by_size(l, lower_value(l, index), node->type));
}

/* Of a struct that is chosen from two. */
static Home chosen_place(Lowerer *l, const Node *choice) {
  int address = new_register(l), otherwise = new_label(l), end = new_label(l);
  lower_branch(l, choice->kids[0], false, otherwise);
  add_move(l, address, address_of(l, lower_place(l, choice->kids[1])));
  add_jump(l, end);
  place_label(l, otherwise);
  add_move(l, address, address_of(l, lower_place(l, choice->kids[2])));
  place_label(l, end);
  return (Home){true, address, BASE_NONE};
}

static Home place_of(Lowerer *l, const Node *node) {
  if (node->kind == NODE_CONDITIONAL) return chosen_place(l, node);
  if (node->kind == NODE_VAR) return home_of_variable(l, node->var);
  if (node->kind == NODE_INDEX) return lower_element(l, node);
  if (node->kind == NODE_UNARY && node->op == OP_DEREFERENCE) return target_of(l, node->kids[0]);
  if (node->kind == NODE_MEMBER && !node->field->is_bit_field)
    return moved_by(l, (node->is_arrow ? target_of : lower_place)(l, node->kids[0]),
                    constant((uint64_t)node->field->offset));
  cannot_lower(l, node->kind == NODE_MEMBER ? "a bit-field"
                  : node->kind == NODE_STRING
                      ? "a string"
                      : arena_format(l->arena, "a value of type '%s'", node->type->spelling));
  return (Home){true, NO_REGISTER};
}

Home lower_place(Lowerer *l, const Node *node) {
  bool was_subscript = l->context.is_subscript;
  l->context.is_subscript = true;
  Home home = place_of(l, node_without_parens(node));
  l->context.is_subscript = was_subscript;
  return home;
}

void add_block_move(Lowerer *l, Operand to, const Operand *from, Operand byte, Operand bytes) {
  static const Scalar UNITS[] = {SCALAR_U64, SCALAR_U8};
  Operand done = {in_register(l, constant(0))};
  Operand pattern = add_binary(l, OP_MUL, SCALAR_U64, add_conversion(l, SCALAR_U8, SCALAR_I32, byte),
                               constant(UINT64_MAX / 0xff));
  for (int u = 0; u < COUNT_OF(UNITS); u++) {
    int top = new_label(l), end = new_label(l);
    place_label(l, top);
    Operand next = add_binary(l, OP_ADD, SCALAR_U64, done, constant((uint64_t)scalar_bytes(UNITS[u])));
    add_branch(l, add_binary(l, OP_GT, SCALAR_U64, next, bytes), true, end);
    Operand value = from ? read_home(l, moved_by(l, (Home){true, done.reg}, *from), UNITS[u]) : pattern;
    write_home(l, moved_by(l, (Home){true, done.reg}, to), UNITS[u], value);
    add_move(l, done.reg, next);
    add_jump(l, top);
    place_label(l, end);
  }
}
