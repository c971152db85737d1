
/**
 * @typedef {object} Curve The counts for one label, as curves.go writes them.
 * @property {string} name
 * @property {number} gold
 * @property {number} predicted At the threshold in use.
 * @property {number} right Likewise.
 * @property {{threshold: number, predicted: number, right: number}[]} [steps]
 */

/**
 * @typedef {object} Frame The plotted area, and the thresholds along it.
 * @property {number} left
 * @property {number} right
 * @property {number} top
 * @property {number} bottom
 * @property {number} most
 * @property {number[]} thresholds
 */

/**
 * Returns precision, recall and F1. One that divides by 0 is NaN.
 * @param {{gold: number, predicted: number, right: number}} counts
 * @returns {number[]}
 */
function measuresOf({ gold, predicted, right }) {
  return [right / predicted, right / gold, (2 * right) / (predicted + gold)];
}

/**
 * Returns the measures at the threshold in a given position.
 * @param {Curve} curve
 * @param {number} position
 * @returns {number[]}
 */
function measuresAt({ gold, steps = [] }, position) {
  const reached = steps.filter((step) => step.threshold >= position);
  const predicted = reached.reduce((n, step) => n + step.predicted, 0);
  return measuresOf({ gold, predicted, right: reached.reduce((n, step) => n + step.right, 0) });
}

/** @param {number[]} measures */
function describe(measures) {
  const [precision, recall, f1] = measures.map((x) => (isNaN(x) ? "undefined" : x.toFixed(3)));
  return `precision ${precision}, recall ${recall}, F1 ${f1}`;
}

/** @param {HTMLElement} figure */
async function startCurves(figure) {
  /** @type {Curve[]} */
  const curves = await unpack(figure);
  /** @type {Frame} */
  const { left, right, top, bottom, most, thresholds } = JSON.parse(one(figure, ".frame", HTMLScriptElement).text);
  const select = one(figure, "select", HTMLSelectElement);
  for (const curve of curves) select.append(new Option(`${curve.name} (${curve.gold})`));

  const draw = () => {
    const curve = curves[select.selectedIndex];
    const measures = thresholds.map((_, i) => measuresAt(curve, i));
    each(figure, ".line", SVGPathElement).forEach((line, m) => {
      const corners = thresholds.flatMap((threshold, i) =>
        isNaN(measures[i][m]) ? [] : `${left + ((right - left) * threshold) / most} ${bottom + (top - bottom) * measures[i][m]}`,
      );
      line.setAttribute("d", corners.length ? `M${corners.join("L")}` : "");
    });
    const best = measures.reduce((at, [, , f1], i) => (f1 > measures[at][2] ? i : at), 0);
    one(figure, "output", HTMLOutputElement).value = [
      `In use: ${describe(measuresOf(curve))}.`,
      `Best on the gold, at ${thresholds[best].toFixed(2)}: ${describe(measures[best])}.`,
    ].join("\n");
  };
  select.addEventListener("input", draw);
  draw();
}

startBlocks(".curves", startCurves);
