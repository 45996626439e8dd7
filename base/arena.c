#include "base/arena.h"

#include "base/text.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_BYTES = 16 << 10, LARGEST_BLOCK_BYTES = 1 << 20 };

typedef struct Block {
  struct Block *previous;
  size_t used, size;
  alignas(max_align_t) char bytes[];
} Block;

typedef struct Deferred {
  struct Deferred *previous;
  void (*release)(void *);
  void *data;
} Deferred;

struct Arena {
  Block *block;
  Deferred *deferred;
  size_t total;
};

static void *allocate(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory) {
    fputs("loopgp: error: out of memory [out-of-memory]\n", stderr);
    _Exit(1);
  }
  return memory;
}

Arena *arena_new(void) {
  Arena *arena = allocate(sizeof *arena);
  *arena = (Arena){0};
  return arena;
}

Arena *arena_in(void *memory, size_t bytes) {
  Block *block = memory;
  *block = (Block){.used = sizeof(Arena) + alignof(max_align_t) - sizeof(Arena) % alignof(max_align_t),
                   .size = bytes - sizeof *block};
  Arena *arena = (Arena *)block->bytes;
  *arena = (Arena){.block = block, .total = bytes};
  return arena;
}

void arena_reset(Arena *arena) {
  for (; arena->deferred; arena->deferred = arena->deferred->previous)
    arena->deferred->release(arena->deferred->data);
  Block *kept = arena->block;
  if (!kept) return;
  while (kept->previous) {
    Block *old = kept->previous;
    kept->previous = old->previous;
    free(old);
  }
  kept->used = 0;
  arena->total = kept->size;
}

void arena_free(Arena *arena) {
  if (!arena) return;
  arena_reset(arena);
  free(arena->block);
  free(arena);
}

size_t arena_bytes(const Arena *arena) { return arena->total; }

static void *take(Arena *arena, size_t bytes) {
  bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  Block *block = arena->block;
  if (!block || block->size - block->used < bytes) {
    size_t size = block ? 2 * block->size : FIRST_BLOCK_BYTES;
    if (size > LARGEST_BLOCK_BYTES) size = LARGEST_BLOCK_BYTES;
    if (size < bytes) size = bytes;
    block = allocate(sizeof *block + size);
    *block = (Block){.previous = arena->block, .size = size};
    arena->block = block;
    arena->total += size;
  }
  block->used += bytes;
  return block->bytes + block->used - bytes;
}

void *arena_alloc(Arena *arena, size_t bytes) { return memset(take(arena, bytes), 0, bytes); }

void *arena_copy(Arena *arena, const void *from, size_t bytes) {
  void *to = take(arena, bytes);
  return bytes ? memcpy(to, from, bytes) : to;
}

char *arena_substring(Arena *arena, const char *text, size_t length) {
  char *copy = arena_alloc(arena, length + 1);
  return length ? memcpy(copy, text, length) : copy;
}

char *arena_string(Arena *arena, const char *text) { return arena_substring(arena, text, strlen(text)); }

char *arena_format(Arena *arena, const char *format, ...) {
  Text text = text_new(arena);
  va_list values;
  va_start(values, format);
  text_vformat(&text, format, values);
  va_end(values);
  return text.bytes;
}

void arena_defer(Arena *arena, void (*release)(void *), void *data) {
  Deferred entry = {arena->deferred, release, data};
  arena->deferred = COPY(arena, Deferred, &entry);
}

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes) {
  if (count < *capacity) return items;
  *capacity = count ? 2 * count : 4;
  void *larger = take(arena, (size_t)*capacity * item_bytes);
  return count ? memcpy(larger, items, (size_t)count * item_bytes) : larger;
}
