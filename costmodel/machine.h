/* What the models know of a target. */
#ifndef LOOPGP_COSTMODEL_MACHINE_H
#define LOOPGP_COSTMODEL_MACHINE_H

#include "base/diagnostic.h"
#include "costmodel/tuning.h"

enum { CACHE_LEVELS = 3 };

typedef struct {
  int64_t bytes; /* of one instance */
  int ways;
  bool is_shared;
  double latency_cycles;
  double bytes_per_cycle; /* that one core can stream from it */
} Cache;

typedef struct {
  const char *name;
  int cores;
  double gigahertz;
  int vector_bytes, vector_registers;
  int preferred_vector_bytes; /* that compilers use unless a loop asks for more */
  /* Instructions that one core starts in a cycle. */
  double issue_width, loads_per_cycle, stores_per_cycle, float_operations_per_cycle;
  double add_latency, multiply_latency, divide_latency; /* of doubles, in cycles */
  double divide_cycles;                                 /* between independent vector divisions of doubles */
  int window;                                           /* instructions in flight */
  int line_bytes, page_bytes, tlb_entries;
  Cache caches[CACHE_LEVELS];
  double memory_latency_cycles;
  double memory_bytes_per_cycle, all_cores_memory_bytes_per_cycle;
  double fork_cycles, barrier_cycles; /* with spinning workers */
  /* No description holds these; see machine_set_compiler. */
  Downstream compiler;
  const CostWeights *weights;
} Machine;

/* Leaves the machine only the vectors and registers that the compiler may use. Until then it has the usual
 * one. */
void machine_set_compiler(Machine *machine, Downstream compiler);

/* Between independent divisions of that many bytes of doubles. */
double machine_divide_cycles(const Machine *machine, double bytes);

/* This host: detected cores, caches and vectors, and typical figures for the rest. Measures nothing. */
Machine machine_host(void);
/* `target` is "host", a shipped name, or the path of a description. */
bool machine_load(Arena *arena, const char *target, Machine *machine, Diagnostics *diagnostics);
/* The name of a description built into the binary, or NULL past the last. */
const char *machine_shipped_name(int index);

/* Reads and checks a description. `path` is for messages. Leaves `machine` alone after an error. */
bool machine_parse(Arena *arena, const char *path, const char *json, size_t length, Machine *machine,
                   Diagnostics *diagnostics);
const char *machine_print(Arena *arena, const Machine *machine);
/* Sets the number that a description calls `field`, such as "l2.latency_cycles", to the nearest value in its
 * range. Returns false if there is no such fractional field or `value` is not a positive number. */
bool machine_set_figure(Machine *machine, const char *field, double value);

#endif
