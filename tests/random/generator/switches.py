"""Code that an #if selects. One branch is harmless, and the other spoils what a proof would take from it."""
from dataclasses import replace
from typing import Callable

from .arrays import Records
from .context import Context, Scope
from .expressions import data_array, element, expression, literal, subscripts
from .forms import Form, constant
from .kernel import Node


def new_shift(context: Context) -> Form:
    """An integer that is 0 or 1, as a macro, a declaration, a callee or a statement before the nest says."""
    name, local = context.name("SHIFT") + "@", context.name("shift")
    spellings = (
        (f"#define {name} $", name),
        (f"#define {name}(x) ((x) + $)", f"{name}(0)"),
        (f"enum {{ {name} = $ }};", name),
        (f"static const int {name} = $;", name),
        (f"static inline int {name}(void) {{ return $; }}", f"{name}()"),
    )
    if context.chance(0.3):
        change = context.select(f"{local} = 1;", "").text
        context.locals.append(Node(f"int {local} = 0;\n{change}"))
        return context.symbol(local, Form(), constant(1)).form
    definition, use = context.pick(*spellings)
    context.define(context.select(definition.replace("$", "1"), definition.replace("$", "0")).text)
    return context.symbol(use, Form(), constant(1)).form


def shifted_store(context: Context, scope: Scope) -> Node:
    """It carries a dependence only where the shift is 1."""
    array = data_array(context)
    place = subscripts(context, scope, array.rank, 0)
    shifted, dimension = list(place), context.rng.randrange(array.rank)
    shifted[dimension] += new_shift(context)
    return Node(f"{array.at(shifted)} = {literal(context)} * {array.at(place)} + {literal(context)};")


def log(context: Context, scope: Scope) -> Node:
    """A macro that is empty in some builds."""
    name = context.name("NOTE") + "@"
    if context.chance(0.4):
        return Node(f"LOG({element(context, scope)});")
    filled = context.pick("KEEP(x)", f"((x) = {literal(context)} * (x) + 1)")
    empty = context.pick("", "((void)0)", "do { } while (0)")
    context.define(context.select(f"#define {name}(x) {filled}", f"#define {name}(x) {empty}").text)
    return Node(f"{name}({element(context, scope, 0.6)});")


def selected_callee(context: Context, scope: Scope) -> Node:
    """One of two definitions, or one with an #if inside, also stores into the next element."""
    array, name = data_array(context), context.name("adjust") + "@"
    if isinstance(array, Records):
        return log(context, scope)
    head = f"static inline void {name}({array.type_name} *to) {{"
    update, spill = f"*to = {literal(context)} * *to + 1;", "to[1] += *to;"
    if context.chance(0.5):
        context.define(context.select(f"{head} {update} {spill} }}", f"{head} {update} }}").text)
    else:
        context.define(f"{head}\n  {update}\n{context.select(spill, '').text}\n}}")
    place = subscripts(context, scope, array.rank, 0.1)
    array.reserve(place[:-1] + [place[-1] + 1])
    return Node(f"{name}(&{array.at(place)});")


def selected_type(context: Context, scope: Scope) -> Node:
    """A temporary that rounds or wraps in some builds."""
    name, alias = context.name("t"), context.name("number") + "@"
    narrow, wide = ("unsigned char", "unsigned") if context.is_integer else ("float", "double")
    if context.chance(0.5):
        context.define(context.select(f"typedef {narrow} {alias};", f"typedef {wide} {alias};").text)
        context.locals.append(Node(f"{alias} {name} = 1;"))
    else:
        context.locals.append(Node(context.select(f"{narrow} {name} = 1;", f"{wide} {name} = 1;").text))
    value = expression(context, scope) if context.is_ordered else "0.1"
    return Node(f"{name} = {value};\n{element(context, scope, 0)} += {name};")


def selected_storage(context: Context, scope: Scope) -> Node:
    """A variable that is thread-local in some builds, where other threads would see its initial value."""
    name, storage = context.name("own") + "@", context.name("STORAGE") + "@"
    if context.chance(0.5):
        context.define(context.select(f"#define {storage} _Thread_local", f"#define {storage}").text)
        context.globals.append(f"static {storage} unsigned {name};")
    else:
        declaration = f"static unsigned {name};"
        context.define(context.select(declaration.replace(" ", " _Thread_local ", 1), declaration).text)
    context.before_call.append(f"{name} = 2;")
    return Node(f"{element(context, scope, 0)} += {name};")


def selected_alias(context: Context, scope: Scope) -> Node:
    """Before the nest, some builds point a pointer at its temporary."""
    kind, (name, other, cell) = context.element_types[0], map(context.name, ("t", "u", "cell"))
    change = context.select(f"{cell} = &{name};", "").text
    context.locals.append(Node(f"{kind} {name} = 1, {other} = 2, *{cell} = &{other};\n{change}"))
    reader = replace(scope, temporaries=(name,))
    return Node(
        f"{element(context, scope, 0)} += *{cell};\n{name} = {expression(context, scope)};\n"
        f"{element(context, scope, 0)} += {name} + {expression(context, reader)};"
    )


def selected_statement(context: Context, scope: Scope) -> Node:
    stores = [f"{element(context, scope)} += {expression(context, scope)};" for _ in range(2)]
    return Node(context.select(stores[0], context.pick("", stores[1])).text)


def selected_header(context: Context, scope: Scope) -> Node:
    x = context.name("x")
    heads = f"for (int {x} = 2; {x} >= 0; {x}--) {{", f"for (int {x} = 0; {x} < 2; {x}++) {{"
    store = Node(f"{element(context, scope)} += {x} + {expression(context, scope)};", is_needed=True)
    return Node(context.select(*heads).text, (store,), "}", loops=1)


SWITCHED: tuple[Callable[[Context, Scope], Node], ...] = (
    shifted_store,
    shifted_store,
    shifted_store,
    log,
    log,
    selected_callee,
    selected_type,
    selected_storage,
    selected_alias,
    selected_statement,
    selected_header,
)
