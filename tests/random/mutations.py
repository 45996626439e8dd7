"""Each rule of legality, with a change to the source that breaks it."""
from typing import NamedTuple


class Mutation(NamedTuple):
    name: str
    path: str
    old: str
    new: str
    build: str = "simulated"  # that can see the fault
    focus: tuple[str, ...] = ()  # options of the hunt that bring a rare fault out sooner


# The exact checks that would make up for a broken rule.
WITHOUT_EXACT_CHECKS = (
    Mutation("exact-order", "loopir/analysis/exact.c", "return held == all->count;", "return true;"),
    Mutation("exact-pack", "emit/loops/pack.c", "if (!stays_unchanged(e, &packing)) continue;", ""),
)

REAL_DATA = ("--matching", "real data")
AWKWARD = ("--matching", "awkward")

MUTATIONS = (
    Mutation("select-unmasked", "loopir/analysis/selects.c",
             "if (!scales_left) left = masked(c, left, mask);", "", focus=AWKWARD),
    Mutation("predicate-skip", "loopir/ops/predicate.c", "bare->op == OP_EQ ? OP_NE : OP_EQ", "bare->op",
             focus=(*AWKWARD, "--ops", "Predicate")),
    Mutation("repeated-update", "emit/loops/alignment.c", " && may_repeat(e, statements)", "",
             focus=("--matching", "blocked sweeps")),
    Mutation("window-version", "loopir/analysis/versions.c", "OP_LT : OP_EQ", "OP_LT : OP_GE", focus=AWKWARD),
    Mutation(
        "colour-out-of-range",
        "loopir/lift/residues.c",
        "if (!is_in_range || !trust_residue(l, own, needs)) return NULL;",
        "if (!is_in_range) return NULL;\n*needs = NULL;",
        focus=REAL_DATA,
    ),
    Mutation(
        "shift-without-key",
        "loopir/lift/direction_tables.c",
        "if (!is_key(l, offset->terms[t].factors[0], subscripts, count)) return false;",
        "(void)is_key(l, offset->terms[t].factors[0], subscripts, count);",
        focus=REAL_DATA,
    ),
    Mutation(
        "loop-order", "loopir/analysis/legality.c", "if (here.negative && !d->commutes) return false;", ""
    ),
    Mutation(
        "strict-extremes",
        "loopir/analysis/extremes.c",
        "(test->op != OP_LT && test->op != OP_GT)",
        "(test->op < OP_LT || test->op > OP_GE)",
        focus=("--matching", r"[<>]= best\d"),
    ),
    Mutation(
        "tail-takes-turns",
        "emit/loops/walk.c",
        "is_written ? level->turns.tail : 0",
        "is_written && 0",
        focus=("--matching", r"\bs\d+ \+=", "--ops", "Defer"),
    ),
    Mutation(
        "checks-are-tested",
        "loopir/lift/checks.c",
        "if (holds) commit_needs(l, needs);",
        "",
        focus=("--matching", "__builtin_abort"),
    ),
    Mutation("statement-order", "loopir/analysis/legality.c", "source->position < target->position", "true"),
    Mutation(
        "tiles-order-nothing",
        "loopir/analysis/legality.c",
        "if (tree_stride(loop->tree) == 1) live",
        "if (!loop->tree->jam) live",
    ),
    Mutation(
        "jams-order-nothing",
        "loopir/analysis/legality.c",
        "if (tree_stride(loop->tree) == 1) live",
        "if (!loop->tree->tile) live",
    ),
    Mutation(
        "anti-dependences", "loopir/analysis/dependence.c", "(!from->writes && !to->writes)", "!from->writes"
    ),
    Mutation(
        "output-dependences",
        "loopir/analysis/dependence.c",
        "(!from->writes && !to->writes)",
        "(!from->writes && !to->writes) || !(from->reads || to->reads)",
    ),
    Mutation(
        "downward-loops", "loopir/analysis/dependence.c",
        "statement_loop(source, d->level)->is_downward", "false"
    ),
    Mutation(
        "only-updates-commute",
        "loopir/analysis/dependence.c",
        "from->update != UPDATE_NONE && from->update == to->update",
        "from->reads && from->writes && to->writes",
    ),
    Mutation("threads", "loopir/analysis/threading.c", "return !laid->carries && ", "return "),
    Mutation(
        "thread-local-state",
        "loopir/analysis/threading.c",
        "region->statements[s].stays_on_thread",
        "false",
        "threads",
        ("--matching", "_Thread_local", "--ops", "Distribute"),
    ),
    Mutation(
        "wavefront",
        "loopir/analysis/threading.c",
        " && !laid->is_tangled",
        "",
        "races",  # only updates that commute can run backward here, so no order shows the fault
        ("--ops", "Tile,Skew", "--matching", "tally"),
    ),
    Mutation(
        "simd",
        "loopir/analysis/kernel.c",
        "find_lane_reductions(flat, statements, depth, &reductions) &&",
        "!(reductions.count = 0) &&",
        "optimized",
    ),
    Mutation(
        "pack", "loopir/analysis/kernel.c",
        " && !is_fed_within(flat, reference, d)", "", focus=("--ops", "Jam,Pack")
    ),
    Mutation(
        "temporary-copies",
        "loopir/analysis/storage.c",
        "if (!storage.is_local) storage.open = open_counters(flat, lifetime, depth, false);",
        "",
    ),
    Mutation(
        "motion-past-stores",
        "loopir/ops/motion.c",
        " || is_touched(region, neighbours(m), access->array, true)",
        "",
        focus=("--ops", "Motion"),
    ),
    Mutation(
        "motion-zero-trips",
        "loopir/ops/motion.c",
        "      PUSH(arena, constraints, sum);",
        "",
        focus=("--ops", "Motion", "--matching", r"\(100 / "),
    ),
    Mutation(
        "last-values", "loopir/lift/privatize.c", "if (array->is_temporary) return false;", "return false;"
    ),
    Mutation(
        "float-sums",
        "loopir/lift/updates.c",
        "access->update = is_held_back ? UPDATE_NONE : a->kind;",
        "access->update = a->kind;",
    ),
    Mutation(
        "overlap", "emit/guard/overlap.c", "if (!extents.count || builder->failure.reason) return;", "return;"
    ),
    Mutation("last-element", "emit/guard/touched_bytes.c", "is_last && takes_step", "false"),
    Mutation("rows-fit", "emit/guard/fit.c", "require_dimension_fits(builder, &extent, d);", "continue;"),
    Mutation(
        "ranges", "emit/guard/guard.c", "require_fact(builder, &builder->region->facts[f]);", "continue;"
    ),
    Mutation(
        "pinned-macros",
        "emit/guard/guard.c",
        "  require_pins(builder, needs);",
        "",
        focus=("--macros", "1", "--matching", "FLAG|STEP"),
    ),
    Mutation(
        "recorded-conditions",
        "emit/text/rewrite.c",
        'text_format(&line, " && %s", region->conditions[c]);',
        "continue;",
        focus=("--macros", "1", "--matching", "#if"),
    ),
    Mutation(
        "rows-left",
        "loopir/lift/delinearize.c",
        "  row_limits_commit(l, limits);",
        "",
        focus=("--matching", r"\)\[[2-5]\]"),
    ),
    Mutation(
        "scratch-covered",
        "loopir/lift/coverage.c",
        "if (l->has_failed || !answer(&q, true)) return false;",
        "",
        focus=("--matching", r"fill\d+"),
    ),
    Mutation(
        "scratch-last-values",
        "loopir/lift/refilled.c",
        "bool has_readers = is_live(region, array);",
        "bool has_readers = is_live(region, array) && false;",
        focus=("--matching", r"fill\d+"),
    ),
    Mutation(
        "swap-aliases",
        "loopir/lift/rotation.c",
        "in_function.addresses == in_loop.addresses",
        "in_function.addresses >= in_loop.addresses",
        focus=("--matching", r"\(\*current\)"),
    ),
    Mutation(
        "fold-length",
        "loopir/analysis/folding.c",
        "fold->length = greatest - fold->least + ",
        "fold->length = (greatest - fold->least) / 2 + ",
        focus=("--matching", "pipeline", "--ops", "Contract,Fusion,Shift"),
    ),
    Mutation(
        "strip-reach",
        "loopir/analysis/pipeline.c",
        "if (moves) *end = *wanted;",
        "if (moves && sign > 0) *end = *wanted;",
        focus=("--matching", "pipeline", "--ops", "Overlap"),
    ),
    Mutation(
        "snapshot-time",
        "loopir/analysis/panels.c",
        "snapshot->is_after = earlier.is_in_loop;",
        "",
        focus=("--matching", "blocked pivots", "--ops", "Panel"),
    ),
    Mutation(
        "panel-order",
        "loopir/analysis/panels.c",
        "bool is_turned = phase_of(source) > phase_of(target);",
        "bool is_turned = phase_of(source) > phase_of(target) + 1;",
        focus=("--matching", "blocked pivots", "--ops", "Panel"),
    ),
    Mutation(
        "overwritten-rows",
        "loopir/lift/webs.c",
        "isl_map_is_subset(writes, later) == isl_bool_true",
        "true",
        focus=("--matching", "blocked work_rows", "--ops", "Privatize"),
    ),
    Mutation(
        "accumulator-start",
        "ast/flow/resets.c",
        "search.walk.holds_at_start ? search.value : NULL",
        "search.value",
        focus=("--matching", r"sum\d+ = 0"),
    ),
    Mutation(
        "in-place-subscripts",
        "loopir/in_place.c",
        "!affine_equal(subscript, &read->subscripts[d].low)",
        "false",
        focus=("--matching", "in place"),
    ),
    Mutation(
        "signed-wrapping",
        "loopir/lift/arithmetic.c",
        "!type->is_signed || modes->wraps",
        "!type->is_signed",
    ),
    Mutation(
        "errno-and-flags",
        "emit/loops/fast_path.c",
        "call_helper(a->code, HELPER_JOIN, NODES(a->loops.threads))",
        "a->loops.threads",
        "threads",
    ),
)
