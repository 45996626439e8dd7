/* Which loop and which nests a cursor or a selection means. */
#ifndef LOOPGP_APPS_LSP_PLACE_H
#define LOOPGP_APPS_LSP_PLACE_H

#include "ast/ast.h"

/* As --lines takes them. */
typedef struct {
  int first, last;
} Lines;

typedef struct {
  const Function *function;
  const Node *loop;      /* the innermost around the selection's start, or else the first in it; or NULL */
  const Node *next_loop; /* the statement right after that one, if it is a loop */
  bool is_in_header;     /* the selection starts in that loop, but not in its body */
  Lines lines;           /* of that loop and the selection */
} Place;

Lines lines_of(const Source *source, Span span);
Place place_find(const Unit *unit, Span selection);
/* The first loop that lies wholly in `span`. */
Place place_find_within(const Unit *unit, Span span);
/* From its keyword through the parenthesis before its body; only the first word of a `do`. */
Span loop_header(const Source *source, const Node *loop);

#endif
