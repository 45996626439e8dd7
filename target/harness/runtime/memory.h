/* Invented memory. Each pointer leads into a zone of its own, which starts out inaccessible and is filled
   with seeded values as far as the original touches it. So arrays are sized from the real accesses, not from
   the analysis under test, and what lies around them is a guard zone. */
#ifndef LOOPGP_TARGET_HARNESS_RUNTIME_MEMORY_H
#define LOOPGP_TARGET_HARNESS_RUNTIME_MEMORY_H

#include "compare.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_BLOCKS = 2 * MAX_INPUTS, CHUNK = 1 << 16 /* a multiple of any page */, STATUS_STRAY = 91 };

/* A variable or a zone. */
typedef struct {
  Extent extent; /* the part that exists */
  char *origin;
  uint64_t key;         /* the seed of its values, which follows from the path that leads to it */
  char *lowest, *limit; /* of a zone */
  int is_compared;
  char *initial, *expected;
} Block;

static struct {
  const Case *config;
  int style;
  Block blocks[MAX_BLOCKS];
  int count;
  volatile int is_frozen, growths;
  char lock;
} memory;

static inline uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t hash = (a ^ (a >> 31)) * 0xd6e8feb86659fd93U + (b + 1) * 0x9e3779b97f4a7c15U;
  hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93U;
  return hash ^ (hash >> 32);
}

static inline char *block_bytes(const Block *block) { return block->origin + block->extent.start; }

static inline Block *add_block(const char *name, int shape, uint64_t key, char *origin, long bytes) {
  if (memory.count == MAX_BLOCKS) _Exit(STATUS_NO_MEMORY);
  memory.blocks[memory.count] = (Block){{name, shape, 0, bytes}, origin, key, .is_compared = 1};
  return &memory.blocks[memory.count++];
}

static inline Block *zone_for(const char *name, int shape, uint64_t key) {
  for (int b = 0; b < memory.count; b++)
    if (memory.blocks[b].key == key) return &memory.blocks[b];
  long above = round_down(memory.config->reach, CHUNK) + 2L * CHUNK, below = round_down(above / 4, CHUNK);
  /* Only a hint. It shuffles the zones from case to case, since a guard may depend on their order. */
  uint64_t wish = ((uint64_t)1 << 36) + (key >> 8) % 128 * (uint64_t)(2 * above);
  char *mapped =
      mmap(wish == (uintptr_t)wish ? (void *)(uintptr_t)wish : NULL, (size_t)(below + above + CHUNK),
           PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) _Exit(STATUS_NO_MEMORY);
  mapped += CHUNK - (uintptr_t)mapped % CHUNK;
  /* Staggered, so that the arrays do not all compete for one cache set. */
  Block *zone = add_block(name, shape, key, mapped + below + 64 * (16 + key % 64), 0);
  zone->lowest = mapped;
  zone->limit = mapped + below + above - CHUNK;
  return zone;
}

static inline Value integer_value(long long number, long bytes) {
  Value value = {0};
  if (bytes == 1) value.i8 = (int8_t)number;
  if (bytes == 2) value.i16 = (int16_t)number;
  if (bytes == 4) value.i32 = (int32_t)number;
  if (bytes == 8) value.i64 = number;
  return value;
}

static inline Value float_value(double number, long bytes) {
  Value value;
  memset(&value, 0, sizeof value);
  if (bytes == sizeof(float)) value.single = (float)number;
  if (bytes == sizeof(double)) value.twice = number;
  if (bytes > (long)sizeof(double)) value.widest = number;
  return value;
}

static inline Value seeded_value(const Shape *shape, uint64_t random) {
  if (shape->kind == SHAPE_FLOAT) {
    /* Every bit of the mantissa is in use, so a sum in another order gives another result. */
    double unit = (double)(random >> 11) * 0x1p-53, number = 2 * unit - 1;
    if (memory.style != STYLE_MIXED) number = memory.style == STYLE_TINY ? unit / 3 : 0.5 + unit / 1.1;
    return float_value(number, shape->bytes);
  }
  long long number = (long long)(random >> 1);
  if (shape->kind == SHAPE_FLAG) return integer_value(number % 2, shape->bytes);
  if (memory.style == STYLE_TINY) return integer_value(number % 4, shape->bytes);
  if (memory.style == STYLE_POSITIVE) return integer_value(1 + number % 97, shape->bytes);
  return integer_value(shape->kind == SHAPE_SIGNED ? number % 101 - 50 : number % 256, shape->bytes);
}

/* Bytes of a block that are being filled, as offsets from its origin. */
typedef struct {
  const Block *block;
  long low, high;
} Window;

/* The pointers at one place in the elements of an array lead into one zone, a pitch apart. */
static inline Value seeded_pointer(const Window *window, const Shape *shape, uint64_t key, long ordinal) {
  long unit = 64 * loopgp_tables.shapes[shape->pointee].bytes;
  if (unit > 4096) unit /= 64;
  long pitch = round_down(memory.config->pitch, unit) + unit;
  const Block *zone = zone_for(window->block->extent.name, shape->pointee, mix(key, 0));
  uintptr_t address =
      (uintptr_t)zone->origin + (uintptr_t)(ordinal / (1 + memory.config->shares_rows) * pitch);
  return integer_value((long long)address, shape->bytes);
}

static inline void fill_run(const Window *window, const Shape *shape, long start, long first, long count,
                            uint64_t key, long first_ordinal) {
  long skipped = (window->low - start) / shape->bytes - 1;
  for (long index = skipped > first ? skipped : first; index < first + count; index++) {
    long at = start + index * shape->bytes, ordinal = first_ordinal + index;
    if (at >= window->high) return;
    if (at + shape->bytes <= window->low) continue;
    for (int p = shape->part_count - 1; p >= 0; p--) {
      const Part *part = &shape->parts[p];
      fill_run(window, &loopgp_tables.shapes[part->shape], at + part->offset, 0, part->count,
               mix(key, (uint64_t)p + 1), ordinal * part->count);
    }
    if (shape->kind == SHAPE_PARTS) continue;
    Value value = shape->kind == SHAPE_POINTER ? seeded_pointer(window, shape, key, ordinal)
                                               : seeded_value(shape, mix(key, (uint64_t)at));
    long low = at < window->low ? window->low : at;
    long high = at + shape->bytes > window->high ? window->high : at + shape->bytes;
    memcpy(window->block->origin + low, (const char *)&value + (low - at), (size_t)(high - low));
  }
}

static inline void fill(const Block *block, long low, long high) {
  const Shape *shape = &loopgp_tables.shapes[block->extent.shape];
  Window window = {block, low, high};
  fill_run(&window, shape, 0, round_down(low, shape->bytes) / shape->bytes, (high - low) / shape->bytes + 2,
           block->key, 0);
}

static inline void open_bytes(const Block *zone, char *low, char *high) {
  if (mprotect(low, (size_t)(high - low), PROT_READ | PROT_WRITE)) _Exit(STATUS_NO_MEMORY);
  fill(zone, low - zone->origin, high - zone->origin);
}

static inline void grow(Block *zone, const char *address) {
  char *chunk = zone->lowest + round_down(address - zone->lowest, CHUNK);
  char *low = zone->extent.length ? block_bytes(zone) : chunk, *high = low + zone->extent.length;
  if (chunk < low) {
    open_bytes(zone, chunk, low);
    low = chunk;
  } else if (chunk >= high) {
    /* A fault is dear, so a large zone grows by more than it must. */
    long room = CHUNK + round_down(zone->extent.length / 4, CHUNK);
    char *end = room < zone->limit - chunk ? chunk + room : zone->limit;
    open_bytes(zone, high, end);
    high = end;
  }
  zone->extent.start = low - zone->origin;
  zone->extent.length = high - low;
  memory.growths++;
}

static inline void on_fault(int signal_number, siginfo_t *info, void *context) {
  (void)signal_number;
  (void)context;
  uintptr_t address = (uintptr_t)info->si_addr;
  while (__atomic_test_and_set(&memory.lock, __ATOMIC_ACQUIRE)) continue;
  Block *zone = memory.blocks, *end = memory.blocks + memory.count;
  while (zone < end && (address < (uintptr_t)zone->lowest || address >= (uintptr_t)zone->limit)) zone++;
  if (zone == end || memory.is_frozen) _Exit(STATUS_STRAY);
  grow(zone, info->si_addr);
  __atomic_clear(&memory.lock, __ATOMIC_RELEASE);
}

static inline char *address_of(void **inputs, const Place *place) {
  char *address = (char *)inputs[place->input] + place->offsets[0];
  for (int d = 1; d <= place->depth; d++) {
    memcpy((void *)&address, address, sizeof address);
    address += place->offsets[d];
  }
  return address;
}

static inline void apply_poke(void **inputs, const Poke *poke) {
  char *at = address_of(inputs, &poke->place);
  Value value = integer_value(poke->value, poke->bytes);
  switch (poke->kind) {
  case POKE_INTEGER: memcpy(at, &value, (size_t)poke->bytes); break;
  case POKE_POINTER: memcpy(at, (void *)&(char *){address_of(inputs, &poke->other)}, sizeof(char *)); break;
  case POKE_DIAGONAL:
    for (long k = 0; k < poke->count; k++, at += poke->value) {
      value = float_value((double)load_float(at, poke->bytes) + 2.0 * (double)poke->count, poke->bytes);
      memcpy(at, &value, (size_t)poke->bytes);
    }
    break;
  case POKE_TOUCH:
    (void)*(volatile char *)at;
    (void)*(volatile char *)address_of(inputs, &poke->other);
    break;
  }
}

/* Gives all that exists its first values, again if need be. */
static inline void memory_seed(void **inputs) {
  for (int b = 0; b < memory.count; b++) {
    const Block *block = &memory.blocks[b];
    fill(block, block->extent.start, block->extent.start + block->extent.length);
  }
  for (int p = 0; p < memory.config->poke_count; p++) apply_poke(inputs, &memory.config->pokes[p]);
}

/* Fills `inputs` with the addresses that a probe expects. */
static inline void memory_start(const Case *config, int style, void **inputs) {
  memory.config = config;
  memory.style = style;
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGBUS, &action, NULL);
  const Subject *subject = &loopgp_tables.subjects[config->subject];
  unsigned long sizes[MAX_INPUTS] = {0};
  subject->find_globals(inputs, sizes);
  for (int i = 0; i < subject->input_count; i++) {
    const Input *input = &subject->inputs[i];
    uint64_t key = mix((uint64_t)(config - loopgp_tables.cases), (uint64_t)i);
    if (input->bytes) inputs[i] = aligned_alloc(64, (size_t)round_down(input->bytes + 63, 64));
    Block *block = inputs[i]
                       ? add_block(input->name, input->shape, key, inputs[i], input->bytes + (long)sizes[i])
                       : zone_for(input->name, input->shape, key);
    block->is_compared = input->is_compared;
    inputs[i] = block->origin;
  }
  memory_seed(inputs);
  for (int i = 0; i < subject->input_count; i++)
    for (int b = 0; subject->inputs[i].is_scratch && b < memory.count; b++)
      if (!memcmp(inputs[i], (void *)&memory.blocks[b].origin, sizeof(char *)))
        memory.blocks[b].is_compared = 0;
}

#endif
