
// The address's fragment holds one block's filters, as in #view=ID&label=A. So a link
// can set them, and Back and a reload show what they were.

/**
 * Fills a menu with the distinct values, the commonest first. A menu without any is hidden.
 * @param {HTMLSelectElement} select
 * @param {(string | undefined)[]} values
 */
function offer(select, values) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  for (const [value, n] of [...counts].sort((a, b) => b[1] - a[1])) select.append(new Option(`${value} (${n})`, value));
  select.closest("label")?.toggleAttribute("hidden", !counts.size);
}

/**
 * Keeps a block's form, its content and the address in step.
 * @param {HTMLElement} block
 * @param {() => void} update draws what passes the form's filters.
 */
function startFilters(block, update) {
  const form = one(block, "form", HTMLFormElement);
  const inputs = each(form, "input", HTMLInputElement);
  const fields = [...each(form, "select", HTMLSelectElement), ...inputs];
  const view = block.dataset.view ?? "";
  /** @param {HTMLInputElement | HTMLSelectElement} field */
  const unset = (field) => (field instanceof HTMLInputElement ? field.defaultValue : "");

  /** @param {URLSearchParams} values */
  const fill = (values) => {
    for (const field of fields) {
      const value = values.get(field.name) ?? unset(field);
      if (field instanceof HTMLSelectElement && ![...field.options].some((option) => option.value === value)) {
        field.append(new Option(`${value} (0)`, value));
      }
      field.value = value;
    }
  };
  const remember = () => {
    const set = fields.filter((field) => field.value !== unset(field)).map((field) => [field.name, field.value]);
    history.replaceState(null, "", `#${new URLSearchParams([["view", view], ...set])}`);
  };
  const addressed = () => {
    const values = new URLSearchParams(location.hash.slice(1));
    return values.get("view") === view ? values : undefined;
  };
  const follow = () => {
    const values = addressed();
    if (values) fill(values);
    update();
    if (!values) return;
    block.closest("details")?.setAttribute("open", "");
    block.scrollIntoView();
    each(block, "mark, .open", HTMLElement)[0]?.focus({ preventScroll: true });
  };

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    update();
    remember();
  });
  one(form, ".clear", HTMLButtonElement).addEventListener("click", () => {
    fill(new URLSearchParams());
    form.dispatchEvent(new Event("input"));
  });
  addEventListener("hashchange", () => {
    if (addressed()) follow();
  });
  // A link to the present address changes no fragment, and must still lead here.
  addEventListener("click", (event) => {
    if (event.target instanceof Element && event.target.closest("a")?.hash === location.hash && addressed()) follow();
  });
  follow();
}

/**
 * Writes a number with its noun, such as "1 case" or "2 cases".
 * @param {number} n
 * @param {string} noun
 */
function counted(n, noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}
