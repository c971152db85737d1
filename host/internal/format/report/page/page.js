"use strict";

/**
 * Makes a node. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/**
 * Returns the first element under root that matches a selector. The templates make sure that there is one.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function one(root, selector, type) {
  const node = root.querySelector(selector);
  if (!(node instanceof type)) throw new Error(`the page lacks ${selector}`);
  return node;
}

/**
 * Returns all elements of a type under root that match a selector.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function each(root, selector, type) {
  return [...root.querySelectorAll(selector)].flatMap((node) => (node instanceof type ? [node] : []));
}

/**
 * Reads a block's data, which pack.go wrote.
 * @template T
 * @param {Element} block
 * @returns {Promise<T[]>}
 */
async function unpack(block) {
  /** @type {{plain: T[]} | {gzip: string}} */
  const data = JSON.parse(one(block, ":scope > script", HTMLScriptElement).text);
  if ("plain" in data) return data.plain;
  const binary = atob(data.gzip);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * Starts each block that matches a selector. A block is busy until it has been drawn.
 * @param {string} selector
 * @param {(block: HTMLElement) => Promise<void>} start
 */
function startBlocks(selector, start) {
  for (const block of each(document, selector, HTMLElement)) {
    block.ariaBusy = "true";
    start(block).then(() => block.removeAttribute("aria-busy"), reportError);
  }
}

/**
 * Lets the reader sort a table by its header. Figures first descend, and text first ascends.
 * @param {HTMLTableElement} table
 * @param {(column: number, order: (a: string, b: string) => number) => void} sort
 */
function onSort(table, sort) {
  const headers = each(table, ":scope > thead th", HTMLTableCellElement);
  const collator = new Intl.Collator(undefined, { numeric: true });
  for (const header of headers) {
    header.addEventListener("click", () => {
      const numeric = header.matches(".number, .figure");
      const ascending = header.ariaSort ? header.ariaSort === "descending" : !numeric;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = ascending ? "ascending" : "descending";
      const sign = ascending ? 1 : -1;
      sort(header.cellIndex, (a, b) => {
        if (!numeric) return sign * collator.compare(a, b);
        const [x, y] = [parseFloat(a), parseFloat(b)];
        // A cell without a figure comes last in both orders.
        return Number(isNaN(x)) - Number(isNaN(y)) || sign * (x - y) || 0;
      });
    });
  }
}

/**
 * Makes the tables under root sortable. Rows stay within their groups.
 * @param {ParentNode} root
 */
function startTables(root) {
  for (const table of each(root, "table.sortable", HTMLTableElement)) {
    onSort(table, (column, order) => {
      for (const body of table.tBodies) {
        const rows = each(body, "tr:not(.heading)", HTMLTableRowElement);
        const keyed = rows.map((row) => ({ row, key: one(row.cells[column], "bdi", HTMLElement).textContent }));
        body.append(...keyed.sort((a, b) => order(a.key, b.key)).map(({ row }) => row));
      }
    });
  }
}

/**
 * Lets the arrow keys, or j and k, move the focus among the elements that match a selector.
 * @param {HTMLElement} root
 * @param {string} selector
 * @param {() => void} drawMore is called at the last of them.
 */
function browseByKeys(root, selector, drawMore) {
  /** @type {Record<string, number>} */
  const steps = { ArrowDown: 1, ArrowRight: 1, j: 1, ArrowUp: -1, ArrowLeft: -1, k: -1 };
  root.addEventListener("keydown", (event) => {
    const step = steps[event.key];
    const stops = each(root, selector, HTMLElement);
    const at = stops.findIndex((stop) => stop === event.target);
    if (!step || at < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (at + step === stops.length) drawMore();
    each(root, selector, HTMLElement)[at + step]?.focus();
  });
}

/** Fills the menu, which a narrow window folds behind a button. */
function startMenu() {
  const button = one(document, "nav button", HTMLButtonElement);
  const links = one(document, "nav div", HTMLElement);
  each(document, "article > h2, article > section > h3", HTMLElement).forEach((heading, i) => {
    heading.id = `part-${i + 1}`;
    links.append(element("a", { href: `#${heading.id}`, className: heading.tagName === "H3" ? "minor" : "" }, heading.textContent));
  });
  button.addEventListener("click", () => {
    button.ariaExpanded = String(button.ariaExpanded === "false");
  });
  links.addEventListener("click", () => {
    button.ariaExpanded = "false";
  });
}

/**
 * Copies or downloads the file that a button belongs to.
 * @param {HTMLButtonElement} button
 * @param {HTMLElement} file
 */
async function offerFile(button, file) {
  /** @type {string} */
  const content = JSON.parse(one(file, "script", HTMLScriptElement).text);
  if (button.dataset.action === "download") {
    element("a", { href: URL.createObjectURL(new Blob([content])), download: file.dataset.name }).click();
    return;
  }
  try {
    await navigator.clipboard.writeText(content);
    button.textContent = "Copied";
  } catch {
    button.textContent = "The browser refused";
  }
  setTimeout(() => button.replaceChildren("Copy"), 2000);
}

startMenu();
startTables(document);
for (const file of each(document, ".file", HTMLElement)) {
  for (const button of each(file, "button", HTMLButtonElement)) button.addEventListener("click", () => offerFile(button, file));
}
