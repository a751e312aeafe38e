"""The tags that the published icon sets give to the icon network's classes."""

import json

import pytest

from site_builder.lab.pointer.screens.icon_tags import MAX_TAGS, icon_tags
from site_builder.system.resources import ARTIFACTS
from tests.conftest import lasting_cache

CLASSES = json.loads((ARTIFACTS / "pointer-icons/results/predictions.json").read_bytes())["classes"]


@pytest.fixture(scope="module")
def tags():
    with lasting_cache():
        return icon_tags(CLASSES)


def test_most_classes_have_a_few_plain_tags(tags):
    assert list(tags) == CLASSES
    assert sum(map(bool, tags.values())) > 0.9 * len(CLASSES)
    for words in tags.values():
        assert len(set(words)) == len(words) <= MAX_TAGS
        assert all(word.islower() and word.replace(" ", "").isalpha() for word in words)


@pytest.mark.parametrize(
    ("concept", "tag"),
    [("delete", "rubbish"), ("settings", "preferences"), ("menu", "hamburger"), ("bell", "alarm")],
)
def test_the_agreed_words_come_first(tags, concept, tag):
    assert tag in tags[concept][:5]


def test_a_name_that_shows_something_else_lends_no_tags(tags):
    assert "backspace" not in tags["delete"]
    assert "snack" not in tags["apple logo"]
    assert "messaging" not in tags["line"]


def test_a_word_for_the_drawing_stays_only_where_it_is_the_meaning(tags):
    assert [concept for concept in tags if "circle" in tags[concept]] == ["circle"]


def test_the_order_of_the_classes_does_not_matter(tags):
    with lasting_cache():
        assert icon_tags(CLASSES[::-1]) == tags
