"""A page is judged as a person would judge it, in a real Chromium."""

import pytest

from site_builder.core.episode import Action
from site_builder.core.errors import InputError
from site_builder.core.geometry import Point, Size
from site_builder.core.run import Exchange
from site_builder.recording.episodes.keys import keys_in
from site_builder.recording.episodes.loop import Agent
from site_builder.recording.episodes.planners import Decision, Ending, WrittenPlan
from site_builder.recording.episodes.targets import target_of
from site_builder.recording.episodes.tasks import read_suite
from tests.recording.test_act import site, tasks_in
from tests.recording.test_miniwob_plans import ABOUT, oracle

DONE = "document.body.append(` Saved `)"


class Scripted:
    """A planner that gives these steps, and keeps what it was shown."""

    name = "scripted"

    def __init__(self, *steps, reply="A reply"):
        self.steps, self.reply, self.shown = iter(steps), reply, []

    def decide(self, observation):
        self.shown.append(observation)
        exchange = Exchange(sent=Size(300, 200), replies=(self.reply,))
        return Decision(next(self.steps, Ending.PLANNER_STOPPED), self.reply, exchange)


@pytest.fixture(name="run")
def run_fixture(browser, tmp_path):
    def run(page, steps="", more="", planner=None, point=oracle, others=None):
        with site({"/": f"<!doctype html><meta charset=utf-8>{page}"} | (others or {})) as own:
            head = f'address = "{own.address}"\nscreen = [300, 200]\ntimeout = 0.25\n'
            head += 'success = { text = "Saved" }\n[tasks.enter]\n'
            suite = read_suite(tasks_in(tmp_path, f"steps = [{steps}]\n{more}", head=head))
            agent = Agent(planner or WrittenPlan(), point, ABOUT, tmp_path / "images")
            return agent.play(browser, suite, "enter", 0)

    return run


def click(selector, more=""):
    return f'{{ click = "it", target = "{selector}"{more} }},'


BOX = "<input type=checkbox id=a>"
FLOAT = "position: absolute; left: 20px; top: 12px"


@pytest.mark.parametrize(
    ("page", "selector"),
    [
        (f"<label>{BOX} words that wrap onto a second line</label>", "label"),
        (f"{BOX}<p><label for=a>far</label> <label for=a>away <a href=#>link</a></label>", "#a"),
        ("<label><input type=checkbox id=a style='margin: -6px; scale: 2'> x</label>", "label"),
        ("<button id=a style='border-radius: 50%; rotate: 20deg'><b>Round</b></button>", "b"),
        (f"<button id=a>Covered</button><i style='{FLOAT}; width: 3px; height: 5px'></i>", "#a"),
        ("<style>a::after {content: ''; position: absolute; inset: 5px}</style><a id=a>x</a>", "a"),
        ("<div style='overflow: hidden; width: 25px'><button id=a>Clipped</button></div>", "#a"),
        (
            "<iframe height=40 width=70 style='padding: 3px' srcdoc='<button id=a>In</button>'>"
            f"</iframe><i style='{FLOAT}; width: 9px; height: 20px'></i>",
            "#a",
        ),
        ("<p><template shadowrootmode=open><button id=a>Shadow</button></template>", "#a"),
    ],
)
def test_a_target_is_where_real_clicks_arrive(page, selector, browser):
    with browser.new_context(viewport={"width": 100, "height": 70}) as context:
        tab = context.new_page()
        tab.set_content(f"<!doctype html>{page}")
        target = target_of(tab, selector, Size(100, 70), 1)
        control = next(c for frame in tab.frames if (c := frame.query_selector("#a")))
        control.evaluate("a => a.onclick = () => { top.reached = true }")
        corners = [corner for outline in target.outlines for corner in outline]
        for x, y in corners[:: 1 + len(corners) // 6]:
            for point in (Point(round(x) - d, round(y) - d) for d in (0, 1)):
                tab.evaluate("reached = false")
                tab.mouse.click(*point)
                assert tab.evaluate("reached") == target.contains(point), point


def test_a_small_round_control_is_found_whole(browser):
    pixels = [(x, y) for x in range(8, 26) for y in range(5, 23)]
    with browser.new_context(viewport={"width": 100, "height": 70}) as context:
        tab = context.new_page()
        tab.set_content(
            "<input type=radio style='position: fixed; margin: 0; top: 7.2px; left: 10.4px'>"
        )
        target = target_of(tab, "input", Size(100, 70), 1)
        reached = tab.evaluate(
            "all => all.filter(at => document.elementFromPoint(...at).matches('input'))", pixels
        )
    # A pixel or two of its rim may lie between the probes.
    assert sum(not target.contains(Point(*at)) for at in reached) <= 2


OPTIONS = "<option>One<optgroup label=More><option>Two<option>Three</optgroup>"
CHANGE = f"onchange='if (this.value == `Two`) {DONE}'"


@pytest.mark.parametrize(
    "wrapper",
    ["{}", "<p><template shadowrootmode=open>{}</template></p>", "<label>Pick {}</label>"],
)
def test_a_click_on_an_option_selects_it_and_nothing_beneath(run, wrapper):
    beneath = "<button style='width: 99%; height: 150px' onclick='document.body.remove()'></button>"
    page = wrapper.format(f"<select {CHANGE}>{OPTIONS}</select>") + beneath
    played = run(page, click("select") + click("option >> nth=1"))
    assert played.episode.success


@pytest.mark.parametrize(
    ("control", "steps"),
    [
        (f"<select multiple {CHANGE}>{OPTIONS}</select>", click("option >> nth=1")),
        (
            f"<select {CHANGE}>{OPTIONS}</select>",
            click("select") + '{ type = "Tw" }, { press = "Enter" }',
        ),
        (
            f"<select autofocus {CHANGE}>{OPTIONS}</select>",
            '{ press = "Space" },' + click("option >> nth=1"),
        ),
        (f"<input type=date onchange='if (value == `2025-03-04`) {DONE}'>", "2025-03-04"),
        (f"<input type=color onchange='if (value == `#ff8800`) {DONE}'>", "#FF8800"),
        (f"<input type=file onchange='if (files[0].size) {DONE}'>", "tasks.toml"),
    ],
)
def test_native_controls_take_a_value(run, control, steps):
    steps = steps if "{" in steps else click("input") + f'{{ type = "{steps}" }}'
    assert run(control, steps).episode.success


@pytest.mark.parametrize(
    ("shown", "is_met"),
    [
        ("Unsaved changes, Un<b>saved</b>, Savedé", False),
        ("<p hidden>Saved<p style='opacity: 0'>Saved</p><details>Saved</details>", False),
        ("<select><option>New<option>Saved</select><iframe hidden srcdoc=Saved></iframe>", False),
        ("<div>Draft<div>Sa<b>ved</b></div>today</div>", True),
        ("<iframe srcdoc='All saved.'></iframe>", True),
    ],
)
def test_text_is_whole_visible_words(run, shown, is_met):
    if is_met:
        with pytest.raises(InputError, match="before any step"):
            run(shown)
    else:
        assert run(shown).episode.ending == "plan ended"


def test_a_late_or_brief_outcome_counts(browser, run, tmp_path):
    late = f"<button onclick='setTimeout(() => {DONE}, 3000)'>Go</button>"
    head = 'address = "page.html"\nsuccess = { text = "Saved" }\n[tasks.enter]\n'
    suite = read_suite(tasks_in(tmp_path, f"steps = [{click('button')}]", late, head))
    played = Agent(WrittenPlan(), oracle, ABOUT, tmp_path).play(browser, suite, "enter", 0)
    assert played.episode.success
    assert played.cases[0].image != played.cases[1].image
    assert run(late, click("button") + "{ wait = 0.25 }").episode.success
    brief = f"<button onclick='{DONE}; setTimeout(() => document.body.innerText = 1, 600)'>Go"
    assert run(brief, click("button")).episode.success


def test_hover_expect_and_confirm(run):
    page = "<style>button {display: none} p:hover button {display: inline}</style>"
    page += f"<p>Menu <button onclick='if (confirm()) {DONE}'>Delete</button>"
    hover = '{ hover = "it", target = "p" }, { expect = { text = "Delete" } },'
    assert run(page, hover + click("button", ', dialogs = "accept"')).episode.success
    assert run(page, hover + click("button")).episode.ending == "plan ended"
    assert run(page, '{ expect = { text = "Delete" } }').episode.ending == "expectation failed"


def test_a_drag_asks_for_both_ends(run):
    def point(case):
        end = case.model_copy(update={"readouts": {"click": Point(50, 120)}})
        return oracle(case) if case.target else end

    page = "<p draggable=true>Card</p><div style='height: 150px' "
    page += f"ondragover='event.preventDefault()' ondrop='{DONE}'></div>"
    played = run(page, '{ drag = "card", target = "p", to = "bin" }', point=point)
    assert (played.episode.success, played.cases[0].action.end) == (True, (50, 120))


def test_a_blocked_sign_in_is_named_and_can_be_allowed(run):
    with site({"/?token=x": "Saved"}) as other:
        page, others = "<a href=/in>Sign in</a>", {"/in": f"{other.address}/?token=x"}
        played = run(page, click("a"), others=others)
        assert (played.episode.ending, other.seen) == ("navigation blocked", [])
        assert f"{other.address}, which" in played.cases[-1].instruction
        with pytest.raises(InputError, match=f"{other.address}, which is not among"):
            run("", others={"/": other.address})
        assert run(f"<iframe src={other.address}></iframe>").episode.ending == "plan ended"
        assert run(
            page, click("a"), f'origins = ["{other.address}"]', others=others
        ).episode.success


def test_a_planners_own_actions_are_played(run):
    page = f"""<form onsubmit='event.preventDefault(); if (a.value + b.value == `newTwo`) {DONE}'>
    <input id=a value=old style='{FLOAT}'><select id=b style='margin: 50px 0'>{OPTIONS}</select>"""
    field = Point(40, 20)
    planner = Scripted(
        (Action(kind="select", text="two", point=Point(20, 66)),),
        (Action(kind="click", point=field), Action(kind="press", keys=("ctrl", "a"))),
        (Action(kind="type", text="new\n"),),
    )
    played = run(page, planner=planner, point=None)
    assert played.episode.success
    assert [len(shown.earlier) for shown in planner.shown] == [0, 1, 2]
    case = played.cases[1]
    assert (case.readouts["click"], case.instruction) == (field, "Click; Press ctrl+a")
    assert case.exchanges["click"].replies == ("A reply",)


@pytest.mark.parametrize(
    ("action", "ending"),
    [
        (Action(kind="open app", text="Mail"), "unreadable plan"),
        (Action(kind="press", keys=("volumeknob",)), "unreadable plan"),
        (Action(kind="click", point=Point(400, 1)), "click off the screen"),
        (Action(kind="swipe", direction="up", point=Point(9, 9)), "success"),
        (Action(kind="double click", point=Point(9, 9), keys=("shift",)), "success"),
    ],
)
def test_how_an_action_ends(run, action, ending):
    page = f"<body style='height: 900px' onscroll='{DONE}' ondblclick='event.shiftKey && {DONE}'>"
    assert run(page, planner=Scripted((action,))).episode.ending == ending


def test_keys_in_three_spellings():
    assert keys_in("ctrl+Page_Down") == keys_in("ctrlleft", "pgdn") == ["Control", "PageDown"]
    assert keys_in("Control++", "Return", "f5", "A") == ["Control", "+", "Enter", "F5", "A"]
