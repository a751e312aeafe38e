/** Setting the replay's controls to a state. */

import { find } from "../dom.js";

/** @import { State } from "./state.js" */

/**
 * @param {HTMLFormElement} form
 * @param {State} state
 */
export function showControls(form, state) {
  for (const control of form.elements) {
    if (!(control instanceof HTMLInputElement || control instanceof HTMLSelectElement)) continue;
    const value = state[control.name];
    if (control instanceof HTMLInputElement && /radio|checkbox/.test(control.type)) {
      control.checked = control.value === value;
      continue;
    }
    if (control.value !== value) control.value = value;
    // A filter that a link has set must be in sight, or the counts would puzzle.
    const field = control.closest("label");
    if (field?.hasAttribute("data-linked-only"))
      field.hidden = !value && !field.matches(":focus-within");
    if (value) control.closest("details")?.setAttribute("open", "");
  }
}

/**
 * @param {HTMLElement} view Holds a `.stepper`.
 * @param {number} first How many of the matches come before what is on show.
 * @param {number} count How many of them are on show: none, if the case is outside the filters.
 * @param {number} total
 */
export function showStepper(view, first, count, total) {
  const [from, to, all] = [first + 1, first + count, total].map((n) => n.toLocaleString("en"));
  find(".stepper span", HTMLElement, view).textContent =
    `${count > 0 ? from : "–"}${count > 1 ? `–${to}` : ""} of ${all}`;
  // Not `disabled`, which would drop the keyboard's focus at either end.
  find('[data-step="-1"]', HTMLElement, view).ariaDisabled = `${first === 0}`;
  find('[data-step="1"]', HTMLElement, view).ariaDisabled = `${first + count >= total}`;
}

/**
 * There is one line about the selection and one panel of flags, and they go with the view.
 * @param {HTMLElement} view
 */
export function moveSharedParts(view) {
  const [selection, flags] = ["#selection", "#flags"].map((id) => find(id, HTMLElement));
  const bar = find(".case-bar", HTMLElement, view);
  const beforeFlags = view.hidden
    ? find("#no-match", HTMLElement)
    : find(".flagging, .sheet-note", HTMLElement, view);
  // A move drops the focus, so there is no needless one.
  if (!bar.contains(selection)) bar.prepend(selection);
  if (beforeFlags.nextElementSibling !== flags) beforeFlags.after(flags);
}

/** On a narrow screen the controls are folded away, to leave the picture its room. */
export function enableFolding() {
  const button = find("#unfold-controls", HTMLButtonElement);
  button.onclick = () => {
    button.ariaExpanded = `${button.ariaExpanded !== "true"}`;
  };
}
