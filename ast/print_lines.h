/* The printer's last stage: lines take on a file's indentation and line ends, and long ones are broken. */
#ifndef LOOPGP_AST_PRINT_LINES_H
#define LOOPGP_AST_PRINT_LINES_H

#include "ast/ast.h"
#include "base/text.h"

enum { WIDEST_LINE = 120 };

typedef struct {
  const Unit *unit;
  const char *margin; /* before every line */
  const char *step;   /* for each level of nesting */
} Indentation;

/* Adds `lines`, which end in "\n" and start with a tab for each level. With a `pinned_line`, each gets that
   number wherever a directive may stand, and none is broken. */
void indent_lines(Text *text, const Indentation *indentation, const char *lines, int pinned_line);
/* In columns, with a tab stop at every eighth. */
int line_width(const char *line);
/* Whether the line that starts at `line` within `text` continues the one before it, after a backslash. White
   space added to such a line could land inside a token or a string. */
bool line_is_continued(const char *text, const char *line);

#endif
