#include "ast/preprocessing.h"

#include "base/bisect.h"

int lexeme_changes_until(const Lexeme *name, int position) {
  int count = name->changes.count;
  while (count && name->changes.items[count - 1]->position > position) count--;
  return count;
}

const MacroChange *lexeme_change_in_force(const Lexeme *name, int position) {
  for (int c = lexeme_changes_until(name, position) - 1; c >= 0; c--)
    if (name->changes.items[c]->kind != CHANGE_SKIPPED) return name->changes.items[c];
  return NULL;
}

int mentions_search(const Mention *mentions, const int *positions, int count, uint32_t offset) {
  int low = 0;
  BISECT(low, count, middle, mentions[positions[middle]].offset < offset);
  return low;
}

int preprocessing_position(const Preprocessing *preprocessing, uint32_t offset) {
  const int *positions = preprocessing->main_positions.items;
  int count = preprocessing->main_positions.count;
  int index = mentions_search(preprocessing->mentions, positions, count, offset);
  return index < count ? positions[index] : preprocessing->mention_count;
}

Stretch preprocessing_stretch(const Preprocessing *preprocessing, Span span) {
  const int *positions = preprocessing->main_positions.items;
  int end =
      mentions_search(preprocessing->mentions, positions, preprocessing->main_positions.count, span.end);
  Stretch stretch = {preprocessing_position(preprocessing, span.begin), end ? positions[end - 1] + 1 : 0};
  for (const Header *header = preprocessing->first_header; header; header = header->next) {
    if (header->parent || !header->is_in_function || !span_contains(span, header->directive)) continue;
    if (header->stretch.first < stretch.first) stretch.first = header->stretch.first;
    if (header->stretch.end > stretch.end) stretch.end = header->stretch.end;
  }
  while (stretch.end < preprocessing->mention_count && preprocessing->mentions[stretch.end].is_pasted)
    stretch.end++;
  return stretch;
}

const IfGroup *preprocessing_group_at(const Preprocessing *preprocessing, Span span) {
  return preprocessing->mentions[preprocessing_stretch(preprocessing, span).first].group;
}
