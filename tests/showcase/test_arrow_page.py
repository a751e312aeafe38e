import gzip
import io
import json
import re
import shutil

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from site_builder.checks.failure import CheckError
from site_builder.models.arrows.cards import ACTIONS
from site_builder.showcase.checks import arrows as checks
from site_builder.showcase.checks.arrow_steps import png_file, upload_text
from site_builder.showcase.reader_figures import SAMPLES
from site_builder.system.resources import ARTIFACTS

PAGE = "image-action-demo.html"
SCORES = json.loads((ARTIFACTS / "arrow-mlp/results/summary.json").read_text())["scores"]

SEND_FILE = """([kind, bytes]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(bytes)], `${kind}.png`, { type: "image/png" }));
  const options = { bubbles: true, dataTransfer: transfer, clipboardData: transfer };
  document.body.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, options));
}"""
HOLD_BACK_WIDER_PICTURES = """() => {
  const decode = createImageBitmap;
  window.createImageBitmap = async (file) => {
    const picture = await decode(file);
    if (picture.width === 321) await new Promise((resolve) => { window.release = resolve; });
    return picture;
  };
}"""


def arrow_png(quarter_turns, name="arrow.png", side=320):
    """Black on transparent black, so that dropping the alpha would leave no arrow."""
    picture = Image.new("RGBA", (side, side))
    corners = [(160, 55), (260, 160), (200, 160), (200, 265), (120, 265), (120, 160), (60, 160)]
    ImageDraw.Draw(picture).polygon(corners, fill="black")
    file = io.BytesIO()
    picture.rotate(-90 * quarter_turns).save(file, "PNG")
    return {"name": name, "mimeType": "image/png", "buffer": file.getvalue()}


@pytest.fixture
def demo(page, site):
    page.goto((site / PAGE).as_uri())
    expect(page.locator("#picture-caption")).to_contain_text("A sample")
    return page


def expect_reading(page, label):
    expect(page.locator("#reading")).to_have_attribute("data-label", label)


def test_the_evaluation_shows_the_saved_scores(demo):
    demo.click("#evaluate")
    demo.locator("#evaluation-report > table").wait_for()
    assert demo.locator(".confusions caption").all_inner_texts() == [
        f"{title} cards, {method}: {SCORES[split][method]['correct']}/400"
        for split, title in (("test", "Filled"), ("stress", "Outline"))
        for method in ("model", "control")
    ]
    expect(demo.locator("#evaluation-report > table td")).to_have_count(6)


@pytest.mark.parametrize(
    ("script", "pattern", "replacement", "message"),
    [
        ("arrows-data.*.js", r'(output_bias\\":\[)[^,]+', r"\g<1>0.5", "from torch's"),
        ("arrows.*.js", r"depth \+ 0\.5", "depth + 0.49", "other pixels in the browser"),
        ("arrows.*.js", r"min\(\.\.\.distances", "max(...distances", "the control says"),
        ("arrows.*.js", r"showAnswer\(\);(?=\s+failure)", "", "took away the earlier"),
        (
            "arrows.*.js",
            r"picture\?\.close\(\);",
            "new Image().src = 'seen.png';",
            "caused requests",
        ),
        ("arrows.*.js", '"FAINT":30', '"FAINT":31', "not the one that Python makes"),
        (
            "arrows.*.js",
            r"level / 255\);\n    for",
            "level / 256);\n    for",
            "logit of the reader",
        ),
        ("arrows.*.js", r"label = answer;", "label = 'LEFT';", "was read as LEFT"),
    ],
)
def test_the_check_finds_a_planted_fault(
    page, site, tmp_path, script, pattern, replacement, message
):
    copy = shutil.copytree(site, tmp_path / "site")
    (path,) = (copy / "assets").glob(script)
    changed, count = re.subn(pattern, replacement, path.read_text())
    assert count == 1
    path.write_text(changed)
    page.goto((copy / PAGE).as_uri())
    with pytest.raises(CheckError, match=message):
        checks.verify(page, copy)


def test_chosen_pictures_are_read_in_all_four_directions(demo):
    for turns, label in [(1, "RIGHT"), (2, "DOWN"), (3, "LEFT"), (0, "UP")]:
        demo.set_input_files("#chooser", arrow_png(turns))
        expect_reading(demo, label)


@pytest.mark.parametrize("kind", ["drop", "paste"])
def test_a_picture_can_be_dropped_or_pasted(demo, kind):
    demo.evaluate(SEND_FILE, [kind, list(arrow_png(3)["buffer"])])
    expect_reading(demo, "LEFT")


def test_the_same_file_can_be_chosen_again(demo, tmp_path):
    path = tmp_path / "arrow.png"
    path.write_bytes(arrow_png(1)["buffer"])
    for _ in range(2):
        demo.click("#new-filled")
        demo.set_input_files("#chooser", path)
        expect(demo.locator("#picture-caption")).to_contain_text("arrow.png, 320×320")


@pytest.mark.parametrize("later", ["upload", "card", "drawing"])
def test_a_slow_upload_does_not_replace_what_came_after_it(demo, later):
    demo.evaluate(HOLD_BACK_WIDER_PICTURES)
    demo.set_input_files("#chooser", arrow_png(1, "slow.png", side=321))
    if later == "upload":
        demo.set_input_files("#chooser", arrow_png(2, "upload.png"))
    else:
        demo.click("#new-filled" if later == "card" else "#draw")
    expect(demo.locator("#picture-caption")).to_contain_text(later)
    demo.evaluate("""async () => {
      while (!window.release) await new Promise(requestAnimationFrame);
      window.release();
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    }""")
    assert later in demo.inner_text("#picture-caption")


def test_a_failure_names_the_file_as_text_and_the_next_upload_clears_it(demo):
    demo.set_input_files("#chooser", {"name": "<b>.png", "mimeType": "image/png", "buffer": b""})
    expect(demo.get_by_role("alert")).to_contain_text("“<b>.png” is empty")
    expect_reading(demo, "RIGHT")
    demo.set_input_files("#chooser", arrow_png(2))
    expect_reading(demo, "DOWN")
    expect(demo.locator("#failure")).to_be_empty()


def arrow_strokes(page):
    """A right arrow on the pad, in the window's coordinates."""
    box = page.locator("#pad").bounding_box()
    strokes = [[(0.2, 0.6), (0.8, 0.6)], [(0.6, 0.42), (0.8, 0.6), (0.6, 0.78)]]
    return [
        [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in stroke]
        for stroke in strokes
    ]


def test_the_answer_follows_the_mouse_and_is_announced_once_it_lifts(demo):
    for start, *rest in arrow_strokes(demo):
        demo.mouse.up()
        demo.mouse.move(*start)
        demo.mouse.down()
        for point in rest:
            demo.mouse.move(*point, steps=3)
    expect_reading(demo, "RIGHT")
    expect(demo.locator("#announcement")).to_be_empty()
    demo.mouse.up()
    expect(demo.locator("#announcement")).to_have_text("The reader says RIGHT.")
    demo.click("#clear")
    expect(demo.locator("#reading")).to_be_empty()
    expect(demo.locator("#pad")).to_be_focused()
    assert demo.get_attribute("#pad path", "d") is None


def test_a_slip_keeps_an_upload_and_a_wrong_file_keeps_a_drawing(demo):
    demo.set_input_files("#chooser", arrow_png(3))
    expect_reading(demo, "LEFT")
    demo.click("#stage")
    demo.drag_and_drop("#stage", "#picture-caption")
    demo.keyboard.press("Backspace")
    expect_reading(demo, "LEFT")
    demo.click("#draw")
    for start, *rest in arrow_strokes(demo):
        demo.mouse.move(*start)
        demo.mouse.down()
        for point in rest:
            demo.mouse.move(*point, steps=3)
        demo.mouse.up()
    upload_text(demo)
    expect_reading(demo, "RIGHT")
    assert demo.get_attribute("#pad path", "d")


@pytest.mark.parametrize("size", [(390, 664), (320, 640)])
def test_a_phone_shows_the_answer_and_the_whole_of_an_error(browser, site, size):
    viewport = {"width": size[0], "height": size[1]}
    with browser.new_context(viewport=viewport, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        page.goto((site / PAGE).as_uri())
        expect_reading(page, "RIGHT")
        expect(page.locator("#reading")).to_be_in_viewport(ratio=1)
        page.set_input_files("#chooser", arrow_png(3))
        expect_reading(page, "LEFT")
        page.tap("#stage")
        expect_reading(page, "LEFT")
        page.tap("#draw")
        pad, clear = (page.locator(part).bounding_box() for part in ("#pad", "#clear"))
        assert clear["y"] >= pad["y"] + pad["height"]
        expect(page.locator("#clear")).to_be_in_viewport(ratio=0.99)
        page.set_input_files("#chooser", png_file("a long name " * 15, b"Only some text."))
        expect(page.locator("#failure")).to_contain_text("is not a picture")
        expect(page.locator("#failure")).to_be_in_viewport(ratio=0.99)


def test_a_finger_scrolls_over_a_picture_and_draws_on_the_open_pad(browser, site):
    phone = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
    with browser.new_context(**phone) as context:
        page = context.new_page()
        page.goto((site / PAGE).as_uri())
        expect_reading(page, "RIGHT")
        screen = context.new_cdp_session(page)

        def swipe(points):
            for index, (x, y) in enumerate(points):
                touch = {"type": "touchMove" if index else "touchStart"}
                screen.send("Input.dispatchTouchEvent", touch | {"touchPoints": [{"x": x, "y": y}]})
            screen.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})

        x, y = arrow_strokes(page)[0][0]
        swipe([(x, y), (x, y - 30), (x, y - 60)])
        expect(page.locator(".masthead .brand")).not_to_be_in_viewport(ratio=1)
        assert "A sample" in page.inner_text("#picture-caption")

        page.tap("#pad")
        expect(page.locator("#reading")).to_be_empty()
        scrolled = page.evaluate("scrollY")
        for stroke in arrow_strokes(page):
            swipe(stroke)
        expect_reading(page, "RIGHT")
        assert page.evaluate("scrollY") == scrolled


def test_every_sample_is_read_as_what_it_shows(demo):
    for title, label in SAMPLES.values():
        demo.get_by_role("button", name=title).click()
        expect(demo.locator("#picture-caption")).to_contain_text(title)
        expect_reading(demo, label)
    expect(demo.locator("#verdict")).to_contain_text("No single up, right, down or left arrow")
    assert demo.inner_text("#mlp-reading") in ACTIONS


def test_results_and_cards_show_with_scripts_off(browser, site):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((site / PAGE).as_uri())
        assert f"{SCORES['test']['model']['correct']}/400" in page.inner_text("main")
        assert page.locator("noscript img:visible").count() == 5
        assert page.locator("button:visible").count() == 0


def test_the_page_with_both_models_is_under_500_kb_gzipped(site):
    names = {PAGE, *re.findall(r'"(assets/[^"]+)"', (site / PAGE).read_text())}
    assert any("arrows-data" in name for name in names)
    assert sum(len(gzip.compress((site / name).read_bytes())) for name in names) < 500_000
