/* Simulated memory. Every object has a vast stretch of addresses to itself, which fills with seeded values of
   its type as it is touched, so nobody needs to know how long an array is. */
#ifndef LOOPGP_TARGET_SIMULATE_MEMORY_H
#define LOOPGP_TARGET_SIMULATE_MEMORY_H

#include "base/diagnostic.h"
#include "target/simulate/scalar.h"
#include "target/simulate/sparse.h"

typedef struct {
  const char *name;
  const Type *type; /* of the variable, or of each element that a pointer leads to; NULL for scratch space */
  uint64_t address, seed;
  bool is_variable;
  bool is_dead;      /* nothing reads it after the region */
  bool is_given;     /* it is not just seeded */
  const char *bytes; /* from the user's file, or NULL */
  size_t length;
} Object;

typedef struct {
  uint64_t address, bits;
  int bytes;
} Preset;

/* The state in which every run starts. */
typedef struct {
  Arena *arena;
  uint64_t seed;
  const char *data_directory; /* a file there gives the bytes of the variable, or array, of its name */
  Diagnostics diagnostics;    /* of reading those */
  LIST(Object *) objects;
  LIST(Preset) presets;
  Table variables, pointees;
  const Object *stack, *heap;
} World;

World *world_new(Arena *arena, uint64_t seed, const char *data_directory);
/* Variables of several parses of one file are the same if their names are. `owner` is the function that
   mentions the variable. */
Object *world_variable(World *world, const Function *owner, const Var *variable);
/* A file's bytes take precedence. */
void world_set(World *world, uint64_t address, Scalar type, uint64_t bits);
/* Returns NULL for a wild address. */
const Object *world_object_at(const World *world, uint64_t address);
/* Such as "a[12]", counting scalars, or "byte 8 of s". */
const char *world_describe(Arena *arena, const World *world, uint64_t address);

/* Offsets from an object's address. */
typedef struct {
  int64_t first, end;
} Extent;

typedef struct {
  Extent touched, written;
} Usage;

/* The state of one run. */
typedef struct {
  World *world;
  Sparse pages;
  LIST(uint64_t) page_numbers;
  LIST(Usage) usage; /* by object; shorter than the world's list if the last ones were not touched */
  uint64_t heap_bytes;
  const char *fault; /* the first */
} Memory;

Memory *memory_new(Arena *arena, World *world);
uint64_t memory_load(Memory *memory, uint64_t address, Scalar type);
void memory_store(Memory *memory, uint64_t address, Scalar type, uint64_t bits);
uint64_t memory_allocate(Memory *memory, uint64_t bytes);
/* 64-bit FNV-1a. */
uint64_t memory_digest(Memory *memory, const Object *object, Extent extent);
/* The lowest address at which two runs left different results, or 0. All NaNs are equal. */
uint64_t memory_first_difference(Memory *a, Memory *b);

#endif
