// The start of a close: files go in, and each shows how it was read and proved.

import { get, put, remove } from "../api.js";
import { checkbox, field, fill, h, input, select } from "../dom.js";
import { count, money, number, size, words } from "../format.js";
import {
  attempt,
  banner,
  button,
  card,
  dialog,
  done,
  empty,
  facts,
  heading,
  pill,
  problem,
  table,
  toast,
} from "../parts.js";
import { runForm } from "./run.js";

export default async function files({ company }) {
  const { files, problems, parts, fields, most_bytes } = await get("files");
  const mayChange = company.may.prepare;
  const lastDay = (part) =>
    files
      .filter((it) => it.part === part)
      .map((it) => it.reading?.last_date ?? "")
      .sort()
      .pop();
  const hasLedger = files.some((file) => file.part === "ledger");
  const actions = (file) => [
    button(isUsable(file) || !mayChange ? "Details" : "Settle", () => details(file, fields, mayChange), {
      kind: "bare",
    }),
    mayChange && button("Remove", () => askToRemove(file), { kind: "bare", "aria-label": `Remove ${file.path}` }),
  ];
  const columns = [
    ["Part", (it) => words(it.part), "tight"],
    ["File", (it) => [it.path, !isUsable(it) && h("small", it.problems[0].message)], "text"],
    ["Format", (it) => it.reading?.format],
    ["Records", (it) => it.reading && number(it.reading.records), "num"],
    ["Dates", ({ reading }) => [...new Set([reading?.first_date, reading?.last_date])].join(" to "), "tight"],
    ["Total", (it) => it.reading?.total && money(it.reading.total), "num"],
    ["Proof", proof, "tight"],
    ["Actions", actions, "num tight"],
  ];
  const waiting = files.filter((file) => file.waiting && isUsable(file));
  const unusable = files.filter((file) => !isUsable(file));
  const latest = (lastDay("bank") || lastDay("ledger"))?.slice(0, 7);
  return [
    heading(
      "Files",
      count(files.length, "file"),
      button("Settings", () => settings(company)),
      mayChange && hasLedger && runForm(company, latest),
    ),
    mayChange && dropZone(parts, most_bytes),
    unusable.length > 0 &&
      banner("warn", `${count(unusable.length, "file")} cannot be used yet. Choose Settle to say how to read it.`),
    files.length > 0 &&
      !hasLedger &&
      banner("info", "Add the ledger export. It is the one part that a close cannot do without."),
    hasLedger && waiting.length > 0 && problems.length > 0 && banner("warn", problems.slice(0, 5).map(problem)),
    files.length
      ? card("How each file was read", null, table("Files", columns, [...unusable, ...files.filter(isUsable)]))
      : empty("No files yet", "Start with the ledger export and the bank statements. The rest is optional."),
  ];
}

const isUsable = (file) => !file.problems.length || (!file.waiting && file.reading?.usable);

function proof(file) {
  if (!isUsable(file)) return pill("Not usable", "bad");
  if (file.waiting) return pill("Waiting", "info");
  if (file.problems.length) return pill("Does not add up", "warn");
  return file.reading?.proof.length
    ? pill("Proved", "good")
    : h("span.quiet", { title: "The file has no balance or total to check" }, "None given");
}

function dropZone(parts, mostBytes) {
  const options = [["", "Tell from each file"], ...parts.map((part) => [part, words(part)])];
  const part = select({ id: "part" }, options);
  const progress = h(
    "p.quiet",
    { role: "status" },
    `CSV, Excel, OFX, MT940, camt, BAI2, PDF, e-invoices, memos or a zipped Slack export, up to ${size(mostBytes)} each.`,
  );
  const send = async (chosen) => {
    const refused = [];
    for (const file of chosen) {
      fill(progress, `Reading ${file.name}…`);
      if (file.size > mostBytes) refused.push(`${file.name} is larger than ${size(mostBytes)}.`);
      else await add(file, part.value).catch((error) => refused.push(error.message));
    }
    done(`Added ${count(chosen.length - refused.length, "file")}.`);
    if (refused.length) toast(refused.join("\n"), { tone: "bad" });
  };
  const picker = input("files", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => attempt(() => send([...picker.files])),
  });
  const hover = (isOver) => (event) => {
    event.preventDefault();
    zone.classList.toggle("over", isOver);
    if (event.type === "drop") attempt(() => send([...event.dataTransfer.files]));
  };
  const zone = h(
    "div.drop",
    { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
    h("strong", "Drop exports here"),
    progress,
    h(
      "div.actions",
      button("Choose files", () => picker.click()),
      h("label.inline", "Add as", part),
      picker,
    ),
  );
  return zone;
}

/** Banks give every download one name, and replacing a file takes its rows out of the books, so that is asked. */
async function add(file, part) {
  const send = (more) => put("files", file, { name: file.name, part, ...more });
  const taken = await send().then(
    () => null,
    (error) => (error.status === 409 ? error : Promise.reject(error)),
  );
  if (!taken) return;
  const choice = (value, label) => checkbox(label, { type: "radio", name: "choice", value, checked: value === "both" });
  const body = [
    h("p", `${taken.message}.`),
    choice("both", "Keep both: this is a later export. Rows that are in both count once."),
    choice("replace", "Replace it: the earlier file's rows leave the books."),
  ];
  const name = file.name.replace(/(\.[^.]*)?$/, `-${Date.now()}$1`);
  await new Promise((resolve, reject) => {
    const submit = ({ choice }) => send(choice === "both" ? { name } : { replace: "true" }).then(resolve);
    const cancelled = () => reject(new Error(`${file.name} was not added.`));
    dialog({ title: "A file of this name is there", body, confirm: "Add", submit }).addEventListener(
      "close",
      cancelled,
    );
  });
}

function askToRemove({ path }) {
  const body = h("p", `${path} will be deleted, and its rows leave the books. Earlier runs keep their copy.`);
  const submit = () => remove("files", { path }).then(() => done(`Removed ${path}.`));
  dialog({ title: "Remove this file?", body, confirm: "Remove", submit });
}

function details(file, fields, mayChange) {
  const lines = (list) => list?.length > 0 && list.map((line) => h("div", line));
  const { format, columns, choices, skipped, proof, statements } = file.reading ?? {};
  const body = [
    file.problems.length > 0 && banner(isUsable(file) ? "warn" : "bad", file.problems.slice(0, 5).map(problem)),
    facts([
      ["Format", format],
      [
        "Columns",
        columns
          ?.map((it) => `${words(it.field)}: ${it.heading ? `“${it.heading}”` : `column ${it.column}`}`)
          .join(" · "),
      ],
      ["Read with", lines(choices)],
      [
        "Statements",
        lines(
          statements?.map(
            (it) => `Opens at ${money(it.opening)}, moves by ${money(it.net)}, closes at ${money(it.closing)}`,
          ),
        ),
      ],
      ["Skipped", lines(skipped?.map((it) => `${count(it.rows, "row")}: ${it.reason}`))],
      [
        "Proof",
        lines(
          proof?.map((it) => `${words(it.figure)}: ${number(it.agree)} of ${number(it.checked)} agree with the lines`),
        ),
      ],
    ]),
    mayChange &&
      h("details", { open: !isUsable(file) }, h("summary", "Say how to read it"), layout(file.layout, fields)),
  ];
  const submit = async (_, form) => {
    const data = new FormData(form);
    const named = data.getAll("field").map((name, place) => [name, data.getAll("heading")[place]]);
    const chosen = ["dates", "decimal", "money_out", "sheet"].map((name) => [name, data.get(name) || undefined]);
    const columns = Object.fromEntries(named.filter(([name]) => name));
    await put("files/layout", { path: file.path, ...Object.fromEntries(chosen), columns });
    done(`Read ${file.path} again.`);
  };
  dialog({ title: file.path, body, wide: true, confirm: "Save and read again", submit: mayChange && submit });
}

function layout(stated, fields) {
  const choice = (label, name, options) =>
    field(label, select({ name }, [["", "Work it out"], ...options], stated[name]));
  const column = ([name, title]) =>
    h(
      "div.inline",
      select({ name: "field", "aria-label": "Field" }, [["", "Field…"], ...fields.map((it) => [it, words(it)])], name),
      input("heading", {
        value: title,
        placeholder: "Its heading, or its number from 1",
        "aria-label": "Heading or number",
      }),
    );
  const columns = h("div.stack", [...Object.entries(stated.columns ?? {}), []].map(column));
  return h(
    "div.stack.padded",
    h(
      "div.columns",
      choice("Dates", "dates", [
        ["dmy", "Day, month, year"],
        ["mdy", "Month, day, year"],
        ["ymd", "Year, month, day"],
      ]),
      choice("Decimals", "decimal", [
        ["point", "1,234.56"],
        ["comma", "1.234,56"],
      ]),
      choice("Money out is", "money_out", [
        ["negative", "Negative"],
        ["positive", "Positive"],
      ]),
      field("Worksheet", input("sheet", { value: stated.sheet })),
    ),
    h("h3", "Columns"),
    columns,
    h(
      "div",
      button("Name another column", () => columns.append(column([]))),
    ),
  );
}

async function settings({ may }) {
  const { text, seen } = await get("settings");
  const editor = h("textarea.code", { name: "text", rows: 20, spellcheck: "false", readonly: !may.administer }, text);
  const submit = (values) => put("settings", { ...values, seen }).then(() => done("The settings are saved."));
  dialog({
    title: "Settings",
    body: field("tieout.toml", editor),
    wide: true,
    confirm: "Save",
    submit: may.administer && submit,
  });
}
