// Everything that the engine and people did, newest first.

import { get, post } from "../api.js";
import { h, input } from "../dom.js";
import { capital, count, moment, words } from "../format.js";
import { button, chooser, empty, heading, pager, searchBox, table, toast } from "../parts.js";
import { filter, link, params } from "../route.js";

export default async function audit() {
  const { actor, event, search, from, to, offset } = params();
  const log = await get("log", { actor, event, search, from, to, offset });
  const day = (label, name) =>
    h(
      "label.inline",
      label,
      input(name, {
        id: name,
        type: "date",
        value: params()[name],
        onchange: (it) => filter({ [name]: it.target.value }),
      }),
    );
  const verify = async () => {
    const { events, files, uncovered } = await post("verify");
    toast(
      `Intact: ${count(events, "event")} in one chain, and ${count(files, "stored file")}. No checkpoint covers the last ${count(uncovered, "event")}.`,
    );
  };
  const item = ({ item, period }) =>
    item && h("a.code", { href: link("inbox", { item, status: "all", ...(period && { period }) }) }, item);
  const columns = [
    ["No.", (it) => it.number, "num tight quiet"],
    ["Time", (it) => h("time", { datetime: it.at, title: it.at }, moment(it.at)), "tight"],
    ["Who", (it) => it.actor, "tight"],
    ["What", (it) => capital(it.text), "text"],
    ["Item", item, "tight"],
  ];
  return [
    heading("Audit trail", count(log.total, "event"), button("Verify the trail", verify)),
    h(
      "div.actions",
      chooser("Who", "actor", [["", "Everyone"], ...log.actors.map((it) => [it, it])]),
      chooser("Kind of event", "event", [["", "Every event"], ...log.events.map((it) => [it, words(it)])]),
      day("From", "from"),
      day("to", "to"),
      h("div.end", searchBox("Search the trail")),
    ),
    h("div.card", log.total ? table("Events", columns, log.rows) : empty("No events"), pager(log)),
  ];
}
