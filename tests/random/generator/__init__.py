"""Random C functions with loops, free of undefined behaviour, and inputs to call them with."""
import random
import re

from .accumulations import accumulating_body
from .arrays import new_array
from .awkward import awkward_body
from .blocked import blocked_kernel
from .configuration import Configuration
from .context import Context, Scope
from .directives import kernel_under_directive
from .forms import Symbol, constant
from .idioms import IDIOMS, idiom_depth, instantiate
from .in_place import kernel_in_place
from .kernel import Kernel, Node, Run
from .real_data import real_data_body
from .runs import new_runs
from .stages import staged_body
from .statements import nest, statement
from .surroundings import ERRORS
from .templates import with_included_part

__all__ = ["Configuration", "Kernel", "Node", "Run", "generate"]

INDEX_TYPES = ("int",) * 6 + ("long", "size_t", "size_t", "unsigned")
ELEMENT_TYPES = (
    (("double",),) * 7
    + (("unsigned",),) * 5
    + (("float",), ("REAL",), ("double", "float")) * 2
    + (
        ("unsigned long long",),
        ("unsigned", "unsigned char"),
        ("unsigned", "int", "short"),
        ("double _Complex",),
    )
)
GREATEST_SIZES = {1: 65, 2: 37, 3: 19, 4: 9}  # by depth, so that every run is short
# A kernel with more accesses times depth costs as much as ten others, so only a share of those is kept.
# One of the heaviest can cost as much as a whole batch.
MOST_USUAL_WEIGHT, LARGE_SHARE, MOST_WEIGHT = 27, 0.1, 60
MOST_DRAWS = 5000
UNDER_DIRECTIVE, WITH_INCLUDED_PART, IN_PLACE, BLOCKED = 0.05, 0.02, 0.02, 0.05  # shares of the kernels


def new_size(context: Context, name: str) -> Symbol:
    least = context.pick(0, 0, 2, 0 if context.is_unsigned else -1)
    size = Symbol(name, 0, constant(least), constant(GREATEST_SIZES[context.depth]))
    if context.odd(0.1):
        return context.macro("SIZE")
    if context.odd(0.1):
        value = context.pick(1, 2, 4, 7, 8, size.high.constant)
        size = Symbol(str(value), 0, constant(value), constant(value))
        context.fixed_inputs[size] = value
        return size
    argument, index = context.value(lambda inputs: inputs[size]), context.index_type
    if context.odd(0.1):
        size.text = f"(*{name})"
        context.parameters.append((f"const {index} *{name}", f"&({index}){{{argument}}}"))
    elif context.odd(0.1):
        size.text = f"{name}_global@"
        context.globals.append(f"{index} {size.text};")
        context.before_call.append(f"{size.text} = {argument};")
    else:
        context.parameters.append((f"{index} {name}", argument))
    return size


def random_body(context: Context) -> list[Node]:
    if context.depth > 1 and not context.is_scalar and context.chance(0.15):
        return real_data_body(context)
    if context.depth < 4 and not context.is_scalar and context.chance(0.2):
        return accumulating_body(context)
    if context.depth > 1 and not context.is_scalar and context.chance(0.15):
        return staged_body(context)
    if context.depth > 1 and not context.is_scalar and context.chance(0.08):
        return awkward_body(context)
    for _ in range(context.pick(1, 2, 2, 3, 3, 4)):
        new_array(context, min(context.depth, context.pick(1, 2, 2, 2, 3)))
    body = [nest(context, Scope())]
    for _ in range(context.pick(0, 0, 1, 2) if context.depth < 3 and not context.is_scalar else 0):
        body += [statement(context, Scope())] * context.chance(0.15) + [nest(context, Scope())]
    return body


def finish(context: Context, seed: int, body: list[Node]) -> Kernel:
    def resolve(text: str) -> str:
        return re.sub(r"`(\d+)`", lambda match: resolve(context.deferred[int(match[1])]()), text)

    declarations = ", ".join(declaration for declaration, _ in context.parameters) or "void"
    parts = [node.map_text(resolve) for node in context.locals + body + context.endings]
    # An unused parameter in the original would excuse one in the output.
    names = [re.findall(r"\w+", resolve(text).partition("[")[0])[-1] for text, _ in context.parameters]
    in_every_build = re.sub(r"(?s)#if.*?#endif|(LOG|NOTE\w+@)\(.*?;", "", "\n".join(map(str, parts)))
    used = re.findall(r"\w+", in_every_build)
    parts += [Node(f"(void){name};", is_needed=True) for name in names if name not in used]
    function = Node(resolve(f"void kernel@({declarations}) {{"), tuple(parts), "}")
    call = f"kernel@({', '.join(argument for _, argument in context.parameters)});"
    head = "void entry@(const long *v, void *const *p) {"
    entry = "\n  ".join([head, "(void)v;", *context.before_call, call, *context.after_call]) + "\n}"
    declared = resolve("\n".join(context.globals))
    return Kernel(seed, declared, function, entry, new_runs(context), "\n".join(context.header))


def draw_kernel(rng: random.Random, seed: int, configuration: Configuration, is_scalar: bool) -> Kernel:
    idiom = rng.choice(IDIOMS) if rng.random() < 0.45 and not is_scalar else None
    depth = idiom_depth(idiom) if idiom else rng.choice((1, 1, 2) if is_scalar else (1, 2, 2, 2, 2, 3, 3, 4))
    context = Context(
        rng,
        configuration,
        rng.choice(INDEX_TYPES),
        rng.choice(ELEMENT_TYPES),
        depth,
        rng.choice((0, 0.3, 1) if idiom or is_scalar else (0.2, 0.6, 1, 1.6)),
    )
    context.is_c89 = context.chance(0.7 if is_scalar else 0.3)
    context.is_scalar = is_scalar
    context.switchiness = context.pick(0, 0, 0, 0.5, 1)
    context.failing_call = context.pick(*ERRORS) if context.chance(0.1) else ""
    for name in "nmp"[: rng.choice((1, 2, 3, 3))]:
        context.sizes.append(new_size(context, name))
    return finish(context, seed, instantiate(context, idiom) if idiom else random_body(context))


def share_kept(kernel: Kernel) -> float:
    depth = kernel.function.depth()
    weight = depth * len(re.findall(r"\w\[|\(\*\(", str(kernel.function)))
    if weight > MOST_WEIGHT:
        return 0
    return LARGE_SHARE if depth > 3 or weight > MOST_USUAL_WEIGHT else 1


def generate(seed: int, configuration: Configuration, is_scalar: bool = False, pattern: str = "") -> Kernel:
    """`is_scalar` favours the scalar steps."""
    rng = random.Random(seed)
    for _ in range(MOST_DRAWS):
        kind = 1 if is_scalar else rng.random()
        if kind < UNDER_DIRECTIVE and configuration.may_have_directives:
            kernel = kernel_under_directive(rng, seed)
        elif 1 - IN_PLACE < kind < 1:
            kernel = kernel_in_place(rng, seed)
        elif 1 - IN_PLACE - BLOCKED < kind < 1:
            kernel = blocked_kernel(rng, seed)
        else:
            kernel = draw_kernel(rng, seed, configuration, is_scalar)
        share = share_kept(kernel)
        if UNDER_DIRECTIVE <= kind < UNDER_DIRECTIVE + WITH_INCLUDED_PART:
            kernel = with_included_part(rng, kernel)
        text = kernel.header + kernel.text("") + kernel.included
        if re.search(pattern, text) and rng.random() < share:
            return kernel
    raise ValueError(f"no function holds {pattern!r}")
