// Runs a question or a search, and shows what comes back.

import * as api from "./api.js";
import { $, h, icon } from "./dom.js";
import * as library from "./library.js";
import * as moments from "./moments.js";
import * as player from "./player.js";
import { Reply } from "./reply.js";
import * as timeline from "./timeline.js";
import { count } from "./wording.js";

const WAYS = {
  speech: "What did she say about the deadline?",
  screen: "Which number is on the budget slide?",
  visual: "When does the white van arrive?",
};

let running = new AbortController();
let cited = [];

const show = (...parts) => $("results").replaceChildren(...parts);

export const citesForgottenVideo = () => cited.some((moment) => !library.find(moment.video_id));

export function clear() {
  running.abort();
  cited = [];
  timeline.show({});
  const ways = Object.entries(WAYS).map(([source, example]) => h("li", {}, icon(source), example));
  show(h("div.empty.card", {}, h("h2", {}, "Ask about what is said, written or seen"), h("ul.ways", {}, ...ways)));
}

export function ask(question, scope) {
  return run(async (signal) => {
    const reply = new Reply(question, clear);
    const visits = [];
    show(reply.card, reply.trail);
    for await (const { step, result, error } of api.events("ask/stream", { question, ...scope }, signal)) {
      if (error) throw new Error(error);
      if (result) return showAnswer(reply, result, signal);
      reply.step(step);
      if (step.kind !== "observe") continue;
      visits.push(step);
      timeline.show({ visits });
    }
    throw new Error("The answer broke off. Ask again.");
  });
}

export function search(query, scope) {
  return run(async (signal) => {
    show(h("div.empty", { role: "status" }, h("span.spinner"), h("p", {}, "Searching…")));
    const body = { query, ...scope };
    const { hits, notes } = await api.post("search", body, signal);
    await present(hits, [], signal);
    const noted = notes.map((note) => h("p.quiet", {}, note));
    if (!hits.length) {
      const advice = h("p", {}, "Try other words, or a wider range.");
      return show(h("div.empty.card", { role: "status" }, h("h2", {}, "Nothing matches"), advice, ...noted));
    }
    const save = (label, format) => {
      const onclick = moments.downloading(`hits.${format}`, `search/${format}`, { method: "POST", body });
      return h("button", { onclick }, icon("save"), label);
    };
    const title = h("h2", { role: "status" }, count(hits.length, "moment"));
    const heading = h("div.heading", {}, title, h("span.quiet"), save("CSV", "csv"), save("Markers", "otio"));
    show(heading, ...noted, moments.list(hits, query.match(/[\p{L}\p{N}]{4,}/gu) ?? []));
  });
}

async function run(work) {
  clear();
  const { signal } = (running = new AbortController());
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) show(h("p.error", { role: "alert" }, error.message));
  }
}

async function showAnswer(reply, result, signal) {
  const found = result.citations.length ? result.citations : result.closest;
  await present(found, result.belief, signal);
  reply.finish(result);
  if (!found.length) return;
  const title = h("h2", {}, result.citations.length ? "Evidence" : "Closest moments");
  const heading = h("div.heading", {}, title, h("span.quiet", {}, count(found.length, "moment")));
  const phrase = result.answer?.replace(/[.!。]$/, "");
  reply.card.after(heading, moments.list(found, phrase ? [phrase] : []));
}

/** Put the moments on the timeline, and cue the best unless something is playing. */
async function present(found, belief, signal) {
  if (found.some((moment) => !library.find(moment.video_id))) await library.refresh();
  signal.throwIfAborted();
  cited = found;
  timeline.show({ belief, visits: belief.filter((part) => part.visited), moments: found });
  if (found.length && $("player").paused) player.cue(library.find(found[0].video_id), found[0].start);
}
