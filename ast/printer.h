/* What the parts of node_print share. Every function returns NULL for what it cannot print faithfully. */
#ifndef LOOPGP_AST_PRINTER_H
#define LOOPGP_AST_PRINTER_H

#include "ast/ast.h"
#include "base/text.h"

typedef struct {
  Arena *arena;
  const Unit *unit;
  Table printed; /* by node */
  Span watched;  /* of the source */
  bool has_copied_watched;
} Printer;

/* print.c */
/* A kid as its place needs it, but for the parentheses or braces that print_enclosed adds. */
const char *print_bare_kid(Printer *printer, const Node *parent, int kid);
const char *print_enclosed(Printer *printer, const Node *node, const char *text);
const char *print_kid(Printer *printer, const Node *parent, int kid);
/* Whether it is a comment that goes at the end of the line before. */
bool print_trails(const Node *node);
/* Puts `indentation` before each line of `lines` but the first. */
void print_indented(Text *text, const char *lines, const char *indentation);

/* The user's text for a node with a span, with any changes spliced in. */
const char *print_spliced(Printer *printer, const Node *node);
/* From the kids. */
const char *print_expression(Printer *printer, const Node *node);
const char *print_form(Printer *printer, const Node *node);
const char *print_statement(Printer *printer, const Node *node);

#endif
