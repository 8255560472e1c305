// Adds the files that are dropped on the page or picked, one at a time.

import * as api from "./api.js";
import { $ } from "./dom.js";
import * as jobs from "./jobs.js";
import { Task } from "./task.js";

let line = Promise.resolve();

function add(file) {
  const stop = new AbortController();
  const task = new Task($("uploads"), file.name, () => {
    stop.abort();
    task.card.remove();
  });
  task.show("Waiting");
  task.card.scrollIntoView({ block: "nearest" });
  line = line.then(async () => {
    try {
      await api.upload(file, stop.signal, (share) => task.show("Copying", share));
      await jobs.follow();
      task.card.remove();
    } catch (error) {
      task.fail(error.message);
    }
  });
}

for (const button of document.querySelectorAll("[data-adds]")) button.onclick = () => $("picker").click();

$("picker").onchange = () => {
  [...$("picker").files].forEach(add);
  $("picker").value = "";
};

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("drop").hidden = false;
});

addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) $("drop").hidden = true;
});

addEventListener("drop", (event) => {
  $("drop").hidden = true;
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  [...event.dataTransfer.files].forEach(add);
});
