// An answer as it is made, and the steps that lead to it.

import { h, toolButton } from "./dom.js";
import { clock, dotted } from "./wording.js";

const KINDS = { route: "Route", facet: "Looking for", observe: "Looked at", escalate: "Going deeper", answer: "Answer" };
const LONG_ANSWER = 90;

export class Reply {
  #answer = h("p.answer", { dir: "auto" });
  #steps = h("ol.steps.quiet");
  #summary = h("summary", {}, h("h2", {}, "How it was found"));
  #working;

  constructor(question, onStop) {
    const status = h("span.one-line", {}, "Looking…");
    this.#working = h("div.working", {}, h("span.spinner"), status, toolButton("close", "Stop", onStop));
    const asked = h("h2.question", { dir: "auto" }, question);
    this.card = h("article.card.reply", { ariaLive: "polite", ariaBusy: "true" }, asked, this.#answer, this.#working);
    const open = matchMedia("(min-width: 64rem)").matches;
    this.trail = h("details.trail", { open }, this.#summary, this.#steps);
  }

  step({ kind, text, start, score }) {
    if (kind === "token") return this.#write(this.#answer.textContent + text);
    const time = start !== null && h("span.time", {}, clock(start));
    const what = h("span.one-line", { dir: "auto", title: text }, time, text);
    this.#steps.append(h("li", {}, h("b", {}, KINDS[kind] ?? kind), what, h("span", {}, score?.toFixed(2))));
  }

  finish({ answer, notes, route, seconds }) {
    this.#write(answer ?? "The video does not say.");
    this.#answer.classList.toggle("declined", answer === null);
    this.#summary.append(h("span.quiet", {}, dotted(`${route} route`, `${seconds.toFixed(1)} s`)));
    this.#working.replaceWith(...notes.map((note) => h("p.quiet", {}, note)));
    this.card.ariaBusy = "false";
  }

  #write(text) {
    this.#answer.textContent = text;
    this.#answer.classList.toggle("long", text.length > LONG_ANSWER);
  }
}
