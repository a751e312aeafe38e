"""MiniWoB++: its pages, from its package, with this project's written plans."""

from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

from site_builder.core.errors import needs_extra
from site_builder.formats.store.run_folder import NOTICE_FILES
from site_builder.recording.episodes.tasks import Suite, read_tasks

PLANS = Path(__file__).with_name("miniwob.toml")
UNSEEN_PLANS = PLANS.with_name("miniwob_unseen.toml")
"""The tasks that are held out of the pointer's design. Only their study plays them."""
NOTICE = """\
The screenshots and goals show task pages of MiniWoB++ {version}, by OpenAI, Stanford University and
the Farama Foundation (https://github.com/Farama-Foundation/miniwob-plusplus). Its MIT licence is in
LICENSE.txt. The steps, the clicks and the outcomes are not part of MiniWoB++.
"""


def miniwob_suite(only: Sequence[str] = (), plans: Path = PLANS) -> Suite:
    """MiniWoB++'s tasks. Its package is never imported, as that would load its Selenium driver."""
    with needs_extra("miniwob"):
        package = distribution("miniwob")
    texts = NOTICE.format(version=package.version), package.read_text("licenses/LICENSE") or ""
    # Its passwords are random and open nothing, so no screenshot needs to be left out.
    tasks = {
        name: task.model_copy(update={"keep_screenshots": True})
        for name, task in read_tasks(plans, only).items()
    }
    return Suite(
        "MiniWoB++",
        tasks,
        Path(str(package.locate_file("miniwob/html"))).resolve(),
        package.version,
        dict(zip(NOTICE_FILES, texts, strict=True)),
    )
