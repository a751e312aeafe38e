"""The words by which icon sets let people search for each icon concept."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from site_builder.lab.pointer.screens.icon_sets import concept_of
from site_builder.system.npm import npm_package

MAX_TAGS = 16
DRAWING_WORDS = frozenset(
    {"circle", "circular", "circled", "round", "rounded", "square", "rectangle", "triangle"}
    | {"outline", "outlined", "filled", "solid", "horizontal", "vertical", "line", "lines"}
    | {"shape", "symbol", "icon", "logo", "brand", "button", "alt"}
)
"""They say how an icon is drawn, unless its concept is named by them."""


def icon_tags(classes: Sequence[str]) -> dict[str, list[str]]:
    """Each class's tags, first those on which the sets agree and that few other classes share.

    A class that no set has tagged gets none.
    """
    # Each set has one vote on a tag: the share of its icons of that concept that have it.
    icons: dict[tuple[str, str], list[set[str]]] = defaultdict(list)
    for source, family, name, terms in _tagged_icons():
        if (concept := concept_of(family, name)) and concept in classes and terms:
            icons[source, concept].append(_tags(terms, concept))
    votes: dict[str, dict[str, float]] = {name: defaultdict(float) for name in classes}
    for (_, concept), variants in icons.items():
        for tag, count in Counter(tag for tags in variants for tag in tags).items():
            votes[concept][tag] += count / len(variants)
    sharers = Counter(tag for tags in votes.values() for tag in tags)

    def best(tags: dict[str, float]) -> list[str]:
        scores = {tag: tags[tag] * math.log(1 + len(votes) / sharers[tag]) for tag in tags}
        return sorted(tags, key=lambda tag: (-scores[tag], tag))[:MAX_TAGS]

    return {name: best(tags) for name, tags in votes.items()}


def _tags(terms: list[Any], concept: str) -> set[str]:
    tags = {str(term).lower().replace("-", " ").strip() for term in terms}
    drawing = DRAWING_WORDS.difference(concept.removesuffix(" logo").split())
    return {
        tag for tag in tags if re.fullmatch("[a-z][a-z ]+", tag) and drawing.isdisjoint(tag.split())
    }


def _tagged_icons() -> Iterator[tuple[str, str, str, list[Any]]]:
    """Each icon's set, the family whose names it follows, its name and its search terms."""
    for name, terms in _read("lucide-static", "1.94.0", "tags.json").items():  # ISC
        yield "lucide", "lucide", name, terms
    for name, icon in _read("@tabler/icons", "3.57.0", "icons.json").items():  # MIT
        yield "tabler", "tabler", name, icon["tags"]
    awesome = _read("@fortawesome/fontawesome-free", "7.3.1", "metadata/icon-families.json")  # MIT
    for name, icon in awesome.items():
        family = "logos" if "brands" in icon["svgs"]["classic"] else "fa6-solid"
        yield "awesome", family, name, icon["search"]["terms"]


def _read(package: str, version: str, file: str) -> Any:
    return json.loads((npm_package(package, version) / file).read_bytes())
