for (const reading of document.querySelectorAll(".reading")) {
  const [curve, slider, previous, next] = [".curve", "input", ".previous", ".next"].map((selector) =>
    reading.querySelector(selector),
  );
  const words = [...reading.querySelectorAll(".words button")];
  const steps = [...reading.querySelectorAll(".step")];
  let current = 0;

  const show = (wanted) => {
    current = Math.max(0, Math.min(steps.length - 1, wanted));
    steps.forEach((step, index) => (step.hidden = index !== current));
    words.forEach((word, index) => word.setAttribute("aria-pressed", index === current));
    slider.value = current + 1;
    slider.setAttribute("aria-valuetext", words[current].textContent);
    // A button that is really disabled would lose the focus, and the arrow keys with it.
    previous.setAttribute("aria-disabled", current === 0);
    next.setAttribute("aria-disabled", current === steps.length - 1);
    const [word, view] = [words[current].getBoundingClientRect(), curve.getBoundingClientRect()];
    if (word.left < view.left || word.right > view.right) {
      curve.scrollLeft += word.left - view.left - (view.width - word.width) / 2;
    }
  };

  words.forEach((word, index) => word.addEventListener("click", () => show(index)));
  previous.addEventListener("click", () => show(current - 1));
  next.addEventListener("click", () => show(current + 1));
  slider.addEventListener("input", () => show(slider.valueAsNumber - 1));
  reading.tabIndex = -1;
  reading.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move && !event.altKey && !event.metaKey) {
      event.preventDefault();
      show(current + move);
    }
  });
  show(0);
}
document.querySelector(".reading")?.focus({ preventScroll: true });
