// Builds elements. A string only ever becomes a text node or an attribute's value, so users' text stays text.

const SVG_TAGS = new Set(["svg", "g", "path", "rect", "circle", "line", "text", "title"]);

/** `h("td.num", { colspan: 2 }, "12.00")`. Attributes are optional; `false` and `null` are left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  element.classList.add(...classes);
  return fill(element, children);
}

/** Replaces the children of `element`. If the focus was on one with an id, its successor takes it. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  const successor = focused?.id && document.getElementById(focused.id);
  if (successor) successor.focus();
  if (successor && focused.type === "search") {
    successor.value = focused.value;
    successor.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
  return element;
}

export function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("small", hint));
}

export function input(name, attributes = {}) {
  return h("input", { name, autocomplete: "off", ...attributes });
}

export function checkbox(label, attributes) {
  return h("label.check", h("input", { type: "checkbox", ...attributes }), h("span", label));
}

/** `options` are `[value, label]` pairs. */
export function select(attributes, options, chosen) {
  const option = ([value, label]) => h("option", { value, selected: value === (chosen ?? "") }, label);
  return h("select", attributes, options.map(option));
}

/** A form whose refusal is shown inside it, with what was typed left as it is. */
export function form(submit, ...children) {
  const refusal = h("p.banner.bad", { role: "alert", hidden: true });
  const onsubmit = async (event) => {
    event.preventDefault();
    const element = event.currentTarget;
    if (element.ariaBusy) return;
    element.ariaBusy = refusal.hidden = true;
    try {
      await submit(Object.fromEntries(new FormData(element)), element);
    } catch (error) {
      fill(refusal, prose(error.message)).hidden = false;
    }
    element.ariaBusy = null;
  };
  return h("form", { onsubmit }, refusal, children);
}

/** A message of the engine's, with what stands between backticks set as code. */
export function prose(text) {
  return text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));
}
