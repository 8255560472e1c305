// The strip under the player: the belief curve, the moments that were looked at, those cited, and the playhead.

import { $, h } from "./dom.js";
import { clock } from "./wording.js";

const strip = $("timeline");
let video = null;
let found = { belief: [], visits: [], moments: [] };
let position = 0;

export function open(chosen) {
  video = chosen;
  strip.ariaValueMax = video.duration;
  draw();
}

/** What a question found, in any video. Each shows when its video is open. */
export function show({ belief = [], visits = [], moments = [] }) {
  found = { belief, visits, moments };
  if (video) draw();
}

export function follow(time) {
  position = time;
  $("playhead").style.left = along(time);
  strip.ariaValueNow = Math.floor(time);
  strip.ariaValueText = clock(time);
}

export function onSeek(seek) {
  const timeAt = (event) => ((event.clientX - strip.getBoundingClientRect().left) / strip.clientWidth) * video.duration;
  strip.onclick = (event) => seek(Number(event.target.dataset.start ?? timeAt(event)));
  strip.onpointermove = (event) => (strip.title = clock(Math.max(0, timeAt(event))));
  strip.onkeydown = (event) => {
    const move = { ArrowLeft: -5, ArrowRight: 5, PageDown: -60, PageUp: 60, Home: -Infinity, End: Infinity }[event.key];
    if (!move) return;
    event.preventDefault();
    seek(position + move);
  };
}

const isHere = (span) => span.video_id === video.id;
const middle = (span) => (span.start + span.end) / 2;
const along = (time) => `${Math.min(100, (100 * time) / video.duration)}%`;

function draw() {
  const belief = found.belief.filter(isHere).sort((a, b) => a.start - b.start);
  const visits = found.visits.filter(isHere);
  const line = curve(belief);
  $("belief-line").setAttribute("d", line);
  $("belief-area").setAttribute("d", line && `${line} V100 H${x(belief[0].start)} Z`);
  strip.classList.toggle("charted", belief.length + visits.length > 0);
  $("legend").hidden = !belief.length;
  // The best moment is drawn last, on top of any that it overlaps.
  const pins = found.moments.map((moment, index) => (isHere(moment) ? pin(moment, index + 1) : [])).reverse();
  $("marks").replaceChildren(...visits.map(dot), ...pins.flat());
}

const x = (time) => (1000 * time) / video.duration;
const y = (part) => 100 * (1 - part.value);

/** Eases from each segment's middle to the next, so it passes through every value and overshoots none. */
function curve(belief) {
  if (!belief.length) return "";
  const bends = belief.slice(1).map((part, index) => {
    const between = x((middle(belief[index]) + middle(part)) / 2);
    return `C${between},${y(belief[index])} ${between},${y(part)} ${x(middle(part))},${y(part)}`;
  });
  return `M${x(belief[0].start)},${y(belief[0])} H${x(middle(belief[0]))} ${bends.join(" ")} H${x(belief.at(-1).end)}`;
}

function dot(visit) {
  const mark = h("span.visit", { title: `Looked at ${clock(visit.start)}–${clock(visit.end)}` });
  mark.style.left = along(middle(visit));
  mark.style.setProperty("--height", visit.value ?? 0);
  mark.dataset.start = visit.start;
  return mark;
}

function pin(moment, rank) {
  const span = h("span.span");
  Object.assign(span.style, { left: along(moment.start), width: along(moment.end - moment.start) });
  const number = h("span.rank", { title: clock(moment.start) }, String(rank));
  number.style.left = along(middle(moment));
  number.dataset.start = moment.start;
  return [span, number];
}
