/* Threads on cores. The thread whose clock is furthest behind runs next, so iterations are dealt, and caches
   are shared, in the order of simulated time. */
#include "base/limits.h"
#include "target/simulate/core.h"
#include "target/simulate/races.h"

#include <math.h>
#include <string.h>

/* How far a thread may run ahead of the others, and what taking a dynamic chunk costs. */
static const double SLICE_CYCLES = 200, CHUNK_CYCLES = 60;
/* How often a thread looks whether its turn has come. */
static const double POLL_CYCLES = 100;

typedef struct {
  const Routine *routine;
  int registers; /* its first among the thread's cells */
  int call;      /* the instruction that made it */
} Activation;

typedef struct {
  Core core;
  int at;
  LIST(Activation) activations;
  Cell *cells;
  int cell_capacity;
  bool is_waiting;
  int64_t statements;            /* since the last barrier */
  int64_t next, end, iterations; /* of a shared loop: what it holds, and how many there are in all */
  int64_t chunk;
  bool is_cyclic;
  int64_t present; /* the iteration of a cyclic loop that it has taken last */
} Thread;

typedef struct {
  Chip *chip;
  const Instruction *code;
  Thread *threads;
  int cores;
  bool is_in_team, has_ended;
  int64_t undealt; /* the first iteration of a dynamic schedule that nobody has */
  double phase_start, busy_cycles, team_cycles;
  int64_t misses_before_phase;
  Races races;
} Multicore;

static Activation *top(const Thread *thread) {
  return &thread->activations.items[thread->activations.count - 1];
}
static Cell *registers(const Thread *thread) { return thread->cells + top(thread)->registers; }

static void activate(Arena *arena, Thread *thread, const Routine *routine) {
  int first = thread->activations.count ? top(thread)->registers + top(thread)->routine->register_count : 0;
  if (first + routine->register_count >= thread->cell_capacity) {
    thread->cell_capacity = 2 * (first + routine->register_count) + 1;
    Cell *cells = NEW_ARRAY(arena, Cell, thread->cell_capacity);
    if (first) memcpy(cells, thread->cells, (size_t)first * sizeof *cells);
    thread->cells = cells;
  }
  PUSH(arena, thread->activations, (Activation){routine, first, thread->at - 1});
  thread->at = routine->first;
}

static void call(Multicore *m, Thread *thread, const Instruction *instruction) {
  Activation caller = *top(thread);
  if (thread->activations.count == LIMIT_SIMULATED_CALL_DEPTH)
    chip_fail(m->chip, instruction, "its calls nest too deeply");
  thread->core.frame += (uint64_t)caller.routine->frame_bytes;
  activate(m->chip->arena, thread, &m->chip->launch->executable->routines.items[instruction->immediate]);
  for (int k = 0; k < instruction->argument_count; k++)
    registers(thread)[k] = thread->cells[caller.registers + instruction->arguments[k]];
}

static void return_from_call(Multicore *m, Thread *thread, Cell value) {
  m->has_ended = thread->activations.count == 1;
  if (m->has_ended) return;
  thread->at = top(thread)->call + 1;
  thread->activations.count--;
  thread->core.frame -= (uint64_t)top(thread)->routine->frame_bytes;
  registers(thread)[m->code[thread->at - 1].target] = value;
}

/* Ends the time between two meetings of the threads, which the memory's bandwidth may have stretched. */
static double end_phase(Multicore *m) {
  const Machine *machine = m->chip->launch->machine;
  Counts *counts = &m->chip->execution->counts;
  int team = m->is_in_team ? m->cores : 1;
  double last = m->phase_start, busy = 0;
  int64_t steps = 0;
  for (Thread *thread = m->threads; thread < m->threads + team; thread++) {
    last = fmax(last, thread->core.finish);
    busy += thread->core.finish - m->phase_start;
    if (thread->statements > steps) steps = thread->statements;
    thread->statements = 0;
  }
  counts->parallel_steps += steps;
  if (m->is_in_team) m->busy_cycles += busy;
  if (m->is_in_team) m->team_cycles += team * (last - m->phase_start);
  double bytes = (double)(counts->misses[CACHE_LEVELS - 1] - m->misses_before_phase) * machine->line_bytes;
  m->misses_before_phase = counts->misses[CACHE_LEVELS - 1];
  return fmax(last, m->phase_start + bytes / machine->all_cores_memory_bytes_per_cycle);
}

/* A team of one starts no threads. */
static void start_phase(Multicore *m, double time, double overhead) {
  m->phase_start = time + (m->cores > 1 ? overhead : 0);
  m->undealt = 0;
  races_synchronize(&m->races);
  for (int t = 0; t < (m->is_in_team ? m->cores : 1); t++) {
    m->threads[t].is_waiting = m->threads[t].is_cyclic = false;
    m->threads[t].present = 0;
    core_wait(&m->threads[t].core, m->phase_start);
  }
}

static void fork_team(Multicore *m) {
  Thread *master = m->threads;
  const Routine *routine = top(master)->routine;
  double time = end_phase(m);
  for (Thread *thread = m->threads + 1; thread < m->threads + m->cores; thread++) {
    thread->activations.count = 0;
    activate(m->chip->arena, thread, routine);
    memcpy(thread->cells, registers(master), (size_t)routine->register_count * sizeof(Cell));
    thread->at = master->at;
  }
  for (int t = 0; t < m->cores; t++) m->threads[t].core.frame_of_team = master->core.frame;
  m->is_in_team = true;
  start_phase(m, time, m->chip->launch->machine->fork_cycles);
}

/* The cost of a fork includes its join. */
static void release_team(Multicore *m) {
  const Instruction *meeting = &m->code[m->threads[0].at - 1];
  for (int t = 1; t < m->cores; t++)
    if (m->threads[t].at != m->threads[0].at)
      chip_fail(m->chip, meeting, "its threads wait at different barriers");
  double time = end_phase(m);
  m->is_in_team = meeting->code == CODE_BARRIER;
  m->chip->execution->counts.barriers++;
  start_phase(m, time, m->is_in_team ? m->chip->launch->machine->barrier_cycles : 0);
}

/* As in libgomp, the first threads take the iterations that are left over. */
static void start_sharing(Multicore *m, Thread *thread, int64_t iterations, int64_t chunk) {
  int64_t team = m->is_in_team ? m->cores : 1, number = thread->core.number;
  int64_t each = iterations / team, spare = iterations % team;
  thread->is_cyclic = false;
  thread->iterations = iterations;
  thread->chunk = m->is_in_team ? chunk : 0;
  thread->next = number * each + (number < spare ? number : spare);
  thread->end = thread->chunk ? thread->next : thread->next + each + (number < spare);
}

static void start_cycling(Thread *thread, int64_t iterations) {
  thread->is_cyclic = true;
  thread->chunk = 0;
  thread->next = thread->core.number;
  thread->end = iterations;
}

static void await_turn(Multicore *m, Thread *thread) {
  for (int t = 0; m->is_in_team && t < m->cores; t++) {
    if (m->threads[t].present >= thread->present) continue;
    core_wait(&thread->core, fmax(thread->core.clock, thread->core.finish) + POLL_CYCLES);
    thread->at--;
    return;
  }
}

static int64_t take_iteration(Multicore *m, Thread *thread) {
  if (thread->is_cyclic) {
    thread->present = thread->next;
    thread->next += m->is_in_team ? m->cores : 1;
    return thread->present < thread->end ? thread->present : -1;
  }
  if (thread->next == thread->end && thread->chunk && m->undealt < thread->iterations) {
    thread->next = m->undealt;
    thread->end = m->undealt =
        thread->iterations - m->undealt < thread->chunk ? thread->iterations : m->undealt + thread->chunk;
    if (m->cores > 1) thread->core.clock += CHUNK_CYCLES;
  }
  return thread->next < thread->end ? thread->next++ : -1;
}

static void check_for_race(Multicore *m, const Thread *thread, const Instruction *access, Cell a) {
  uint64_t address = core_address(&thread->core, access, a);
  Conflict conflict = races_note(&m->races, thread->core.number, access, address);
  Execution *execution = m->chip->execution;
  if (!conflict.is_race || execution->counts.races++) return;
  Arena *arena = m->chip->arena;
  const char *text = source_text(arena, m->chip->launch->executable->source, access->where);
  execution->race = arena_format(
      arena, "thread %d %s %s in `%.*s`, and another thread %s it", thread->core.number,
      access->code == CODE_STORE ? "writes" : "reads", world_describe(arena, m->chip->launch->world, address),
      (int)strcspn(text, "\r\n"), text, conflict.other_writes ? "writes" : "reads");
}

static void step(Multicore *m, Thread *thread) {
  const Instruction *instruction = &m->code[thread->at++];
  Cell *cells = registers(thread);
  Cell a = instruction->a == NO_REGISTER ? (Cell){0} : cells[instruction->a];
  Cell b = instruction->b == NO_REGISTER ? (Cell){0} : cells[instruction->b];
  Cell result = core_execute(&thread->core, instruction, a, b);
  thread->statements += instruction->ends_statement;
  switch (instruction->code) {
  case CODE_LOAD:
  case CODE_STORE:
    if (m->is_in_team && m->cores > 1 && !chip_has_failed(m->chip)) check_for_race(m, thread, instruction, a);
    break;
  case CODE_JUMP:
  case CODE_JUMP_IF:
  case CODE_JUMP_UNLESS:
    if ((a.bits != 0) == (instruction->code == CODE_JUMP_IF)) thread->at = instruction->next;
    break;
  case CODE_CALL: call(m, thread, instruction); return;
  case CODE_RETURN: return_from_call(m, thread, a); break;
  case CODE_FORK:
    if (m->is_in_team) chip_fail(m->chip, instruction, "it has nested parallel regions");
    if (!m->is_in_team) fork_team(m);
    break;
  case CODE_JOIN:
  case CODE_BARRIER: thread->is_waiting = m->is_in_team; break;
  case CODE_SHARE: start_sharing(m, thread, (int64_t)a.bits, (int64_t)instruction->immediate); break;
  case CODE_CYCLE: start_cycling(thread, (int64_t)a.bits); break;
  case CODE_AWAIT: await_turn(m, thread); break;
  case CODE_TAKE: result.bits = (uint64_t)take_iteration(m, thread); break;
  case CODE_THREAD_NUMBER: result.bits = (uint64_t)thread->core.number; break;
  default: break;
  }
  if (instruction->target != NO_REGISTER) cells[instruction->target] = result;
}

/* An atomic update is not interrupted, and a thread comes for a chunk only when its time has come. */
static void run_slice(Multicore *m, Thread *thread) {
  double until = thread->core.clock + SLICE_CYCLES;
  const Instruction *next = NULL;
  do {
    step(m, thread);
    if (m->has_ended || thread->is_waiting || chip_has_failed(m->chip)) return;
    next = &m->code[thread->at];
    if (next->code == CODE_TAKE && thread->chunk && thread->next == thread->end) return;
  } while (thread->core.clock < until || next->is_atomic);
}

static Thread *furthest_behind(Multicore *m) {
  Thread *found = NULL;
  for (Thread *thread = m->threads; thread < m->threads + (m->is_in_team ? m->cores : 1); thread++)
    if (!thread->is_waiting && (!found || thread->core.clock < found->core.clock)) found = thread;
  return found;
}

Execution run_on_multicore(Arena *arena, const Launch *launch) {
  Multicore m = {chip_new(arena, launch), launch->executable->instructions.items,
                 NEW_ARRAY(arena, Thread, launch->machine->cores), launch->machine->cores};
  races_start(&m.races, arena);
  for (int t = 0; t < m.cores; t++) core_start(&m.threads[t].core, m.chip, t);
  activate(arena, m.threads, launch->executable->routines.items);
  while (!m.has_ended && !chip_has_failed(m.chip)) {
    Thread *thread = furthest_behind(&m);
    if (thread)
      run_slice(&m, thread);
    else
      release_team(&m);
  }
  Execution *execution = m.chip->execution;
  execution->counts.cycles = ceil(end_phase(&m));
  execution->counts.balance = m.team_cycles > 0 ? m.busy_cycles / m.team_cycles : 1;
  return *execution;
}
