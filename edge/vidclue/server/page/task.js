// A card for work in progress: an upload or an indexing job.

import { h, toolButton } from "./dom.js";

export class Task {
  #bar = h("progress", { max: 1 });
  #status = h("p.quiet");

  constructor(list, name, onClose) {
    const title = h("span.one-line", { dir: "auto", title: name }, name);
    const heading = h("div.heading", {}, title, toolButton("close", `Cancel or dismiss ${name}`, onClose));
    this.#bar.ariaLabel = name;
    this.card = list.appendChild(h("li.task", {}, heading, this.#bar, this.#status));
  }

  /** Without a share, there is no bar. */
  show(status, share) {
    this.#status.textContent = share === undefined ? status : `${status} · ${Math.floor(share * 100)}%`;
    this.#bar.hidden = share === undefined;
    this.#bar.value = share ?? 0;
  }

  fail(message) {
    this.show(message);
    this.card.classList.add("failed");
    this.#status.role = "alert";
  }
}
