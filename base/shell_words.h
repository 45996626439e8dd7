/* Command lines as lists of words. Nothing is ever expanded. */
#ifndef LOOPGP_BASE_SHELL_WORDS_H
#define LOOPGP_BASE_SHELL_WORDS_H

#include "base/arena.h"

#include <stdbool.h>

typedef LIST(const char *) Words;

/* Blanks separate words, and '...', "..." and \ quote. In a compiler's response file, unlike in a shell, a
   backslash escapes any character also between quotes. */
typedef enum { QUOTING_SHELL, QUOTING_RESPONSE_FILE } Quoting;

/* Appends the words of `text`. Returns false if the last one ends in an unfinished quotation. */
bool words_split_as(Arena *arena, Quoting quoting, const char *text, Words *words);
static inline bool words_split(Arena *arena, const char *command, Words *words) {
  return words_split_as(arena, QUOTING_SHELL, command, words);
}
/* One line that a shell, or words_split, would read as these words. */
const char *words_quote(Arena *arena, Words words);

void words_append(Arena *arena, Words *words, const char *const *more, int count);
/* Appends the words, up to a NULL. */
void words_add(Arena *arena, Words *words, ...) __attribute__((sentinel));

#endif
