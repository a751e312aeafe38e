/** Measuring what a page shows. */

/** Wait until resize handlers have drawn, and end transitions, which pass through poor contrast. */
export async function settle() {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  for (const animation of document.getAnimations()) {
    if (animation instanceof CSSTransition) animation.finish();
  }
}

/** @returns {number} How many pixels wider than the window the page is. */
export function overflow() {
  const root = document.documentElement;
  return Math.max(root.scrollWidth, document.body.scrollWidth) - root.clientWidth;
}

/**
 * @param {string[]} tags
 * @returns {Promise<string[]>}
 */
export async function axeViolations(tags) {
  /** @type {{violations: {id: string, help: string, nodes: {target: string[]}[]}[]}} */
  const results = await /** @type {any} */ (window).axe.run({
    runOnly: tags,
    resultTypes: ["violations"],
    preload: false, // It would fetch the style sheets, which the page's policy forbids.
  });
  return results.violations.map(({ id, help, nodes }) => `${id} at ${nodes[0].target}: ${help}`);
}

/** @returns {string[]} */
export function brokenImages() {
  return [...document.images]
    .filter((image) => image.getAttribute("src") && image.complete && !image.naturalWidth)
    .filter((image) => image.checkVisibility())
    .map((image) => image.src.slice(0, 200));
}

/** @returns {{addresses: string[], anchors: string[]}} */
export function links() {
  /** @param {string} name */
  const values = (name) =>
    [...document.querySelectorAll(`[${name}]`)].map((element) => element.getAttribute(name) ?? "");
  return {
    addresses: [...values("href"), ...values("src")]
      .filter((address) => !/^(data|blob):/.test(address))
      .map((address) => URL.parse(address, document.baseURI)?.href ?? address),
    anchors: values("id"),
  };
}
