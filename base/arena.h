/* Memory that is released all at once. Running out of memory ends the process. */
#ifndef LOOPGP_BASE_ARENA_H
#define LOOPGP_BASE_ARENA_H

#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_new(void);
/* An arena that lies in `memory`, and is never freed or reset. What does not fit goes elsewhere, and makes
   arena_bytes exceed `bytes`. */
Arena *arena_in(void *memory, size_t bytes);
void arena_free(Arena *arena);
/* Releases everything allocated so far, but keeps one block for reuse. */
void arena_reset(Arena *arena);
size_t arena_bytes(const Arena *arena);

/* Returns zeroed memory, aligned for any type. */
void *arena_alloc(Arena *arena, size_t bytes) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *from, size_t bytes) __attribute__((returns_nonnull));
char *arena_string(Arena *arena, const char *text);
char *arena_substring(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Calls `release(data)` when the arena is reset or freed, latest first. */
void arena_defer(Arena *arena, void (*release)(void *), void *data);

#define NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))
#define COPY(arena, T, from) ((T *)arena_copy(arena, from, sizeof(T)))
#define COPY_ARRAY(arena, T, from, count) ((T *)arena_copy(arena, from, sizeof(T) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A growing array in an arena; zero is the empty list. Pushing may move the items. */
#define LIST(T)                                                                                              \
  struct {                                                                                                   \
    T *items;                                                                                                \
    int count, capacity;                                                                                     \
  }
#define PUSH(arena, list, ...)                                                                               \
  ((list).items = arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof(*(list).items)),    \
   (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)
void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes)
    __attribute__((returns_nonnull));

#endif
