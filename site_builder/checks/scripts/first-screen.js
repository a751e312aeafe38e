/** Whether the parts that a reader needs first lie wholly in the window. */

/**
 * @param {Record<string, string>} parts Selectors, by what a reader calls each part.
 * @returns {Promise<string[]>} The names of those that are hidden, or cut by the window's edge.
 */
export async function outOfView(parts) {
  await new Promise(requestAnimationFrame);
  return Object.keys(parts).filter((name) => {
    const box = document.querySelector(parts[name])?.getBoundingClientRect();
    if (!box?.height) return true;
    return Math.min(box.top, box.left, innerHeight - box.bottom, innerWidth - box.right) < -1;
  });
}
