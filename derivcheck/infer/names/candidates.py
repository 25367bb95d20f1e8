r"""Ranks the types that a name may have, from the evidence.

A bold `x_i` is first tried as the family `x(i=1..?): real[?]`. It is never tried as a number, so a formula
that lacks a transpose is not mended by a narrower meaning.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Candidate, Evidence
from derivcheck.infer.names.evidence import SAID, STATED, Record, Sighting, Vote
from derivcheck.infer.names.mentions import USUAL_MATRICES, Cue, Mention, Role
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import spelled

_GUESSED = "it is the likeliest shape that fits"

_ACTIVATIONS = ("sigma", "g", "f", "h", "phi", "varphi", "a", "H")
_LOSSES = ("L", "J", "ell", "E", "C")
_LAYERS = ("l", "L", "ell")
_FULL_RANK = (STATED, SAID, Cue.SQUARE.value, Cue.WEIGHTS.value)
_CERTAIN = 4.0  # evidence for an array that rules out a number, if little speaks for one


def _array(rank: int, size: str = "?") -> str:
    return f"real[{', '.join([size] * rank)}]" if rank else "real"


def depths(record: Record, own: Sequence[Sighting]) -> list[Vote]:
    """Those that its subscripts and the evidence allow, the likeliest first."""
    mentions = [each.mention for each in own]
    least = max(len(each.scripts.lower) for each in mentions)
    most = max(min(len(each.scripts.lower) for each in mentions) + 2, least)
    votes = {vote.depth: vote for vote in record.votes(own)}
    is_matrix = mentions[0].word in USUAL_MATRICES and not least and not record.has_role(own, Role.RANDOM)
    is_matrix &= not any(each.call or Role.DIFFERENTIATED in each.roles for each in mentions)
    is_matrix &= bool(mentions[0].sorter.habits.arrays) or Cue.BESIDE_CAPITAL in mentions[0].cues
    priors = (0.3, 0.1, 0.35 if is_matrix else 0.2 if mentions[0].is_capital else 0.0)
    ranked = []
    for depth in range(least, most + 1):
        vote = votes.get(depth, Vote(depth, 0, _GUESSED, own[0]))
        ranked.append(vote._replace(weight=vote.weight + priors[depth - least]))
    if _is_loss(own) and not least:
        return ranked[:1]
    best, *others = sorted(ranked, key=lambda vote: -vote.weight)

    def is_possible(vote: Vote) -> bool:
        if vote.depth == least < 2 and any(
            len(m.scripts.lower) == least and Cue.TRANSPOSED in m.cues for m in mentions
        ):
            return False
        may_be_vector = mentions[0].is_capital and best.reason not in _FULL_RANK
        is_open = best.depth == least or may_be_vector and vote.depth > least
        return is_open or best.weight < max(_CERTAIN, 2.5 * vote.weight)

    return [best, *filter(is_possible, others)]


def _is_loss(own: Sequence[Sighting]) -> bool:
    """`E` and `C` are as often arrays, and `J` is also a Jacobian, but not where it is differentiated."""
    first = own[0].mention
    is_named = first.word in ("L", "J", "ell") or first.word.lower() in ("loss", "cost")
    is_plain = all(each.mention.font != "bold" and each.mention.cues <= {Cue.NUMBER} for each in own)
    return is_named and is_plain and any(Role.DIFFERENTIATED in each.mention.roles for each in own)


def values(record: Record, own: Sequence[Sighting], depth: str, are_members: bool) -> Iterator[Candidate]:
    """`depth` names the number of layers. Random `x_i` `are_members`, so that they can be independent."""
    mentions = [each.mention for each in own]
    fewest = min(len(each.scripts.lower) for each in mentions)
    most = max(len(each.scripts.lower) for each in mentions)
    above = max(len(each.scripts.upper) + len(each.scripts.held) for each in mentions)
    ranked, rows = depths(record, own), []
    near = [each for each, nearness in record.near(own) if nearness > 0.2]
    stated = [each.statement for each in near if each.statement and each.statement.is_row]
    # Words may call a column a row in passing, and of two rows `u v^T` would be a mere number.
    is_loose = all(each.reason == SAID for each in stated) and any(Cue.TRANSPOSED in m.cues for m in mentions)
    is_row = bool(stated) and not is_loose or any(Cue.ROW in each.mention.cues for each in near)
    has_rows = record.has_rows or bool(stated)
    for vote in ranked:
        below = fewest if vote.depth > most or fewest < most or _recurs(record, own) else 0
        below = 1 if are_members and fewest == most == 1 else below
        rank, count = vote.depth - below, above + below
        evidence = Evidence(vote.reason if vote is ranked[0] else _GUESSED, vote.sighting.where)
        size = "?(l)" if count == 1 and _is_layered(record, own) else "?"
        params = _layers(mentions, depth) if size != "?" else _params(count)
        statement = vote.sighting.statement
        if statement and statement.is_row and rank == 1 and not is_loose:
            yield Candidate(f"row[{size}]", evidence, params)
        elif statement and len(statement.sizes) == rank > 0 and all(map(str.isdecimal, statement.sizes)):
            yield Candidate(f"real[{', '.join(statement.sizes)}]", evidence, params)
        is_odd = rank == 2 and vote.depth > most and not mentions[0].is_capital
        is_odd |= ranked[0].weight > 2 + 2 * vote.weight
        may_be_row = rank == 1 and vote.depth > fewest
        if may_be_row and is_row:
            yield Candidate(f"row[{size}]", evidence, params)
        yield Candidate(_array(rank, size), evidence, params, is_odd and vote is not ranked[0])
        if may_be_row and not is_row and (has_rows or not (statement and statement.rank)):
            rows.append(Candidate(f"row[{size}]", Evidence(_GUESSED), params, not has_rows))
    is_column = any(Cue.AFTER_TRANSPOSE in each.mention.cues for each, _ in record.near(own))
    yield from () if is_column and not has_rows else rows


def _params(count: int) -> str:
    return ", ".join(f"{letter}=1..?" for letter in ("i", "j", "k", "l", "m", "n")[:count])


def _recurs(record: Record, own: Sequence[Sighting]) -> bool:
    """Like `h_{t-1}`, or the loss `E_t`. Only the members of a family can be defined apart."""
    first = own[0].mention
    is_step = any(spelled(cell) in first.sorter.habits.steps - {"k"} for cell in first.scripts.lower)
    is_loss = first.word in _LOSSES and any(Role.DIFFERENTIATED in each.mention.roles for each in own)
    lowers = (each.mention.scripts.lower for each, _ in record.near(own))
    is_shifted = any(
        len(cells) == 1 and cells[0][1:] and spelled(cells[0][:1]) in ("t", "k", "l") for cells in lowers
    )
    return len(first.scripts.lower) == 1 and (is_step or is_loss or is_shifted)


def is_layer(mention: Mention) -> bool:
    return len(mention.scripts.upper) == 1 and any(
        stem(piece) in (*_LAYERS, mention.sorter.habits.depth) for piece in mention.scripts.upper[0]
    )


def _layers(mentions: Sequence[Mention], depth: str) -> str:
    if not any(map(is_layer, mentions)):
        return "l=1..?"
    return (
        f"l={int(not any(spelled(cell) == '0' for each in mentions for cell in each.scripts.upper))}..{depth}"
    )


def _is_layered(record: Record, own: Sequence[Sighting]) -> bool:
    near = [each.mention.scripts for each, _ in record.near(own)]
    cells = [cell for each in near for cell in (*each.upper, *(one for one in each.lower[:1] if one[1:]))]
    layers = own[0].mention.sorter.habits.layers.union(_LAYERS, [own[0].mention.sorter.habits.depth])
    return any(stem(piece) in layers for cell in cells for piece in cell)


def functions(record: Record, own: Sequence[Sighting], ranks: Sequence[int]) -> Iterator[Candidate]:
    """`ranks` are the likeliest of its arguments."""
    mention = next(each.mention for each in own if each.mention.call)
    scripts, inner = mention.scripts, mention.inner
    params = _params(len(scripts.upper) + len(scripts.lower) + len(scripts.held))
    evidence = Evidence("it has arguments; this means any smooth function", own[0].where)
    results = [max(vote.depth - len(scripts.lower), 0) for vote in depths(record, own)]
    if mention.word in _LOSSES:
        # With no index anywhere, a sum runs over the losses of the samples.
        is_list = Role.TOTALLED in mention.roles and all(each.is_bare or is_layer(each) for each in inner)
        results = [1] if is_list else results[:1]
    shapes = dict.fromkeys((tuple(ranks), *((rank,) * len(ranks) for rank in range(3))))
    kinds = [f"{', '.join(map(_array, shape))} -> {_array(result)}" for result in results for shape in shapes]

    kinds = ["function" if kind == "real -> real" else kind for kind in kinds]
    is_primed = any(each.mention.head[-1].script("'") for each in own)
    if len(ranks) == 1 and (is_primed or _is_entrywise(record, own, mention)):
        kinds.insert(0, "function")
    return (Candidate(kind, evidence, params) for kind in dict.fromkeys(kinds))


def _is_entrywise(record: Record, own: Sequence[Sighting], mention: Mention) -> bool:
    is_primed = any(each.mention.head[-1].script("'") for each, _ in record.near(own))
    return mention.word == "sigma" and not mention.scripts.lower or is_primed and mention.word in _ACTIVATIONS


def random(candidate: Candidate) -> Candidate:
    is_value = candidate.type.startswith(("real", "row")) and "->" not in candidate.type
    return replace(candidate, type=f"random {candidate.type}") if is_value else candidate
