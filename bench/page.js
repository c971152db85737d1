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
  do await frame();
  while (!condition());
  await new Promise((done) => setTimeout(done));
  return performance.now();
}

let lastKey = Promise.resolve({ time: 0, learning: false });
addEventListener("keydown", (event) => {
  const title = text(".paper h1");
  const learning = document.querySelector("#learning.busy") !== null;
  const isDone = () => text("#saving") === "Saved" && (event.key !== "Enter" || text(".paper h1") !== title);
  lastKey = drawn(isDone).then((end) => ({ time: end - event.timeStamp, learning }));
}, { capture: true });

/** @param {string} name */
async function timeKey(name) {
  const { time, learning } = await lastKey;
  record(name, time);
  if (name && learning) record(`${name}, while learning`, time);
}

/** @param {string} name @param {number} doc */
async function timeOpening(name, doc) {
  await drawn(() => document.querySelector(".documents, .paper"));
  const start = performance.now();
  location.hash = `read?doc=${doc}`;
  record(name, (await drawn(() => text(".paper h1") === `d${doc - 1}`)) - start);
}

/** Scrolls at 6,000 pixels a second, in ten places from the start to the end. @param {string} name */
async function timeScrolling(name) {
  const scroller = document.querySelector(".scroller");
  for (let place = 0; place < 10; place++) {
    scroller.scrollTop = (scroller.scrollHeight * place) / 10;
    for (let i = 0, last = await frame(); i < 60; i++) {
      scroller.scrollTop += 100;
      const now = await frame();
      record(name, now - last);
      last = now;
    }
  }
}

Object.assign(window, { times, timeKey, timeOpening, timeScrolling });
