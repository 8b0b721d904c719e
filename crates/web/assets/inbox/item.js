// One item: its reason, rows, entry, evidence and history.

import { address, post, put } from "../api.js";
import { form, h, input, prose, select } from "../dom.js";
import { capital, count, isNegative, moment, money, negated, words } from "../format.js";
import { attempt, banner, button, pill, table, toast, unseen } from "../parts.js";
import { evidence, section } from "./evidence.js";

export function standing(item) {
  if (item.status === "reconciling") return pill("Timing");
  if (item.status !== "review") return pill(words(item.status), item.status === "rejected" ? "plain" : "good");
  if (item.flagged) return pill("Flagged text", "bad");
  if (item.approved_by) return pill("Needs a second", "info");
  if (item.prepared_by) return pill("Edited", "info");
  if (item.kind === "coding_question") return pill("Question", "info");
  if (item.level === "observe") return pill("No draft");
  return item.level === "recommend" ? pill("Warning", "warn") : pill("Draft", "accent");
}

export function itemPane(item, inbox) {
  const isOpen = item.status === "review";
  const act = ({ label, key, kind, run }) =>
    button(label, () => inbox.inTurn(run), { key, kind, id: key && `key-${key}` });
  const age = `${item.id} · ${item.control} · ${item.date} · ${count(item.age_days, "day")} old`;
  return [
    h(
      "header",
      h(
        "div",
        h(
          "div.actions",
          h("h2", words(item.kind)),
          standing(item),
          h("span.amount.num.end", money(item.amount), item.currency !== "XXX" && h("small", ` ${item.currency}`)),
        ),
        h("small", age),
      ),
      h("div.actions", inbox.offered.map(act), assignee(item, inbox)),
    ),
    h(
      "div.stack",
      item.flagged &&
        banner("bad", "A row holds text that reads like an instruction. It has had no effect; read the row with care."),
      h(
        "section",
        h("p.reason", item.explanation),
        isOpen && !item.coding && h("p", h("strong", "To do: "), prose(item.remedy)),
      ),
      item.note && banner(isOpen ? "info" : "plain", item.note),
      isOpen &&
        item.approvers_needed > 1 &&
        !item.approved_by &&
        banner("info", "It is above materiality, so it takes two people."),
      rows("Source rows", item.rows),
      item.candidates.map((it, place) => rows(`Candidate ${place + 1}: ${it.why}`, it.rows)),
      entries(item),
      rows("Supporting rows", item.evidence),
      evidence(item),
      section("History", history(item), inbox.page.company.may.prepare && remark(item, inbox)),
    ),
  ];
}

function entries({ entries: [first, ...later], entry_state }) {
  const shown = (title, entry) => section(`${title} ${entry.date}`, h("div.boxed", entryLines(entry)));
  const rest = later.map((entry) => shown("Then, on", entry));
  return [
    first && shown(entry_state === "draft" ? "Draft entry, dated" : "Entry, dated", first),
    later.length > 1 ? h("details", h("summary", `${later.length} later entries`), h("div.stack", rest)) : rest,
  ];
}

export function rows(title, { rows, total }) {
  const columns = [
    ["From", (it) => [words(it.part), h("small", it.id)], "tight"],
    ["Date", (it) => it.date, "tight"],
    ["Text", (it) => [it.text, h("small", `${it.file}, line ${it.line}`)], "text"],
    ["Amount", (it) => it.amount && money(it.amount), "num"],
  ];
  const more = total > rows.length && h("small", `and ${count(total - rows.length, "more row")}`);
  return total > 0 && section(title, h("div.boxed", table(title, columns, rows)), more);
}

export const debit = ({ amount }) => !isNegative(amount) && money(amount);
export const credit = ({ amount }) => isNegative(amount) && money(negated(amount));

function entryLines({ lines }) {
  const columns = [
    ["Account", (it) => [it.title, it.department && h("span.quiet", ` · ${it.department}`)], "text"],
    ["Debit", debit, "num"],
    ["Credit", credit, "num"],
  ];
  return table("Entry", columns, lines);
}

function assignee(item, inbox) {
  const { may, people } = inbox.page.company;
  const workers = people.filter((it) => it.role !== "viewer").map(({ name }) => [name, name]);
  if (!may.prepare || !workers.length) return null;
  const assign = (to) => put("assignee", { items: [item.id], to }).then(() => inbox.reload({ stay: true }));
  const onchange = ({ target }) => inbox.inTurn(() => assign(target.value || null));
  const options = [["", "Not assigned"], ...workers];
  return h("label.end", unseen("Assigned to"), select({ id: "assignee", onchange }, options, item.assigned_to));
}

function history({ history }) {
  const what = ({ comment, attachment, text }) =>
    attachment
      ? h("a", { href: address("attachments", { sha256: attachment.sha256 }) }, attachment.name)
      : (comment ?? capital(text));
  const event = (it) => h("li", h("strong", it.actor), h("small", ` ${moment(it.at)}`), h("p", what(it)));
  return history.length > 0 && h("ol.history", history.map(event));
}

/** A comment that is being typed outlasts a redraw, and a look at another item. */
const unsent = new Map();

function remark(item, inbox) {
  const send = async ({ text }) => {
    await post("comments", { item: item.id, text });
    unsent.delete(item.id);
    await inbox.reload({ stay: true });
    document.getElementById("comment")?.blur();
  };
  const attach = async ([file]) => {
    await post("attachments", file, { item: item.id, name: file.name });
    toast(`Attached ${file.name}.`);
    await inbox.reload({ stay: true });
  };
  const picker = input("", { type: "file", hidden: true, onchange: () => attempt(() => attach(picker.files)) });
  const oninput = ({ target }) => unsent.set(item.id, target.value);
  const box = { id: "comment", required: true, placeholder: "Add a comment", "aria-label": "Comment", oninput };
  const text = input("text", { ...box, value: unsent.get(item.id) });
  return form(
    send,
    h(
      "div.inline",
      text,
      h("button.plain", "Comment"),
      button("Attach a file", () => picker.click()),
      picker,
    ),
  );
}
