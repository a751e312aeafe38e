/** Following the focus through a page while the checker presses Tab. */

const CONTROLS = `a[href], button, input, select, textarea, summary, [tabindex]:not([tabindex="-1"]),
  [role=button], [role=link], [role=checkbox], [role=radio], [role=slider], [role=switch],
  [role=tab], [role=option]`;
const ARROW_KEY_GROUPS = `[role=toolbar], [role=tablist], [role=listbox], [role=radiogroup],
  [role=menu], [role=grid], [role=tree]`;
/** A date field, for one, holds the focus for several presses. */
const MAX_PRESSES_WITHOUT_PROGRESS = 12;

export function startWalk() {
  const root = document.querySelector("dialog:modal") ?? document.body;
  const before = { focus: document.activeElement, x: scrollX, y: scrollY };
  const [first, last] = [marker(1), marker(0)];
  root.prepend(first);
  root.append(last);
  first.focus();
  const controls = [...root.querySelectorAll(CONTROLS)].filter(
    (control) => control !== first && control !== last && isUsable(control),
  );
  const atRest = new Map(controls.map((control) => [control, looks(control)]));
  /** @type {Set<Element>} */
  const reached = new Set();
  /** @type {string[]} */
  const problems = [];
  let pressesWithoutProgress = 0;

  return {
    /** @returns {boolean} Whether to press Tab again. */
    step() {
      const focused = document.activeElement ?? document.body;
      if (focused === last) {
        const groups = new Set([...reached].map(group));
        const missed = controls.filter((control) => !groups.has(group(control)));
        problems.push(...missed.map((control) => `Tab does not reach ${describe(control)}`));
        return false;
      }
      if (reached.has(focused) || focused === first) {
        if (++pressesWithoutProgress < MAX_PRESSES_WITHOUT_PROGRESS) return true;
        problems.push(`Tab is trapped at ${describe(focused)}`);
        return false;
      }
      pressesWithoutProgress = 0;
      reached.add(focused);
      const rest = atRest.get(focused);
      if (rest && !looks(focused).some((look, index) => look && look !== rest[index])) {
        problems.push(`the focus is not visible on ${describe(focused)}`);
      }
      return true;
    },

    finish() {
      first.remove();
      last.remove();
      if (before.focus instanceof HTMLElement) before.focus.focus({ preventScroll: true });
      scrollTo({ left: before.x, top: before.y, behavior: "instant" });
      return { stops: reached.size, problems };
    },
  };
}

/** @param {number} tabIndex */
function marker(tabIndex) {
  const element = Object.assign(document.createElement("span"), { tabIndex });
  element.style.position = "fixed";
  return element;
}

/** @param {Element} control */
function isUsable(control) {
  return (
    control.checkVisibility({ visibilityProperty: true }) &&
    !control.matches(":disabled") &&
    !control.closest('[inert], [aria-hidden="true"]')
  );
}

/**
 * Tab stops once in a group of controls; the arrow keys reach the rest.
 * @param {Element} control
 */
function group(control) {
  const isRadio = control instanceof HTMLInputElement && control.type === "radio";
  if (isRadio && control.name) return control.name;
  const list = control.closest("ol, ul");
  return control.closest(ARROW_KEY_GROUPS) ?? (list && stopsAtCurrentOnly(list) ? list : control);
}

/** @param {Element} list */
function stopsAtCurrentOnly(list) {
  const stops = list.querySelectorAll(`:is(${CONTROLS}):not([tabindex="-1"])`);
  return stops.length === 1 && stops[0].hasAttribute("aria-current");
}

/**
 * How a control is drawn. A hidden input shows its focus on a neighbour, so those count too.
 * @param {Element} control
 */
function looks(control) {
  const labels = control instanceof HTMLInputElement ? (control.labels ?? []) : [];
  return [control, control.parentElement, control.nextElementSibling, ...labels].map(look);
}

/**
 * @param {Element | null} element
 * @returns {string} Empty for what cannot be seen.
 */
function look(element) {
  if (!element?.checkVisibility({ opacityProperty: true })) return "";
  for (const animation of element.getAnimations()) {
    if (animation instanceof CSSTransition) animation.finish();
  }
  const box = element.getBoundingClientRect();
  if (box.width <= 1 || box.right + scrollX <= 0) return "";
  if (element === document.activeElement && box.bottom + scrollY <= 0) return "";
  const style = getComputedStyle(element);
  const hasOutline =
    style.outlineStyle !== "none" &&
    style.outlineWidth !== "0px" &&
    !/^rgba\(.*, 0\)$/.test(style.outlineColor);
  const { boxShadow, backgroundColor, borderColor, color, textDecorationLine, stroke } = style;
  const outline = hasOutline ? style.outline : "";
  return [
    outline,
    boxShadow,
    backgroundColor,
    borderColor,
    color,
    textDecorationLine,
    stroke,
  ].join();
}

/** @param {Element} element */
function describe(element) {
  const name = element.getAttribute("aria-label") ?? element.textContent.trim().slice(0, 30);
  return element.localName + (element.id ? `#${element.id}` : ` "${name}"`);
}
