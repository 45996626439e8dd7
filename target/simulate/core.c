#include "target/simulate/core.h"

#include <string.h>

/* Every figure of the timing that is not in the machine description. */
static const double INTEGER_MULTIPLY_CYCLES = 3, LIBRARY_CYCLES = 40;
enum { STACK_SPACING = (1 << 27) + 4096 + 64 };

bool machine_is_straight(const Machine *machine) { return !strcmp(machine->name, "straight"); }

Chip *chip_new(Arena *arena, const Launch *launch) {
  bool is_straight = machine_is_straight(launch->machine);
  int levels = CACHE_LEVELS - is_straight;
  Chip chip = {arena,  launch,      NEW(arena, Execution), caches_new(arena, launch->machine, levels),
               levels, !is_straight};
  chip.execution->memory = memory_new(arena, launch->world);
  return COPY(arena, Chip, &chip);
}

void core_start(Core *core, Chip *chip, int number) {
  *core = (Core){chip, number, chip->launch->world->stack->address + (uint64_t)number * STACK_SPACING,
                 .window = NEW_ARRAY(chip->arena, double, chip->launch->machine->window)};
}

void chip_fail(Chip *chip, const Instruction *instruction, const char *text) {
  if (!chip_has_failed(chip))
    refuse(chip->arena, &chip->execution->why, REASON_NOT_SIMULATED, instruction->where, "%s", text);
}

static double later(double a, double b) { return a > b ? a : b; }

void core_wait(Core *core, double time) { core->clock = core->finish = later(core->finish, time); }

uint64_t core_address(const Core *core, const Instruction *instruction, Cell a) {
  uint64_t base = instruction->base == BASE_FRAME ? core->frame : instruction->base ? core->frame_of_team : 0;
  return base + a.bits + instruction->immediate;
}

/* `share` is the part of a whole instruction that this one is: less than one for a lane of a vector. These
   return when it can start. */
static double enter(Core *core, double share) {
  double time = later(core->clock, core->window[core->window_at]);
  core->clock = time + share / core->chip->launch->machine->issue_width;
  return time;
}

static double take_port(double *port, double time, double cycles) {
  time = later(time, *port);
  *port = time + cycles;
  return time;
}

static void leave(Core *core, double share, double done) {
  core->finish = later(core->finish, done);
  core->window_share += share;
  if (core->window_share < 1) return;
  core->window_share = 0;
  core->window[core->window_at] = core->finish;
  if (++core->window_at == core->chip->launch->machine->window) core->window_at = 0;
}

static double lane_share(const Core *core, const Instruction *instruction) {
  return instruction->lane_bytes ? (double)instruction->lane_bytes / core->chip->launch->machine->vector_bytes
                                 : 1;
}

/* Returns when the line is in the first level. */
static double fetch(Core *core, uint64_t address, bool writes, double time) {
  Chip *chip = core->chip;
  const Machine *machine = chip->launch->machine;
  Arrival arrival = caches_access(chip->caches, core->number, address, writes);
  for (int level = 0; level < arrival.level; level++) chip->execution->counts.misses[level]++;
  if (!arrival.level) return time + machine->caches[0].latency_cycles;
  const Cache *source = arrival.level < chip->levels ? &machine->caches[arrival.level] : NULL;
  double rate = source ? source->bytes_per_cycle : machine->memory_bytes_per_cycle;
  double latency = arrival.is_prefetched ? machine->caches[1].latency_cycles
                   : source              ? source->latency_cycles
                                         : machine->memory_latency_cycles;
  return later(time, take_port(&core->bus, core->clock, machine->line_bytes / rate)) + latency;
}

/* Lanes share an access only where they are neighbours in memory. */
static double access_share(Core *core, const Instruction *instruction, uint64_t address) {
  if (!instruction->lane_bytes) return 1;
  uint64_t *last =
      &core->addresses[(instruction - core->chip->launch->executable->instructions.items) % RECENT_ACCESSES];
  uint64_t bytes = (uint64_t)scalar_bytes(instruction->type);
  bool is_near = address - *last + bytes <= 2 * bytes;
  *last = address;
  return is_near ? lane_share(core, instruction) : 1;
}

static Cell access_memory(Core *core, const Instruction *instruction, Cell a, Cell b) {
  const Machine *machine = core->chip->launch->machine;
  Execution *execution = core->chip->execution;
  uint64_t address = core_address(core, instruction, a);
  double share = access_share(core, instruction, address), time = enter(core, share);
  Cell result = {0}, *stored = &core->stores[address / 4 % RECENT_ACCESSES];
  if (instruction->code == CODE_LOAD) {
    execution->counts.loads++;
    time = later(take_port(&core->load_port, time, share / machine->loads_per_cycle), a.ready);
    if (stored->bits == address) time = later(time, stored->ready);
    result =
        (Cell){memory_load(execution->memory, address, instruction->type), fetch(core, address, false, time)};
  } else {
    execution->counts.stores++;
    time = later(take_port(&core->store_port, time, share / machine->stores_per_cycle), a.ready);
    memory_store(execution->memory, address, instruction->type, b.bits);
    *stored = (Cell){address, later(time, b.ready)};
    /* A store retires without waiting for its line, unless the bus is behind. */
    fetch(core, address, true, time);
    result.ready = later(stored->ready + share, core->bus);
  }
  if (execution->memory->fault) chip_fail(core->chip, instruction, execution->memory->fault);
  leave(core, share, result.ready);
  return result;
}

/* Returns when its result is ready. */
static double time_operation(Core *core, const Instruction *instruction, double ready) {
  const Machine *machine = core->chip->launch->machine;
  bool is_library = instruction->code == CODE_LIBRARY;
  double share = lane_share(core, instruction), latency = 1;
  if (is_library && !library_is_instruction((int)instruction->immediate)) {
    core->clock = later(enter(core, 1), ready) + LIBRARY_CYCLES;
    leave(core, 1, core->clock);
    return core->clock;
  }
  double time = enter(core, share);
  bool divides = instruction->op == OP_DIV || instruction->op == OP_REM;
  if (is_library ? library_is_root((int)instruction->immediate) : divides) {
    time = take_port(&core->divider, time, share * machine->divide_cycles);
    latency = machine->divide_latency;
  } else if (is_library || scalar_is_real(instruction->type) || scalar_is_real(instruction->from)) {
    time = take_port(&core->float_port, time, share / machine->float_operations_per_cycle);
    latency = instruction->op == OP_MUL ? machine->multiply_latency : machine->add_latency;
  } else if (instruction->op == OP_MUL) {
    latency = INTEGER_MULTIPLY_CYCLES;
  }
  double done = later(time, ready) + share * latency;
  leave(core, share, done);
  return done;
}

static uint64_t compute(Core *core, const Instruction *instruction, Cell a, Cell b) {
  Chip *chip = core->chip;
  uint64_t result = 0;
  switch (instruction->code) {
  case CODE_CONSTANT: return instruction->immediate;
  case CODE_MOVE: return a.bits;
  case CODE_BINARY:
    if (!scalar_apply(instruction->op, instruction->type, a.bits,
                      instruction->b == NO_REGISTER ? instruction->immediate : b.bits, &result))
      chip_fail(chip, instruction, "it divides by zero");
    return result;
  case CODE_CONVERT: return scalar_convert(instruction->type, instruction->from, a.bits);
  case CODE_LIBRARY: return library_apply((int)instruction->immediate, a.bits, b.bits);
  case CODE_ADDRESS: return core_address(core, instruction, a);
  case CODE_ALLOCATE: return memory_allocate(chip->execution->memory, a.bits);
  case CODE_FAIL: chip_fail(chip, instruction, "an assertion fails"); return 0;
  case CODE_FALL_BACK: chip->execution->falls_back = true; return 0;
  case CODE_THREAD_LIMIT: return (uint64_t)chip->launch->machine->cores;
  default: return 0;
  }
}

/* A compiler keeps constants in registers, and renaming makes copies free. */
static bool is_free(const Instruction *instruction) {
  return instruction->code == CODE_CONSTANT || instruction->code == CODE_MOVE ||
         (instruction->is_subscript && instruction->code <= CODE_ADDRESS &&
          instruction->code != CODE_LIBRARY);
}

Cell core_execute(Core *core, const Instruction *instruction, Cell a, Cell b) {
  Counts *counts = &core->chip->execution->counts;
  counts->statements += instruction->ends_statement;
  if (++counts->instructions > core->chip->launch->most_instructions)
    chip_fail(core->chip, instruction, "it runs for too long");
  if (instruction->code == CODE_LOAD || instruction->code == CODE_STORE)
    return access_memory(core, instruction, a, b);
  Cell result = {compute(core, instruction, a, b), later(a.ready, b.ready)};
  if (!core->chip->reduces_subscripts || !is_free(instruction))
    result.ready = time_operation(core, instruction, result.ready);
  return result;
}
