"""Writes each processor's index, in which librocblas looks for a product's kernel.

librocblas reports success for a kernel that it cannot load.
So a card must find no index but one of its own kernels.
"""

import re
from pathlib import Path
from typing import Any, Dict, Iterable, List, Optional, Set

import msgpack

from checkout import Checkout, stop

Node = Dict[str, Any]


def known_processors(checkout: Checkout) -> List[str]:
    """Those that are compiled into librocblas. It refuses an index that names another."""
    header = checkout.tensile / "Tensile/Source/lib/include/Tensile/Serialization/Predicates.hpp"
    return re.findall(r'enumCase\(\s*io,\s*value,\s*"(gfx\w+)"', header.read_text(encoding="utf-8"))


def any_of(predicates: Iterable[Node]) -> Node:
    return {"type": "Or", "value": list(predicates)}


def card_is(processor: str, known: List[str]) -> Node:
    """A processor that librocblas lacks can still be told: it is none of the others."""
    if processor in known:
        return {"type": "Processor", "value": processor}
    return {"type": "Not", "value": any_of(card_is(other, known) for other in known)}


def processor_in(predicate: Any) -> Optional[str]:
    """None for a fallback's."""
    if isinstance(predicate, list):
        for part in predicate:
            processor = processor_in(part)
            if processor:
                return processor
        return None
    if not isinstance(predicate, dict):
        return None
    if predicate["type"] == "Processor":
        return str(predicate["value"])
    return processor_in(predicate.get("value"))


def with_card(predicate: Any, card: Node) -> Any:
    if isinstance(predicate, list):
        return [with_card(part, card) for part in predicate]
    if not processor_in(predicate):
        return predicate
    if predicate["type"] == "Processor":
        return card
    return {**predicate, "value": with_card(predicate["value"], card)}


def own_part(nodes: List[Node], key: str, tuned_for: Optional[str], card: Node) -> List[Node]:
    """The fallbacks, and those for `tuned_for`, which now ask for the card."""
    own = [node for node in nodes if processor_in(node[key]) in (None, tuned_for)]
    return [{**node, key: with_card(node[key], card)} for node in own]


def read(path: Path, kernel_names: Set[str]) -> Node:
    whole: Node = msgpack.unpackb(path.read_bytes())
    for solution in whole["solutions"]:
        if solution["name"] not in kernel_names:
            stop(f"Tensile's index names the kernel {solution['name']}, which it did not generate.")
    return whole


def write(
    whole: Node, tuned_for: Dict[str, Optional[str]], known: List[str], library: Path
) -> None:
    """A process reads only its first card's index.

    Its cards of the archive's other kinds get the fallbacks.
    """
    served = {
        "type": "AMDGPU",
        "value": any_of(card_is(processor, known) for processor in tuned_for),
    }
    for processor, source in tuned_for.items():
        card = card_is(processor, known)
        rows = []
        for row in whole["library"]["rows"]:
            if processor_in(row["predicate"]) is None:
                rows.append({**row, "predicate": served})
            else:
                rows += own_part([row], "predicate", source, card)
        solutions = own_part(whole["solutions"], "hardwarePredicate", source, card)
        own = {**whole, "solutions": solutions, "library": {**whole["library"], "rows": rows}}
        (library / f"TensileLibrary_{processor}.dat").write_bytes(msgpack.packb(own))
