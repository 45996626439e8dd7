/* What the tree does not show: comments, directives, and names that matter wherever they stand. */
#ifndef LOOPGP_PARSER_TRIVIA_H
#define LOOPGP_PARSER_TRIVIA_H

#include "ast/ast.h"
#include "parser/lexer.h"

typedef struct {
  Arena *arena; /* the unit's */
  Unit *unit;
  LIST(Trivia) list;
  int open_off, open_generated; /* one more than the index of the entry that is not closed yet, or 0 */
  Table thread_private;         /* by hash_string: the names in `#pragma omp threadprivate` */
  Table linked; /* likewise: names that are weak, aliases or their targets, or have an assembler name */
  Table simd;   /* likewise: functions under `declare simd` */
} Notes;

/* Each takes a span of the main file. */
void note_trivia(Notes *notes, TriviaKind kind, Span span);
/* For a directive, or a macro use, that gives these pragmas. */
void note_pragma_trivia(Notes *notes, Tokens pragmas, Span span, bool has_code);
void note_comment(Notes *notes, const Token *comment);
/* For any token of the user's own code. */
void note_token(Notes *notes, const Token *token);
void note_name(Notes *notes, const char *name);
void note_macro(Notes *notes, const char *name);
void note_pragma(Notes *notes, Tokens pragma);
/* Completes the unit's trivia and names. */
void notes_finish(Notes *notes);

/* These take the tokens after the word `pragma`. */
bool pragma_is_openmp(Tokens pragma);
bool pragma_applies_omp(Tokens pragma);
bool pragma_declares_simd(Tokens pragma);

#endif
