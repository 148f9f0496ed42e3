// What tests/viz/page.c asks of the page. It looks only at the document, and at none of its code.
window.driver = (() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const frames = () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const isInside = (inner, outer) => inner.width > 0 && inner.height > 0 && inner.left >= outer.left - 1 &&
    inner.right <= outer.right + 1 && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  const middleOf = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [Math.round(x + width / 2), Math.round(y + height / 2)];
  };
  const find = (selector, text) => all(selector).find((element) => element.textContent.includes(text));

  // Whole, on the screen, and in every frame that clips it.
  function isInView(element) {
    const rect = element.getBoundingClientRect();
    const frame = element.closest(".picture, #outline, #evidence, #notes > div, aside");
    const isClipped = frame !== null && frame.clientHeight > 0 && !isInside(rect, frame.getBoundingClientRect());
    return !isClipped && isInside(rect, { left: 0, top: 0, right: innerWidth, bottom: innerHeight });
  }

  return {
    settled: frames,
    loaded: new Promise((resolve) => addEventListener("load", resolve)).then(frames),
    step: () => Number(/step (\d+)\/\d+$/.exec(document.title)[1]),
    text: (selector) => all(selector).map((element) => element.textContent).join("|"),
    count: (selector) => all(selector).length,
    pageWidth: () => document.documentElement.scrollWidth,
    widthOf: (selector) => Math.round(document.querySelector(selector).getBoundingClientRect().width),

    shows(selector, text) {
      const element = find(selector, text);
      return element !== undefined && isInView(element);
    },

    async aim(selector, text) {
      const element = find(selector, text);
      if (element === undefined) throw new Error(`there is no ${selector} ${text}`);
      if (!isInView(element)) element.scrollIntoView({ block: "center" });
      await frames();
      if (!element.contains(document.elementFromPoint(...middleOf(element)))) throw new Error(`${selector} ${text} is covered`);
      return middleOf(element);
    },

    travel: (distance) => new Promise((resolve) => {
      addEventListener("popstate", () => setTimeout(resolve), { once: true });
      history.go(distance);
    }).then(frames),

    // The names of the rows that the marked row is indented under, outermost first.
    rowsAround() {
      const depthOf = (row) => parseFloat(getComputedStyle(row).paddingLeft);
      const path = [document.querySelector("#outline [aria-current]")];
      for (let row = path[0]; row; row = row.previousElementSibling) if (depthOf(row) < depthOf(path[0])) path.unshift(row);
      return path.map((row) => row.querySelector(".name").textContent).join("|");
    },

    // Presses Right once for each of `expected`, and gives what `look` says of it there.
    walk: (expected, look) => expected.map((item) => {
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
      return look(item);
    }),

    // `changes` has the removed and the added nodes of each step.
    countNodesInView(changes) {
      const count = (side, ids) => ids.filter((id) => all(`${side} [data-node="${id}"]`).some(isInView)).length;
      return this.walk(changes, ([removed, added]) => count("#before", removed) + count("#after", added)).reduce((a, b) => a + b);
    },
  };
})();
