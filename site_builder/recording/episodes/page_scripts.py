"""The JavaScript that runs in a task's page. Boxes are [left, top, right, bottom]."""

SEED_RANDOM = """seed => {
  Math.random = () => {
    seed = (seed + 0x9e3779b9) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}"""

_WITHIN = """const within = root => [...root.querySelectorAll("*")]
    .flatMap(element => [element, ...(element.shadowRoot ? within(element.shadowRoot) : [])]);"""

REACHED_BOXES = (
    """elements => {
  if (!elements.length) return [];
  """
    + _WITHIN
    + """
  const CONTROLS = "a[href], button, input, select, textarea, summary, label, option, "
    + "[role=button], [role=link], [role=tab], [role=menuitem], [role=option], [role=checkbox]";
  const ancestry = node =>
    node ? [node, ...ancestry(node.assignedSlot ?? node.parentNode ?? node.host)] : [];
  const controlOf = node => {
    const nearest = ancestry(node).find(each => each.matches?.(CONTROLS));
    return nearest?.control ?? nearest;
  };
  const wanted = new Set(elements.flatMap(element =>
    [element, element.matches("optgroup, iframe") ? element : controlOf(element) ?? element]));
  const verdicts = new Map();
  const counts = hit => {
    if (!verdicts.has(hit)) {
      const control = controlOf(hit);
      // A link inside a label keeps its click, and so does an option in an open list.
      const passesOn = each => each.matches?.("label, select:open") && each !== control
        && each.control !== control;
      verdicts.set(hit, wanted.has(control)
        || ancestry(hit).some(each => wanted.has(each) && !passesOn(each)));
    }
    return verdicts.get(hit);
  };
  const known = new Map();
  const reaches = (x, y) => {
    const key = y * innerWidth + x;
    if (!known.has(key)) {
      let hit = document.elementFromPoint(x, y);
      for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit; )
        hit = inner;
      known.set(key, counts(hit));
    }
    return known.get(key);
  };

  // A cell is taken as uniform once no box's edge crosses it and its corners agree.
  const overlaps = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
  const boxes = within(document).flatMap(element => [...element.getClientRects()].map(box => ({
    sides: [box.left - 1, box.top - 1, box.right + 1, box.bottom + 1],
    cuts: [[box.left, box.right], [box.top, box.bottom]].map(ends => ends.map(Math.round)),
    counts: counts(element),
  }))).filter(box => overlaps(box.sides, [0, 0, innerWidth, innerHeight]));
  const CELL = 16, found = [];
  const search = (cell, around) => {
    const [left, top, right, bottom] = cell;
    const near = around.filter(box => overlaps(box.sides, cell));
    const split = (axis, at) => {
      search(cell.with(axis + 2, at), near);
      search(cell.with(axis, at), near);
    };
    const longer = right - left >= bottom - top ? 0 : 1;
    const halve = () => split(longer, (cell[longer] + cell[longer + 2]) >> 1);
    if (cell[longer + 2] - cell[longer] > CELL) return halve();
    if (!near.some(box => box.counts)) {
      // Only a pseudo-element or overflowing text can reach here, which one probe finds.
      const isNextToFound = found.some(box =>
        overlaps(box, [left - 1, top - 1, right + 1, bottom + 1]));
      if (!isNextToFound && !reaches(right - 1, bottom - 1)) return;
    } else for (const axis of [0, 1]) {
      const at = near.flatMap(box => box.cuts[axis])
        .find(cut => cell[axis] < cut && cut < cell[axis + 2]);
      if (at) return split(axis, at);
    }
    const corners = [left, right - 1].flatMap(x => [top, bottom - 1].map(y => reaches(x, y)));
    if (corners.every(Boolean)) found.push(cell);
    // A small round control touches none of its cell's corners.
    else if (corners.some(Boolean) || reaches((left + right - 1) >> 1, (top + bottom - 1) >> 1)) {
      halve();
    }
  };
  search([0, 0, innerWidth, innerHeight], boxes);
  return found;
}"""
)

CONTENT_BOX = """frame => {
  const box = frame.getBoundingClientRect(), style = getComputedStyle(frame);
  const zoom = box.width / frame.offsetWidth || 0;
  const [left, top, right, bottom] = ["Left", "Top", "Right", "Bottom"].map(side =>
    zoom * (parseFloat(style[`padding${side}`]) + parseFloat(style[`border${side}Width`])));
  return [box.left + left, box.top + top, box.width - left - right, box.height - top - bottom]
    .map(Math.round);
}"""
"""The left, top, width and height of a frame's window."""

PICKERS_IN_THE_PAGE = """() => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    select[data-listed], select[data-listed]::picker(select) { appearance: base-select !important }
    select[data-listed] {
      box-sizing: border-box !important; min-height: 0; min-width: 0; padding-block: 0;
      width: attr(data-width px) !important; height: attr(data-height px) !important;
      align-items: center; white-space: nowrap; overflow: clip;
    }`);
  const list = event => {
    const select = event.composedPath().find(each => each.localName === "select");
    if (!select || select.multiple || select.size > 1 || "listed" in select.dataset) return;
    if (getComputedStyle(select).appearance === "base-select") return;
    const sheets = select.getRootNode().adoptedStyleSheets;
    if (!sheets.includes(sheet)) sheets.push(sheet);
    const {width, height} = select.getBoundingClientRect();
    Object.assign(select.dataset, {listed: "", width, height});
    select.getBoundingClientRect();  // The style must hold before the event opens the list.
  };
  addEventListener("pointerdown", list, true);
  addEventListener("keydown", event => {
    if ([" ", "Enter", "F4"].includes(event.key) || event.altKey) list(event);
  }, true);
  addEventListener("click", event => {
    const input = event.composedPath()[0];
    if (/^(date|datetime-local|month|week|time|color)$/.test(input.type)) {
      event.preventDefault();
      input.focus();
    }
  }, true);
}"""
"""Chromium's own pickers are windows that the page's mouse cannot reach. So a list opens as a part
of the page, and a date or a colour is typed."""

BEFORE_A_PICTURE = (
    """() => {
  """
    + _WITHIN
    + """
  for (const element of within(document)) {
    if (element.type === "password") element[Symbol.for("password")] = true;
    if (element.matches("select[data-listed]:not(:open)")) delete element.dataset.listed;
  }
}"""
)
"""Gives closed lists their own look again, and notes password fields, which may later be shown."""

VISIBLE_TEXT = r"""withFields => {
  const textOf = node => {
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    const style = getComputedStyle(node);
    if (style.display !== "contents" && !node.checkVisibility({opacityProperty: true})) return "";
    const isShown = style.visibility === "visible";
    if (node.matches("input, textarea")) {
      const isRead = /^(button|submit|reset)$/.test(node.type)
        || (withFields && node.type !== "password" && !node[Symbol.for("secret")]);
      return isShown && isRead ? ` ${node.value} ` : " ";
    }
    if (node.matches("select:not([multiple], [size], :open)"))
      return isShown ? ` ${node.selectedOptions[0]?.label ?? ""} ` : " ";
    const slotted = node.assignedNodes?.() ?? [];
    const children = slotted.length ? slotted : [...(node.shadowRoot ?? node).childNodes];
    const showsOwnText = isShown && !node.matches("details:not([open]), iframe, canvas");
    const text = children.map(child =>
      child.nodeType === Node.TEXT_NODE ? (showsOwnText ? child.data : "") : textOf(child));
    const gap = /^(inline|contents)$/.test(style.display) && !node.matches("br, text") ? "" : " ";
    return gap + text.join("") + gap;
  };
  return document.documentElement ? textOf(document.documentElement) : "";
}"""

STOP_ENDLESS_ANIMATIONS = """() => document.getAnimations()
  .filter(animation => animation.effect?.getComputedTiming().endTime === Infinity)
  .forEach(animation => animation.cancel())"""

FOCUSED = """() => {
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  return field;
}"""

HIDES_ITS_TEXT = """field =>
  field.type === "password" || getComputedStyle(field).webkitTextSecurity !== 'none'"""

IS_PASSWORD = f"""field => ({HIDES_ITS_TEXT})(field) || field[Symbol.for("password")] === true
  || /(current|new)-password/.test(field.autocomplete)"""

MARK_AS_SECRET = """field => {
  if (field.matches(":read-write")) field[Symbol.for("secret")] = true;
}"""

TAKES_WHOLE = """(field, text) => {
  if (!/^(date|datetime-local|month|week|time|color|range)$/.test(field.type)) return false;
  const trial = field.cloneNode();
  trial.value = text;
  return trial.value.toLowerCase() === text.toLowerCase();
}"""
"""Whether the text is a value, such as 2025-06-15, that keystrokes would not enter."""

SELECT = """(field, label) => {
  const select = field.closest("select"), plain = text => text.trim().toLowerCase();
  const option = [...(select?.options ?? [])]
    .find(each => !each.matches(":disabled") && plain(each.label) === plain(label));
  if (!option) return false;
  option.selected = true;
  for (const kind of ["input", "change"]) select.dispatchEvent(new Event(kind, {bubbles: true}));
  return true;
}"""

SECRET_BOXES = (
    """secrets => {
  """
    + _WITHIN
    + """
  const plain = text => text.toLowerCase().replace(/\\s+/g, "");
  const tells = text =>
    typeof text === "string" && secrets.some(s => plain(text).includes(plain(s)));
  const ownText = element => [...(element.shadowRoot ?? element).childNodes]
    .map(node => node.nodeType === Node.TEXT_NODE ? node.data : "").join("");
  const shown = element =>
    element.checkVisibility() ? element.innerText ?? element.textContent : "";
  return within(document)
    .filter(element => element.type !== "password" && (
      element[Symbol.for("secret")] ||
      [element.value, element.placeholder, element.alt, ownText(element)].some(tells) ||
      (secrets.length && tells(shown(element)) && ![...element.children].map(shown).some(tells))))
    .flatMap(element => {
      const text = new Range();
      text.selectNodeContents(element);
      return [...element.getClientRects(), ...text.getClientRects()];
    })
    .map(box => [box.left, box.top, box.right, box.bottom]);
}"""
)
