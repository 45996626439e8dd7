/* Tests that the bytes which a nest touches do not overlap. */
/* NOLINTBEGIN(bugprone-integer-division) */

/*@ loopgp_quotient: LOOPGP_HELPER */
#if LOOPGP_FAST && !defined loopgp_quotient
#define loopgp_quotient loopgp_quotient
/* Rounds down, except far from zero. */
LOOPGP_HELPER double loopgp_quotient(double a_, long b_) {
  return a_ > -2e9 && a_ < 2e9 ? (double)((long)a_ / b_ - ((long)a_ % b_ < 0)) : a_ / (double)b_;
}
#endif

/*@ loopgp_at: LOOPGP_HELPER */
#if LOOPGP_FAST && !defined loopgp_at
#define loopgp_at(base, bytes) loopgp_offset((loopgp_uintptr)(base), bytes)
typedef __UINTPTR_TYPE__ loopgp_uintptr;
/* An address moved by some bytes, but not past either end of memory. */
LOOPGP_HELPER loopgp_uintptr loopgp_offset(loopgp_uintptr base_, double bytes_) {
  const loopgp_uintptr top_ = (loopgp_uintptr)-1, room_ = bytes_ < 0 ? base_ : top_ - base_;
  const double size_ = bytes_ < 0 ? -bytes_ : bytes_, reach_ = sizeof top_ > 4 ? 1e15 : (double)top_;
  const loopgp_uintptr step_ =
      size_ < reach_ && (loopgp_uintptr)size_ < room_ ? (loopgp_uintptr)size_ : room_;
  return bytes_ < 0 ? base_ - step_ : base_ + step_;
}
#endif

/*@ loopgp_disjoint: loopgp_at */
/* Whether the bytes [a + a_from, a + a_to) and [b + b_from, b + b_to) have none in common. */
#define loopgp_disjoint(a, a_from, a_to, b, b_from, b_to)                                                    \
  (loopgp_at(a, a_to) <= loopgp_at(b, b_from) || loopgp_at(b, b_to) <= loopgp_at(a, a_from))

/*@ loopgp_area loopgp_note_area: loopgp_at */
#if LOOPGP_FAST && !defined loopgp_note_area
#define loopgp_note_area(area, p, from, to) loopgp_set(area, loopgp_at(p, from), loopgp_at(p, to))
typedef struct {
  loopgp_uintptr begin_, end_;
} loopgp_area;
LOOPGP_HELPER void loopgp_set(loopgp_area *area_, loopgp_uintptr begin_, loopgp_uintptr end_) {
  area_->begin_ = begin_;
  area_->end_ = end_;
}
#endif

/*@ loopgp_is_apart: loopgp_area */
#if LOOPGP_FAST && !defined loopgp_is_apart
/* Puts the bytes [p + from, p + to) in all[k], and tells whether they avoid all earlier areas. */
#define loopgp_is_apart(all, k, p, from, to) (loopgp_note_area(all + k, p, from, to), loopgp_is_new(all, k))
LOOPGP_HELPER int loopgp_is_new(const loopgp_area *all_, int last_) {
  int k_;
  for (k_ = 0; k_ < last_; k_++)
    if (all_[k_].begin_ < all_[last_].end_ && all_[last_].begin_ < all_[k_].end_) return 0;
  return 1;
}
#endif

/*@ loopgp_are_apart loopgp_misses: loopgp_area */
#if LOOPGP_FAST && !defined loopgp_misses
/* Whether the bytes [p + from, p + to) avoid all the sorted areas. `*near` is where to look first. */
#define loopgp_misses(all, after, near, p, from, to)                                                         \
  loopgp_is_in_gap(all, after, near, loopgp_at(p, from), loopgp_at(p, to))
LOOPGP_HELPER int loopgp_is_in_gap(loopgp_area *all_, loopgp_area *after_, loopgp_area **near_,
                                   loopgp_uintptr begin_, loopgp_uintptr end_) {
  loopgp_area *low_ = *near_, *high_ = after_;
  if (low_ < high_ && low_->end_ <= begin_) low_++;
  if ((low_ > all_ && low_[-1].end_ > begin_) || (low_ < high_ && low_->end_ <= begin_))
    for (low_ = all_; low_ < high_;) {
      loopgp_area *middle_ = low_ + (high_ - low_) / 2;
      if (middle_->end_ <= begin_)
        low_ = middle_ + 1;
      else
        high_ = middle_;
    }
  *near_ = low_;
  return low_ == after_ || end_ <= low_->begin_;
}
/* Merges the ascending runs two by two, through as much room again behind them. */
LOOPGP_HELPER void loopgp_merge_runs(loopgp_area *all_, loopgp_area *after_) {
  loopgp_area *to_ = after_, *a_, *middle_, *b_, *end_;
  for (a_ = all_; a_ < after_; a_ = end_) {
    for (middle_ = a_ + 1; middle_ < after_ && middle_[-1].begin_ <= middle_->begin_;) middle_++;
    end_ = middle_ + (middle_ < after_);
    while (end_ < after_ && end_[-1].begin_ <= end_->begin_) end_++;
    for (b_ = middle_; a_ < middle_ || b_ < end_; to_++) {
      const loopgp_area *least_ = b_ == end_ || (a_ < middle_ && a_->begin_ <= b_->begin_) ? a_++ : b_++;
      loopgp_set(to_, least_->begin_, least_->end_);
    }
  }
  for (to_ = after_; all_ < after_; to_++) loopgp_set(all_++, to_->begin_, to_->end_);
}
/* Sorts the areas, and tells whether no two share a byte. Rows mostly lie in the order of their allocation;
   if they are far from that, and sorting would not pay, the answer is no. */
LOOPGP_HELPER int loopgp_are_apart(loopgp_area *all_, loopgp_area *after_, int sorting_pays_) {
  for (;;) {
    loopgp_area *at_;
    long descents_ = 0;
    for (at_ = all_; at_ < after_; at_++) {
      if (at_->end_ < at_->begin_) at_->end_ = at_->begin_;
      if (at_ == all_ || at_->begin_ >= at_[-1].end_) continue;
      if (at_->begin_ >= at_[-1].begin_ || (++descents_ > 15 && !sorting_pays_)) return 0;
    }
    if (!descents_) return 1;
    loopgp_merge_runs(all_, after_);
  }
}
#endif
/* NOLINTEND(bugprone-integer-division) */
