// The pieces that pages are made of.

import { field, fill, form, h, input, prose, select } from "./dom.js";
import { number } from "./format.js";
import { changed, filter, params, refresh } from "./route.js";

export function heading(title, subtitle, ...actions) {
  return h("header.heading", h("h1", title), h("p.quiet", subtitle), h("div.actions", actions));
}

export function card(title, aside, ...body) {
  return h("section.card", h("header", h("h2", title), aside && h("div.actions", aside)), body);
}

export const pill = (text, tone = "plain") => h(`span.pill.${tone}`, text);
export const banner = (tone, ...text) => h(`div.banner.${tone}`, text);
export const empty = (title, ...text) => h("div.empty", h("strong", title), h("p", text));
export const unseen = (text) => h("span.unseen", text);

/** A button whose action may be refused; the refusal is then announced. It ignores clicks while it works, and one
 * with a key ignores a double click, whose second half would land on the next item's button. */
export function button(label, action, { kind = "plain", key, ...attributes } = {}) {
  const onclick = async ({ currentTarget, detail }) => {
    if (currentTarget.ariaBusy || (key && detail > 1)) return;
    currentTarget.ariaBusy = true;
    await attempt(action);
    currentTarget.ariaBusy = null;
  };
  const hint = key && h("kbd", { "aria-hidden": "true" }, key);
  return h(`button.${kind}`, { type: "button", onclick, "aria-keyshortcuts": key, ...attributes }, label, hint);
}

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message, { tone: "bad" });
  }
}

let fading;

export function toast(message, { tone = "plain", action } = {}) {
  const region = document.getElementById("toast");
  const dismiss = button("×", () => fill(region), { kind: "bare", "aria-label": "Dismiss" });
  fill(region, h(`div.${tone}`, h("span", prose(message)), action, dismiss));
  clearTimeout(fading);
  if (tone !== "bad") fading = setTimeout(() => fill(region), 8000);
}

/** Says what was done and draws the page again. */
export function done(message) {
  toast(message);
  refresh();
}

/** A modal form. Without `submit` it only shows something. */
export function dialog({ title, body, confirm, submit, wide }) {
  const close = () => element.close();
  const footer = h(
    "footer.actions",
    button(submit ? "Cancel" : "Close", close),
    submit && h("button.primary", { autofocus: !h("div", body).querySelector("input, select, textarea") }, confirm),
  );
  const content = form((values, it) => Promise.resolve(submit?.(values, it)).then(close), body, footer);
  const attributes = { "aria-label": title, class: wide && "wide", onclose: () => element.remove() };
  const element = h("dialog", attributes, h("h2", title), content);
  document.body.append(element);
  element.showModal();
  return element;
}

/** Asks for a reason or a note, and hands it to `submit`. */
export function askNote({ title, text, label = "Reason", confirm, required = true, submit }) {
  const body = [text && h("p", text), field(label, input("note", { required, maxlength: 2000 }))];
  dialog({ title, body, confirm, submit: ({ note }) => submit(note) });
}

/** `columns` are `[heading, cell, class]`; `row` gives a row's attributes. */
export function table(label, columns, rows, row = () => ({})) {
  const head = columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title));
  const cells = (it) => columns.map(([, cell, kind]) => h("td", { class: kind }, cell(it)));
  const body = rows.map((it) => h("tr", row(it), cells(it)));
  return h("table", { "aria-label": label }, h("thead", h("tr", head)), h("tbody", body));
}

export function facts(pairs) {
  const given = pairs.filter((pair) => pair && (pair[1] || pair[1] === 0));
  return h(
    "dl.facts",
    given.map(([term, value]) => [h("dt", term), h("dd", value)]),
  );
}

export function figure(label, value, detail, { tone = "plain", href } = {}) {
  return h(`${href ? "a" : "div"}.figure.${tone}`, { href }, h("span", label), h("strong", value), h("small", detail));
}

/** Links that set one parameter; `options` are `[value, label, count]`, and the first is the default. */
export function tabs(label, name, options) {
  const current = params()[name] ?? options[0][0];
  const tab = ([value, text, total]) => {
    const href = changed({ [name]: value, offset: null, item: null });
    const attributes = { href, id: `${name}-${value}`, "aria-current": value === current && "true" };
    return h("a", attributes, text, total != null && h("span.quiet", ` ${number(total)}`));
  };
  return h("nav.tabs", { "aria-label": label }, options.map(tab));
}

export function chooser(label, name, options) {
  const onchange = ({ target }) => filter({ [name]: target.value, item: null });
  return select({ id: name, "aria-label": label, onchange }, options, params()[name]);
}

export function searchBox(placeholder) {
  let typing;
  const oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => filter({ search: target.value.trim(), item: null }), 150);
  };
  const attributes = { id: "search", type: "search", value: params().search, oninput, "aria-keyshortcuts": "/" };
  return input("search", { ...attributes, placeholder, "aria-label": placeholder });
}

/** Links to the other pages of a list. `name` is the parameter that holds its offset. */
export function pager({ total, offset, limit }, name = "offset") {
  if (total <= limit && !offset) return null;
  const step = (label, to, exists) =>
    exists && h("a.button", { id: `${name}-${label}`, href: changed({ [name]: to || null, item: null }) }, label);
  return h(
    "div.pager",
    h(
      "span.quiet",
      `${number(Math.min(offset + 1, total))}–${number(Math.min(offset + limit, total))} of ${number(total)}`,
    ),
    step("Previous", Math.max(offset - limit, 0), offset > 0),
    step("Next", offset + limit, offset + limit < total),
  );
}

/** What is wrong in a file: where, what stands there, and what to do. */
export function problem({ file, line, message, found, remedy }) {
  return h(
    "div.problem",
    h("p", h("strong", line ? `${file}, line ${line}: ` : `${file}: `), prose(message)),
    found && h("pre", found),
    h(
      "p.quiet",
      "To do: ",
      remedy.includes("[[layout]]") ? "say how to read it, under Settle on the Files page" : prose(remedy),
    ),
  );
}
