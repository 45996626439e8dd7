/* Finds a machine description by its name or path. */
#include "costmodel/machine.h"

#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 16 };

static const struct {
  const char *name, *json;
} shipped[] = {
    {"avx2",
     (const char[]){
#include "embedded/costmodel/machines/avx2.json.inc"
     }},
    {"avx512",
     (const char[]){
#include "embedded/costmodel/machines/avx512.json.inc"
     }},
    {"arm",
     (const char[]){
#include "embedded/costmodel/machines/arm.json.inc"
     }},
    {"server64",
     (const char[]){
#include "embedded/costmodel/machines/server64.json.inc"
     }},
    {"zen5",
     (const char[]){
#include "embedded/costmodel/machines/zen5.json.inc"
     }},
    {"straight",
     (const char[]){
#include "embedded/costmodel/machines/straight.json.inc"
     }},
};

const char *machine_shipped_name(int index) { return index < COUNT_OF(shipped) ? shipped[index].name : NULL; }

static bool refuse_target(Arena *arena, const char *target, int error, Diagnostics *diagnostics) {
  Text names = text_new(arena);
  for (int i = 0; machine_shipped_name(i); i++) text_format(&names, ", %s", machine_shipped_name(i));
  diagnose(diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "unknown-target",
           "cannot read the target '%s': %s; give host%s, or a file that 'loopgp calibrate' wrote", target,
           strerror(error), names.bytes);
  return false;
}

static bool load_file(Arena *arena, const char *path, Machine *machine, Diagnostics *diagnostics) {
  FILE *file = fopen(path, "rbe");
  if (!file) return refuse_target(arena, path, errno, diagnostics);
  char *json = arena_alloc(arena, LARGEST_FILE);
  size_t length = fread(json, 1, LARGEST_FILE, file);
  int error = ferror(file) ? errno : length == LARGEST_FILE ? EFBIG : 0;
  fclose(file);
  if (error) return refuse_target(arena, path, error, diagnostics);
  return machine_parse(arena, path, json, length, machine, diagnostics);
}

void machine_set_compiler(Machine *machine, Downstream compiler) {
  /* Only x86 has vectors beyond the compilers' default, and 32 registers only with the widest. */
  enum { NARROW_REGISTERS = 16 };
  machine->compiler = compiler;
  machine->weights = cost_weights(compiler.family);
  if (!compiler.vector_bytes || compiler.vector_bytes >= machine->vector_bytes) return;
  machine->divide_cycles = machine_divide_cycles(machine, compiler.vector_bytes);
  machine->vector_bytes = compiler.vector_bytes;
  if (machine->vector_registers > NARROW_REGISTERS) machine->vector_registers = NARROW_REGISTERS;
}

double machine_divide_cycles(const Machine *machine, double bytes) {
  double narrowest = fmin(machine->divide_cycles, machine->weights->narrow_divide_cycles);
  return fmax(narrowest, machine->divide_cycles * bytes / machine->vector_bytes);
}

bool machine_load(Arena *arena, const char *target, Machine *machine, Diagnostics *diagnostics) {
  if (strcmp(target, "host") == 0) {
    *machine = machine_host();
    return true;
  }
  for (int i = 0; i < COUNT_OF(shipped); i++)
    if (strcmp(target, shipped[i].name) == 0)
      return machine_parse(arena, target, shipped[i].json, strlen(shipped[i].json), machine, diagnostics);
  return load_file(arena, target, machine, diagnostics);
}
