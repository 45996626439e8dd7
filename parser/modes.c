#include "parser/modes.h"

#include "ast/flow/library.h"
#include "base/text.h"
#include "parser/lexer.h"

/* Follows a switch, of which the last mention wins. */
static void follow(bool *state, const char *flag, const char *on, const char *off) {
  if (word_is_among(flag, on)) *state = true;
  if (word_is_among(flag, off)) *state = false;
}

static bool lists(Arena *arena, const char *flag, const char *option, const char *values) {
  if (!starts_with(flag, option)) return false;
  for (char *rest = arena_string(arena, flag + strlen(option)); rest;)
    if (word_is_among(strsep(&rest, ","), values)) return true;
  return false;
}

static bool disowns_known_function(const char *flag) {
  static const char OPTION[] = "-fno-builtin-";
  return starts_with(flag, OPTION) &&
         library_function(&(Function){flag + strlen(OPTION), .is_from_system = true}).effect !=
             LIBRARY_UNKNOWN;
}

CompileModes modes_from_flags(Arena *arena, Arguments flags) {
  CompileModes modes = {0};
  bool lacks_builtins = false, is_library = false, binds_locally = false;
  for (int f = 0; f < flags.count; f++) {
    const char *flag = flags.items[f];
    follow(&modes.wraps, flag, "-fwrapv -fno-strict-overflow", "-fno-wrapv -fstrict-overflow");
    follow(&modes.traps, flag, "-ftrapv", "-fno-trapv");
    follow(&modes.signals_nans, flag, "-fsignaling-nans", "-fno-signaling-nans");
    follow(&modes.is_freestanding, flag, "-ffreestanding -fno-hosted", "-fhosted -fno-freestanding");
    follow(&lacks_builtins, flag, "-fno-builtin", "-fbuiltin");
    lacks_builtins |= disowns_known_function(flag);
    follow(&is_library, flag, "-fPIC -fpic", "-fno-PIC -fno-pic -fPIE -fpie");
    follow(&binds_locally, flag, "-fno-semantic-interposition", "-fsemantic-interposition");
    if (lists(arena, flag, "-fsanitize=", "thread")) modes.sanitizes_threads = true;
    if (lists(arena, flag, "-fno-sanitize=", "thread all")) modes.sanitizes_threads = false;
  }
  modes.is_freestanding |= lacks_builtins;
  modes.interposes = is_library && !binds_locally;
  return modes;
}
