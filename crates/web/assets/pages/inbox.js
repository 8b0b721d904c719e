// The queue beside the item in hand. Moving and deciding redraw only what they change.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { count, money, month, number, words } from "../format.js";
import { approveMany, decisions } from "../inbox/decide.js";
import { itemPane, standing } from "../inbox/item.js";
import { attempt, button, chooser, empty, heading, pager, searchBox, tabs } from "../parts.js";
import { changed, link, note, params } from "../route.js";

const STEPS = ["files", "bank", "payables", "coding", "accruals", "journal"];

export default async function inbox(page) {
  const view = new Inbox(page);
  await view.load(params().item);
  view.bindKeys();
  return view.element;
}

class Inbox {
  constructor(page) {
    this.page = page;
    this.ticked = new Map();
    this.work = Promise.resolve();
    [this.top, this.filters] = [h("div"), h("div.actions")];
    this.queue = h("div.queue");
    this.pane = h("article.item", { "aria-label": "The item in hand", tabindex: 0 });
    this.element = [this.top, this.filters, h("div.desk", this.queue, this.pane)];
  }

  get query() {
    const { status = "review", kind, step, assigned_to, search, offset } = params();
    return { status: status === "all" ? null : status, kind, step, assigned_to, search, offset };
  }

  /** Actions wait their turn, so that quick keys are taken in order. */
  inTurn(action) {
    this.work = this.work.then(() => this.page.leaving.aborted || attempt(action));
    return this.work;
  }

  /** A decision counts only for the item that was on the screen when its key went down. */
  decide(key) {
    const { id } = this;
    const run = () => this.offered.find((it) => it.key === key)?.run();
    return this.inTurn(() => id === this.id && !document.querySelector("dialog") && run());
  }

  bindKeys() {
    for (const key of "areu") this.page.keys[key] = () => this.decide(key.toUpperCase());
    this.page.keys.j = () => this.inTurn(() => this.step(1));
    this.page.keys.k = () => this.inTurn(() => this.step(-1));
    this.page.keys.x = () => this.inTurn(() => this.row(this.id)?.querySelector("input:enabled")?.click());
    this.page.keys.c = () => document.getElementById("comment")?.focus();
  }

  /** Shows `wanted`, or else whatever now stands at `place`. */
  async load(wanted, place = 0) {
    this.list = await get("items", this.query);
    if (this.page.leaving.aborted) return;
    if (!this.list.rows.length && this.list.offset) {
      note({ offset: null });
      return this.load(wanted);
    }
    const { rows } = this.list;
    this.drawHeading();
    fill(this.filters, this.filterBar());
    fill(
      this.queue,
      h(
        "ul",
        { "aria-label": "Items" },
        rows.map((item) => this.entry(item)),
      ),
      pager(this.list),
    );
    await this.show(wanted ?? rows[Math.min(place, rows.length - 1)]?.id);
  }

  /** After a decision the next item comes up; after anything else, this one stays. */
  async reload({ stay = false, id = this.id } = {}) {
    const place = Math.max(
      this.list.rows.findIndex((item) => item.id === id),
      0,
    );
    const next = this.list.rows[place + 1]?.id;
    this.ticked.delete(id);
    await this.load(stay ? id : next, place);
    const { to_review } = await get("company");
    fill(document.getElementById("waiting"), to_review > 0 && number(to_review));
  }

  async step(by) {
    const next = this.list.rows[this.list.rows.findIndex((item) => item.id === this.id) + by];
    if (!next) return;
    await this.show(next.id);
    this.row(next.id).querySelector("a").focus();
  }

  row(id) {
    return [...this.queue.querySelectorAll("li")].find((row) => row.dataset.id === id);
  }

  async show(id) {
    const item =
      id && (await get("item", { id }).catch((error) => (error.status === 404 ? null : Promise.reject(error))));
    if (this.page.leaving.aborted) return;
    const first = this.list.rows[0]?.id;
    if (id && !item && first && first !== id) return this.show(first);
    const isAnother = this.id !== item?.id;
    this.id = item?.id;
    note({ item: this.id });
    this.queue.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.row(id)?.querySelector("a").setAttribute("aria-current", "true");
    requestAnimationFrame(() => this.row(id)?.scrollIntoView({ block: "nearest" }));
    this.offered = item ? decisions(item, this) : [];
    fill(this.pane, item ? itemPane(item, this) : this.nothing());
    if (isAnother) this.pane.scrollTo(0, 0);
  }

  nothing() {
    const { status, kind, step, assigned_to, search } = this.query;
    if (status !== "review" || kind || step || assigned_to || search)
      return empty("No such items", "Try another filter.");
    return empty(
      "Nothing left to review",
      h("a", { href: link("overview") }, "See whether the month is ready to sign off."),
    );
  }

  drawHeading() {
    const { company } = this.page;
    const bulk = async () => {
      const drafts = () => get("items", { ...this.query, status: "drafts", offset: null, limit: 10_000 });
      approveMany(this.ticked.size ? [...this.ticked.values()] : (await drafts()).rows, this);
    };
    const label = this.ticked.size
      ? `Approve ${number(this.ticked.size)} selected…`
      : `Approve ${count(this.list.drafts, "draft")}…`;
    const offersBulk = company.may.approve && company.state === "open" && this.list.drafts > 0;
    const subtitle = month(company.period) + (company.state === "open" ? "" : ", locked");
    fill(this.top, heading("Inbox", subtitle, offersBulk && button(label, bulk, { id: "bulk" })));
  }

  filterBar() {
    const { statuses, kinds } = this.list;
    const tab = (status, label = words(status)) => [status, label, statuses[status] ?? 0];
    const all = ["all", "All", Object.values(statuses).reduce((sum, it) => sum + it, 0)];
    const present = Object.entries(kinds).filter(([kind, total]) => total || kind === params().kind);
    const people = this.page.company.people.map(({ name }) => [name, `For ${name}`]);
    return [
      tabs("Status", "status", [
        tab("review", "To review"),
        tab("approved"),
        tab("resolved"),
        tab("rejected"),
        tab("reconciling", "Timing"),
        all,
      ]),
      chooser("Step", "step", [["", "Every step"], ...STEPS.map((step) => [step, words(step)])]),
      chooser("Kind", "kind", [
        ["", "Every kind"],
        ...present.map(([kind, total]) => [kind, `${words(kind)} (${total})`]),
      ]),
      people.length > 0 && chooser("Assigned to", "assigned_to", [["", "For anyone"], ...people]),
      h("div.end", searchBox("Search items")),
    ];
  }

  entry(item) {
    const title = `${words(item.kind)}, ${money(item.amount)}`;
    const onchange = ({ target }) => {
      if (target.checked) this.ticked.set(item.id, item);
      else this.ticked.delete(item.id);
      this.drawHeading();
    };
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.inTurn(() => this.show(item.id));
    };
    const disabled = !(item.status === "review" && item.level === "stage" && this.page.company.may.approve);
    return h(
      "li",
      { "data-id": item.id },
      h("input", {
        type: "checkbox",
        disabled,
        checked: this.ticked.has(item.id),
        onchange,
        "aria-label": `Select ${title}`,
      }),
      h(
        "a",
        { href: changed({ item: item.id }), id: `item-${item.id}`, onclick },
        h("strong", words(item.kind), item.assigned_to && h("small", ` for ${item.assigned_to}`)),
        h("span.num", money(item.amount)),
        h("small", item.explanation),
        standing(item),
      ),
    );
  }
}
