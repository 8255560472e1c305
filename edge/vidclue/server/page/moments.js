// A list of citations or search hits, each of which plays its moment.

import * as api from "./api.js";
import { h, icon, markCurrent, notify, toolButton, walkWithArrows } from "./dom.js";
import * as library from "./library.js";
import * as player from "./player.js";
import { clock, dotted, recorded } from "./wording.js";

const SOURCES = { speech: "Said", screen: "On screen", visual: "Seen" };

/** `phrases` are highlighted in the quotes. */
export function list(moments, phrases) {
  const rows = h("ol.moments");
  rows.append(...moments.map((moment, index) => item(moment, index + 1, phrases, rows)));
  walkWithArrows(rows);
  return rows;
}

/** A button that downloads something, and shows that it is busy until then. */
export function downloading(name, path, options) {
  return async ({ currentTarget: button }) => {
    button.disabled = true;
    await api.download(name, path, options).catch(notify);
    button.disabled = false;
  };
}

function item(moment, rank, phrases, rows) {
  const video = library.find(moment.video_id);
  const picture = library.thumbnail(video, (moment.start + moment.end) / 2);
  picture.append(h("span.rank", {}, String(rank)));
  const range = h("span.time", {}, `${clock(moment.start)}–${clock(moment.end)}`);
  const about = h(
    "span.about",
    {},
    h("span.when.quiet", {}, range, icon(moment.source), SOURCES[moment.source]),
    moment.text && h("span.quote", { dir: "auto" }, ...highlighted(moment.text, phrases)),
    h("span.quiet.one-line", {}, dotted(moment.missing && "File gone", video.name, recorded(video, moment.start))),
  );
  const row = h("button.row", {}, picture, about);
  row.onclick = () => {
    markCurrent(rows, row);
    player.play(library.find(video.id), moment.start);
  };
  const name = `${video.name.replace(/\.[^.]*$/, "")} ${clock(moment.start).replaceAll(":", ".")}.mp4`;
  const save = downloading(name, `videos/${video.id}/clip?start=${moment.start}&end=${moment.end}`);
  return h("li.card", {}, row, !moment.missing && toolButton("save", "Save as a clip", save));
}

function highlighted(text, phrases) {
  if (!phrases.length) return [text];
  const literals = phrases.map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pieces = text.split(new RegExp(`(?<![A-Za-z0-9])(${literals.join("|")})`, "i"));
  return pieces.map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece));
}
