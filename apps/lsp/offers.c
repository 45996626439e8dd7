/* Which actions suit a selection. */
#include "apps/lsp/offers.h"

#include "apps/lsp/preview.h"
#include "apps/lsp/titles.h"
#include "emit/text/code_tokens.h"

#include <string.h>

/* Asking for a kind also asks for those under it. */
static bool is_wanted(const Work *work, const char *kind) {
  const json_t *only = json_at(work->params, "context.only");
  for (size_t k = 0; k < json_array_size(only); k++) {
    const char *prefix = json_string_value(json_array_get(only, k));
    size_t length = prefix ? strlen(prefix) : 0;
    if (prefix && strncmp(kind, prefix, length) == 0 && (!length || !kind[length] || kind[length] == '.'))
      return true;
  }
  return !json_array_size(only);
}

static void add_if_wanted(const Work *work, Offers *offers, Offer offer) {
  if (is_wanted(work, offer.kind)) PUSH(work->arena, *offers, offer);
}

static bool has_regions(const Outcome *outcome) {
  for (int f = 0; f < outcome->functions.count; f++)
    if (outcome->functions.items[f].regions.count) return true;
  return false;
}

/* Only the survey's figure is shown, so that a title agrees with the lens and with hover. */
static const char *search_prospect(const Work *work, Lines lines) {
  const Document *document = work->document;
  FindingList regions = {0};
  if (document->nests.is_current)
    findings_get(work->arena, &document->nests, "regions", document->source, &regions);
  double before = 0, after = 0;
  bool was_searched = false;
  for (const Finding *region = regions.items; region < regions.items + regions.count; region++) {
    Lines own = lines_of(document->source, region->span);
    if (own.first > lines.last || own.last < lines.first) continue;
    double gain = json_real_value(json_at(region->item, "gain")),
           cost = json_real_value(json_at(region->item, "cost"));
    was_searched = true;
    before += gain > 0 ? cost : 0;
    after += gain > 0 ? cost / gain : 0;
  }
  if (after > 0) return title_gain(work->arena, before / after);
  return was_searched ? " (no gain predicted)" : "";
}

static Offer offer_search(const Work *work, const Place *place, const Outcome *as_written) {
  Offer offer = {KIND_OPTIMIZE, OPTIMIZE_TITLE, place->lines};
  const LoopOutcome *loop = preview_loop(as_written, place);
  if (has_regions(as_written))
    offer.title = arena_format(work->arena, OPTIMIZE_TITLE "%s", search_prospect(work, place->lines));
  else
    offer.obstacle = loop ? loop->why.text : "the loop cannot be analysed";
  return offer;
}

/* The variable that a `for` on this line starts with setting, or NULL. */
static const char *counter_on_line(const Work *work, uint32_t offset) {
  const Source *source = work->document->source;
  Tokens tokens = code_tokens(work->arena, source, source_line(source, source_position(source, offset).line));
  for (int t = 1; t < tokens.count && token_is(&tokens.items[0], "for"); t++)
    if (token_is(&tokens.items[t], "=")) return tokens.items[t - 1].text;
  return NULL;
}

static bool has_loop_in(const Node *node, int number, Span span) {
  for (int k = 0; node && k < node->kid_count; k++)
    if (has_loop_in(node->kids[k], number, span)) return true;
  return node && node->loop_number == number && span_contains(span, node->where);
}

/* An edit may have renumbered the loops. */
static bool program_still_fits(const Chain *chain, const Function *function) {
  Program program = chain->script.program;
  for (int k = 0; chain->program && k < program.count; k++)
    if (step_is_anchor(program.steps[k]) &&
        !has_loop_in(function->body, program.steps[k].arguments.values[0], chain->block->original))
      return false;
  return chain->program != NULL;
}

static void offer_fixes(const Work *work, const Chain *chain, const Place *place, Offers *offers) {
  add_if_wanted(work, offers,
                (Offer){KIND_FIX, chain->may_hide_edit ? FORCED_RENEW_TITLE : RENEW_TITLE, chain->lines,
                        .mends = chain->block, .is_preferred = !chain->may_hide_edit});
  if (chain->may_hide_edit || !place->loop || !program_still_fits(chain, place->function)) return;
  add_if_wanted(work, offers,
                (Offer){KIND_FIX, arena_format(work->arena, "Apply %s again", chain->program), chain->lines,
                        place->function->name, chain->program, chain->uses_threads, .replaces_block = true,
                        .mends = chain->block});
}

static void offer_for_chain(const Work *work, const Chain *chain, Span selection, Offers *offers) {
  const Unit *unit = work->document->parsed.unit;
  Span original = chain->block->original;
  Place place = place_find_within(unit, original);
  place.lines = chain->lines;
  if (chain->is_stale) offer_fixes(work, chain, &place, offers);
  if (chain->is_stale || !place.loop) return;
  add_if_wanted(work, offers,
                (Offer){KIND_OPTIMIZE, OPTIMIZE_TITLE " anew, from its original", chain->lines,
                        .replaces_block = true});
  if (!program_still_fits(chain, place.function)) return;
  const char *undo = chain_undo_title(work->arena, *chain);
  if (undo) add_if_wanted(work, offers, (Offer){KIND_UNDO, undo, chain->lines});
  if (!is_wanted(work, KIND_STEP)) return;
  const Node *loop = span_holds(original, selection.begin) ? place_find(unit, selection).loop : NULL;
  ChainCursor cursor = {loop ? loop->loop_number : 0, loop ? NULL : counter_on_line(work, selection.begin)};
  offer_further_steps(work, &place, chain, cursor, offers);
}

static void offer_for_place(const Work *work, const Place *place, bool takes_steps, Offers *offers) {
  takes_steps &= is_wanted(work, KIND_STEP);
  if (!takes_steps && !is_wanted(work, KIND_OPTIMIZE)) return;
  const Outcome *as_written = preview(work, place, NULL);
  add_if_wanted(work, offers, offer_search(work, place, as_written));
  if (takes_steps) offer_steps(work, place, as_written, offers);
}

static bool is_within_chain(const Source *source, const Chain *chain, Lines lines) {
  Lines own = chain->lines;
  if (chain->block->function && lines.last < own.first) own = lines_of(source, chain->block->function->span);
  return own.first <= lines.first && lines.last <= own.last;
}

Offers offers_at(const Work *work, Span selection) {
  const Source *source = work->document->source;
  const Parsed *parsed = &work->document->parsed;
  Lines lines = lines_of(source, selection);
  Chain chain = chain_at(work->arena, source, parsed->unit, lines);
  Offers offers = {0};
  if (parsed->unit) {
    Place place = place_find(parsed->unit, selection);
    /* A selection that reaches out of a block means the other nests, and those that are stale. */
    bool is_within = chain.block && !chain.is_edited && is_within_chain(source, &chain, lines);
    if (is_within) offer_for_chain(work, &chain, selection, &offers);
    if (place.loop && (!is_within || chain.is_stale)) offer_for_place(work, &place, !chain.block, &offers);
  } else {
    add_if_wanted(work, &offers, (Offer){KIND_OPTIMIZE, OPTIMIZE_TITLE, .obstacle = parsed->error});
  }
  /* A selection may cover several blocks, and the cursor may be in the function that holds a fast path. */
  if (chain.block && !block_touches(source, chain.block, lines.first, lines.last)) lines = chain.lines;
  if (chain.block) add_if_wanted(work, &offers, (Offer){KIND_RESTORE, RESTORE_TITLE, lines});
  return offers;
}
