"""Choosing a family for a symbol, from what the hypotheses say of it."""

from typing import TYPE_CHECKING, Any

from ....theory.terms.sort import Sort
from ....theory.terms.symbol_roles import leaf
from ....theory.terms.term import Term
from .families import ConvexSets, Family, FiniteSets, Integers, Tensors, TwoValued, UnsupportedError, count_of
from .ridge_functions import HUGE, PROFILES, Functions, Ridges, Tables

if TYPE_CHECKING:
    from .layout import Layout

_PROFILES = ("Huber", "Huber", "spline", "spline", "max-affine", "max-affine", *PROFILES)
STEPS = ((2,), (2, 3), (2, 3, 3, 4), (3, 4, 5, 6))


def family_for(layout: "Layout", name: str, sort: Sort) -> Family:
    marks, choose, law = layout.traits.marks[name], layout.choose, layout.traits.laws.get(name)
    if sort.kind == "truth" or (law and law.op != "normal"):
        return TwoValued(0 if law and law.op == "bernoulli" else -1, sort.kind == "truth")
    if sort.kind == "function":
        return _functions(layout, name, sort)
    if sort.kind == "set":
        return _sets(layout, name, sort.inner)
    if not sort.is_linear:
        raise UnsupportedError(f"there is no family of {sort}")
    if name in layout.traits.members:
        return Integers(1, len(layout.index_set(layout.traits.members[name])))
    if sort.whole:
        return Integers(0) if "nonnegative" in marks else Integers()
    sizes, plain = _sizes(sort), "nonnegative" if "nonnegative" in marks else "any"
    if sort.kind != "matrix" or sizes == (1, 1):
        return Tensors(sizes, "nonnegative" if "positive" in marks else plain)
    kinds: Any = (plain,) * 4 + (("low rank", "symmetric", "diagonal") if sort.is_square else ("low rank",))
    if "symmetric" in marks and sort.is_square:
        kinds = ("gram",) if "positive" in marks else ("symmetric", "gram") if "above" in marks else ("symmetric",)
    wide = ("positive diagonal" if "positive" in marks else "diagonal",) if sort.is_square else kinds
    key = "kind", name, sort.is_square  # A choice is kept while the model shrinks, which may change the shape.
    kind = choose(key, kinds[:1], kinds, kinds, kinds + wide, wide) if max(sizes) < 7 else wide[0]
    rank = min(sizes) if kind == "gram" else 1
    return Tensors(sizes, kind, choose(("rank", name), [rank], [rank] * 4 + [max(1, min(sizes) - 1), 1]))


def _functions(layout: "Layout", name: str, sort: Sort) -> Family:
    (arguments, result), marks, choose = leaf(sort), layout.traits.marks[name], layout.choose
    if not all(part.is_linear for part in (*arguments, result)) or result.whole or len(arguments) > 5:
        raise UnsupportedError(f"there is no family of {sort}")
    order = layout.traits.orders.get(name, 0 if marks & {"convex", "concave", "strongly_convex"} else -1)
    is_plain = order < 0 and marks <= {"bounded", "<=", "<", ">=", ">"} and len(arguments) == 1 and not result.size
    if is_plain and "Integral" not in layout.traits.ops and choose("tables", [False], [False, True]):
        return Tables(arguments[0], choose("steps", *STEPS))
    profiles = [profile for profile in _PROFILES if PROFILES[profile].order >= order]
    if "smooth" in marks:
        profiles = [profile for profile in profiles if PROFILES[profile].curvatures[1] < HUGE]
    if "lipschitz" in marks:
        profiles = [profile for profile in profiles if PROFILES[profile].slopes[1] < HUGE]
    if arguments == [result] and result.kind == "vector" and choose(("skew", name), [False], [False, False, True]):
        return Functions((result,), result, Ridges(count_of(result), 1), is_skew=True)
    count = choose(("ridges", name), [0], [0, 0, 1], [0, 1, 1, 2, 2], [0, 1, 2, 3, 3], [0, 1, 3])
    degrees = [1] if "lipschitz" in marks else [2, 2, 2, 1] if result.kind == "real" else [1]
    degrees += [0, 0] if "bounded" in marks or (count and "strongly_convex" not in marks) else []
    if any(node.op == "Integral" and "oo" in {x.op for x in _all_ends(node)} for node in layout.traits.nodes):
        degrees, profiles = [*degrees, *[-1] * 4], [*profiles, *["bump"] * len(profiles)]
    degree = choose(("degree", name), degrees)
    count = max(count, int(degree < 0))
    profile = choose(("profile", name), profiles) if count else "Huber"
    return Functions(tuple(arguments), result, Ridges(sum(map(count_of, arguments)), degree, profile, count))


def _sets(layout: "Layout", name: str, member: Sort) -> Family:
    kinds: Any = ["ball", *(["half-space"] if member.kind != "matrix" else [])]
    kinds += ["cube", "hyperplane"] if member.kind == "vector" and count_of(member) > 1 else []
    is_convex = "convex_set" in layout.traits.marks[name]
    kinds = (
        ["finite"]
        if name in layout.traits.finite or not member.is_linear
        else kinds
        if is_convex
        else [*kinds, *["finite"] * 4]
    )
    kind: Any = layout.choose(("set", name), ["finite"], kinds)
    if kind != "finite":
        return ConvexSets(member, kind)
    return FiniteSets(family_for(layout, name, member), 1 if is_convex else len(layout.index_set(name)))


def _all_ends(node: Term) -> list[Term]:
    return [end.args[0] if end.op == "neg" else end for end in node.args[2:]]


def _sizes(sort: Sort) -> tuple[int, ...]:
    return tuple(int(size) for size in sort.size)
