/** Which part of a picture a frame shows. Pure geometry. */

/** @typedef {[number, number]} Point */
/** @typedef {[number, number]} Size */
/** @typedef {[number, number, number, number]} Box Left, top, right, bottom. */
/**
 * @typedef {object} View
 * @property {number} zoom 1 when the whole picture just fits.
 * @property {Point} centre The picture's point at the middle of the frame.
 */

const MOST_SCREEN_PIXELS_PER_PIXEL = 8;

export class Framing {
  /**
   * @param {Size} picture
   * @param {Size} frame
   */
  constructor(picture, frame) {
    this.picture = picture;
    this.frame = frame;
    this.fit = Math.min(frame[0] / picture[0], frame[1] / picture[1]);
    this.mostZoom = Math.max(2, MOST_SCREEN_PIXELS_PER_PIXEL / this.fit);
  }

  /**
   * The nearest view that leaves no needless gap between picture and frame.
   * @param {View} view
   * @returns {View}
   */
  limit(view) {
    const zoom = clamp(view.zoom, 1, this.mostZoom);
    const centre = pair((axis) => {
      const half = Math.min(this.frame[axis] / (this.fit * zoom), this.picture[axis]) / 2;
      return clamp(view.centre[axis], half, this.picture[axis] - half);
    });
    return { zoom, centre };
  }

  /**
   * @param {View} view
   * @param {Point} point
   * @returns {Point} Where the picture's point falls in the frame.
   */
  toFrame(view, point) {
    const scale = this.fit * view.zoom;
    return pair((axis) => (point[axis] - view.centre[axis]) * scale + this.frame[axis] / 2);
  }

  /**
   * Zoom so that what lies under `anchor`, a point of the frame, stays under it.
   * @param {View} view
   * @param {number} factor
   * @param {Point} anchor
   */
  zoomed(view, factor, anchor = pair((axis) => this.frame[axis] / 2)) {
    const zoom = clamp(view.zoom * factor, 1, this.mostZoom);
    const change = (1 / view.zoom - 1 / zoom) / this.fit;
    const centre = pair(
      (axis) => view.centre[axis] + (anchor[axis] - this.frame[axis] / 2) * change,
    );
    return this.limit({ zoom, centre });
  }

  /**
   * @param {View} view
   * @param {Point} shift How far the picture moves, in the frame's pixels.
   */
  panned(view, shift) {
    const centre = pair((axis) => view.centre[axis] - shift[axis] / (this.fit * view.zoom));
    return this.limit({ zoom: view.zoom, centre });
  }

  /**
   * A view of `box` with some of its surroundings.
   * @param {Box} box
   */
  around(box) {
    const margin = Math.max(...this.picture) / 40;
    const scales = pair(
      (axis) => this.frame[axis] / ((box[axis + 2] - box[axis]) * 1.25 + 2 * margin),
    );
    const centre = pair((axis) => (box[axis] + box[axis + 2]) / 2);
    return this.limit({ zoom: Math.min(...scales) / this.fit, centre });
  }
}

/**
 * @param {Point[]} points
 * @returns {Box}
 */
export function boundingBox(points) {
  const least = pair((axis) => Math.min(...points.map((point) => point[axis])));
  const most = pair((axis) => Math.max(...points.map((point) => point[axis])));
  return [...least, ...most];
}

/**
 * @param {(axis: number) => number} along
 * @returns {Point}
 */
function pair(along) {
  return [along(0), along(1)];
}

/** @type {(value: number, low: number, high: number) => number} */
function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
