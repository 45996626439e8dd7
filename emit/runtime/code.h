/* Generated C for one region, before it takes on the file's indentation and line ends. */
#ifndef LOOPGP_EMIT_RUNTIME_CODE_H
#define LOOPGP_EMIT_RUNTIME_CODE_H

#include "ast/names.h"
#include "base/text.h"

/* Definitions that generated code may need before the function; emit/runtime/helpers.c holds their text. */
typedef enum {
  HELPER_MIN,          /* (a, b), a macro for integers of any one type */
  HELPER_MAX,          /* (a, b), likewise */
  HELPER_FLOOR_DIVIDE, /* (a, positive b), likewise; rounds down */
  HELPER_THREAD,       /* (): this thread's number in its team, 0 without OpenMP */
  HELPER_THREAD_LIMIT, /* (): the most threads that the next team can have, 1 without OpenMP */
  HELPER_ALLOCATE,     /* (double bytes): a void * aligned to 64, or null if that is too much; keeps errno */
  HELPER_RELEASE,      /* (void *): frees it; takes null */
  HELPER_PURE_SQRT,    /* no name: declares that sqrt and sqrtf leave errno alone, so that they vectorize */
  HELPER_KEEP_LOOP,    /* (): a statement that stops the compiler from jamming the loop around it again */
  /* The rest serve the guard. */
  HELPER_QUOTIENT,  /* (double a, positive b): a / b rounded down, or a little more if a is far from zero */
  HELPER_RANGE,     /* the type of a range of addresses */
  HELPER_NOTE,      /* (range *, is_written, base, double from, double to): fills it with those bytes */
  HELPER_APART,     /* (ranges, k, base, from, to): fills ranges[k]; whether it avoids all before it */
  HELPER_ALL_APART, /* (ranges, their end): whether each written one avoids all others */
  HELPER_SPECIFIERS /* what stands before a helper function's type */
} Helper;

/* Lines end in "\n" and start with one tab for each level of nesting. */
typedef struct {
  Arena *arena;
  const Unit *unit;
  Names *names;
  uint64_t *helpers; /* the set of Helpers used so far */
  Text text;
  int level;
} Code;

/* Adds one line, or several at the same level. A line that starts with '#' is not indented. */
void code_line(Code *code, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Adds `lines`, the text of another Code, at this one's level. */
void code_add(Code *code, const char *lines);
/* Adds the line with " {" (or a lone "{" for an empty one) and goes one level in. */
void code_open(Code *code, const char *format, ...) __attribute__((format(printf, 2, 3)));
void code_open_block(Code *code);
/* Adds "} else {". */
void code_else(Code *code);
void code_close(Code *code);
/* Notes the use, and returns the helper's name in this file. */
const char *code_helper(Code *code, Helper helper);

/* Whether the line that starts at `line` within `text` continues the one before it, after a backslash. White
   space added to such a line could land inside a token or a string. */
bool line_is_continued(const char *text, const char *line);

#endif
