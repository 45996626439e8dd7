#include "emit/runtime/helpers.h"

#include "ast/flow/words.h"
#include "base/bits.h"
#include "base/text.h"
#include "emit/runtime/markers.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const char header_text[] = {
#include "embedded/emit/runtime/loopgp_runtime.h.inc"
};

static const char *const NAMES[] = {[HELPER_MIN] = "loopgp_min",
                                    [HELPER_MAX] = "loopgp_max",
                                    [HELPER_FLOOR_DIVIDE] = "loopgp_floor_divide",
                                    [HELPER_KEEP_LOOP] = "loopgp_keep_loop",
                                    [HELPER_UNTIL_LINE] = "loopgp_until_line",
                                    [HELPER_LINE_OFFSET] = "loopgp_line_offset",
                                    [HELPER_FETCH_ROWS] = "loopgp_fetch_rows",
                                    [HELPER_FAST] = "LOOPGP_FAST",
                                    [HELPER_UNROLL] = "LOOPGP_UNROLL",
                                    [HELPER_LANES] = "LOOPGP_LANES",
                                    [HELPER_PAYS] = "loopgp_pays",
                                    [HELPER_RESTRICT] = "loopgp_restrict",
                                    [HELPER_OUTLINED] = "LOOPGP_OUTLINED",
                                    [HELPER_QUIET_BEGIN] = "LOOPGP_QUIET_BEGIN",
                                    [HELPER_QUIET_END] = "LOOPGP_QUIET_END",
                                    [HELPER_SQRT] = "loopgp_sqrt",
                                    [HELPER_SQRTF] = "loopgp_sqrtf",
                                    [HELPER_SELECT] = "loopgp_select",
                                    [HELPER_SELECTF] = "loopgp_selectf",
                                    [HELPER_ADD_UP] = "loopgp_add_up",
                                    [HELPER_ADD_UPF] = "loopgp_add_upf",
                                    [HELPER_SAME_TEXT] = "loopgp_same_text",
                                    [HELPER_IS_LITERAL] = "loopgp_is_literal",
                                    [HELPER_IS_LIKE] = "loopgp_is_like",
                                    [HELPER_QUOTIENT] = "loopgp_quotient",
                                    [HELPER_DISJOINT] = "loopgp_disjoint",
                                    [HELPER_RANGE] = "loopgp_area",
                                    [HELPER_NOTE] = "loopgp_note_area",
                                    [HELPER_APART] = "loopgp_is_apart",
                                    [HELPER_ALL_APART] = "loopgp_are_apart",
                                    [HELPER_AVOIDS] = "loopgp_misses",
                                    [HELPER_ALLOCATE] = "loopgp_allocate",
                                    [HELPER_ALLOCATE_MORE] = "loopgp_allocate_more",
                                    [HELPER_RELEASE] = "loopgp_release",
                                    [HELPER_TRIAL] = "LOOPGP_TRIAL",
                                    [HELPER_TIMED] = "LOOPGP_TIMED",
                                    [HELPER_TRIAL_TYPE] = "loopgp_trial",
                                    [HELPER_CHOOSE] = "loopgp_choose",
                                    [HELPER_HAS_TRIALS] = "loopgp_has_trials",
                                    [HELPER_CHOSEN_THREADS] = "loopgp_chosen_threads",
                                    [HELPER_THREAD] = "loopgp_thread",
                                    [HELPER_THREAD_LIMIT] = "loopgp_most_threads",
                                    [HELPER_PER_THREAD] = "loopgp_per_thread",
                                    [HELPER_THREADS] = "loopgp_threads",
                                    [HELPER_OWN_THREADS] = "loopgp_own_threads",
                                    [HELPER_EARNS_TEAM] = "loopgp_earns_team",
                                    [HELPER_CHOSEN_OWN_THREADS] = "loopgp_chosen_own_threads",
                                    [HELPER_KEEPS_TEAMS] = "LOOPGP_KEEPS_TEAMS",
                                    [HELPER_KEEPS_ERRNO] = "LOOPGP_WORKERS_KEEP_ERRNO",
                                    [HELPER_JOIN] = "loopgp_join"};

/* Parts of the header. A section needs only earlier ones. */
typedef struct {
  Span defines, needs, text;
} Section;

typedef LIST(Section) Sections;

const char *runtime_header_text(void) { return header_text; }

static uint32_t offset_of(const char *at) { return (uint32_t)(at - header_text); }

static Sections find_sections(Arena *arena) {
  static const char OPENING[] = "\n/*@";
  Sections sections = {0};
  for (const char *at = strstr(header_text, OPENING), *next; (next = strstr(at + 1, OPENING)); at = next) {
    const char *text = strchr(at + 1, '\n') + 1;
    uint32_t colon = offset_of(at + 1 + strcspn(at + 1, ":\n"));
    Section section = {{offset_of(at), colon}, {colon, offset_of(text)}, {offset_of(text), offset_of(next)}};
    PUSH(arena, sections, section);
  }
  return sections;
}

static Bits section_defining(Sections sections, const char *name) {
  for (int s = 0; s < sections.count; s++)
    if (words_in_span(header_text, sections.items[s].defines, name)) return bit(s);
  assert(!"no section of the run-time defines the name");
  return 0;
}

static const char *word_text(Arena *arena, Span word) {
  return arena_substring(arena, header_text + word.begin, word.end - word.begin);
}

static Bits sections_for(Arena *arena, Sections sections, uint64_t helpers) {
  Bits used = 0;
  FOR_EACH_BIT (helper, helpers) used |= section_defining(sections, NAMES[helper]);
  for (int s = sections.count - 1; s >= 0; s--)
    for (Span rest = sections.items[s].needs, word;
         bits_has(used, s) && words_next(header_text, &rest, &word);)
      used |= section_defining(sections, word_text(arena, word));
  return used;
}

bool is_helper_block(const Unit *unit, const Trivia *trivia) {
  return trivia->kind == TRIVIA_GENERATED &&
         starts_with(unit->source->bytes + trivia->span.begin + strlen("//"), " " MARKER_HELPERS);
}

static bool is_in_helper_block(const Unit *unit, const char *name) {
  for (int t = 0; t < unit->trivia_count; t++)
    if (is_helper_block(unit, &unit->trivia[t]) &&
        words_in_span(unit->source->bytes, unit->trivia[t].span, name))
      return true;
  return false;
}

static bool is_local_name(const char *name) { return *name != '_' && name[strlen(name) - 1] == '_'; }

/* A name that an earlier run defined, in the file or in a header, still means the same helper. */
static bool is_available(Arena *arena, const Unit *unit, const char *name) {
  if (!table_get(&unit->names, hash_string(name))) return true;
  if (is_local_name(name) && table_get(&unit->macros, hash_string(name))) return false;
  if (is_in_helper_block(unit, name)) return true;
  return table_get(&unit->macros, hash_string(NAMES[HELPER_FAST])) &&
         !is_in_helper_block(unit, arena_format(arena, "%s2", name));
}

static const char *name_in_file(Arena *arena, const Unit *unit, const char *usual) {
  if (!starts_with(usual, HELPER_PREFIX) && !is_local_name(usual)) return usual;
  const char *name = usual;
  for (int suffix = 2; !is_available(arena, unit, name); suffix++)
    name = arena_format(arena, "%s%d", usual, suffix);
  return name;
}

const char *helper_name(Arena *arena, const Unit *unit, Helper helper) {
  return name_in_file(arena, unit, NAMES[helper]);
}

uint64_t helpers_named_in(Arena *arena, const Unit *unit, Span span) {
  uint64_t helpers = 0;
  for (int helper = 0; helper < COUNT_OF(NAMES); helper++)
    if (words_in_span(unit->source->bytes, span, helper_name(arena, unit, (Helper)helper)))
      helpers |= bit(helper);
  return helpers;
}

static void add_renamed(Text *text, const Unit *unit, Span span) {
  uint32_t done = span.begin;
  for (Span rest = span, word; words_next(header_text, &rest, &word); done = word.end) {
    text_add_bytes(text, header_text + done, word.begin - done);
    text_add(text, name_in_file(text->arena, unit, word_text(text->arena, word)));
  }
  text_add_bytes(text, header_text + done, span.end - done);
}

static const char *with_tabs(Arena *arena, const char *lines) {
  Text text = text_new(arena);
  while (*lines) {
    for (; starts_with(lines, "  "); lines += 2) text_add_char(&text, '\t');
    size_t length = strcspn(lines, "\n") + 1;
    text_add_bytes(&text, lines, length);
    lines += length;
  }
  return text.bytes;
}

/* The header defines all of its names, and those that it uses within must not be macros. */
static bool header_fits(Arena *arena, const Unit *unit) {
  for (Span rest = {0, sizeof header_text - 1}, word; words_next(header_text, &rest, &word);) {
    const char *name = word_text(arena, word);
    if (strcmp(name_in_file(arena, unit, name), name) != 0 &&
        (!is_local_name(name) || table_get(&unit->macros, hash_string(name))))
      return false;
  }
  return true;
}

static void add_include(Text *text, const char *header) {
  static const char VERSION[] = "LOOPGP_RUNTIME_VERSION";
  long version = strtol(strstr(header_text, VERSION) + strlen(VERSION), NULL, 10);
  text_format(text, "#define LOOPGP_RUNTIME_WANTED %ld\n#include \"%s\"\n", version, header);
}

static bool has_external_inline_function(const Unit *unit) {
  for (int f = 0; f < unit->function_count; f++)
    if (unit->functions[f]->is_inline && !unit->functions[f]->is_static) return true;
  return false;
}

const char *helpers_text(Arena *arena, const Unit *unit, uint64_t helpers, const char *header) {
  Sections sections = find_sections(arena);
  Bits used = sections_for(arena, sections, helpers);
  Text text = text_new(arena);
  if (header && !header_fits(arena, unit)) header = NULL;
  if ((header || used & section_defining(sections, "LOOPGP_HELPER")) && has_external_inline_function(unit))
    text_add(&text,
             "#ifndef LOOPGP_HELPER /* An inline function that is not static may call no static one. */\n"
             "#define LOOPGP_HELPER __attribute__((__weak__, __visibility__(\"hidden\")))\n"
             "#endif\n");
  if (header)
    add_include(&text, header);
  else
    FOR_EACH_BIT (s, used) add_renamed(&text, unit, sections.items[s].text);
  return with_tabs(arena, text.bytes);
}
