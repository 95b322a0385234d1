// Runs in every document before its own scripts.
(() => {
  // Time stands still between actions, so that an episode does not depend on how fast the agent or the machine is.
  const EPOCH = Date.UTC(2024, 0, 15, 12);
  const FRAME_MS = 16;
  const timers = new Map();
  let elapsed = 0;
  let lastTimer = 0;

  const schedule = (repeats) => (callback, delay, ...args) => {
    const period = Math.max(Number(delay) || 0, 1);
    timers.set(++lastTimer, { due: elapsed + period, period: repeats && period, run: () => callback(...args) });
    return lastTimer;
  };
  window.setTimeout = schedule(false);
  window.setInterval = schedule(true);
  window.requestAnimationFrame = (callback) => setTimeout(() => callback(elapsed), FRAME_MS);
  window.clearTimeout = window.clearInterval = window.cancelAnimationFrame = (id) => void timers.delete(id);
  performance.now = () => elapsed;
  Date.now = () => EPOCH + elapsed;
  window.Date = new Proxy(Date, {
    construct: (real, args, target) => Reflect.construct(real, args.length ? args : [real.now()], target),
  });

  async function passTime(milliseconds) {
    const end = elapsed + milliseconds;
    while (true) {
      const [id, timer] = [...timers].reduce((a, b) => (b[1].due < a[1].due ? b : a), [0, { due: Infinity }]);
      if (timer.due > end) break;
      elapsed = timer.due;
      if (timer.period) timer.due += timer.period;
      else timers.delete(id);
      try {
        await timer.run();
      } catch (error) {
        reportError(error);
      }
    }
    elapsed = end;
  }

  const stillness = new CSSStyleSheet();
  stillness.replaceSync("* {transition: none !important; animation: none !important; caret-color: transparent}");
  document.adoptedStyleSheets = [stillness];

  // A native drop-down would take the next click, and the agent cannot see it.
  const keepShut = (event) => {
    const opens = event.type === "mousedown" || event.key === " " || event.key === "Enter";
    if (opens && event.target.matches?.("select:not([multiple], [size])")) {
      event.preventDefault();
      event.target.focus();
    }
  };
  for (const type of ["mousedown", "keydown"]) addEventListener(type, keepShut, true);
  window.open = () => null;

  const changed = (element) => {
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
  };
  const plain = (text) => text.trim().replace(/\s+/g, " ");

  // Each returns {refusal} if the action cannot be done.
  const actions = {
    // Finds a point at which the mouse would hit the element.
    aim(element) {
      element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      for (const box of element.getClientRects()) {
        for (const [across, down] of [[0.5, 0.5], [0.2, 0.2], [0.8, 0.8], [0.8, 0.2], [0.2, 0.8]]) {
          const x = Math.floor(box.left + across * box.width);
          const y = Math.floor(box.top + down * box.height);
          const hit = document.elementFromPoint(x, y);
          if (element.contains(hit) || hit?.closest("label")?.control === element) return { x, y };
        }
      }
      return { refusal: "something else covers it" };
    },

    // Selects a field's text, for the keyboard to replace. Pickers take no text, so they get their value here.
    focus(element, text) {
      if (element.readOnly) return { refusal: "it is read-only" };
      element.focus();
      if (!/^(date|time|month|week|datetime-local|color|range)$/.test(element.type)) {
        if (element.select) element.select();
        else getSelection().selectAllChildren(element);
        return { needsKeys: true };
      }
      const before = element.value;
      element.value = text;
      if (element.value !== text.toLowerCase() && element.value !== text) {
        element.value = before;
        return { refusal: "the value must be in ISO form, such as 2024-12-31 or 17:30" };
      }
      changed(element);
      return {};
    },

    choose(element, text) {
      const options = [...element.options].filter((option) => !option.disabled);
      const option =
        options.find((one) => plain(one.text) === plain(text)) ??
        options.find((one) => plain(one.text).toLowerCase() === plain(text).toLowerCase());
      if (!option) return { refusal: "it has no such option" };
      element.focus();
      option.selected = !(element.multiple && option.selected);
      changed(element);
      return {};
    },
  };

  window.agentEnvs = {
    act(element, name, text) {
      if (element.matches(":disabled")) return { refusal: "it is disabled" };
      const point = actions.aim(element);
      return point.refusal || name === "aim" ? point : actions[name](element, text);
    },

    async settle(milliseconds) {
      await passTime(milliseconds);
      document.querySelector("[data-has-focus]")?.removeAttribute("data-has-focus");
      document.activeElement?.setAttribute("data-has-focus", "");
    },
  };
})();
