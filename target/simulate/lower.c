/* Routines, and the instructions in them. */
#include "target/simulate/lowerer.h"

Operand cannot_lower(Lowerer *l, const char *what) {
  if (!l->has_failed) refuse(l->arena, l->why, REASON_NOT_SIMULATED, l->context.where, "it has %s", what);
  l->has_failed = true;
  return constant(0);
}

int new_register(Lowerer *l) { return l->routine.register_count++; }

int new_label(Lowerer *l) {
  PUSH(l->arena, l->labels, NO_LABEL);
  return l->labels.count - 1;
}

void place_label(Lowerer *l, int label) { l->labels.items[label] = l->body.count; }

Instruction *add_instruction(Lowerer *l, Opcode code, int a, int b) {
  Instruction instruction = l->context;
  instruction.code = code;
  instruction.target = NO_REGISTER;
  instruction.a = a;
  instruction.b = b;
  PUSH(l->arena, l->body, instruction);
  return &l->body.items[l->body.count - 1];
}

Operand result_of(Lowerer *l, Instruction *instruction) {
  instruction->target = new_register(l);
  return (Operand){instruction->target};
}

void add_move(Lowerer *l, int target, Operand value) {
  Instruction *move =
      add_instruction(l, is_constant(value) ? CODE_CONSTANT : CODE_MOVE, value.reg, NO_REGISTER);
  move->target = target;
  move->immediate = value.bits;
}

int in_register(Lowerer *l, Operand operand) {
  if (!is_constant(operand)) return operand.reg;
  int reg = new_register(l);
  add_move(l, reg, operand);
  return reg;
}

void add_jump(Lowerer *l, int label) {
  if (label == NO_LABEL) cannot_lower(l, "a jump out of the region");
  add_instruction(l, CODE_JUMP, NO_REGISTER, NO_REGISTER)->next = label;
}

void add_branch(Lowerer *l, Operand condition, bool when, int label) {
  if (!is_constant(condition))
    add_instruction(l, when ? CODE_JUMP_IF : CODE_JUMP_UNLESS, condition.reg, NO_REGISTER)->next = label;
  else if ((condition.bits != 0) == when)
    add_jump(l, label);
}

Operand add_binary(Lowerer *l, Op op, Scalar type, Operand a, Operand b) {
  uint64_t folded = 0;
  if (is_constant(a) && is_constant(b) && scalar_apply(op, type, a.bits, b.bits, &folded))
    return constant(folded);
  if (!scalar_is_real(type) && (op == OP_ADD || op == OP_MUL)) {
    if (is_constant(a)) return add_binary(l, op, type, b, a);
    if (is_constant(b) && b.bits == (op == OP_MUL)) return a;
    if (is_constant(b) && op == OP_MUL && __builtin_popcountll(b.bits) == 1)
      return add_binary(l, OP_SHL, type, a, constant((uint64_t)__builtin_ctzll(b.bits)));
  }
  Instruction *binary = add_instruction(l, CODE_BINARY, in_register(l, a), b.reg);
  binary->op = op;
  binary->type = type;
  binary->immediate = b.bits;
  return result_of(l, binary);
}

static bool keeps_bits(Scalar to, Scalar from) {
  if (scalar_is_real(to) || scalar_is_real(from)) return to == from;
  return to == from || scalar_bytes(to) == 8 ||
         (scalar_bytes(to) > scalar_bytes(from) && (scalar_is_signed(to) || !scalar_is_signed(from)));
}

Operand add_conversion(Lowerer *l, Scalar to, Scalar from, Operand value) {
  if (keeps_bits(to, from)) return value;
  if (is_constant(value)) return constant(scalar_convert(to, from, value.bits));
  Instruction *conversion = add_instruction(l, CODE_CONVERT, value.reg, NO_REGISTER);
  conversion->type = to;
  conversion->from = from;
  return result_of(l, conversion);
}

Scalar scalar_of(Lowerer *l, const Type *type) {
  Scalar scalar;
  if (!scalar_of_type(type, &scalar))
    cannot_lower(l, arena_format(l->arena, "a value of type '%s'", type->spelling));
  return scalar;
}

static void begin_routine(Lowerer *l, const Function *function) {
  l->function = function;
  l->routine = (Routine){function->name};
  l->entry.count = l->body.count = l->exit.count = l->labels.count = 0;
  l->homes = l->named_labels = l->shared = (Table){0};
  l->break_label = l->continue_label = NO_LABEL;
}

static void append(Lowerer *l, Executable *executable, const Instructions *part) {
  int start = executable->instructions.count;
  for (int k = 0; k < part->count && !l->has_failed; k++) {
    Instruction instruction = part->items[k];
    if (instruction_jumps(&instruction)) {
      if (l->labels.items[instruction.next] == NO_LABEL) cannot_lower(l, "a jump out of the region");
      instruction.next = start + l->labels.items[instruction.next];
    }
    PUSH(l->arena, executable->instructions, instruction);
  }
}

static void end_routine(Lowerer *l, Executable *executable) {
  PUSH(l->arena, l->exit, (Instruction){CODE_RETURN, .target = NO_REGISTER, NO_REGISTER, NO_REGISTER});
  l->routine.first = executable->instructions.count;
  append(l, executable, &l->entry);
  append(l, executable, &l->body);
  append(l, executable, &l->exit);
  l->routine.end = executable->instructions.count;
  PUSH(l->arena, executable->routines, l->routine);
}

static void lower_callee(Lowerer *l, const Function *function) {
  find_shared_variables(l, function->body);
  l->routine.parameter_count = l->routine.register_count = function->parameter_count;
  for (int p = 0; p < function->parameter_count; p++) {
    const Var *parameter = function->parameters[p];
    Home home = allot_variable(l, parameter);
    if (home.is_in_memory)
      write_home(l, home, scalar_of(l, parameter->type), (Operand){p});
    else
      set_home(l, parameter, (Home){.reg = p});
  }
  lower_statement(l, function->body);
}

const Executable *lower_excerpt(Arena *arena, const Excerpt *excerpt, World *world, Refusal *why) {
  Lowerer l = {arena, excerpt, world, why};
  Executable *executable = NEW(arena, Executable);
  executable->source = excerpt->unit->source;
  if (excerpt->unit->pointer_bytes != 8) cannot_lower(&l, "pointers that are not of 64 bits");
  find_directives(&l);
  begin_routine(&l, excerpt->function);
  for (int r = 0; r < excerpt->root_count; r++) find_shared_variables(&l, excerpt->roots[r]);
  for (int r = 0; r < excerpt->root_count; r++) lower_statement(&l, excerpt->roots[r]);
  end_routine(&l, executable);
  for (int c = 0; c < l.callees.count && !l.has_failed; c++) {
    begin_routine(&l, l.callees.items[c]);
    lower_callee(&l, l.function);
    end_routine(&l, executable);
  }
  return l.has_failed ? NULL : executable;
}
