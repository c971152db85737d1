
/**
 * @typedef {object} Cell
 * @property {string} text
 * @property {string} [mark]
 * @property {string} [note]
 * @property {boolean} [strong]
 * @property {"good" | "bad"} [tone]
 */

/**
 * @typedef {object} Case A row, as cases.go writes it.
 * @property {Cell[]} cells
 * @property {string[]} [values] One for each menu.
 * @property {string} [details] HTML that was escaped when the page was written.
 */

const casesAtOnce = 25;

/**
 * @param {Cell} cell
 * @param {string} className
 * @returns {HTMLTableCellElement}
 */
function drawCell(cell, className) {
  const text = element("bdi", {}, cell.text);
  const entry = element("span", { className: `entry ${cell.note ? "" : (cell.tone ?? "")}` }, cell.strong ? element("b", {}, text) : text);
  if (cell.mark) entry.append(element("sup", {}, cell.mark));
  return element("td", { className }, entry, cell.note ? element("small", { className: cell.tone ?? "" }, cell.note) : "");
}

/**
 * Returns a case's row. If the case has details, a click or Enter opens them below it.
 * @param {Case} item
 * @param {string[]} kinds The class of each column.
 * @returns {HTMLTableRowElement}
 */
function drawCase({ cells, details }, kinds) {
  const row = element("tr", {}, ...cells.map((cell, j) => drawCell(cell, kinds[j])));
  if (!details) return row;
  const button = element("button", { className: "open", ariaExpanded: "false" }, ...row.cells[0].childNodes);
  row.cells[0].append(button);
  row.className = "opens";
  row.addEventListener("click", () => {
    const opening = button.ariaExpanded === "false";
    button.ariaExpanded = String(opening);
    if (!opening) {
      row.nextElementSibling?.remove();
      return;
    }
    const cell = element("td", { colSpan: cells.length, innerHTML: details });
    startTables(cell);
    row.after(element("tr", { className: "details" }, cell));
  });
  return row;
}

/** @param {HTMLElement} block */
async function startCases(block) {
  /** @type {Case[]} */
  const cases = await unpack(block);
  const table = one(block, "table", HTMLTableElement);
  const body = table.tBodies[0];
  const kinds = each(table, "th", HTMLElement).map((header) => header.className);
  const menus = each(block, "select", HTMLSelectElement);
  const search = one(block, "input", HTMLInputElement);
  const more = one(block, ".more", HTMLButtonElement);
  menus.forEach((menu, j) => offer(menu, cases.map((item) => item.values?.[j])));

  /** @type {Case[]} */
  let waiting = [];
  const drawMore = () => {
    body.append(...waiting.splice(0, casesAtOnce).map((item) => drawCase(item, kinds)));
    more.textContent = `More rows (${waiting.length})`;
    more.hidden = !waiting.length;
  };
  const update = () => {
    const words = search.value.trim().toLowerCase();
    waiting = cases.filter(
      (item) =>
        menus.every((menu, j) => !menu.value || item.values?.[j] === menu.value) &&
        item.cells.some((cell) => cell.text.toLowerCase().includes(words)),
    );
    one(block, ".count", HTMLElement).textContent = `${waiting.length} of ${counted(cases.length, "row")}`;
    body.replaceChildren();
    if (!waiting.length) body.append(element("tr", {}, element("td", { colSpan: kinds.length }, "Nothing passes these filters.")));
    drawMore();
  };
  more.addEventListener("click", drawMore);
  browseByKeys(body, ".open", drawMore);
  onSort(table, (column, order) => {
    cases.sort((a, b) => order(a.cells[column].text, b.cells[column].text));
    update();
  });
  startFilters(block, update);
}

startBlocks(".cases", startCases);
