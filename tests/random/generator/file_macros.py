"""Macros of the file itself, under the names that generated code likes. No kernel uses them."""
import random

# Names that a rewrite could give its variables, or the run-time its parameters and members.
NAMES = """
    ii jj kk i_tile j_tile k_tile i_end j_end i_last j_last i_full j_full i_lane j_lane i_skewed j_skewed
    c0 c1 c2 tile wave row held packed once invariant motion first last next cut bound bounds block bytes size
    ranges range apart is_safe threads threads_pay thread team pays frame limit end begin start low high skip
    turn term digits top
    a b pointer result state error flags stack noinline unused always_inline aligned cold weak
""".split()
# Words of OpenMP's pragmas, in which macros are expanded too. Under these a loop may have to be kept.
PRAGMA_WORDS = "parallel simd schedule dynamic collapse reduction num_threads single min max ordered".split()
PRAGMA_WORD_SHARE = 0.2


def draw_file_macros(rng: random.Random) -> tuple[str, ...]:
    names = rng.sample(NAMES, len(NAMES) // 2) + rng.sample(PRAGMA_WORDS, rng.random() < PRAGMA_WORD_SHARE)
    return tuple(name + rng.choice((" 3", " (-1)", "", "(x, y) ((x) < (y))")) for name in names)
