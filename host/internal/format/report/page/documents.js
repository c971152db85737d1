
/**
 * @typedef {object} Mark
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {number} [score]
 * @property {"right" | "wrong" | "missed"} [verdict]
 * @property {string} [instead]
 * @property {{name: string, value: string}[]} [details]
 */

/**
 * @typedef {object} Entry A document, as documents.go writes it.
 * @property {string} id
 * @property {string} [note]
 * @property {string} text
 * @property {Mark[]} [marks]
 * @property {string} [figure] HTML that was escaped when the page was written.
 * @property {boolean} [excerpt] The text holds only the passages around the marks.
 */

/** @typedef {(node: HTMLElement, marks: Mark[]) => void} Choose Shows the details of the marks over one piece of text. */

// Only a few documents are drawn at a time. A long one, or any while a filter is set, is drawn only around its marks.
const documentsAtOnce = 10;
const marksAtOnce = 300;
const longText = 4000;
const context = 120;
const longWord = 30;

/**
 * Returns the stretches of a text that lie around its marks, or else its beginning.
 * @param {string[]} characters
 * @param {Mark[]} marks sorted by start
 * @returns {[number, number][]}
 */
function passages(characters, marks) {
  const length = characters.length;
  /** @type {[number, number][]} */
  const stretches = [];
  for (const mark of marks) {
    let start = Math.max(0, mark.start - context);
    let end = Math.min(length, mark.end + context);
    // A passage grows to the ends of the words at its edges.
    while (start > Math.max(0, mark.start - context - longWord) && characters[start - 1].trim()) start--;
    while (end < Math.min(length, mark.end + context + longWord) && characters[end].trim()) end++;
    const last = stretches.at(-1);
    if (last && start <= last[1] + context) last[1] = Math.max(last[1], end);
    else stretches.push([start, end]);
  }
  return stretches.length ? stretches : [[0, Math.min(length, 4 * context)]];
}

/**
 * Appends a stretch of text, cut wherever one of the marks begins or ends.
 * @param {HTMLElement} into
 * @param {string[]} characters
 * @param {[number, number]} stretch
 * @param {Mark[]} marks sorted by start
 * @param {Choose} choose
 */
function highlight(into, characters, [from, to], marks, choose) {
  const inside = marks.filter((mark) => mark.start >= from && mark.end <= to);
  const cuts = [...new Set([from, to, ...inside.flatMap((mark) => [mark.start, mark.end])])].sort((a, b) => a - b);
  /** @type {Mark[]} */
  let open = [];
  let next = 0;
  cuts.slice(1).forEach((end, i) => {
    for (; inside[next]?.start <= cuts[i]; next++) open.push(inside[next]);
    open = open.filter((mark) => mark.end > cuts[i]);
    const over = [...open];
    const text = characters.slice(cuts[i], end).join("");
    if (!over.length) {
      into.append(text);
      return;
    }
    const top = over.findLast((mark) => mark.verdict !== "missed") ?? over[0];
    const node = element("mark", { className: top.verdict ?? "", tabIndex: -1 }, text);
    for (const type of ["click", "focus"]) node.addEventListener(type, () => choose(node, over));
    into.append(node);
    for (const mark of over) {
      if (mark.end === end) into.append(element("span", { className: `tag ${mark.verdict ?? ""}`, dir: "auto" }, mark.label));
    }
  });
}

/**
 * @param {Entry} entry
 * @param {Mark[]} marks
 * @param {Choose} choose
 * @param {"passages" | "short" | "whole"} extent With "short", a short text is drawn whole.
 * @returns {HTMLElement}
 */
function drawDocument(entry, marks, choose, extent) {
  const node = element("div", { className: "document" });
  const note = [entry.note, entry.excerpt && "passages only"].filter(Boolean).join(" · ");
  node.append(element("h4", {}, element("bdi", {}, entry.id), element("small", { dir: "auto" }, note)));
  if (entry.figure) node.insertAdjacentHTML("beforeend", entry.figure);
  const characters = Array.from(entry.text);
  const drawn = extent === "whole" ? marks : marks.slice(0, marksAtOnce);
  const all = extent === "whole" || (extent === "short" && characters.length <= longText);
  /** @type {[number, number][]} */
  const stretches = all ? [[0, characters.length]] : passages(characters, drawn);
  const text = element("div", { className: "text", dir: "auto" });
  for (const stretch of stretches) {
    if (stretch[0] > 0) text.append(text.firstChild ? "\n… " : "… ");
    highlight(text, characters, stretch, drawn, choose);
    if (stretch[1] < characters.length) text.append(" …");
  }
  node.append(text);
  if (drawn.length < marks.length || stretches[0][1] - stretches[0][0] < characters.length) {
    const button = element("button", {}, entry.excerpt ? "Show all its passages" : "Show the whole document");
    button.addEventListener("click", () => {
      const whole = drawDocument(entry, marks, choose, "whole");
      node.replaceWith(whole);
      whole.querySelector("mark")?.focus({ preventScroll: true });
    });
    node.append(button);
  }
  return node;
}

/**
 * @param {Mark} mark
 * @returns {HTMLElement[]}
 */
function explain(mark) {
  const details = [...(mark.score ? [{ name: "Score", value: mark.score.toFixed(3) }] : []), ...(mark.details ?? [])];
  return [
    element("h4", { className: mark.verdict ?? "" }, element("bdi", {}, mark.label), mark.verdict ? ` · ${mark.verdict}` : ""),
    element("dl", {}, ...details.flatMap((d) => [element("dt", {}, d.name), element("dd", { dir: "auto" }, d.value)])),
  ];
}

/** @param {Mark} mark */
const isError = (mark) => mark.verdict === "wrong" || mark.verdict === "missed";

/** @param {HTMLElement} viewer */
async function startViewer(viewer) {
  /** @type {Entry[]} */
  const entries = await unpack(viewer);
  const list = one(viewer, ".list", HTMLElement);
  const aside = one(viewer, "aside", HTMLElement);
  const [label, verdict, instead] = each(viewer, "select", HTMLSelectElement);
  const [score, search] = each(viewer, "input", HTMLInputElement);
  const all = entries.flatMap((entry) => entry.marks?.sort((a, b) => a.start - b.start || b.end - a.end) ?? []);
  offer(label, all.map((mark) => mark.label));
  offer(verdict, all.flatMap((mark) => (isError(mark) ? ["errors", mark.verdict] : [mark.verdict])));
  offer(instead, all.map((mark) => mark.instead));
  const lowest = all.reduce((least, mark) => Math.min(least, mark.score ?? 0), 0);
  const highest = all.reduce((most, mark) => Math.max(most, mark.score ?? 0), 0);
  score.closest("label")?.toggleAttribute("hidden", lowest === highest);

  /** @type {Choose} */
  const choose = (node, marks) => {
    // Only the chosen highlight is a stop for the Tab key, so that Tab leaves the list at once.
    for (const old of each(list, ".chosen", HTMLElement)) {
      old.classList.remove("chosen");
      old.tabIndex = -1;
    }
    node.classList.add("chosen");
    node.tabIndex = 0;
    aside.replaceChildren(...marks.flatMap(explain), element("p", { className: "hint" }, "Click on a highlight, or step through them with the arrow keys."));
  };

  /** @type {{entry: Entry, marks: Mark[]}[]} */
  let waiting = [];
  let filtering = false;
  const more = element("button", { className: "more" });
  const drawMore = () => {
    for (let n = 0, drawn = 0; n < documentsAtOnce && drawn < marksAtOnce; n++) {
      const next = waiting.shift();
      if (!next) break;
      more.before(drawDocument(next.entry, next.marks, choose, filtering ? "passages" : "short"));
      drawn += next.marks.length;
    }
    more.textContent = `More documents (${waiting.length})`;
    more.hidden = !waiting.length;
  };
  more.addEventListener("click", drawMore);
  browseByKeys(list, "mark", drawMore);

  startFilters(viewer, () => {
    const least = lowest + ((highest - lowest) * score.valueAsNumber) / 100;
    const words = search.value.trim().toLowerCase();
    /** @param {Mark} mark */
    const passes = (mark) =>
      (!label.value || mark.label === label.value) &&
      (!verdict.value || mark.verdict === verdict.value || (verdict.value === "errors" && isError(mark))) &&
      (!instead.value || mark.instead === instead.value) &&
      (mark.score ?? 0) >= least;
    filtering = Boolean(label.value || verdict.value || instead.value || score.valueAsNumber);
    waiting = entries
      .filter((entry) => !words || `${entry.id}\n${entry.text}`.toLowerCase().includes(words))
      .map((entry) => ({ entry, marks: entry.marks?.filter(passes) ?? [] }))
      .filter(({ marks }) => marks.length || !filtering);
    const found = waiting.reduce((n, { marks }) => n + marks.length, 0);
    one(viewer, "output", HTMLOutputElement).value = least.toFixed(2);
    one(viewer, ".count", HTMLElement).textContent = `${counted(found, "highlight")} in ${counted(waiting.length, "document")}`;
    list.replaceChildren(waiting.length ? "" : element("p", {}, "Nothing passes these filters."), more);
    drawMore();
    list.scrollTo(0, 0);
    aside.replaceChildren();
    list.querySelector("mark")?.click();
  });
}

startBlocks(".documents", startViewer);
