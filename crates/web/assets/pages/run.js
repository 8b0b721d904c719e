// A close as it runs, or the replay of an earlier one. Both come through the same stream.

import { address, get, post } from "../api.js";
import { fill, form, h, input } from "../dom.js";
import { count, duration, moment, month, number, words } from "../format.js";
import { banner, card, empty, heading, pill, problem, table, unseen } from "../parts.js";
import { changed, go, link, params } from "../route.js";

export const lastMonth = () => new Date(new Date().setDate(0)).toLocaleDateString("sv").slice(0, 7);

export function monthBox(value) {
  return input("period", {
    type: "month",
    value,
    required: true,
    pattern: "\\d{4}-\\d{2}",
    placeholder: "2026-03",
    "aria-label": "Month",
  });
}

const after = (period) => new Date(Date.UTC(period.slice(0, 4), period.slice(5))).toISOString().slice(0, 7);

/** It offers the month in hand or, once that is locked, the next. `first` is for a company with no close yet. */
export function runForm({ period: current, state }, first) {
  const period = state === "open" ? current : current ? after(current) : first || lastMonth();
  const start = (values) => post("runs", values).then(() => go(link("run", { run: "latest" })));
  return form(start, h("div.inline", monthBox(period), h("button.primary", "Run the close")));
}

export default async function run({ company, leaving }) {
  const { runs, is_live, has_latest } = await get("runs");
  const asked = params().run === "latest" && !has_latest ? null : params().run;
  const shown = asked ?? (is_live ? "latest" : runs[0]?.number);
  const earlier = h("div", history(runs, shown));
  const ended = async () => fill(earlier, history((await get("runs")).runs, shown));
  return [
    heading("Run", "It is safe to run a month again and again", company.may.prepare && runForm(company)),
    shown
      ? follow(shown, leaving, ended)
      : empty(
          "Nothing has been run yet",
          h("a", { href: link("files") }, "Add the company's files"),
          ", then run the close.",
        ),
    earlier,
  ];
}

function history(runs, shown) {
  const columns = [
    ["Time", (it) => moment(it.at), "tight"],
    ["Month", (it) => month(it.period)],
    ["Matches", (it) => number(it.matches), "num"],
    ["To review", (it) => number(it.to_review), "num"],
    ["Version", (it) => it.version, "num"],
    [unseen("Actions"), (it) => h("a", { href: changed({ run: it.number }) }, "Replay"), "num"],
  ];
  const row = (it) => ({ class: String(it.number) === String(shown) && "chosen" });
  return runs.length > 0 && card("Recorded runs", null, table("Recorded runs", columns, runs, row));
}

function follow(run, leaving, ended) {
  const element = h("div.stack", { "aria-live": "polite" });
  const source = new EventSource(address("runs/stream", { run: run === "latest" ? null : run }));
  let [events, drawing] = [[], 0];
  leaving.addEventListener("abort", () => source.close());
  source.onerror = () =>
    source.readyState === EventSource.CLOSED && fill(element, banner("bad", "This run cannot be followed."));
  source.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    if (event.type === "started") events = [];
    events.push(event);
    clearTimeout(drawing);
    drawing = setTimeout(() => fill(element, story(events)));
    if (event.type !== "finished" && event.type !== "failed") return;
    source.close();
    ended();
  };
  return element;
}

function story([started, ...events]) {
  const end = events.find((it) => it.type === "finished" || it.type === "failed");
  const stages = [];
  for (const event of events) {
    if (event.type === "stage") stages.push({ ...event, counts: [] });
    if (event.type === "count") stages.at(-1)?.counts.push(event);
  }
  const next = (stage) => stages[stages.indexOf(stage) + 1] ?? end;
  const mark = (stage) => {
    if (!next(stage)) return h("span.mark.plain.running", unseen("Running"));
    return next(stage).type === "failed"
      ? h("span.mark.bad", "!", unseen("Failed"))
      : h("span.mark.good", "✓", unseen("Done"));
  };
  const columns = [
    [unseen("State"), mark, "tight"],
    ["Stage", (it) => h("strong", it.name), "tight"],
    [
      "Counts",
      (it) =>
        h(
          "div.counts",
          it.counts.map(({ label, value }) => h("span", h("span.quiet", label), ` ${number(value)}`)),
        ),
    ],
    ["Time", (it) => next(it)?.ms >= 0 && duration(next(it).ms - it.ms), "num"],
  ];
  const state = started.replay
    ? pill("Replay", "info")
    : end
      ? pill(words(end.type), end.type === "failed" ? "bad" : "good")
      : pill("Live", "accent");
  const about = h("span.quiet", [started.by, moment(started.at)].filter(Boolean).join(" · "));
  const onward = (page, label, kind) => h(`a.button.${kind}`, { href: link(page, { period: started.period }) }, label);
  const calls = events.filter((it) => it.type === "model");
  return [
    card([`Close of ${month(started.period)} `, state], about, stages.length > 0 && table("Stages", columns, stages)),
    events.filter((it) => it.type === "warning").map((it) => banner("warn", it.text)),
    end?.type === "failed" &&
      banner(
        "bad",
        end.problems?.slice(0, 20).map(problem) ?? end.error,
        h("p", h("a", { href: link("files") }, "Go to the files")),
      ),
    end?.type === "finished" &&
      !started.replay &&
      h("div.actions", onward("inbox", "Open the inbox", "primary"), onward("overview", "See the overview", "plain")),
    calls.length > 0
      ? modelCalls(calls, started)
      : end?.type === "finished" && h("p.quiet", "No model was called in this run."),
  ];
}

function modelCalls(calls, { period }) {
  const columns = [
    ["Step", (it) => [words(it.step), it.failure && h("small", it.failure)]],
    ["Item", ({ item }) => item && h("a.code", { href: link("inbox", { item, period, status: "all" }) }, item)],
    ["Model", (it) => it.model],
    ["Tier", (it) => words(it.tier)],
    ["Latency", (it) => duration(it.latency_ms), "num"],
    ["Tokens in", (it) => number(it.input_tokens), "num"],
    ["Tokens out", (it) => number(it.output_tokens), "num"],
  ];
  const tokens = calls.reduce((total, it) => total + it.input_tokens + it.output_tokens, 0);
  const total = h("span.quiet", `${count(calls.length, "request")}, ${count(tokens, "token")}`);
  return card("Models", total, table("Model calls", columns, calls.slice(-200)));
}
