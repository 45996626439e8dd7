/* From libclang's cursors to trees. The cursors and the preprocessed words are walked side by side, so that
   each node knows exactly its words. Where the two disagree, the statement becomes NODE_UNKNOWN. */
#ifndef LOOPGP_PARSER_CONVERT_H
#define LOOPGP_PARSER_CONVERT_H

#include "ast/node.h"
#include "base/diagnostic.h"
#include "parser/preprocess.h"

typedef struct {
  Var var;
  CXCursor cursor;
  int declared_at; /* the word that first declares it, if it has file scope; else 0 */
  bool is_in_loop; /* declared by a loop, or in one */
} VarEntry;

typedef struct {
  Function function;
  CXCursor definition;
  Range valid;  /* the words where its body would mean the same */
  Range called; /* from its first use through its last */
  bool is_main; /* defined in the main file */
} FunctionEntry;

typedef struct {
  Arena *arena; /* for the result */
  Arena *scratch;
  Diagnostics *diagnostics;
  const Preprocessed *preprocessed;
  const Stream *stream;
  Notes *notes;
  Table types, fields, vars, functions;
  LIST(FunctionEntry *) defined; /* the user's functions that were met so far */
  LIST(VarEntry *) globals;

  FunctionEntry *current; /* NULL in the initializer of a global */
  int at;                 /* the next word */
  int depth, loop_depth;
  bool has_failed;
  bool may_change; /* one of the words that the innermost open node took itself does */
} Converter;

/* A node whose words are being taken. */
typedef struct {
  int first;
  bool outer_may_change;
} Frame;

/* words.c */
const Word *word_at(const Converter *converter, int at);
bool word_is(const Converter *converter, int at, const char *text);
/* The word after the one at `at`, or after its closing bracket. */
int word_after(const Converter *converter, int at);
/* The first of the punctuators `stops` from `at` on, outside brackets; or the bracket that encloses `at`. */
int word_find(const Converter *converter, int at, const char *stops);
bool words_include(const Converter *converter, Range range, const char *names);
void take_until(Converter *converter, int end);
bool take_if(Converter *converter, const char *text);
/* These fail if another word comes next. */
void take(Converter *converter, const char *text);
const char *take_kind(Converter *converter, TokenKind kind);
Frame frame_open(Converter *converter);
void frame_abandon(Converter *converter, Frame frame);
/* Gives `node` its place and macro. A NULL one is a failure, and becomes a placeholder. */
const Node *frame_close(Converter *converter, Frame frame, Node *node);

/* The words of a type or of an operand that is not evaluated, as text that can stand anywhere in the nest. */
typedef struct {
  const char *text; /* with object-like macros by name; NULL if there is no such text */
  bool is_fragment; /* it holds the value of a macro after all */
  bool is_respelled;
} Spelling;
/* `cursors` are what libclang shows of these words. */
Spelling spell(Converter *converter, Range range, Cursors cursors);

/* types.c */
const Type *convert_type(Converter *converter, CXType written);
const Type *type_pointer_to(Converter *converter, const Type *element);
/* libclang gives an array parameter, and every value computed from one, the type as written. */
const Type *type_decayed(Converter *converter, const Type *type);
bool type_is_variable(CXType type);
/* As Var.type_may_change. The first guesses at the declaration's words, on the safe side. */
bool type_may_change(Converter *converter, CXCursor declaration);
bool declaration_may_change(const Converter *converter, CXCursor declaration, Range specifiers,
                            Range declarator);

/* written_type.c: these fill in Var.before_name and Var.after_name. */
void note_written_type(Converter *converter, Var *var, Range specifiers, Range declarator);
void note_written_parameter(Converter *converter, VarEntry *entry);

/* symbols.c */
VarEntry *convert_var(Converter *converter, CXCursor declaration);
FunctionEntry *convert_function(Converter *converter, CXCursor declaration);
/* The node, still without a place, for the use of a declaration at the current word; or NULL. */
Node *convert_reference(Converter *converter, CXCursor declaration);
/* A NODE_UNKNOWN whose kids are the variables, functions and labels that `cursor` mentions. */
Node *convert_unknown(Converter *converter, CXCursor cursor, const char *description, const Type *type);

/* expressions.c, declarations.c, statements.c. None returns NULL. */
const Node *convert_expression(Converter *converter, CXCursor cursor);
const Node *convert_statement(Converter *converter, CXCursor cursor);
/* Says that the loops in the code at this word get no verdict. */
void warn_of_unknown(Converter *converter, int at);
/* The node is still without a place; NULL is a failure. */
Node *convert_declarations(Converter *converter, CXCursor cursor);

/* header_loops.c */
/* Fills in Header.has_loop and the unused functions. */
void find_header_loops(Converter *converter, Cursors top_level);
/* A header that gives a part of a loop counts as having one. */
void note_headers_in_loop(const Converter *converter, Range loop);
/* The main file's #include through which the word came, or NULL. */
Header *main_header_of(const Converter *converter, int at);
/* As stream_origin; but in a function of the main file, an #include stands for the words that it gave. */
Span origin_with_includes(const Converter *converter, Range range);

/* unit.c: fills in the functions of the unit in `converter->notes`. */
void convert_unit(Converter *converter, Cursors top_level);

#endif
