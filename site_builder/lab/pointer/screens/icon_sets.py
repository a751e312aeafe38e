"""The icons that training screens are drawn with, grouped by the picture they show."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from site_builder.lab.pointer.lexicon import concepts, lexicon
from site_builder.system.npm import npm_package

FAMILIES: dict[str, str] = {
    "ant-design": "1.2.9",
    "bi": "1.2.7",
    "carbon": "1.2.30",
    "codicon": "1.2.74",
    "f7": "1.2.2",
    "fa": "1.2.2",
    "fa6-regular": "1.2.4",
    "fa6-solid": "1.2.4",
    "flat-color-icons": "1.2.3",
    "fluent": "1.2.60",
    "fluent-color": "1.2.21",
    "fluent-mdl2": "1.2.1",
    "gridicons": "1.2.5",
    "heroicons": "1.2.3",
    "hugeicons": "1.2.35",
    "ic": "1.2.4",
    "icon-park": "1.2.4",
    "iconoir": "1.2.11",
    "ion": "1.2.7",
    "logos": "1.2.21",
    "lucide": "1.2.164",
    "material-symbols": "1.2.98",
    "mdi": "1.2.3",
    "mingcute": "1.2.8",
    "octicon": "1.2.36",
    "ooui": "1.2.24",
    "ph": "1.2.2",
    "ri": "1.2.10",
    "simple-icons": "1.2.106",
    "solar": "1.2.15",
    "tabler": "1.2.46",
    "uil": "1.2.3",
}
UNSEEN_FAMILIES = ("tabler", "mingcute", "carbon", "heroicons")
"""The icon network never trains on these, so it errs on them as it will on real screens."""
DRAWN_CONTROLS = frozenset(
    {"switch", "checkbox", "radio button", "slider", "avatar", "picture", "window dot"}
    | {"colour swatch"}
)
"""The concepts that screens draw in CSS, rather than from an icon set."""
MAX_VARIANTS = 6
UNCURATED_CONCEPTS = 350
UNCURATED_VARIANTS = 2

# In these, "signal" or "box" is a company, so only concepts named "... logo" draw on them.
_BRAND_FAMILIES = frozenset({"logos", "simple-icons"})
_MAX_BODY_LENGTH = 12_000
_MAX_ASPECT = 1.6  # Anything wider is a wordmark.
_STYLE_PREFIX = re.compile(r"^(baseline|outline|round|sharp|twotone)-")
_STYLE_SUFFIX = re.compile(
    r"(?<=.)(-(outlined?|fill|filled|regular|rounded|sharp|bold|duotone|twotone|light|thin|solid"
    r"|line|linear|broken|alt|icon|ltr|o|0?[1-3]|10|12|16|20|24|28|32|48))+$"
)
_REDUNDANT_STYLE = re.compile(r"-(thin|broken|duotone|twotone|10|12|28|32|48)\b|^twotone-")
# The number is the meaning here: a muted speaker, an empty battery, the second heading.
_NUMBERED = re.compile(r"^(volume|speaker|battery|heading|number|h|circle|square|dice)-\d$")
_TEXT_STYLE = re.compile(r"^(format|text|type)-bold")  # Bold is the picture, not its weight.
# Listed names that show something else here: a photo filter, a PIN code, an aperture, a fruit.
_FALSE_FRIEND = re.compile(
    r"(ic|material-symbols):(baseline-|outline-|round-|sharp-|twotone-)?"
    r"(filter|pin|camera)(-[1-3])?(-outline|-rounded|-sharp)*"
    r"|(lucide|tabler|icon-park|hugeicons):apple(-filled)?"
)
_NEGATED = re.compile(r"-(off|slash|rtl)\b")


@dataclass(frozen=True)
class Icon:
    family: str
    name: str
    concept: str
    svg: str


def base_name(name: str) -> str:
    """An icon's name without the parts that only give its style or size."""
    name = _STYLE_PREFIX.sub("", name)
    if _NUMBERED.match(unfilled := name.removesuffix("-fill")):
        return unfilled
    if text_style := _TEXT_STYLE.match(name):
        return text_style[0]
    return _STYLE_SUFFIX.sub("", name)


@cache
def curated_names() -> dict[str, str]:
    """The concept of each listed name. A "family:name" entry overrules the plain base name."""
    return {icon: name for name, entry in lexicon("concepts").items() for icon in entry["icons"]}


@cache
def load_icons() -> tuple[Icon, ...]:
    curated: list[Icon] = []
    uncurated: dict[str, list[Icon]] = defaultdict(list)
    for family in FAMILIES:
        for (concept, _), variants in _variants(family).items():
            if concept in concepts():
                curated += variants[:MAX_VARIANTS]
            else:
                uncurated[concept] += variants[:UNCURATED_VARIANTS]
    spread = Counter({name: len(icons) for name, icons in sorted(uncurated.items())})
    common = [name for name, _ in spread.most_common(UNCURATED_CONCEPTS)]
    return (*curated, *(icon for name in common for icon in uncurated[name]))


def concept_of(family: str, name: str) -> str | None:
    """The concept that a family's icon shows, if its name tells."""
    if _FALSE_FRIEND.fullmatch(f"{family}:{name}"):
        return None
    listed, base = curated_names(), base_name(name)
    concept = listed.get(f"{family}:{name}") or listed.get(f"{family}:{base}") or listed.get(base)
    if family in _BRAND_FAMILIES:
        return concept if concept and concept.endswith(" logo") else None
    if concept:
        return concept
    # An unlisted name that matches a concept's name need not show that concept's picture.
    spaced = base.replace("-", " ")
    return None if spaced in concepts() or _NEGATED.search(base) else spaced


def _variants(family: str) -> dict[tuple[str, str], list[Icon]]:
    """A family's icons by concept and base name, the most useful styles first."""
    folder = npm_package(f"@iconify-json/{family}", FAMILIES[family])
    icon_set = json.loads((folder / "icons.json").read_bytes())
    defaults = {"left": 0, "top": 0, "width": 16, "height": 16} | icon_set
    groups: dict[tuple[str, str], list[Icon]] = defaultdict(list)
    for name in sorted(icon_set["icons"], key=_preference):
        concept, base = concept_of(family, name), base_name(name)
        if concept is None:
            continue
        if groups[concept, base] and _REDUNDANT_STYLE.search(name):
            continue
        if svg := _svg(defaults | icon_set["icons"][name]):
            groups[concept, base].append(Icon(family, name, concept, svg))
    return groups


def _preference(name: str) -> tuple[bool, bool, int, str]:
    # Filled and outline at one size come before the same style at another size.
    return bool(_REDUNDANT_STYLE.search(name)), bool(re.search("-(16|20)", name)), len(name), name


def _svg(drawing: dict[str, Any]) -> str | None:
    body = drawing["body"]
    if len(body) > _MAX_BODY_LENGTH or drawing["width"] > _MAX_ASPECT * drawing["height"]:
        return None
    box = "{left} {top} {width} {height}".format_map(drawing)
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{body}</svg>'
