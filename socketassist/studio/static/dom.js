// Screens are functions from the state to plain descriptions, and `patch` makes the page match them.
// Text only ever becomes text nodes, so nothing that a user types can become markup.

const SVG_TAGS = new Set(["svg", "path", "text"]);

/** `h("button.primary", { onclick }, "Save")`. Children that are false or null are left out. */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props?.class].filter(Boolean).join(" ");
  return { tag: tag || "div", props: { ...props, class: names || undefined }, children };
}

/** Elements that stay are kept, with their focus, their scrolling and any drag. */
export function patch(parent, children) {
  const wanted = [children].flat(Infinity);
  wanted.forEach((child, index) => {
    const present = parent.childNodes[index];
    const node = child?.tag ? element(present, child) : text(present, child);
    if (!present) parent.append(node);
    else if (node !== present) present.replaceWith(node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function text(present, value) {
  const words = value == null || value === false ? "" : String(value);
  if (present?.nodeType !== Node.TEXT_NODE) return document.createTextNode(words);
  if (present.data !== words) present.data = words;
  return present;
}

function element(present, { tag, props, children }) {
  const same = present?.localName === tag && present.props.key === props.key;
  const node = same ? present : create(tag);
  const before = node.props;
  node.props = props;
  for (const name of Object.keys({ ...before, ...props })) {
    if (props[name] !== before[name]) setProp(node, name, props[name]);
  }
  patch(node, children);
  if ("checked" in props) node.checked = props.checked;
  if ("value" in props && !node.beingTyped && node.value !== String(props.value ?? "")) {
    node.value = props.value ?? "";
  }
  return node;
}

function create(tag) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.props = {};
  if (tag === "input" || tag === "textarea") {
    node.autocomplete = "off"; // the browser mustn't remember patients
    node.spellcheck = false; // nor send their notes to a spelling service
    node.addEventListener("input", () => (node.beingTyped = true));
    for (const done of ["change", "blur"]) node.addEventListener(done, () => (node.beingTyped = false));
  }
  return node;
}

function setProp(node, name, value) {
  if (name === "key" || name === "value" || name === "checked") return;
  if (name.startsWith("on")) node[name] = value;
  else if (name === "style") node.style.cssText = value ?? "";
  else if (value == null || (value === false && !name.startsWith("aria-"))) node.removeAttribute(name);
  else node.setAttribute(name, value);
}
