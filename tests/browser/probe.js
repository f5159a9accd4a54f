// Added to the end of a report: works its controls as a reader would, and puts the verdict in the page's title.
(async () => {
  const faults = [];
  const expect = (holds, what) => holds || faults.push(what);
  const find = (selector) => document.querySelector(selector);
  const [stage, slider, button] = ["#stage", "#time", "#play"].map(find);
  const wait = () => new Promise((done) => setTimeout(done, 600));
  const seek = (share) => {
    slider.value = share;
    slider.dispatchEvent(new Event("input"));
    return stage.toDataURL();
  };

  const [first, later] = [seek(0), seek(0.4)];
  expect(first !== later, "the slider does not move the mechanism");
  expect(seek(0) === first, "the same time gives another picture");
  const pixels = stage.getContext("2d").getImageData(0, 0, stage.width, stage.height).data;
  const coloured = pixels.filter((red, i) => i % 4 === 0 && Math.abs(red - pixels[i + 2]) > 80).length;
  expect(coloured > 100, "no body is drawn");

  stage.dispatchEvent(new PointerEvent("pointermove", { buttons: 1, movementX: 60 }));
  expect((stage.toDataURL() === first) === (PLANAR === 1), "a drag should turn a scene in space, and no other");

  // Timers run in virtual time and frames in real time, so a busy machine may paint no frame during a wait.
  window.requestAnimationFrame = (frame) => setTimeout(() => frame(performance.now()), 100);
  window.cancelAnimationFrame = (request) => clearTimeout(request);
  button.click();
  await wait();
  expect(slider.valueAsNumber > 0 && button.textContent === "Pause", "play does not advance the time");
  button.click();
  const paused = find("#clock").value;
  await wait();
  expect(find("#clock").value === paused, "pause does not hold the time");

  document.querySelectorAll("details").forEach((details) => (details.open = true));
  expect(find("#derivation math")?.getBoundingClientRect().height > 5, "no formula is typeset");
  expect(!find("#derivation code, #derivation merror"), "a formula is left as LaTeX");
  expect(find("#plots path.c")?.getBBox().width > 100, "no curve is plotted");
  expect(find("#parameters").textContent.trim(), "the parameters are missing");
  expect(!find("img") && document.scripts.length === 3, "a model's text became markup");
  expect(performance.getEntriesByType("resource").length === 0, "the page fetches something");
  document.title = faults.length ? `FAILED: ${faults.join("; ")}` : "PASSED";
})();
