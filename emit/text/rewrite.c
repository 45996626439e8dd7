/* One region's new text: the guard, the fast path and the original, between markers.

       // loopgp begin: PROGRAM
       // What the program does.
       #if LOOPGP_FAST && CONDITIONS
       TRIAL if (GUARD)
         FAST PATH
       else
       #endif
       // loopgp original
       THE REGION
       // loopgp end

   It replaces the region from the start of its line, if only white space comes before it. Where needed,
   braces on lines of their own enclose the original, or all between the outer markers. The region's lines
   move in by as much as its marker stands further in than the last one, so that they can be moved back. */
#include "emit/text/emit.h"

#include "ast/flow/words.h"
#include "ast/openmp.h"
#include "ast/print.h"
#include "emit/loops/fast_path.h"
#include "emit/loops/rearrange.h"
#include "emit/loops/tidy.h"
#include "emit/text/indentation.h"
#include "emit/text/plain.h"
#include "loopir/analysis/description.h"

#include <math.h>
#include <string.h>

/* The text so far that takes a region's place. */
typedef struct {
  Arena *arena;
  const Region *region;
  const EmitOptions *options;
  Indentation indentation; /* its margin grows with each brace that is opened */
  const char *margin;      /* of the region */
  int level;
  Span span; /* the region's, from the start of its line if nothing else stands there */
  bool starts_line;
  Text text;
  bool has_failed;
} RewriteText;

static Code code_for(Arena *arena, const Region *region) {
  Names *names = COPY(arena, Names, (&(Names){arena, region->unit}));
  for (int n = 0; n < region->generated_name_count; n++) names_take(names, region->generated_names[n]);
  return (Code){arena, region->unit, names, NEW(arena, uint64_t)};
}

static bool holds_marker(Arena *arena, const Region *region, Refusal *why) {
  const char *text = source_text(arena, region->unit->source, region->span);
  if (!strstr(text, MARKER_BEGIN) && !strstr(text, MARKER_END) && !strstr(text, MARKER_ORIGINAL))
    return false;
  refuse(arena, why, REASON_ALREADY_OPTIMIZED, region->span, "it holds one of loopgp's own markers");
  return true;
}

static bool redefines_keyword(Arena *arena, const Region *region, Refusal *why) {
  static const char *const KEYWORDS[] = {"char", "double", "else",  "float",  "for",    "if",       "int",
                                         "long", "return", "short", "signed", "sizeof", "unsigned", "void"};
  for (int k = 0; k < COUNT_OF(KEYWORDS); k++)
    if (table_get(&region->unit->macros, hash_string(KEYWORDS[k]))) {
      refuse(arena, why, REASON_UNSUPPORTED, region->span, "the macro `%s` would change new code",
             KEYWORDS[k]);
      return true;
    }
  return false;
}

static bool has_obstacle(Arena *arena, const Region *region, Refusal *why) {
  return holds_marker(arena, region, why) || redefines_keyword(arena, region, why);
}

bool emit_can_guard(Arena *arena, const Region *region, Refusal *why) {
  if (region->unit->pointer_bytes < 4)
    return refuse(arena, why, REASON_UNSUPPORTED, region->span,
                  "new loops need a 32-bit int, which this target may lack");
  Code code = code_for(arena, region);
  Guard guard;
  return !has_obstacle(arena, region, why) &&
         guard_build(&code, region, &(LoopNeeds){0}, (Thresholds){{.statement = -1}}, &guard, why);
}

/* Whether the region stands in a block, and is not the branch of an `if`, say. */
static bool is_in_block(const Node *node, Span region) {
  for (int k = 0; k < node->kid_count; k++) {
    const Node *kid = node->kids[k];
    if (kid && span_contains(kid->where, region) && !span_contains(region, kid->where))
      return is_in_block(kid, region);
  }
  return node->kind == NODE_BLOCK;
}

static uint32_t first_statement(const Region *region) {
  const Source *source = region->unit->source;
  const char *at = source->bytes + region->span.begin, *end = source->bytes + region->span.end;
  while (at < end && *at == '#') {
    at += line_length(at, end);
    at += strspn(at, " \t\r\n");
  }
  return (uint32_t)(at - source->bytes);
}

static void add_line_directive(RewriteText *block, uint32_t offset) {
  const Source *source = block->region->unit->source;
  if (block->options->line_directives)
    text_format(&block->text, "#line %d%s", presumed_line(source, offset), source->newline);
}

/* The number that all new lines take, or 0. */
static int pinned_line(const RewriteText *block) {
  const Region *region = block->region;
  return block->options->line_directives ? presumed_line(region->unit->source, first_statement(region)) : 0;
}

static void add_lines(RewriteText *block, const char *lines) {
  indent_lines(&block->text, &block->indentation, lines, pinned_line(block));
}

static void add_statements(RewriteText *block, const Node *statements) {
  const char *lines = node_print_contents(block->arena, block->region->unit, statements);
  block->has_failed |= !lines;
  if (lines) add_lines(block, lines);
}

static const char *inset_of(const RewriteText *block) {
  Text inset = text_new(block->arena);
  for (int l = 0; l < block->level; l++) text_add(&inset, block->indentation.step);
  return inset.bytes;
}

static void add_brace(RewriteText *block, char brace) {
  block->level -= brace == '}';
  text_format(&block->text, "%s%s%c%s", block->margin, inset_of(block), brace,
              block->region->unit->source->newline);
  block->level += brace == '{';
  block->indentation.margin = arena_format(block->arena, "%s%s", block->margin, inset_of(block));
}

/* `words` as comments, on as many lines as they need. Later lines start with `hanging`. */
static void add_comment(RewriteText *block, const char *first_margin, const char *words,
                        const char *hanging) {
  const Unit *unit = block->region->unit;
  size_t room =
      (size_t)(WIDEST_LINE - line_width(block->margin) % WIDEST_LINE) - strlen("/*  */") - strlen(hanging);
  for (const char *at = words; *at; at += *at == ' ') {
    size_t length = strlen(at);
    if (length > room) {
      for (length = room; length && at[length] != ' ';) length--;
      if (!length) length = strcspn(at, " ");
    }
    const char *line = arena_format(block->arena, "%s%.*s", at == words ? "" : hanging, (int)length, at);
    text_format(&block->text, "%s%s%s", at == words ? first_margin : block->margin,
                comment_line(block->arena, unit, line, false), unit->source->newline);
    at += length;
  }
}

static void add_original(RewriteText *block) {
  const Unit *unit = block->region->unit;
  const char *begin = unit->source->bytes + block->span.begin, *end = unit->source->bytes + block->span.end;
  const char *inset = inset_of(block);
  text_format(&block->text, "%s%s%s", block->indentation.margin,
              comment_line(block->arena, unit, MARKER_ORIGINAL, false), unit->source->newline);
  add_line_directive(block, block->span.begin);
  if (!block->starts_line) text_add(&block->text, block->margin);
  bool moves = text_may_move(begin, end);
  for (const char *line = begin; line < end; line += line_length(line, end)) {
    size_t position = inset_position(line, inset);
    text_add_bytes(&block->text, line, position);
    if (moves && line_may_move(begin, line, end)) text_add(&block->text, inset);
    text_add_bytes(&block->text, line + position, line_length(line, end) - position);
  }
  text_add(&block->text, unit->source->newline);
}

static bool is_followed_on_line(const RewriteText *block) {
  const Source *source = block->region->unit->source;
  const char *rest = source->bytes + block->span.end;
  rest += strspn(rest, " \t");
  return rest < source->bytes + source->length && *rest != '\r' && *rest != '\n';
}

static const char *build_condition(Code *code, const Region *region) {
  Text line = text_new(code->arena);
  text_format(&line, "#if %s", code_helper(code, HELPER_FAST));
  for (int c = 0; c < region->condition_count; c++) text_format(&line, " && %s", region->conditions[c]);
  const OmpDirective *directive = region->directive;
  /* The expressions of its clauses may use what only OpenMP declares. */
  if (directive && (directive->condition || directive->team_size)) text_add(&line, " && defined _OPENMP");
  if (directive) text_format(&line, " && %s", code_helper(code, HELPER_KEEPS_TEAMS));
  text_add(&line, "\n");
  return line.bytes;
}

/* The start of an `if` whose last branch is the original. */
static const Node *choice(Arena *arena, const FastPath *path) {
  const Node *condition = path->condition ? path->condition : build_int(arena, 1), *body = path->body;
  if (!body)
    return build_form(arena, NULL, PRECEDENCE_COMMA, "if (`0)", NODES(build_unary(arena, OP_NOT, condition)));
  if (body->kid_count == 1 && body->kids[0]->kind == NODE_EXPRESSION && path->outlined.name)
    return build_form(arena, NULL, PRECEDENCE_COMMA, "if (`0)\n\t`1\nelse", NODES(condition, body->kids[0]));
  return build_form(arena, NULL, PRECEDENCE_COMMA, "if (`0) `1 else", NODES(condition, body));
}

/* Whether the original is surely one statement, and no `else` in it could seem to be ours. */
static bool is_one_plain_statement(const Region *region) {
  const Unit *unit = region->unit;
  for (int t = trivia_before(unit, region->span.begin); t < trivia_before(unit, region->span.end); t++)
    if (unit->trivia[t].kind != TRIVIA_COMMENT) return false;
  if (region->pins_code) return false;
  const Node *node = region->roots[0]->original ? region->roots[0]->original : region->roots[0];
  if (region->root_count > 1 || !node_is_loop(node)) return false;
  while (node && (node->kind == NODE_FOR || node->kind == NODE_WHILE)) node = node->kids[node->kid_count - 1];
  return node && (node->kind == NODE_BLOCK || node->kind == NODE_EXPRESSION);
}

/* The same with two fast paths. */
static const Node *two_choices(Code *code, const FastPath *first, const FastPath *second) {
  Arena *arena = code->arena;
  const Node *start =
      first->body ? choice(arena, first)
                  : build_form(arena, NULL, PRECEDENCE_COMMA, "if (`0) {\n} else", NODES(first->condition));
  const Node *rest = choice(arena, second);
  if (!second->trial) return build_form(arena, NULL, PRECEDENCE_COMMA, "`0 `1", NODES(start, rest));
  const Node *trial = build_call(arena, type_other(), code_helper(code, HELPER_TIMED), NODES(second->trial));
  return build_form(arena, NULL, PRECEDENCE_COMMA, "`0 `1\n`2", NODES(start, trial, rest));
}

/* `second` may be NULL. */
static void write_marked(RewriteText *block, Code *code, const FastPath *path, const FastPath *second,
                         const char *condition, const char *program, const char *description) {
  Arena *arena = block->arena;
  const Region *region = block->region;
  add_comment(block, block->starts_line ? block->margin : "",
              *program ? arena_format(arena, MARKER_BEGIN ": %s", program) : MARKER_BEGIN, "  ");
  add_comment(block, block->margin, description, "");
  bool has_block = path->setup.count || !is_in_block(region->function->body, region->span) ||
                   (path->trial && (region->unit->standard < 1999 || !is_one_plain_statement(region)));
  if (has_block) add_brace(block, '{');
  indent_lines(&block->text, &block->indentation, condition, 0);
  const Node *start = second ? two_choices(code, path, second) : choice(arena, path);
  if (path->trial) {
    const Node *trial = build_call(
        arena, type_other(), code_helper(code, has_block ? HELPER_TRIAL : HELPER_TIMED), NODES(path->trial));
    if (has_block)
      add_statements(block, build_block(arena, NODES(build_statement(arena, trial))));
    else
      start = build_form(arena, NULL, PRECEDENCE_COMMA,
                         path->condition == path->outlined.call ? "`0 `1" : "`0\n`1", NODES(trial, start));
  }
  add_statements(block, build_block(arena, path->setup));
  add_statements(block, build_block(arena, NODES(start)));
  indent_lines(&block->text, &block->indentation, "#endif\n", 0);
  if (!is_one_plain_statement(region)) add_brace(block, '{');
  add_original(block);
  while (block->level) add_brace(block, '}');
  add_line_directive(block, block->span.end - 1);
  text_format(&block->text, "%s%s", block->margin,
              comment_line(arena, region->unit, MARKER_END, is_followed_on_line(block)));
}

/* Without its end marker, whose form depends on the place. */
static const char *function_block(RewriteText *block, const Outlined *outlined, const char *condition) {
  Arena *arena = block->arena;
  const Unit *unit = block->region->unit;
  const char *definition = node_print(arena, unit, outlined->definition);
  block->has_failed |= !definition;
  if (!definition) return NULL;
  const char *begin =
      comment_line(arena, unit, arena_format(arena, MARKER_FUNCTION ": %s", outlined->name), false);
  Text text = text_new(arena);
  text_format(&text, "%s%s", begin, unit->source->newline);
  indent_lines(&text, &(Indentation){unit, "", block->indentation.step},
               arena_format(arena, "%s%s\n#endif\n", condition, definition), pinned_line(block));
  return text.bytes;
}

static void write_plain(RewriteText *block, const Node *loops) {
  const Region *region = block->region;
  const char *newline = region->unit->source->newline;
  const Node *statements =
      plain_statements(block->arena, region, loops, is_in_block(region->function->body, region->span));
  if (!block->starts_line) text_add(&block->text, newline);
  add_statements(block, statements);
  add_line_directive(block, block->span.end - 1);
  /* The rest of the last line may follow at once, unless a comment or a directive would swallow it. */
  NodeKind last = statements->kid_count ? statements->kids[statements->kid_count - 1]->kind : NODE_FORM;
  bool is_open = last == NODE_FORM || (last == NODE_COMMENT && is_followed_on_line(block));
  if (!block->options->line_directives && !is_open && !block->has_failed)
    text_truncate(&block->text, block->text.length - strlen(newline));
}

/* An estimate has no more than two digits. */
static WorkThreshold rounded(WorkThreshold work) {
  double unit = 1;
  while (isfinite(work.instances) && work.instances >= 100 * unit) unit *= 10;
  if (unit > 1) work.instances = floor(work.instances / unit) * unit;
  return work;
}

static Thresholds thresholds(const Nest *nest, const Plan *plan, const EmitOptions *options) {
  if (options->min_work < 0)
    return (Thresholds){rounded(plan->work), rounded(plan->team_work), nest, plan->needs_team,
                        plan->vector_bytes < 32};
  return (Thresholds){{-1, bits_below(MAX_COUNTERS), (double)options->min_work}};
}

static RewriteText block_for(Arena *arena, const Region *region, const EmitOptions *options) {
  RewriteText block = {arena, region, options, .span = region->span, .text = text_new(arena)};
  block.indentation = indentation_at(arena, region->unit, region->function->span, first_statement(region));
  block.margin = block.indentation.margin;
  int64_t line_start = blank_line_start(region->unit->source, region->span.begin);
  block.starts_line = line_start >= 0;
  if (block.starts_line) block.span.begin = (uint32_t)line_start;
  return block;
}

/* The nest under the source's own loop headers, if it then needs no guard; else NULL. */
static const Node *unguarded_rearrangement(Arena *arena, const Nest *nest) {
  const Region *region = nest_region(nest);
  const Node *loops = region->condition_count ? NULL : rearranged_loops(arena, nest);
  Code code = code_for(arena, region);
  Guard guard;
  if (!loops || !guard_build(&code, rearranged_region(arena, region), &(LoopNeeds){0},
                             (Thresholds){{.statement = -1}}, &guard, NULL))
    return NULL;
  return guard.condition ? NULL : tidy_block(arena, region, loops);
}

static const char *sentence(Arena *arena, const Nest *nest, const Plan *plan, const Versions *versions) {
  return arena_format(arena, "Fast path: %s%s.", rewrite_describe(arena, nest, plan),
                      versions_describe(arena, versions));
}

/* Data that fails a premise would otherwise lose the threads too. Returns NULL if there is no such path. */
static const FastPath *second_path(const RewriteText *block, Code *code, const FastPath *first) {
  const EmitOptions *options = block->options;
  const Region *region = block->region;
  if (!region->premise || !options->second_nest) return NULL;
  const Region *own = nest_region(options->second_nest);
  /* Both stand under one `#if`. */
  for (int c = 0; c < own->condition_count; c++)
    if (c >= region->condition_count || strcmp(own->conditions[c], region->conditions[c])) return NULL;
  bool may_time = region->unit->standard >= 1999 && is_one_plain_statement(region);
  FastPathOptions wishes = {
      .work = thresholds(options->second_nest, options->second_plan, options),
      .original = may_time ? options->original : (Prediction){0},
      .first_statement = options->on_fast_path ? node_text(block->arena, NULL, options->on_fast_path) : NULL,
      .outer_trial = first->trial};
  FastPath path;
  Refusal why = {0};
  bool is_built = fast_path_build(code, options->second_nest, options->second_plan, &wishes, &path, &why);
  return is_built && path.uses_threads && !path.setup.count ? COPY(block->arena, FastPath, &path) : NULL;
}

static bool write_fast_path(RewriteText *block, const Nest *nest, const Plan *plan, const char *program,
                            Rewrite *rewrite, Refusal *why) {
  Arena *arena = block->arena;
  const EmitOptions *options = block->options;
  Code code = code_for(arena, block->region);
  FastPathOptions wishes = {.work = thresholds(nest, plan, options),
                            .original = options->plain_if_unguarded ? (Prediction){0} : options->original,
                            .may_outline = !options->stays_in_place,
                            .may_stand_alone = options->plain_if_unguarded && !options->on_fast_path,
                            .first_statement =
                                options->on_fast_path ? node_text(arena, NULL, options->on_fast_path) : NULL,
                            .versions = options->versions};
  FastPath path;
  if (!fast_path_build(&code, nest, plan, &wishes, &path, why)) return false;
  if (path.stands_alone) {
    write_plain(block, path.body);
  } else {
    const char *condition = build_condition(&code, block->region);
    const FastPath *second = second_path(block, &code, &path);
    path.uses_openmp |= second != NULL;
    path.uses_threads |= second != NULL;
    write_marked(block, &code, &path, second, condition, program ? program : "",
                 sentence(arena, nest, plan, &path.versions));
    if (path.outlined.name) rewrite->outlined_text = function_block(block, &path.outlined, condition);
  }
  rewrite->outlined_name = path.outlined.name;
  rewrite->versions = path.versions;
  rewrite->helpers = *code.helpers;
  rewrite->is_guarded = path.is_guarded;
  rewrite->uses_openmp = path.uses_openmp;
  rewrite->uses_threads = path.uses_threads;
  return true;
}

bool emit_rewrite(Arena *arena, const Nest *nest, const Plan *plan, const char *program,
                  const EmitOptions *options, Rewrite *rewrite, Refusal *why) {
  const Region *region = nest_region(nest);
  if (has_obstacle(arena, region, why)) return false;
  RewriteText block = block_for(arena, region, options);
  *rewrite = (Rewrite){region->function, block.span};
  const Node *plain =
      options->keeps_headers && !options->on_fast_path ? unguarded_rearrangement(arena, nest) : NULL;
  if (plain)
    write_plain(&block, plain);
  else if (!write_fast_path(&block, nest, plan, program, rewrite, why))
    return false;
  if (block.has_failed)
    return refuse(arena, why, REASON_UNSUPPORTED, region->span,
                  "a bound, an access or a last value cannot be written outside its macro");
  rewrite->text = block.text.bytes;
  return true;
}
