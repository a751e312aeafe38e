/** A drawing's pixels. They are made here, because some browsers add noise to a canvas's. */

/** @typedef {{ x: number, y: number }} Point */

/** The `viewBox` and the stroke width of the pad in `templates/arrows/demo.html` match these. */
export const SKETCH_SIDE = 144;
const PEN_RADIUS = 1.5;

export function blankSketch() {
  return new Uint8Array(SKETCH_SIDE * SKETCH_SIDE).fill(255);
}

/**
 * @param {Uint8Array} sketch Grey levels.
 * @param {Point} from
 * @param {Point} to
 */
export function inkLine(sketch, from, to) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const squaredLength = across * across + down * down || 1;
  const [left, right] = reach(from.x, to.x);
  const [top, bottom] = reach(from.y, to.y);
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const [dx, dy] = [x + 0.5 - from.x, y + 0.5 - from.y];
      const along = Math.min(Math.max((dx * across + dy * down) / squaredLength, 0), 1);
      const distance = Math.sqrt((dx - along * across) ** 2 + (dy - along * down) ** 2);
      const level = 255 * Math.max(distance + 0.5 - PEN_RADIUS, 0);
      sketch[y * SKETCH_SIDE + x] = Math.min(sketch[y * SKETCH_SIDE + x], level);
    }
  }
}

/**
 * The pixels that the pen may touch between two coordinates.
 * @param {number} one
 * @param {number} other
 */
function reach(one, other) {
  return [
    Math.max(Math.floor(Math.min(one, other) - PEN_RADIUS), 0),
    Math.min(Math.ceil(Math.max(one, other) + PEN_RADIUS), SKETCH_SIDE),
  ];
}
