
// Only a few documents are drawn at a time, and a long one only around its marks.
const documentsAtOnce = 10;
const marksAtOnce = 300;
const longText = 4000;
const context = 160;

// passages returns the stretches of a text that are worth showing.
function passages(length, marks) {
  if (length <= longText) return [[0, length]];
  const stretches = [];
  for (const mark of marks) {
    const start = Math.max(0, mark.start - context);
    const end = Math.min(length, mark.end + context);
    const last = stretches.at(-1);
    if (last && start <= last[1] + context) last[1] = Math.max(last[1], end);
    else stretches.push([start, end]);
  }
  return stretches.length ? stretches : [[0, 4 * context]];
}

// highlight cuts a stretch wherever one of the marks, sorted by start, begins or ends.
function highlight(into, characters, [from, to], marks, choose) {
  const inside = marks.filter((mark) => mark.start >= from && mark.end <= to);
  const cuts = [...new Set([from, to, ...inside.flatMap((mark) => [mark.start, mark.end])])].sort((a, b) => a - b);
  let open = [];
  let next = 0;
  cuts.slice(1).forEach((end, i) => {
    while (inside[next]?.start <= cuts[i]) open.push(inside[next++]);
    const over = (open = open.filter((mark) => mark.end > cuts[i]));
    const text = characters.slice(cuts[i], end).join("");
    if (!over.length) return into.append(text);
    const top = over.findLast((mark) => mark.verdict !== "missed") ?? over[0];
    const node = element("mark", { className: top.verdict ?? "", tabIndex: 0 }, text);
    node.onclick = node.onfocus = () => choose(node, over);
    into.append(node);
    for (const mark of over.filter((mark) => mark.end === end)) {
      into.append(element("span", { className: `tag ${mark.verdict ?? ""}`, dir: "auto" }, mark.label));
    }
  });
}

function drawDocument(entry, marks, choose, whole = false) {
  const node = element("div", { className: "document" });
  node.append(element("h4", {}, element("bdi", {}, entry.id), element("small", { dir: "auto" }, entry.note ?? "")));
  if (entry.figure) node.insertAdjacentHTML("beforeend", entry.figure); // escaped when the page was written
  const characters = Array.from(entry.text);
  const drawn = whole ? marks : marks.slice(0, marksAtOnce);
  const stretches = whole ? [[0, characters.length]] : passages(characters.length, drawn);
  const text = element("div", { className: "text", dir: "auto" });
  for (const stretch of stretches) {
    if (stretch[0] > 0) text.append(text.firstChild ? "\n… " : "… ");
    highlight(text, characters, stretch, drawn, choose);
    if (stretch[1] < characters.length) text.append(" …");
  }
  node.append(text);
  if (drawn.length < marks.length || stretches[0][1] - stretches[0][0] < characters.length) {
    const onclick = () => node.replaceWith(drawDocument(entry, marks, choose, true));
    node.append(element("button", { onclick }, "Show the whole document"));
  }
  return node;
}

function explain(mark) {
  const details = [...(mark.score ? [{ name: "Score", value: mark.score.toFixed(3) }] : []), ...(mark.details ?? [])];
  return [
    element("h4", { className: mark.verdict ?? "" }, element("bdi", {}, mark.label), mark.verdict ? ` · ${mark.verdict}` : ""),
    element("dl", {}, ...details.flatMap((d) => [element("dt", {}, d.name), element("dd", { dir: "auto" }, d.value)])),
  ];
}

// offer fills a menu with the values of one field of the marks, the commonest first.
function offer(select, marks, field) {
  const counts = new Map();
  for (const mark of marks) if (mark[field]) counts.set(mark[field], (counts.get(mark[field]) ?? 0) + 1);
  for (const [value, n] of [...counts].sort((a, b) => b[1] - a[1])) select.append(new Option(`${value} (${n})`, value));
  select.parentNode.hidden = !counts.size;
}

function startViewer(viewer) {
  const entries = JSON.parse(viewer.querySelector("script").textContent);
  const [form, list, aside] = ["form", ".list", "aside"].map((selector) => viewer.querySelector(selector));
  const { label, verdict, score } = form.elements;
  const all = entries.flatMap((entry) => (entry.marks ??= []).sort((a, b) => a.start - b.start || b.end - a.end));
  offer(label, all, "label");
  offer(verdict, all, "verdict");
  const lowest = all.reduce((least, mark) => Math.min(least, mark.score ?? 0), 0);
  const highest = all.reduce((most, mark) => Math.max(most, mark.score ?? 0), 0);
  score.parentNode.hidden = lowest === highest;

  const choose = (node, marks) => {
    list.querySelector(".chosen")?.classList.remove("chosen");
    node.classList.add("chosen");
    aside.replaceChildren(...marks.flatMap(explain));
  };
  const drawMore = (rest) => {
    for (let n = 0, drawn = 0; rest.length && n < documentsAtOnce && drawn < marksAtOnce; n++) {
      const [entry, marks] = rest.shift();
      list.append(drawDocument(entry, marks, choose));
      drawn += marks.length;
    }
    if (!rest.length) return;
    const more = element("button", { className: "more" }, `More documents (${rest.length})`);
    more.onclick = () => (more.remove(), drawMore(rest));
    list.append(more);
  };
  const update = () => {
    const least = lowest + ((highest - lowest) * score.value) / 100;
    const passes = (mark) =>
      (!label.value || mark.label === label.value) && (!verdict.value || mark.verdict === verdict.value) && (mark.score ?? 0) >= least;
    const filtering = label.value || verdict.value || score.value > 0;
    const found = entries.map((entry) => [entry, entry.marks.filter(passes)]).filter(([, marks]) => marks.length || !filtering);
    form.querySelector("output").value = least.toFixed(2);
    form.querySelector(".count").textContent = `${all.filter(passes).length} highlights in ${found.length} documents`;
    list.replaceChildren(found.length ? "" : element("p", {}, "Nothing passes these filters."));
    drawMore(found);
    aside.replaceChildren();
    list.querySelector("mark")?.click();
    if (aside.firstChild) aside.append(element("p", { className: "hint" }, "Click on any highlight for its details."));
  };
  form.addEventListener("input", () => (update(), list.scrollTo(0, 0)));
  update();
}

document.querySelectorAll(".documents").forEach(startViewer);
