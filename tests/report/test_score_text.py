import pytest

from site_builder.analysis.lineup import Lineup
from site_builder.analysis.review import score_text
from site_builder.report.captions import why_declined
from tests.made_runs import made_case, made_run


@pytest.mark.parametrize(
    ("score", "others", "text"),
    [
        (0.12046, [], "0.1204"),
        (0.9999996, [], "0.9999"),
        (0.9999996, [0.99995, 1], "0.99999"),
        (1, [0.9999996], "1"),
        (0.3, [0.2], "0.3"),
        (-1.23412, [], "-1.235"),
        (0, [], "0"),
    ],
)
def test_a_score_is_rounded_down_and_stays_above_lower_ones(score, others, text):
    assert score_text(score, others) == text


def test_a_caption_prints_its_score_as_the_cutoffs_do():
    case = made_case(confidence=0.12046, declined=True)
    (series,) = Lineup([made_run([case]).with_settings({"decline_below": 0.120471})]).series
    assert series.clicks.text(case.confidence) == "0.1204"
    assert why_declined(case, series).endswith(" 0.1204; it declines below 0.12047.")
