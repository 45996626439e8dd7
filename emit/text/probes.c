/* A probe is a block around its statements, which stay as they are:

       { loopgp_visit loopgp_visit_0 __attribute__((__cleanup__(loopgp_profile_leave)));
       if (THE SIZES MAY BE READ) { COPY THEM }
       loopgp_profile_enter(&loopgp_visit_0, &RECORDING, 0);
       STATEMENTS } */
#include "emit/text/probes.h"

#include "ast/print.h"
#include "emit/guard/guard.h"
#include "emit/text/indentation.h"
#include "loopir/lift/lift.h"
#include "loopir/lift/measured.h"

#include <inttypes.h>
#include <string.h>

static const char recorder_text[] = {
#include "embedded/emit/runtime/loopgp_profile.h.inc"
};

_Static_assert(MAX_PARAMETERS == 23, "loopgp_profile.h has room for LOOPGP_PROFILE_SIZES");

/* A size may be a load or a quotient, which is safe only behind the guard. That need not look at the arrays,
   unless it inspects one. */
static const Region *without_arrays(Arena *arena, const Region *region) {
  if (region->inspection_count) return region;
  LiftOptions *options = COPY(arena, LiftOptions, region->options);
  options->assume_no_alias = true;
  Region *bare = COPY(arena, Region, region);
  bare->options = options;
  bare->array_count = 0;
  return bare;
}

/* Names the sizes in `site`. */
static const Node *copy_sizes(Arena *arena, const Region *region, const char *visit, ProbeSite *site) {
  Nodes copies = {0};
  for (int p = 0; p < region->parameter_count; p++) {
    const char *name = measured_name(arena, region, p);
    if (!name) continue;
    const char *form = arena_format(arena, "%s.sizes_[%d] = (loopgp_count)@0;", visit, site->size_count);
    PUSH(arena, copies,
         build_form(arena, NULL, PRECEDENCE_COMMA, form, NODES(region->parameters[p].value.expression)));
    site->size_names[site->size_count++] = name;
  }
  PUSH(arena, copies,
       node_text(arena, NULL, arena_format(arena, "%s.size_count_ = %d;", visit, site->size_count)));
  return build_block(arena, copies);
}

/* Lines of their own; NULL if there is no size, or no safe way to read them. */
static const char *sizes_text(Arena *arena, const Region *region, const char *visit, ProbeSite *site,
                              uint64_t *helpers) {
  const Node *copies = copy_sizes(arena, region, visit, site);
  Names names = {arena, region->unit};
  for (int n = 0; n < region->generated_name_count; n++) names_take(&names, region->generated_names[n]);
  Code code = {arena, region->unit, &names, helpers};
  Guard guard;
  if (!site->size_count || !guard_build(&code, without_arrays(arena, region), &(LoopNeeds){0},
                                        (Thresholds){{.statement = -1}}, &guard, NULL))
    return NULL;
  if (guard.condition)
    copies = build_form(arena, NULL, PRECEDENCE_COMMA, "if (`0) `1", NODES(guard.condition, copies));
  PUSH(arena, guard.setup, copies);
  const char *block = node_print(arena, region->unit, build_block(arena, guard.setup));
  if (!block) return NULL;
  Text text = text_new(arena);
  text_format(&text, "\n#if %s", *helpers ? code_helper(&code, HELPER_FAST) : "1");
  for (int c = 0; c < region->condition_count; c++) text_format(&text, " && %s", region->conditions[c]);
  text_format(&text, "\n%s\n#endif\n", block);
  return text.bytes;
}

static Rewrite opening(Arena *arena, const Unit *unit, const Probe *probe, const char *recording, int index,
                       ProbeSite *site) {
  Rewrite rewrite = {probe->function, {probe->span.begin, probe->span.begin}};
  const char *visit = arena_format(arena, "loopgp_visit_%d", index);
  const char *sizes = probe->region ? sizes_text(arena, probe->region, visit, site, &rewrite.helpers) : NULL;
  if (!sizes) site->size_count = 0;
  rewrite.text = arena_format(arena,
                              "{ loopgp_visit %s __attribute__((__cleanup__(loopgp_profile_leave)));\n"
                              "%s.size_count_ = 0;%sloopgp_profile_enter(&%s, &%s, %d);\n#line %d\n",
                              visit, visit, sizes ? sizes : "\n", visit, recording, index,
                              presumed_line(unit->source, probe->span.begin));
  return rewrite;
}

/* `ascii` as a string literal, without trigraphs. */
static void add_literal(Text *text, const char *ascii) {
  text_add_char(text, '"');
  for (; *ascii; ascii++) text_format(text, strchr("\"\\?", *ascii) ? "\\%c" : "%c", *ascii);
  text_add_char(text, '"');
}

Edits probes_edits(Arena *arena, const Unit *unit, const Probe *probes, int count) {
  /* One file may include another, or the same one twice. */
  const char *recording =
      arena_format(arena, "loopgp_recording_%08" PRIx32, (uint32_t)hash_string(probes->site.file));
  Text top = text_new(arena);
  text_format(&top, "%s#ifndef %s\n#define %s %s\n__extension__ static const char *const %s_heads[] = {\n",
              recorder_text, recording, recording, recording, recording);
  /* Edits at one place keep their order, and there a brace must close before the next opens. */
  Rewrite *rewrites = NEW_ARRAY(arena, Rewrite, 2 * count);
  for (int p = 0; p < count; p++) {
    ProbeSite site = probes[p].site;
    rewrites[p] = (Rewrite){probes[p].function, {probes[p].span.end, probes[p].span.end}, " }"};
    rewrites[count + p] = opening(arena, unit, &probes[p], recording, p, &site);
    text_add(&top, "  ");
    add_literal(&top, profile_line_head(arena, &site));
    text_add(&top, ",\n");
  }
  text_format(&top, "};\nLOOPGP_PROFILE_FILE(%s, %s_heads)\n#endif\n#line 1\n", recording, recording);
  /* At the very top, no macro of the file can reach the recorder. */
  uint32_t start = starts_with(unit->source->bytes, "\xef\xbb\xbf") ? 3 : 0;
  Edits edits = {0},
        rest = emit_edits(arena, unit, rewrites, 2 * count, &(EmitOptions){.line_directives = true});
  PUSH(arena, edits, (Edit){{start, start}, top.bytes});
  for (int e = 0; e < rest.count; e++) PUSH(arena, edits, rest.items[e]);
  return edits;
}
