/* Replays the preprocessor. libclang says which files it entered and which branches it skipped; the macros
   are expanded again here, so that each word knows its origin. The tree is later checked against these words.
 */
#ifndef LOOPGP_PARSER_PREPROCESS_H
#define LOOPGP_PARSER_PREPROCESS_H

#include "parser/cursor.h"
#include "parser/flags.h"
#include "parser/record.h"
#include "parser/stream.h"
#include "parser/trivia.h"

/* One time that a file was entered. */
typedef struct {
  CXFile file, parent;
  unsigned parent_offset;
  int previous;    /* inclusion of the same file, or NOWHERE */
  LIST(int) words; /* that it gave; none for a system header */
  Header *header;  /* NULL for the main file, under -include, and inside the system's headers */
} Inclusion;

typedef struct {
  Macros macros;
  Stream stream;
  LIST(Inclusion) inclusions;
  Table last_inclusion; /* by CXFile */
} Preprocessed;

/* `top_level` are the children of the translation unit. Fills in the unit's standard, through `notes`. */
const Preprocessed *preprocess(Arena *scratch, CXTranslationUnit translation, Cursors top_level,
                               Arguments arguments, Notes *notes);

/* record_declarations.c */
void record_declarations(Recorder *recorder, const Preprocessed *preprocessed, Cursors top_level);

/* The first word, or else the first word `name`, that the text or macro use at `location` gave in any
   inclusion of its file. Returns NOWHERE if there is none. */
int preprocessed_find(const Preprocessed *preprocessed, CXSourceLocation location, const char *name);

#endif
