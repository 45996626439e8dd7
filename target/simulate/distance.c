/* From registers to distances. Where paths merge, each ends with the live values in the order of their
   registers and then one jump or NOP. Elsewhere a value is copied only when it is about to leave reach. */
#include "target/simulate/distance.h"

#include "target/simulate/liveness.h"

/* Up to this many values can always be lined up without losing one. */
enum { MAX_LIVE = MAX_DISTANCE / 2 - 1, OPERANDS = 3, SLOT_BYTES = 8, MAX_INSTRUCTIONS = 40000 };

/* The place of a value that is only in its spill slot, or that was never set. */
enum { NOWHERE = INT32_MIN };

typedef struct {
  int producer; /* its index in the output, as if the present path were straight */
  bool is_spilled;
} Value;

typedef struct {
  int count, registers[MAX_LIVE];
} Live;

/* What is known at an instruction of the input. */
typedef struct {
  int entries;         /* the ways to reach it */
  int place;           /* in the output */
  const Value *values; /* after the only jump to it, in the order of its live registers */
  int jumped_at;
} Point;

typedef struct {
  Arena *arena;
  const Executable *input;
  Executable *output;
  Refusal *why;
  Point *points;

  const Routine *routine;
  Liveness liveness;
  const Bits *evicted; /* registers that live in their slots, for lack of room */
  Value *values;
  int *slots; /* from 1; 0 for none */
  int slot_count;
  Live live; /* what must stay within reach */
  Span where;
} Translator;

static int now(const Translator *t) { return t->output->instructions.count; }
static int distance(const Translator *t, int reg) { return now(t) - t->values[reg].producer; }
static bool is_in_reach(const Translator *t, int reg) { return t->values[reg].producer != NOWHERE; }

static void keep_in_reach(Translator *t, Live *live, int reg) {
  if (live->count < MAX_LIVE)
    live->registers[live->count++] = reg;
  else if (!t->why->text)
    refuse(t->arena, t->why, REASON_NOT_SIMULATED, t->where, "it has over %d parameters live at once",
           MAX_LIVE);
}

static Live live_at(Translator *t, int at) {
  Live live = {0};
  for (int w = 0; w < t->liveness.words; w++)
    FOR_EACH_BIT (k, live_before(&t->liveness, at)[w] & ~t->evicted[w]) keep_in_reach(t, &live, w * 64 + k);
  return live;
}

static bool is_evicted(const Translator *t, int reg) {
  return reg != NO_REGISTER && bits_has(t->evicted[reg / 64], reg % 64);
}

static Instruction *put(Translator *t, Opcode code, int a, int b) {
  PUSH(t->arena, t->output->instructions,
       (Instruction){code, .target = NO_REGISTER, a, b, .where = t->where});
  return &t->output->instructions.items[now(t) - 1];
}

static void use_slot(Translator *t, Instruction *access, int reg) {
  if (!t->slots[reg]) t->slots[reg] = ++t->slot_count;
  access->base = BASE_FRAME;
  access->immediate = (uint64_t)(t->routine->frame_bytes + (t->slots[reg] - 1) * SLOT_BYTES);
}

/* Makes the next instruction produce the register's value. */
static void produce(Translator *t, int reg) {
  if (is_in_reach(t, reg))
    put(t, CODE_MOVE, distance(t, reg), NO_REGISTER);
  else if (t->values[reg].is_spilled)
    use_slot(t, put(t, CODE_LOAD, NO_REGISTER, NO_REGISTER), reg);
  else
    put(t, CODE_CONSTANT, NO_REGISTER, NO_REGISTER);
  t->values[reg].producer = now(t) - 1;
}

/* Copies the oldest values until all stay within reach for `count` more instructions. */
static void make_room(Translator *t, int count) {
  for (;;) {
    int oldest = NO_REGISTER;
    for (int k = 0; k < t->live.count; k++) {
      int reg = t->live.registers[k];
      if (is_in_reach(t, reg) && (oldest == NO_REGISTER || distance(t, reg) > distance(t, oldest)))
        oldest = reg;
    }
    if (oldest == NO_REGISTER || distance(t, oldest) + count <= MAX_DISTANCE) return;
    int producer = t->values[oldest].producer;
    produce(t, oldest);
    for (int k = 0; k < t->live.count; k++)
      if (t->values[t->live.registers[k]].producer == producer)
        t->values[t->live.registers[k]].producer = now(t) - 1;
  }
}

static void bring(Translator *t, int reg) {
  if (reg == NO_REGISTER || is_in_reach(t, reg)) return;
  if (is_evicted(t, reg)) keep_in_reach(t, &t->live, reg);
  make_room(t, 1);
  produce(t, reg);
}

static void spill(Translator *t, int reg) {
  make_room(t, 1);
  use_slot(t, put(t, CODE_STORE, NO_REGISTER, distance(t, reg)), reg);
  t->values[reg].is_spilled = true;
}

/* Between instructions, an evicted value is only in its slot. */
static void put_away(Translator *t, const Instruction *instruction) {
  if (is_evicted(t, instruction->target)) {
    keep_in_reach(t, &t->live, instruction->target);
    spill(t, instruction->target);
  }
  const int operands[] = {instruction->a, instruction->b, instruction->target};
  for (int k = 0; k < COUNT_OF(operands) + instruction->argument_count; k++) {
    int reg = k < COUNT_OF(operands) ? operands[k] : instruction->arguments[k - COUNT_OF(operands)];
    if (is_evicted(t, reg)) t->values[reg] = (Value){NOWHERE, true};
  }
}

/* Leaves the registers in order just before the next instruction, for which there is room too. */
static void line_up(Translator *t, const int *registers, int count) {
  make_room(t, count + 1);
  int placed = count;
  for (; placed; placed--) {
    int k = 0;
    while (k < placed && t->values[registers[k]].producer == now(t) - placed + k) k++;
    if (k == placed) break;
  }
  for (int k = placed; k < count; k++) produce(t, registers[k]);
}

static void line_up_for(Translator *t, int at) {
  Live wanted = live_at(t, at);
  line_up(t, wanted.registers, wanted.count);
}

static int operand(const Translator *t, int reg) {
  return reg == NO_REGISTER ? NO_REGISTER : distance(t, reg);
}

static void put_copy(Translator *t, const Instruction *instruction) {
  Instruction *copy = put(t, instruction->code, operand(t, instruction->a), operand(t, instruction->b));
  copy->op = instruction->op;
  copy->type = instruction->type;
  copy->from = instruction->from;
  copy->base = instruction->base;
  copy->next = instruction->next;
  copy->immediate = instruction->immediate;
}

static void translate_jump(Translator *t, const Instruction *jump) {
  Point *target = &t->points[jump->next];
  if (target->entries > 1)
    line_up_for(t, jump->next);
  else
    make_room(t, 1);
  put_copy(t, jump);
  if (target->entries > 1) return;
  Live live = live_at(t, jump->next);
  Value *values = NEW_ARRAY(t->arena, Value, live.count);
  for (int k = 0; k < live.count; k++) values[k] = t->values[live.registers[k]];
  target->values = values;
  target->jumped_at = now(t);
}

/* No distance reaches across a call, whose length is not known. */
static void translate_call(Translator *t, int at) {
  const Instruction *call = &t->input->instructions.items[at];
  Live after = live_at(t, at + 1);
  for (int k = 0; k < after.count; k++) {
    int reg = after.registers[k];
    if (reg != call->target && is_in_reach(t, reg) && !t->values[reg].is_spilled) spill(t, reg);
  }
  if (call->argument_count > MAX_LIVE)
    refuse(t->arena, t->why, REASON_NOT_SIMULATED, t->where, "it has a call with over %d arguments",
           MAX_LIVE);
  else
    line_up(t, call->arguments, call->argument_count);
  put_copy(t, call);
  for (int k = 0; k < t->live.count; k++) t->values[t->live.registers[k]].producer = NOWHERE;
  /* The callee's result comes before its return. */
  t->values[call->target] = (Value){now(t) - (call->code == CODE_CALL ? 2 : 1)};
}

static void translate_return(Translator *t, const Instruction *instruction) {
  int address = t->routine == t->input->routines.items ? NO_REGISTER : t->routine->register_count;
  bring(t, address);
  line_up(t, &instruction->a, instruction->a != NO_REGISTER);
  put(t, CODE_RETURN, operand(t, address), NO_REGISTER);
}

static void translate_instruction(Translator *t, int at) {
  const Instruction *instruction = &t->input->instructions.items[at];
  if (instruction_is_dead(&t->liveness, t->input, at)) return;
  bring(t, instruction->a);
  bring(t, instruction->b);
  if (instruction_jumps(instruction)) {
    translate_jump(t, instruction);
  } else if (instruction->code == CODE_RETURN) {
    translate_return(t, instruction);
  } else if (instruction->code == CODE_CALL ||
             (instruction->code == CODE_LIBRARY && !library_is_instruction((int)instruction->immediate))) {
    translate_call(t, at);
  } else if (instruction->code == CODE_MOVE) {
    t->values[instruction->target] = (Value){t->values[instruction->a].producer};
  } else {
    make_room(t, 1);
    put_copy(t, instruction);
    if (instruction->target != NO_REGISTER) t->values[instruction->target] = (Value){now(t) - 1};
  }
  put_away(t, instruction);
}

/* Returns whether control can reach the instruction. */
static bool arrive(Translator *t, int at, bool is_fallen_into) {
  Point *point = &t->points[at];
  t->live = live_at(t, at);
  if (point->entries > 1 && is_fallen_into) {
    line_up_for(t, at);
    put(t, CODE_NOTHING, NO_REGISTER, NO_REGISTER);
  }
  point->place = now(t);
  for (int k = 0; k < t->live.count && (point->entries > 1 || point->values); k++) {
    Value value = point->values ? point->values[k] : (Value){now(t) - 1 - t->live.count + k};
    if (point->values && value.producer != NOWHERE) value.producer += now(t) - point->jumped_at;
    t->values[t->live.registers[k]] = value;
  }
  return is_fallen_into || point->entries > 1 || point->values;
}

static void count_entries(Translator *t, int at) {
  for (; !t->points[at].entries++; at++) {
    const Instruction *instruction = &t->input->instructions.items[at];
    /* What is known after a jump cannot be carried backward. */
    if (instruction_jumps(instruction)) count_entries(t, instruction->next);
    if (instruction_jumps(instruction) && instruction->next <= at) t->points[instruction->next].entries++;
    if (!instruction_falls_through(instruction)) return;
  }
}

static void start_routine(Translator *t, const Routine *routine) {
  t->routine = routine;
  t->liveness = liveness_find(t->arena, t->input, routine);
  t->evicted = liveness_evict(t->arena, &t->liveness, t->input, routine, MAX_LIVE - OPERANDS);
  t->values = NEW_ARRAY(t->arena, Value, routine->register_count + 1);
  t->slots = NEW_ARRAY(t->arena, int, routine->register_count + 1);
  t->slot_count = 0;
  for (int reg = 0; reg < routine->register_count; reg++)
    t->values[reg] = reg < routine->parameter_count ? (Value){now(t) - 1 - routine->parameter_count + reg}
                                                    : (Value){NOWHERE, is_evicted(t, reg)};
  t->values[routine->register_count].producer = now(t) - 1;
  count_entries(t, routine->first);
}

static void translate_routine(Translator *t, const Routine *routine) {
  int first = now(t);
  bool is_reached = true;
  start_routine(t, routine);
  for (int at = routine->first; at < routine->end && !t->why->text; at++) {
    const Instruction *instruction = &t->input->instructions.items[at];
    if (span_exists(instruction->where)) t->where = instruction->where;
    if (!arrive(t, at, is_reached)) continue;
    translate_instruction(t, at);
    is_reached = instruction_falls_through(instruction);
  }
  for (Instruction *own = t->output->instructions.items + first; own < t->output->instructions.items + now(t);
       own++) {
    if (instruction_jumps(own)) own->next = t->points[own->next].place;
    if (own->code != CODE_CALL) continue;
    own->next = (int)own->immediate;
    own->immediate = (uint64_t)(routine->frame_bytes + t->slot_count * SLOT_BYTES);
  }
}

const Executable *translate_to_distances(Arena *arena, const Executable *executable, Refusal *why) {
  if (executable->instructions.count > MAX_INSTRUCTIONS)
    return refuse(arena, why, REASON_NOT_SIMULATED, (Span){0}, "it has over %d instructions",
                  MAX_INSTRUCTIONS);
  Translator t = {arena, executable, NEW(arena, Executable), why,
                  NEW_ARRAY(arena, Point, executable->instructions.count)};
  int *entries = NEW_ARRAY(arena, int, executable->routines.count);
  t.output->source = executable->source;
  for (int r = 0; r < executable->routines.count && !why->text; r++) {
    entries[r] = now(&t);
    translate_routine(&t, &executable->routines.items[r]);
  }
  if (why->text) return NULL;
  for (Instruction *call = t.output->instructions.items; call < t.output->instructions.items + now(&t);
       call++)
    if (call->code == CODE_CALL) call->next = entries[call->next];
  return t.output;
}
