#include "target/simulate/liveness.h"

#include <math.h>
#include <string.h>

bool instruction_is_dead(const Liveness *liveness, const Executable *executable, int instruction) {
  const Instruction *own = &executable->instructions.items[instruction];
  return own->code <= CODE_LOAD && own->target != NO_REGISTER &&
         !is_live_before(liveness, instruction + 1, own->target);
}

static void include(Bits *set, int reg) {
  if (reg != NO_REGISTER) set[reg / 64] |= bit(reg % 64);
}

static void find_before(const Liveness *liveness, const Executable *executable, const Routine *routine,
                        int at, Bits *set) {
  const Instruction *instruction = &executable->instructions.items[at];
  for (int w = 0; w < liveness->words; w++)
    set[w] = (instruction_falls_through(instruction) ? live_before(liveness, at + 1)[w] : 0) |
             (instruction_jumps(instruction) ? live_before(liveness, instruction->next)[w] : 0);
  if (instruction_is_dead(liveness, executable, at)) return;
  if (instruction->target != NO_REGISTER) set[instruction->target / 64] &= ~bit(instruction->target % 64);
  include(set, instruction->a);
  include(set, instruction->b);
  for (int k = 0; k < instruction->argument_count; k++) include(set, instruction->arguments[k]);
  if (instruction->code == CODE_RETURN && routine != executable->routines.items)
    include(set, routine->register_count);
}

Liveness liveness_find(Arena *arena, const Executable *executable, const Routine *routine) {
  Liveness liveness = {routine->first, routine->register_count / 64 + 1};
  size_t bytes = (size_t)liveness.words * sizeof(Bits);
  liveness.before = arena_alloc(arena, bytes * (size_t)(routine->end - routine->first + 1));
  Bits *set = arena_alloc(arena, bytes);
  for (bool changed = true; changed;) {
    changed = false;
    for (int at = routine->end - 1; at >= routine->first; at--) {
      find_before(&liveness, executable, routine, at, set);
      changed |= memcmp(set, live_before(&liveness, at), bytes) != 0;
      memcpy(live_before(&liveness, at), set, bytes);
    }
  }
  return liveness;
}

/* Each loop around a use makes it count several times over. */
static const double *weigh_uses(Arena *arena, const Executable *executable, const Routine *routine) {
  enum { LOOP_WEIGHT = 8 };
  const Instruction *code = executable->instructions.items;
  int *loops_opened = NEW_ARRAY(arena, int, routine->end - routine->first + 1), depth = 0;
  for (int at = routine->first; at < routine->end; at++) {
    if (!instruction_jumps(&code[at]) || code[at].next > at) continue;
    loops_opened[code[at].next - routine->first]++;
    loops_opened[at + 1 - routine->first]--;
  }
  double *weights = NEW_ARRAY(arena, double, routine->register_count);
  for (int at = routine->first; at < routine->end; at++) {
    depth += loops_opened[at - routine->first];
    const int used[] = {code[at].a, code[at].b, code[at].target};
    for (int k = 0; k < COUNT_OF(used); k++)
      if (used[k] != NO_REGISTER) weights[used[k]] += pow(LOOP_WEIGHT, depth);
  }
  return weights;
}

const Bits *liveness_evict(Arena *arena, const Liveness *liveness, const Executable *executable,
                           const Routine *routine, int most) {
  const double *weights = weigh_uses(arena, executable, routine);
  Bits *evicted = NEW_ARRAY(arena, Bits, liveness->words);
  for (int at = routine->first; at < routine->end;) {
    int count = 0, lightest = NO_REGISTER;
    for (int w = 0; w < liveness->words; w++)
      FOR_EACH_BIT (k, live_before(liveness, at)[w] & ~evicted[w]) {
        int reg = w * 64 + k;
        bool may_go = reg >= routine->parameter_count && reg < routine->register_count;
        if (may_go && (lightest == NO_REGISTER || weights[reg] < weights[lightest])) lightest = reg;
        count++;
      }
    if (count > most && lightest != NO_REGISTER)
      include(evicted, lightest);
    else
      at++;
  }
  return evicted;
}
