"""An arbitrary smooth function: a constant plus a few profiles, each of a linear form in the arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derivcheck.sample.evaluate.declared import Member
from derivcheck.sample.evaluate.points import REAL, Indices
from derivcheck.sample.numbers.duals import Dual, Number, slope
from derivcheck.sample.numbers.elementary import Function, exp, reciprocal
from derivcheck.sample.numbers.primitives import PRIMITIVES
from derivcheck.terms.measures import PositiveFunction, ProbabilityFunction

# An argument's position, and an entry of it.
Slot = tuple[int, Indices]
MAX_WAVES = 5
FORM = ("form",)


class Profile(NamedTuple):
    text: str
    function: Function


LINE, WAVE = Profile("({})", lambda ctx, u: u), Profile("sin({})", PRIMITIVES["sin"].function)
BUMP = Profile("exp(-({})^2)", lambda ctx, u: exp(ctx, u * u * -1))
SQUARE = Profile("({})^2", lambda ctx, u: u * u)
# The simple forms are for counterexamples; points are drawn with the last three.
SIMPLE = (LINE, SQUARE, Profile("({})^3", lambda ctx, u: u * u * u), WAVE)
STEP = Profile("tanh({})", PRIMITIVES["tanh"].function)
GENERIC, DECAYING, LEVELLING = range(len(SIMPLE), len(SIMPLE) + 3)


class Ridge(NamedTuple):
    """`height * profile(shift + the sum of each weight times its argument)`."""

    profile: Profile
    height: Number
    shift: Number
    weights: list[Number]


def _profiles(member: Member, inputs: int) -> list[Profile]:
    world, coordinate = member.world, member.coordinate(*FORM)
    if coordinate not in world.point.values:
        tame = world.point.random.choice((DECAYING, DECAYING, LEVELLING))
        is_density = world.analysis.infinite and type(member.symbol) is PositiveFunction
        world.point.values[coordinate] = DECAYING if is_density else tame if world.style.decaying else GENERIC
    form = world.choice(coordinate, 0, LEVELLING)
    if form < GENERIC:
        return [SIMPLE[form]]
    # Enough for a Hessian of full rank. Where like entries are merged, the number of inputs varies.
    waves = min(max(inputs, 2), MAX_WAVES) if world.style.head is None else MAX_WAVES
    return {GENERIC: [LINE, *[WAVE] * waves], DECAYING: [BUMP] * waves, LEVELLING: [STEP, *[BUMP] * waves]}[
        form
    ]


def shape(member: Member, result: Indices, slots: Sequence[Slot]) -> tuple[Number, list[Ridge]]:
    """The constant and the ridges of one entry of the result."""
    world, profiles = member.world, _profiles(member, len(slots))

    def coefficient(*part: object) -> Number:
        return world.number(member.coordinate(*part, world.alike(result)), REAL)

    ridges = [
        Ridge(
            profile,
            coefficient("height", r),
            coefficient("shift", r),
            [coefficient("weight", r, position, world.alike(entry)) for position, entry in slots],
        )
        for r, profile in enumerate(profiles)
    ]
    if profiles[0] is BUMP and isinstance(member.symbol, PositiveFunction):  # Its logarithm must fall.
        ridges += [Ridge(SQUARE, -1, 0, [int(slot == other) for other in slots]) for slot in slots]
    return 0 if BUMP in profiles else coefficient("constant"), ridges


def link(member: Member) -> Profile:
    """Takes the sum of the ridges to where the function's values lie."""
    if isinstance(member.symbol, ProbabilityFunction):
        return Profile("sigmoid({})", lambda ctx, u: reciprocal(ctx, exp(ctx, u * -1) + 1))
    return (
        Profile("exp({})", exp)
        if isinstance(member.symbol, PositiveFunction)
        else Profile("{}", LINE.function)
    )


def call(member: Member, result: Indices, inputs: dict[Slot, Number], by: Sequence[Slot]) -> Number:
    """The function at `inputs`, differentiated once by each of `by`."""
    built, key = member.world.built, (member.symbol, member.params, result, *inputs)
    if key not in built:
        built[key] = shape(member, result, list(inputs))
        member.world.signatures[member.symbol, member.params] = list(inputs)
    total: Number = built[key][0]
    inputs, tags = dict(inputs), [member.world.ctx.new_tag() for _ in by]
    member.world.ctx.spend(len(inputs) * len(built[key][1]) << len(by))
    for slot, tag in zip(by, tags, strict=True):
        inputs[slot] = Dual(member.world.ctx, tag, inputs[slot], 1)
    for ridge in built[key][1]:
        argument = ridge.shift
        for weight, value in zip(ridge.weights, inputs.values(), strict=True):
            argument = argument + weight * value
        total = total + ridge.height * ridge.profile.function(member.world.ctx, argument)
    total = link(member).function(member.world.ctx, total)
    for tag in reversed(tags):
        total = slope(total, tag)
    return total
