"""The live pointer's page, with the real runtime and models, and how it gets into a site."""

import ast
import gzip
import itertools
import json
import math
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect

from site_builder.analysis.outcomes import outcome_of
from site_builder.checks.in_page import page_function
from site_builder.core.errors import DamagedError
from site_builder.core.targets.box import Box
from site_builder.lab.open_apps import open_apps_run
from site_builder.showcase.build import build_site
from site_builder.showcase.checks.arrow_steps import png_file
from site_builder.showcase.checks.pointer import (
    MODEL_FILES,
    PATIENCE_MS,
    ask,
    live_click,
    shown_click,
    submit,
)
from site_builder.showcase.pages.pointer import PATH
from site_builder.showcase.pointer_files import cached_files, fetch_files
from site_builder.system.cache import cache_folder
from site_builder.system.resources import ARTIFACTS
from site_builder.web.server import serving
from tests.conftest import SCREENSHOTS, USER_CACHE, lasting_cache
from tests.made_pictures import raw_png, saved

BUTTONS = {"Settings": Box(20, 20, 160, 60), "Download": Box(220, 110, 380, 150)}
LOG_TASKS = """window.tasks = [];
const post = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (job, moved) {
  tasks.push(job.task);
  post.call(this, job, moved);
};"""
PASTE = """([text, bytes]) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  clipboardData.items.add(new File([Uint8Array.from(bytes)], "image.png", { type: "image/png" }));
  const event = new ClipboardEvent("paste", { bubbles: true, cancelable: true, clipboardData });
  return document.querySelector("#instruction").dispatchEvent(event) ? "text" : "picture";
}"""
ADD_CANVAS_NOISE = """const read = CanvasRenderingContext2D.prototype.getImageData;
CanvasRenderingContext2D.prototype.getImageData = function (...area) {
  const pixels = read.apply(this, area);
  for (let at = 0; at < pixels.data.length; at += 7) pixels.data[at] ^= window.noise ?? 3;
  return pixels;
};"""


@pytest.fixture(scope="module")
def address(live_site):
    with serving(live_site, sub_path="a/sub-path") as root:
        yield root + PATH


@pytest.fixture
def fetched(page):
    """The names of the large files that the page has asked for."""
    names = []
    page.on("request", lambda r: "/pointer/" in r.url and names.append(r.url.split("/")[-1]))
    return names


def dialog(buttons=BUTTONS, ground=(255, 255, 255, 255)):
    image = Image.new("RGBA", (400, 180), ground)
    draw = ImageDraw.Draw(image)
    for label, box in buttons.items():
        draw.text(box.centre, label, "black", ImageFont.load_default(20), anchor="mm")
    return image


def upload(page, image, name="screen.png"):
    page.set_input_files("#chooser", png_file(name, saved(image)))


def expect_failure(page, cause, *, retry=True):
    expect(page.locator("#failure")).to_contain_text(cause, timeout=PATIENCE_MS)
    assert page.get_attribute("#click", "data-x") is None
    assert page.is_hidden("#work")
    assert page.is_visible("#retry") == retry


def test_without_its_files_a_site_has_no_page_and_the_build_says_how_to_add_it(tmp_path):
    command = [sys.executable, "-m", "site_builder", "build", "--offline", "--out", tmp_path]
    assert "make pointer" in subprocess.run(command, capture_output=True, text=True).stdout
    assert not (tmp_path / PATH).exists()
    assert not any(f'href="{PATH}' in page.read_text() for page in tmp_path.glob("*.html"))


def test_a_rebuild_keeps_the_large_files_and_imports_no_model_library(live_site, monkeypatch):
    monkeypatch.setenv("SITE_BUILDER_CACHE", str(USER_CACHE))
    before = {file: file.stat().st_mtime_ns for file in (live_site / "pointer").iterdir()}
    command = [sys.executable, "-X", "importtime", "-m", "site_builder", "build", "--offline"]
    command += ["--images", SCREENSHOTS] if SCREENSHOTS else []
    result = subprocess.run(
        [*command, "--out", live_site], capture_output=True, text=True, check=True
    )
    assert "make pointer" not in result.stdout
    assert not re.search(
        r"\| +(onnx|onnxruntime|tokenizers|huggingface_hub|torch)\b", result.stderr
    )
    assert {file: file.stat().st_mtime_ns for file in before} == before
    sizes = [file.stat().st_size for file in before]
    assert sum(sizes) < 45e6
    assert max(sizes) < 50e6
    assert f'href="{PATH}">Try your own screenshot' in (live_site / "index.html").read_text()


def test_a_damaged_file_in_the_cache_is_named_and_fetched_again(live_site, tmp_path):
    with lasting_cache():
        originals = cached_files()
    for file in originals.values():
        copy = cache_folder() / file.path.relative_to(USER_CACHE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file.path, copy)
    runtime = cached_files()["runtime"]
    runtime.path.write_text("damaged")
    with pytest.raises(DamagedError, match=f"{runtime.path.name} does not match.*make pointer"):
        build_site(tmp_path, offline=True)
    fetch_files()
    assert runtime.is_intact()


def test_it_opens_on_a_recorded_answer_and_refuses_bad_input_without_loading(
    page, address, fetched
):
    page.goto(address)
    cases = open_apps_run(ARTIFACTS).cases
    case = next(case for case in cases if outcome_of(case, "verified") == "hit")
    assert page.input_value("#instruction") == case.instruction
    assert page.text_content("#answer-source") == "recorded"
    assert shown_click(page).point == pytest.approx(case.readouts["verified"], abs=0.06)
    assert shown_click(page).declined == case.declined

    for instruction, cause in (("  ", "is empty"), ("?!", "has no words")):
        submit(page, instruction)
        expect_failure(page, cause, retry=False)

    page.click("#sample-screens button:last-child")
    expect(page.locator("#click")).to_have_attribute("data-source", "recorded")
    assert page.inner_text("#failure") == ""
    assert fetched == []


def test_a_wrong_file_is_named_rightly_and_takes_nothing_away(page, address):
    page.add_init_script(ADD_CANVAS_NOISE)
    page.goto(address)
    before = shown_click(page), page.input_value("#instruction")
    white_words = Image.new("RGBA", (400, 180), "white")
    white_words.putalpha(dialog(ground=(0, 0, 0, 0)).getchannel("A"))
    for content, cause in (
        (saved(dialog({}, (9, 9, 9, 0))), "is blank"),
        (saved(dialog({}, (90, 9, 200, 255))), "is blank"),
        (saved(white_words), "is white on transparent"),
        (raw_png((8000, 5000), 8, 0, []), "8000×5000 pixels, and the limit is 16 megapixels"),
        (raw_png((20_000, 9000), 8, 0, []), "20000×9000 pixels, and the limit is 16 megapixels"),
        (b"Only some text.", "is not a picture"),
    ):
        page.set_input_files("#chooser", png_file("wrong.png", content))
        expect(page.locator("#failure")).to_contain_text(cause)
        assert (shown_click(page), page.input_value("#instruction")) == before
        assert page.is_hidden("#retry")
    page.evaluate("noise = 128")
    upload(page, dialog())
    expect(page.locator("#failure")).to_contain_text("Allow this site to read canvas data")


def test_text_pasted_into_the_instruction_leaves_the_screenshot(page, address):
    page.goto(address)
    picture = list(saved(dialog()))
    assert page.evaluate(PASTE, ["open settings", picture]) == "text"
    for text in ("", "image.png"):
        assert page.evaluate(PASTE, [text, picture]) == "picture"
    expect(page.locator("#picture-caption")).to_contain_text("image.png")


def test_the_runtimes_notices_are_published(page, address):
    page.goto(address)
    page.get_by_role("link", name="third-party notices").click()
    expect(page.locator("body")).to_contain_text("THIRD PARTY SOFTWARE NOTICES")


def test_answers_are_pythons_and_the_newest_request_wins(page, address, pointer):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.add_init_script(LOG_TASKS)
    page.goto(address)
    submit(page, "a question about the sample, which is overtaken")
    image = dialog(ground=(0, 0, 0, 0))  # Black on transparent black: legible only on white.
    upload(page, image)
    submit(page, "download")
    assert BUTTONS["Settings"].contains(ask(page, "open settings").point)

    screen = pointer.backbone.encode(image)
    for label in BUTTONS:
        click, answer = ask(page, label), pointer.answer(screen, label)
        assert math.dist(click.point, np.multiply(answer.readouts["verified"], image.size)) < 3
    assert page.evaluate("tasks").count("detectorTiles") == 1

    page.click("#copy-json")
    copied = json.loads(page.evaluate("navigator.clipboard.readText()"))
    assert (copied["x"], copied["y"]) == pytest.approx(click.point, abs=0.55)
    assert copied["confidence"] == pytest.approx(answer.confidence, abs=0.05)
    page.click("#copy-python")
    line = page.evaluate("navigator.clipboard.readText()")
    assert line.startswith(f"pyautogui.click({copied['x']}, {copied['y']})")

    assert ask(page, "book a flight to Lisbon").declined
    page.click("#copy-python")
    assert ast.parse(page.evaluate("navigator.clipboard.readText()")).body == []

    upload(page, Image.linear_gradient("L"))
    submit(page, "open settings")
    expect_failure(page, "found no text, icon or field", retry=False)

    upload(page, dialog())
    submit(page, "open settings")
    page.wait_for_function("() => tasks.filter((task) => task === 'detectorTiles').length === 3")
    upload(page, dialog({"Settings": BUTTONS["Download"]}))
    assert BUTTONS["Download"].contains(ask(page, "open settings").point)

    # Every level is above 255, so clipping to 8 bits would leave a white picture.
    deep = np.asarray(dialog().convert("L"), np.uint16) * 240 + 2000
    upload(page, Image.fromarray(deep))
    assert BUTTONS["Settings"].contains(ask(page, "open settings").point)

    # Workers are bound by the page's policy, which lets them reach this site only.
    with serving(ARTIFACTS / "review") as other:
        reach = "(url) => fetch(url, { mode: 'no-cors' }).then(() => 'reached', () => 'blocked')"
        assert {worker.evaluate(reach, other) for worker in page.workers} == {"blocked"}


def test_a_phone_sees_the_answer_with_its_mark_and_can_pick_another_guess(page, address):
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(address)
    tall = Image.new("RGBA", (400, 900), "white")
    for top in (0, 360, 720):
        tall.paste(dialog(), (0, top))
    upload(page, tall)
    assert not ask(page, "open settings").declined
    assert page.is_hidden("#guesses")
    best = ask(page, "book a flight to Lisbon")
    assert best.declined
    for part in ("#click", "#guesses", "#frame"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    guesses = page.locator("#guesses button")
    assert guesses.count() == 3
    guesses.last.click()
    place = guesses.last.get_attribute("aria-label").split(": ")[1]
    assert math.dist(ast.literal_eval(place), best.point) > 10
    assert page.get_attribute("#copy-python", "data-copy") == f"pyautogui.click{place}"
    assert json.loads(page.get_attribute("#copy-json", "data-copy"))["picked"]
    assert shown_click(page) == best

    # The loupe holds a part of the upload, with the words of the picked guess under its mark.
    drawn = page.locator("#loupe").evaluate(page_function("overlay.js", "measureMarks"))
    saved_part = page.locator("#loupe canvas").evaluate("(canvas) => canvas.toDataURL()")
    part = Image.open(BytesIO(b64decode(saved_part.split(",")[1])))
    scale = part.width / drawn["picture"][2]
    marked = np.subtract(drawn["pins"]["click"], drawn["picture"][:2]) * scale
    x, y = np.rint(ast.literal_eval(place) - marked)
    shifts = itertools.product((-1, 0, 1), repeat=2)
    crops = (tall.crop((x + i, y + j, x + i + part.width, y + j + part.height)) for i, j in shifts)
    assert part.convert("L").getextrema()[0] < 50
    assert any(crop.tobytes() == part.tobytes() for crop in crops)


def test_a_download_keeps_its_bar_and_fails_with_its_true_cause(page, address):
    page.clock.install()
    page.goto(address)

    def stall():
        page.route(MODEL_FILES, lambda route: None, times=1)
        with page.expect_request(MODEL_FILES):
            submit(page, "open settings")

    stall()
    upload(page, dialog())
    expect(page.locator("#picture-caption")).to_contain_text("screen.png")
    expect(page.locator("#work progress")).to_be_visible()
    page.click("#sample-screens button:last-child")
    with page.expect_event("requestfailed"):
        page.click("#cancel")
    expect(page.locator("#work")).to_be_hidden()
    expect(page.locator("#click")).to_have_attribute("data-source", "recorded")

    stall()
    page.clock.fast_forward(31_000)
    expect_failure(page, "nothing arrived for 30 seconds")

    page.route(MODEL_FILES, lambda route: route.fulfill(status=404), times=1)
    page.click("#retry")
    expect_failure(page, "answered 404. This site does not give out that file", retry=False)
    assert "connection" not in page.inner_text("#failure")


def test_downloads_recover_and_are_kept(page, address, fetched):
    page.goto(address)
    upload(page, dialog())
    page.route(MODEL_FILES, lambda route: None, times=1)
    with page.expect_request(MODEL_FILES):
        submit(page, "open settings")
    page.click("#cancel")
    expect(page.locator("#answer-hint")).to_have_text("Cancelled.")

    for respond, cause in (
        (lambda route: route.abort(), "The download of pointer/PP-OCRv6_det"),
        (lambda route: route.fulfill(status=503), "the server answered 503"),
        (lambda route: route.fulfill(body="not a model"), "arrived damaged"),
    ):
        page.route(MODEL_FILES, respond, times=1)
        page.click("#retry")
        expect_failure(page, cause)
    page.click("#retry")
    assert BUTTONS["Settings"].contains(live_click(page).point)
    assert sum(".wasm." in name and "simd" in name for name in fetched) == 1

    head = next(name for name in fetched if name.startswith("head."))
    damage = """async (names) => {
      const store = await caches.open((await caches.keys())[0]);
      for (const name of names) await store.put(`pointer/${name}`, new Response("damaged"));
    }"""
    page.evaluate(damage, [head, "earlier-build.onnx"])
    fetched.clear()
    page.reload()
    upload(page, dialog())
    assert BUTTONS["Settings"].contains(ask(page, "open settings").point)
    assert fetched == [head]
    assert not page.evaluate("caches.match('pointer/earlier-build.onnx').then(Boolean)")


def test_a_picture_is_read_on_arrival_but_never_starts_a_download(page, address, fetched):
    page.add_init_script(LOG_TASKS)
    page.goto(address)
    upload(page, dialog(), "first.png")
    expect(page.locator("#picture-caption")).to_contain_text("first.png")
    page.wait_for_function("async () => (await caches.keys()).length > 0")
    assert (fetched, page.workers, page.is_hidden("#work")) == ([], [], True)

    def unpacked_by_the_host(route):
        route.fulfill(body=gzip.decompress(route.fetch().body()))

    page.route(MODEL_FILES, unpacked_by_the_host, times=1)
    ask(page, "download")

    fetched.clear()
    page.reload()
    upload(page, dialog())
    page.wait_for_function("() => tasks.includes('keepScreen')", timeout=PATIENCE_MS)
    assert BUTTONS["Settings"].contains(ask(page, "open settings").point)
    assert page.evaluate("tasks").count("keepScreen") == 1
    assert fetched == []


def test_a_tall_page_keeps_its_text_and_a_crowded_one_says_what_it_lost(page, address):
    page.goto(address)
    tall = Image.new("RGB", (1280, 4000), "white")
    draw, font = ImageDraw.Draw(tall), ImageFont.load_default(14)
    draw.text((100, 50), "Download", "black", font, anchor="mm")
    draw.text((900, 3900), "Privacy policy", "black", font, anchor="mm")
    upload(page, tall)
    assert math.dist(ask(page, "privacy policy").point, (900, 3900)) < 15
    assert "crowded" not in page.inner_text("#answer-hint")

    crowded = Image.new("RGB", (900, 800), "white")
    for x in range(10, 890, 28):
        for y in range(10, 790, 28):
            ImageDraw.Draw(crowded).regular_polygon((x, y, 8), 3, fill="teal")
    upload(page, crowded)
    ask(page, "the triangle")
    assert "skipped the shapes least like icons" in page.inner_text("#answer-hint")


def test_a_crashed_worker_is_replaced(page, address):
    page.goto(address)
    upload(page, dialog())
    ask(page, "download")
    for worker in page.workers:
        worker.evaluate("() => { onmessage = () => { throw new Error('out of memory'); }; }")
    submit(page, "open settings")
    expect_failure(page, "The model stopped (Uncaught Error: out of memory)")
    page.click("#retry")
    assert BUTTONS["Settings"].contains(live_click(page).point)

    for worker in page.workers:
        worker.evaluate("() => { onmessage = () => new WebAssembly.Module(Uint8Array.of(0)); }")
    submit(page, "download")
    expect_failure(page, "This browser cannot run the model", retry=False)


def test_it_works_on_one_core_and_without_what_plain_http_lacks(page, address):
    page.add_init_script(
        """delete window.caches; delete Crypto.prototype.subtle;
        Object.defineProperty(navigator, "hardwareConcurrency", { value: 1 });"""
    )
    page.goto(address)
    upload(page, dialog())
    page.route(MODEL_FILES, lambda route: route.fulfill(body="not a model"), times=1)
    submit(page, "open settings")
    expect_failure(page, "arrived damaged")
    assert BUTTONS["Settings"].contains(ask(page, "open settings").point)
    assert len(page.workers) == 1
