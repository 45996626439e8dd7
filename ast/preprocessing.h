/* What the preprocessor read and what it skipped, so that one can tell what another build might change.

   A position counts the tokens and directives of the file and its headers, in the order of reading. The C
   library's headers give only their macros' names. */
#ifndef LOOPGP_AST_PREPROCESSING_H
#define LOOPGP_AST_PREPROCESSING_H

#include "base/source.h"
#include "base/table.h"

typedef struct Lexeme Lexeme;

/* The positions from `first` up to `end`. */
typedef struct {
  int first, end;
} Stretch;

static inline bool stretch_holds(Stretch stretch, int position) {
  return stretch.first <= position && position < stretch.end;
}

typedef struct {
  const Lexeme *lexeme;
  int parameter; /* in a macro's body, the number from 1 of the parameter that it names; else 0 */
  bool follows_space;
} DirectiveToken;
typedef LIST(DirectiveToken) DirectiveTokens;

/* An #if or an #elif that was evaluated. */
typedef struct {
  int position;
  DirectiveTokens tokens;
  const char *outcome; /* an operand of `&&` that is true where the test comes out as it did here */
  bool is_movable;     /* every preprocessor can evaluate that, on any line of the main file */
} IfTest;

/* From an #if that was evaluated through its #endif. */
typedef struct IfGroup {
  const struct IfGroup *parent;
  Stretch stretch;
  LIST(IfTest) tests;
  const char *path; /* NULL in the main file */
  int line;
  const Lexeme *guard; /* if it is `#ifndef X`, `#define X` and no #else, and no code uses X */
  bool spans_file;
} IfGroup;

typedef enum {
  CHANGE_IN_FILE,
  CHANGE_SKIPPED,
  CHANGE_BY_FLAG,
  CHANGE_IN_C_LIBRARY,
  CHANGE_UNKNOWN /* `#pragma pop_macro` */
} ChangeKind;

/* A #define or an #undef. */
typedef struct {
  ChangeKind kind;
  int position;
  const IfGroup *group; /* the innermost, or NULL */
  bool defines, is_function_like, is_variadic;
  int parameter_count;
  int argument_count; /* of its first use, or 0 */
  DirectiveTokens body;
} MacroChange;

typedef struct {
  Stretch stretch;
  bool is_function;
} Declaration;

/* One for each spelling, compared by address. */
struct Lexeme {
  const char *text;
  bool is_name, is_number;
  bool is_used;     /* in code, in a macro's body, or as a value in an #if */
  bool is_declared; /* at file scope, perhaps by the C library */
  bool is_object;   /* as a variable or a function */
  LIST(const MacroChange *) changes;
  LIST(Declaration) declarations; /* at file scope */
  LIST(int) skipped_declarators;  /* where skipped text may declare it */
};

/* What stands at a position. */
typedef struct {
  const Lexeme *lexeme; /* NULL for a directive; most literals share one */
  const IfGroup *group; /* the innermost, or NULL */
  uint32_t offset;      /* in its file */
  bool is_skipped;
  bool is_in_function;
  bool is_pasted;    /* by the macro use before it */
  bool pastes_value; /* from the expansion of an object-like macro */
} Mention;

/* An #include with which another build may bring in anything: one that was skipped, or that a macro names. */
typedef struct {
  int position;
  const IfGroup *group;
  DirectiveTokens macros;
} OpenInclude;

/* An #include that was not skipped, in the file or in one of the project's headers. */
typedef struct Header {
  const struct Header *parent; /* NULL for one in the main file */
  const struct Header *next;   /* in the order of reading */
  Span directive;              /* in the parent's text */
  const char *name;            /* as written; empty if a macro gives it */
  const char *path;            /* NULL if a guard kept the file from being read again */
  size_t length;
  Stretch stretch;
  uint64_t hash; /* of its tokens, skipped ones too; 0 for the system's */
  bool is_bracketed, is_system;
  bool is_once;        /* it has `#pragma once` */
  bool is_in_function; /* of the main file */
  bool has_loop;       /* of its own, and not in an unused function */
} Header;

static inline bool header_holds(const Header *outer, const Header *inner) {
  while (inner && inner != outer) inner = inner->parent;
  return inner != NULL;
}

typedef struct Preprocessing {
  const Mention *mentions;
  int mention_count;
  LIST(int) main_positions; /* of the main file's tokens */
  LIST(OpenInclude) includes;
  const Header *first_header;
  Table unused_functions; /* by hash_string: the headers' static functions that no code in use names */
} Preprocessing;

/* How many of the name's changes come at or before `position`. */
int lexeme_changes_until(const Lexeme *name, int position);
/* The last change before `position` that was not skipped, or NULL. */
const MacroChange *lexeme_change_in_force(const Lexeme *name, int position);
/* The position of the main file's first token at or after `offset`. */
int preprocessing_position(const Preprocessing *preprocessing, uint32_t offset);
/* From the first through the last token of that text of the main file, which has some or includes some. */
Stretch preprocessing_stretch(const Preprocessing *preprocessing, Span span);
/* The innermost #if around the start of such a text, or NULL. */
const IfGroup *preprocessing_group_at(const Preprocessing *preprocessing, Span span);
/* The index of the first of `positions`, which lie in one file, whose offset is at least `offset`. */
int mentions_search(const Mention *mentions, const int *positions, int count, uint32_t offset);

#endif
