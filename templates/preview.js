// Waits for each new page, swaps in the blocks that differ, and keeps the author's place and folds.
(async () => {
  const status = () => document.getElementById("preview");
  const style = `
    #preview { position: fixed; inset: auto 0 0; z-index: 9; max-height: 50vh; overflow: auto; }
    #preview p, #preview button { font: 0.9rem/1.4 system-ui, sans-serif; color: #1c1e21; }
    #preview p { margin: 0; padding: 0.7em 5.5em 0.7em 1.2em; background: #fff6d8;
      white-space: pre-wrap; overflow-wrap: anywhere; }
    #preview button { position: absolute; top: 0.5em; right: 0.8em; background: #fff; }
    #preview [role="alert"] { background: #8f1d1d; color: #fff; font-size: 1rem; padding: 1.2em; }
    #preview [role="status"] { position: fixed; top: 0.6em; right: 0.6em; padding: 0.3em 0.9em;
      border-radius: 1em; background: #17497a; color: #fff; }`;
  status().after(Object.assign(document.createElement("style"), { textContent: style }));

  const blocks = (page) => [...page.querySelector("main").children];
  const frame = (page) => page.querySelector("style").textContent + !page.querySelector(".sidebar");

  // Names that survive a rebuild, which may renumber things. Namesakes are counted.
  const named = (elements, name) => {
    const seen = new Map();
    return new Map(elements.map((element) => {
      const key = name(element);
      seen.set(key, (seen.get(key) ?? 0) + 1);
      return [`${key} ${seen.get(key)}`, element];
    }));
  };
  const isHeading = (block) => /^H\d$/.test(block.tagName);
  const words = (block) =>
    block.textContent.slice(0, 300).replace(/(Table|Figure|Section|Equation)\s[\w.]+/g, "").slice(0, 200);
  const landmarks = () => named(blocks(document), (it) => (isHeading(it) ? it.id : words(it)));
  const folds = () => {
    let section = "";
    const names = new Map();
    for (const it of document.querySelectorAll("main :is(h2, h3, h4, details)")) {
      if (isHeading(it)) section = it.id;
      else names.set(it, `${section} ${it.querySelector("summary")?.textContent}`);
    }
    return named([...names.keys()], (fold) => names.get(fold));
  };

  // What should stay put, best first: a heading in view, another block in view, what lies above.
  const place = () => {
    const all = [...landmarks()].map(([key, block]) => ({ key, block, box: block.getBoundingClientRect() }));
    const shown = all.filter(({ box }) => box.height);
    const inView = shown.filter(({ box }) => box.bottom > 0 && box.top < innerHeight);
    const above = shown.filter(({ box }) => box.bottom <= 0).reverse();
    const marks = [...inView.filter(({ block }) => isHeading(block)), ...inView, ...above];
    return scrollY ? marks.map(({ key, box }) => [key, box.top]) : [];
  };

  const kept = JSON.parse(sessionStorage.getItem("preview") ?? '{"folds": {}, "place": []}');
  const restore = (marks) => {
    for (const [key, fold] of folds()) fold.open = kept.folds[key] ?? fold.open;
    const found = landmarks();
    const [key, top] = marks.find(([name]) => found.has(name)) ?? [];
    if (key) scrollBy({ top: found.get(key).getBoundingClientRect().top - top, behavior: "instant" });
  };
  const showWarnings = () => {
    const warnings = status().querySelector("div");
    if (warnings) warnings.hidden = warnings.textContent === kept.closed;
  };
  addEventListener("click", ({ target }) => {
    const fold = target.closest("main summary")?.parentElement;
    for (const [key, each] of fold ? folds() : []) if (each === fold) kept.folds[key] = !fold.open;
    if (target.matches("#preview button")) kept.closed = target.parentElement.textContent;
    showWarnings();
  });
  addEventListener("pagehide", () =>
    sessionStorage.setItem("preview", JSON.stringify({ ...kept, place: place() })));

  let served = named(blocks(document), (block) => block.outerHTML);

  const update = async (page) => {
    const sources = [...named(blocks(page), (block) => block.outerHTML)];
    const fresh = sources.filter(([source]) => !served.has(source)).map(([, block]) => block);
    // A script runs only in a page that is loaded.
    if (frame(page) !== frame(document) || fresh.some((block) => block.querySelector("script"))) {
      location.reload();
      await new Promise(() => {});
    }
    const images = fresh.flatMap((block) => [...document.adoptNode(block).querySelectorAll("img")]);
    await Promise.allSettled(images.map((image) => image.decode())); // So that their heights are known.
    const marks = place();
    served = new Map(sources.map(([source, block]) => [source, served.get(source) ?? block]));
    const [main, wanted] = [document.querySelector("main"), new Set(served.values())];
    blocks(document).forEach((block) => wanted.has(block) || block.remove());
    [...wanted].forEach((block, at) => main.children[at] === block || main.insertBefore(block, main.children[at] ?? null));
    document.title = page.title;
    document.querySelector(".sidebar ol")?.replaceWith(page.querySelector(".sidebar ol"));
    status().replaceWith(page.getElementById("preview"));
    showWarnings();
    restore(marks);
  };

  history.scrollRestoration = "manual";
  showWarnings();
  await new Promise((resume) => addEventListener("load", resume));
  await document.fonts.ready;
  restore(kept.place);
  for (;;) {
    const answer = await fetch(`/next/${status().dataset.version}`).catch(() => null);
    const text = answer?.status === 200 && (await answer.text().catch(() => ""));
    if (text) await update(new DOMParser().parseFromString(text, "text/html"));
    else if (!answer?.ok) {
      status().innerHTML = "<p>The preview has stopped, so this page may be out of date.</p>";
      status().dataset.version = "none";
      await new Promise((resume) => setTimeout(resume, 1000));
    }
  }
})();
