import assert from "node:assert/strict";
import test from "node:test";
import { Framing } from "../../static/js/screen/view.js";

/** Seeded framings, from a phone's screenshot in a wide frame to the reverse. */
function* samples() {
  let seed = 7;
  const random = (low, high) => {
    seed = (seed * 48271) % 2147483647;
    return low + ((high - low) * seed) / 2147483647;
  };
  for (let count = 0; count < 300; count++) {
    const picture = [random(300, 5000), random(300, 5000)];
    yield { framing: new Framing(picture, [random(120, 1200), random(120, 900)]), random };
  }
}

test("no pan opens a gap beside a picture that could fill the frame", () => {
  for (const { framing, random } of samples()) {
    const start = framing.limit({ zoom: random(1, 6), centre: [0, 0] });
    const view = framing.panned(start, [random(-9000, 9000), random(-9000, 9000)]);
    const near = framing.toFrame(view, [0, 0]);
    const far = framing.toFrame(view, framing.picture);
    for (const axis of [0, 1]) {
      const gaps = [near[axis], framing.frame[axis] - far[axis]];
      assert.ok(Math.max(...gaps) < 1e-6 || Math.abs(gaps[0] - gaps[1]) < 1e-6);
    }
  }
});

test("a view around a box shows all of it", () => {
  for (const { framing, random } of samples()) {
    const [width, height] = framing.picture;
    const near = [random(0, width), random(0, height)];
    const far = [random(near[0], width), random(near[1], height)];
    const view = framing.around([...near, ...far]);
    for (const axis of [0, 1]) {
      assert.ok(framing.toFrame(view, near)[axis] > -1e-6);
      assert.ok(framing.toFrame(view, far)[axis] < framing.frame[axis] + 1e-6);
    }
  }
});

test("zooming keeps the point under the pointer", () => {
  const framing = new Framing([2000, 1000], [800, 400]);
  const view = framing.zoomed({ zoom: 1, centre: [1000, 500] }, 4, [200, 100]);
  assert.deepEqual(framing.toFrame(view, [500, 250]), [200, 100]);
});
