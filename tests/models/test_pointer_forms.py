"""The shipped pointer on an ordinary sign-in form, in the usual looks."""

import io

import numpy as np
import pytest
from PIL import Image

from site_builder.core.geometry import Point
from site_builder.core.targets.box import Box

SIZE = (900, 620)
LOOKS = {
    "pale": "border: 1px solid #e6e8eb; border-radius: 6px",
    "filled": "border: 0; background: #f1f3f5",
    "underlined": "border: 0; border-bottom: 1px solid #ccc",
}
FORM = """<style>
body { font: 16px Arial, sans-serif; width: 340px; margin: 70px auto }
label, input, button { display: block; box-sizing: border-box; width: 100%; font: inherit }
input { height: 40px; margin: 6px 0 20px; LOOK }
button { height: 42px; margin: 20px 0; border: 0; background: #2563eb; color: white }
a { color: #2563eb }
</style><h2>Welcome back</h2>
<label>Email</label><input id=email><label>Password</label><input id=password>
<a id=forgot>Forgot your password?</a><button id=submit>Log in</button>
New here? <a id=register>Create an account</a>"""


@pytest.fixture(scope="module", params=LOOKS)
def clicked(request, browser, pointer):
    """Gives the id of the control that is clicked, "elsewhere", or None for a refusal."""
    with browser.new_context(viewport=dict(zip(("width", "height"), SIZE, strict=True))) as context:
        page = context.new_page()
        page.set_content(FORM.replace("LOOK", LOOKS[request.param]))
        boxes = page.locator("[id]").evaluate_all(
            """all => all.map(each => {
              const {left, top, right, bottom} = each.getBoundingClientRect();
              return [each.id, [left, top, right, bottom]];
            })"""
        )
        screen = pointer.backbone.encode(Image.open(io.BytesIO(page.screenshot())))

    def click(instruction):
        answer = pointer.answer(screen, instruction)
        if answer.confidence < pointer.decline_below:
            return None
        point = Point(*np.multiply(answer.readouts["verified"], SIZE))
        return next((name for name, box in boxes if Box(*box).contains(point)), "elsewhere")

    return click


@pytest.mark.parametrize(
    ("instruction", "control"),
    [
        ("enter my email", "email"),
        ("the password field", "password"),
        ("the submit button", "submit"),
        ("sign in", "submit"),
        ("I forgot my password", "forgot"),
        ("sign up", "register"),
        ("delete my account", None),
        ("log out", None),
    ],
)
def test_a_sign_in_form(clicked, instruction, control):
    assert clicked(instruction) == control
