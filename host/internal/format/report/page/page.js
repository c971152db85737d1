"use strict";

// element makes a node. Strings among its children stay text.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

document.querySelectorAll("article > h2, article > section > h3").forEach((heading, i) => {
  heading.id = `part-${i + 1}`;
  const className = heading.tagName === "H3" ? "minor" : "";
  document.querySelector("nav").append(element("a", { href: `#${heading.id}`, className }, heading.textContent));
});

for (const header of document.querySelectorAll(".sortable th")) {
  header.addEventListener("click", () => {
    const body = header.closest("table").tBodies[0];
    const numeric = header.classList.contains("number");
    const ascending = header.ariaSort ? header.ariaSort === "descending" : !numeric;
    for (const other of header.parentNode.children) other.ariaSort = null;
    header.ariaSort = ascending ? "ascending" : "descending";
    const value = (row) => row.cells[header.cellIndex].firstChild.textContent;
    const order = (a, b) => (numeric ? value(a) - value(b) : value(a).localeCompare(value(b), undefined, { numeric: true }));
    for (const row of [...body.rows].sort((a, b) => (ascending ? order(a, b) : order(b, a)))) body.append(row);
  });
}
