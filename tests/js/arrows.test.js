import assert from "node:assert/strict";
import { test } from "node:test";
import { PIXELS, SIDE } from "../../static/js/arrows/cards.js";
import { nearestTemplate, renderTemplates } from "../../static/js/arrows/control.js";
import { confusion } from "../../static/js/arrows/evaluation.js";
import { createMlp } from "../../static/js/arrows/mlp.js";
import { argmax, softmax } from "../../static/js/arrows/scores.js";
import { shrinkToCard } from "../../static/js/arrows/shrink.js";

function picture(width, height, colourAt) {
  const data = new Uint8ClampedArray(width * height * 4);
  for (let at = 0; at < width * height; at++) {
    data.set(colourAt(at % width, Math.floor(at / width)), at * 4);
  }
  return { data, width, height };
}

const grey = (level) => [level, level, level, 255];

test("a card, or a whole-number enlargement of it, shrinks to itself", () => {
  const card = Uint8Array.from({ length: PIXELS }, (_, pixel) => (pixel * 37) % 256);
  for (const zoom of [1, 3]) {
    const enlarged = picture(SIDE * zoom, SIDE * zoom, (x, y) =>
      grey(card[Math.floor(y / zoom) * SIDE + Math.floor(x / zoom)]),
    );
    assert.deepEqual(shrinkToCard(enlarged), card);
  }
});

test("transparency is white paper, and colour counts by its brightness", () => {
  const levelOf = (colour) => shrinkToCard(picture(5, 5, () => colour))[0];
  assert.equal(levelOf([0, 0, 0, 0]), 255);
  assert.equal(levelOf([0, 0, 0, 51]), 204);
  assert.equal(levelOf([255, 0, 0, 255]), 76);
});

test("a picture of any shape keeps its aspect, its ink and its centre", () => {
  for (let width = 1; width < 150; width += 13) {
    for (let height = 1; height < 150; height += 17) {
      const card = shrinkToCard(picture(width, height, () => grey(0)));
      const inked = card.reduce((sum, level) => sum + 1 - level / 255, 0);
      const expected = (PIXELS * Math.min(width, height)) / Math.max(width, height);
      assert.ok(Math.abs(inked - expected) < 0.2, `${width}×${height}`);
      assert.ok(card.every((level, pixel) => Math.abs(level - card.at(-1 - pixel)) <= 1));
    }
  }
});

test("the MLP applies the input rule, both biases and the ReLU", () => {
  const logits = createMlp({
    hidden_weight: [
      [2, 9],
      [-2, 9],
      [0, 9],
      [4, 9],
    ],
    hidden_bias: [1, 1, 0.5, 0],
    output_weight: [
      [1, 1, 0, 0],
      [0, 0, 2, -1],
    ],
    output_bias: [0, 10],
  });
  assert.deepEqual(logits(Uint8Array.of(0, 255)), [3, 7]);
  assert.deepEqual(logits(Uint8Array.of(255, 255)), [2, 11]);
});

test("the control recognises its own templates", () => {
  const templates = renderTemplates({ length: 21, shaft_share: 0.36, head_share: 0.96 });
  assert.deepEqual(
    templates.map((template) => nearestTemplate(templates, template)),
    [0, 1, 2, 3],
  );
});

test("a tie goes to the first action, and huge logits do not overflow", () => {
  assert.equal(argmax([1, 5, 5, 2]), 1);
  assert.deepEqual(softmax([1000, 1000, -1000]), [0.5, 0.5, 0]);
});

test("confusion counts by label, then by answer", () => {
  const outcomes = [{ label: 0, model: 3, control: 0 }];
  assert.deepEqual(confusion(outcomes, "model")[0], [0, 0, 0, 1]);
  assert.deepEqual(confusion(outcomes, "control")[0], [1, 0, 0, 0]);
});
