/* The distance-operand machine. It keeps nothing but the results of its last instructions. */
#include "base/limits.h"
#include "target/simulate/core.h"
#include "target/simulate/distance.h"

#include <assert.h>
#include <math.h>

enum { RING = MAX_DISTANCE + 1 };

typedef struct {
  Cell results[RING];
  uint64_t count;
} Ring;

static Cell operand(const Ring *ring, int distance) {
  if (distance == NO_REGISTER) return (Cell){0};
  assert(distance >= 1 && distance <= MAX_DISTANCE);
  return ring->results[(ring->count - (uint64_t)distance) % RING];
}

static void execute(Core *core, const Executable *executable) {
  const Instruction *code = executable->instructions.items;
  Ring ring = {0};
  for (int at = 0, depth = 0; !chip_has_failed(core->chip);) {
    const Instruction *instruction = &code[at++];
    Cell a = operand(&ring, instruction->a),
         result = core_execute(core, instruction, a, operand(&ring, instruction->b));
    core->chip->execution->counts.rmovs += instruction->code == CODE_MOVE;
    if (instruction_jumps(instruction) && (a.bits != 0) == (instruction->code == CODE_JUMP_IF))
      at = instruction->next;
    if (instruction->code == CODE_CALL) {
      if (++depth == LIMIT_SIMULATED_CALL_DEPTH)
        chip_fail(core->chip, instruction, "its calls nest too deeply");
      core->frame += instruction->immediate;
      result.bits = (uint64_t)at;
      at = instruction->next;
    } else if (instruction->code == CODE_RETURN) {
      if (!depth--) return;
      if (!a.bits || a.bits >= (uint64_t)executable->instructions.count) {
        chip_fail(core->chip, instruction, "it overwrites a return address");
        return;
      }
      at = (int)a.bits;
      core->frame -= code[at - 1].immediate;
    }
    ring.results[ring.count++ % RING] = result;
  }
}

Execution run_on_straight(Arena *arena, const Launch *launch) {
  Execution refused = {0};
  Launch own = *launch;
  own.executable = translate_to_distances(arena, launch->executable, &refused.why);
  if (!own.executable) return refused;
  Core *core = NEW(arena, Core);
  core_start(core, chip_new(arena, &own), 0);
  execute(core, own.executable);
  core->chip->execution->counts.cycles = ceil(core->finish);
  return *core->chip->execution;
}
