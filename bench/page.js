// Timers that page.go puts into the review page. A time ends after the frame that shows the result.

/** @type {Record<string, number[]>} */
const times = {};
/** @param {string} name @param {number} time */
const record = (name, time) => name && (times[name] ??= []).push(time);
/** @param {string} selector */
const text = (selector) => document.querySelector(selector)?.textContent;
const frame = () => new Promise(requestAnimationFrame);

/** Resolves to the time at which the first frame that meets a condition is drawn. @param {() => unknown} condition */
async function drawn(condition) {
  const deadline = performance.now() + 20_000;
  do {
    await frame();
    if (performance.now() > deadline) throw new Error(`never drawn: ${condition}`);
  } while (!condition());
  await new Promise((done) => setTimeout(done));
  return performance.now();
}

let lastKey = Promise.resolve({ time: 0, learning: false });
addEventListener("keydown", (event) => {
  const title = text(".paper h1");
  const learning = document.querySelector("#learning.busy") !== null;
  const isDone = () => text("#saving") === "Saved" && (!["Enter", "n"].includes(event.key) || text(".paper h1") !== title);
  lastKey = drawn(isDone).then((end) => ({ time: end - event.timeStamp, learning }));
}, { capture: true });

/** @param {string} name */
async function timeKey(name) {
  const { time, learning } = await lastKey;
  record(name, time);
  if (name && learning) record(`${name}, while learning`, time);
}

/** @param {string} name @param {string} fragment */
async function timeOpening(name, fragment) {
  await drawn(() => document.querySelector(".documents, .paper"));
  const [start, title] = [performance.now(), text(".paper h1")];
  location.hash = fragment;
  record(name, (await drawn(() => ![title, undefined].includes(text(".paper h1")))) - start);
}

/** Scrolls at 6,000 pixels a second, in ten places from the start to the end. @param {string} name */
async function timeScrolling(name) {
  const scroller = document.querySelector(".scroller");
  for (let place = 0; place < 10; place++) {
    scroller.scrollTop = (scroller.scrollHeight * place) / 10;
    for (let i = 0, last = await frame(); i < 20; i++) {
      scroller.scrollTop += 100;
      const now = await frame();
      record(name, now - last);
      last = now;
    }
  }
}

Object.assign(window, { times, timeKey, timeOpening, timeScrolling });
