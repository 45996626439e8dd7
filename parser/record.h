/* Fills in ast/preprocessing.h while the preprocessor is replayed. */
#ifndef LOOPGP_PARSER_RECORD_H
#define LOOPGP_PARSER_RECORD_H

#include "ast/preprocessing.h"
#include "parser/macros.h"

typedef LIST(int) Positions;

typedef struct {
  MacroChange *change;
  const Macro *macro;
} RecordedMacro;

typedef struct {
  Arena *arena; /* the unit's */
  Arena *scratch;
  Preprocessing *result;
  LIST(Mention) mentions;
  LIST(Positions) by_inclusion; /* of the tokens that each gave */
  LIST(IfGroup *) groups;
  LIST(RecordedMacro) macros;
  Table lexemes;
  Table branched; /* by address: the groups that have reached an #elif or #else */
  IfGroup *group;
  bool is_skipping, has_taken; /* the present branch of `group`; that or an earlier one */
  int skipped_groups;          /* that are open inside the skipped text */
  int skipped_brackets;        /* likewise */
} Recorder;

/* Where a directive stands. */
typedef struct {
  const char *path; /* NULL in the main file */
  int line;
  bool opens_file, ends_file;
} DirectivePlace;

Recorder recorder_new(Arena *arena, Arena *scratch);
Lexeme *record_lexeme(Recorder *recorder, const Token *token);
void record_token(Recorder *recorder, int inclusion, const Token *token);
void record_pasted(Recorder *recorder, const Token *token);
/* `line` is what follows the keyword. */
void record_conditional(Recorder *recorder, const char *keyword, Tokens line, bool skips,
                        DirectivePlace place);
/* `macro` is NULL where the name has no definition afterwards. */
void record_change(Recorder *recorder, ChangeKind kind, const Token *name, const Macro *macro);
void record_include(Recorder *recorder, Tokens line);
/* The name between an #include's brackets or quotes; empty if a macro gives it. */
const char *include_name(Arena *arena, Tokens line);
/* After the last token. */
const Preprocessing *record_finish(Recorder *recorder);

#endif
