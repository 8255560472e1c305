// Builds elements. Strings become text nodes, so nothing from a video or a file name is ever read as markup.

export const $ = (id) => document.getElementById(id);

/** `h("p.quiet", {title: "…"}, "text", child)`. Children that are false, null or empty are left out. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const image = document.createElementNS(namespace, "svg");
  image.classList.add("icon");
  image.ariaHidden = "true";
  image.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#icon-${name}`);
  return image;
}

export function toolButton(name, label, onclick) {
  return h("button.tool", { title: label, ariaLabel: label, onclick }, icon(name));
}

/** Make `chosen` the only current element in `list`. */
export function markCurrent(list, chosen) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  chosen?.setAttribute("aria-current", "true");
}

/** Let the up and down arrows move between the rows of `list`. */
export function walkWithArrows(list) {
  list.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move) return;
    event.preventDefault();
    const rows = [...list.querySelectorAll(".row")];
    rows[rows.indexOf(event.target) + move]?.focus();
  });
}

/** Show an error above everything else. With no argument, take it away. */
export function notify(error) {
  $("notice").textContent = error?.message ?? "";
  $("notice").hidden = !error;
}
