/* Generated C for one region, before it takes on the file's indentation and line ends. */
#ifndef LOOPGP_EMIT_RUNTIME_CODE_H
#define LOOPGP_EMIT_RUNTIME_CODE_H

#include "ast/names.h"
#include "base/text.h"
#include "emit/runtime/helper.h"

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
