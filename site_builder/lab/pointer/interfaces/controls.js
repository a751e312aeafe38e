// Reports the controls, pictures and headings that can be seen on a page, from its DOM.
// biome-ignore-all lint/performance/useDomNodeTextContent: only text that is drawn counts.

(extra) => {
  const CONTROLS = `a[href], button, input, select, textarea, summary, [onclick], [role=button],
    [role=link], [role=tab], [role=option], [role^=menuitem], [role=treeitem], [role=checkbox],
    [role=radio], [role=switch], [role=slider], [role=combobox], [contenteditable=true]`;
  const INPUT_ROLES = {
    ...{ checkbox: "checkbox", radio: "radio", range: "slider" },
    ...{ button: "button", submit: "button", reset: "button", image: "button" },
    ...{ file: "button", color: "button" },
  };
  const ARIA_ROLES = {
    ...{ checkbox: "checkbox", switch: "checkbox", radio: "radio", slider: "slider" },
    ...{ combobox: "dropdown", button: "button", tab: "tab", textbox: "field" },
  };
  const LEAST_PICTURE = 28;

  function* descendants(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* descendants(element.shadowRoot);
    }
  }

  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;

  function holds(outer, node) {
    while (node && node !== outer) node = parentOf(node);
    return node === outer;
  }

  function topmostAt(x, y, root = document) {
    const found = root.elementFromPoint(x, y);
    const inner = found?.shadowRoot;
    return inner && inner !== root ? (topmostAt(x, y, inner) ?? found) : found;
  }

  /** The part of its largest line that is in view, unless something else covers its centre. */
  function visibleBox(element) {
    const [rect] = [...element.getClientRects()].sort((one, other) => other.width - one.width);
    if (!rect || !element.checkVisibility({ visibilityProperty: true })) return null;
    const [left, top] = [Math.max(0, rect.left), Math.max(0, rect.top)];
    const [right, bottom] = [Math.min(innerWidth, rect.right), Math.min(innerHeight, rect.bottom)];
    if (right - left < Math.max(6, rect.width / 2)) return null;
    if (bottom - top < Math.max(6, Math.min(rect.height * 0.6, 40))) return null;
    // A transparent input often lies over the box that is drawn for it.
    const drawn = element.matches("input, select") ? parentOf(element) : element;
    if (!drawn.checkVisibility({ opacityProperty: true }) && drawn.getClientRects().length) {
      return null;
    }
    const above = topmostAt((left + right) / 2, (top + bottom) / 2);
    const isBelowItsLabel = [...(element.labels ?? [])].some((label) => holds(label, above));
    const isOwn = holds(element, above) || above === element.getRootNode().host;
    return isOwn || isBelowItsLabel ? [left, top, right, bottom] : null;
  }

  function roleOf(element) {
    if (element.matches("input")) return INPUT_ROLES[element.type] ?? "field";
    if (element.matches("textarea, [contenteditable=true]")) return "field";
    if (element.matches("select")) return "dropdown";
    if (element.matches(CONTROLS) || (extra && element.matches(extra))) {
      const isButton = element.matches("button, .btn, .button");
      return ARIA_ROLES[element.getAttribute("role")] ?? (isButton ? "button" : "link");
    }
    if (element.matches("label") && element.control) return null;
    const cursors = [element, parentOf(element)].map((e) => e && getComputedStyle(e).cursor);
    if (cursors[0] === "pointer" && cursors[1] !== "pointer") return "link";
    if (element.matches("h1, h2, h3, h4, h5, h6, legend, th")) return "heading";
    const isPicture = element.matches("img") && element.naturalWidth > 0;
    return isPicture && Math.min(element.width, element.height) >= LEAST_PICTURE ? "picture" : null;
  }

  const tidy = (text) =>
    (text ?? "")
      .replace(/[\s\p{Co}\p{Cf}]+/gu, " ")
      .trim()
      .slice(0, 60)
      .trim();

  function shownText(element) {
    if (element.matches("select")) return tidy(element.selectedOptions[0]?.text);
    if (element.matches("[type=checkbox], [type=radio], [type=range]")) return "";
    if (element.matches("input, textarea")) return tidy(element.value || element.placeholder);
    const host = element.querySelector("slot") && element.getRootNode().host;
    return tidy((host || element).innerText);
  }

  function statedName(element) {
    const named = [element, ...element.querySelectorAll("[aria-label], [title], [alt]")];
    const names = named.flatMap((e) =>
      ["aria-label", "title", "alt"].map((n) => e.getAttribute(n)),
    );
    return tidy(element.labels?.[0]?.innerText) || tidy(names.find(Boolean));
  }

  const found = [];
  for (const element of descendants(document.body)) {
    const role = roleOf(element);
    if (!role) continue;
    // A tick's label ticks it too. A field's label is not where one types.
    const labels = ["checkbox", "radio"].includes(role) ? [...(element.labels ?? [])] : [];
    const boxes = [element, ...labels].map(visibleBox).filter(Boolean);
    if (!boxes.length) continue;
    const control = { role, text: shownText(element), name: statedName(element), boxes };
    const twin = found.findIndex((other) =>
      other.boxes[0].every((e, i) => Math.abs(e - boxes[0][i]) < 2),
    );
    if (twin < 0) found.push(control);
    else if (element.matches("input, select, textarea")) found[twin] = control;
  }
  return JSON.stringify(found);
};
