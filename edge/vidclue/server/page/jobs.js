// Follows the server's indexing jobs, and refreshes the library as they move on.

import * as api from "./api.js";
import { $, notify } from "./dom.js";
import * as library from "./library.js";
import { Task } from "./task.js";

const BUSY_MS = 700;
const IDLE_MS = 5000;
const tasks = new Map();
let timer;
let seen;
let unreachable = false;

/** Look now, and keep looking. */
export async function follow() {
  let jobs = [];
  try {
    jobs = await api.get("jobs");
    show(jobs.filter((job) => job.state !== "cancelled" && (job.state !== "done" || job.notes.length)));
    const stage = jobs.map((job) => [job.id, job.state, job.file, job.progress > 0]).join();
    if (stage !== seen || unreachable) await library.refresh();
    if (unreachable) notify();
    [seen, unreachable] = [stage, false];
  } catch (error) {
    unreachable = true;
    notify(error);
  }
  clearTimeout(timer);
  const busy = jobs.some((job) => job.state === "queued" || job.state === "running");
  if (api.hasToken()) timer = setTimeout(follow, busy ? BUSY_MS : IDLE_MS);
}

function show(jobs) {
  for (const [id, task] of tasks) {
    if (jobs.some((job) => job.id === id)) continue;
    task.card.remove();
    tasks.delete(id);
  }
  for (const job of jobs) {
    const close = () => api.remove(`jobs/${job.id}`).then(follow, notify);
    if (!tasks.has(job.id)) tasks.set(job.id, new Task($("jobs"), job.name, close));
    const task = tasks.get(job.id);
    if (job.state === "queued") task.show("Waiting");
    else if (job.state === "running") task.show(job.file && job.file !== job.name ? job.file : "Indexing", job.progress);
    else if (job.state === "failed") task.fail(job.errors.join("\n"));
    else task.show(job.notes.join(" "));
  }
}
