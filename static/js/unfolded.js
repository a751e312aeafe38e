/** Back and a reload find unfolded what was unfolded. The history's entry remembers it. */

export function keepUnfolded() {
  const folds = [...document.querySelectorAll("details, button[aria-expanded]")];
  /** @param {Element} fold */
  const isOpen = (fold) => fold.matches("[open], [aria-expanded=true]");
  const current = () => folds.map((fold) => Number(isOpen(fold))).join("");
  const asBuilt = current();

  /** @type {string} */
  const saved = history.state?.unfolded ?? asBuilt;
  folds.forEach((fold, at) => {
    if (fold instanceof HTMLDetailsElement) fold.open = saved[at] === "1";
    else fold.ariaExpanded = `${saved[at] === "1"}`;
  });

  function remember() {
    const unfolded = current();
    if (unfolded === (history.state?.unfolded ?? asBuilt)) return;
    try {
      history.replaceState({ unfolded }, "");
    } catch {
      // Safari limits how often the history changes. The next click tries again.
    }
  }
  document.addEventListener("toggle", remember, { capture: true });
  document.addEventListener("click", remember);
}
