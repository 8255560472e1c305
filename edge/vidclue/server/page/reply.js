// The card in which an answer appears as it is made, with the steps that lead to it.

import { h, toolButton } from "./dom.js";
import { clock, count, dotted } from "./wording.js";

const KINDS = { route: "Route", facet: "Looking for", observe: "Looked at", escalate: "Going deeper", answer: "Answering" };
const LONG_ANSWER = 90;

export class Reply {
  #answer = h("p.answer", { dir: "auto" });
  #doing = h("span.one-line", {}, "Getting ready…");
  #steps = h("ol.steps");
  #working;

  constructor(question, onStop) {
    this.#working = h("div.working", {}, h("span.spinner"), this.#doing, toolButton("close", "Stop", onStop));
    const asked = h("h2.question", { dir: "auto" }, question);
    this.card = h("article.card.reply", { ariaLive: "polite", ariaBusy: "true" }, asked, this.#answer, this.#working);
  }

  step({ kind, text, start, score }) {
    if (kind === "token") return this.#write(this.#answer.textContent + text);
    const time = start === null ? "" : clock(start);
    this.#doing.textContent = dotted(`${KINDS[kind]} ${time}`, text);
    const what = h("span.one-line", { dir: "auto", title: text }, time && h("span.time", {}, time), text);
    this.#steps.append(h("li", {}, h("b", {}, KINDS[kind]), what, h("span", {}, score?.toFixed(2))));
  }

  finish({ answer, notes, route, seconds }) {
    this.#write(answer ?? "The video does not say.");
    this.#answer.classList.toggle("declined", answer === null);
    const summary = dotted(`${seconds.toFixed(1)} s`, `${route} route`, count(this.#steps.children.length, "step"));
    const details = h("details.quiet", {}, h("summary", {}, summary), this.#steps);
    this.#working.replaceWith(...notes.map((note) => h("p.quiet", {}, note)), details);
    this.card.ariaBusy = "false";
  }

  #write(text) {
    this.#answer.textContent = text;
    this.#answer.classList.toggle("long", text.length > LONG_ANSWER);
  }
}
