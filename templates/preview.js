// Waits for each new page, and swaps in only the blocks that differ, so the reader keeps their place.
(async () => {
  const status = () => document.getElementById("preview");
  const style = `
    #preview { position: fixed; inset: auto 0 0; z-index: 2; max-height: 50vh; overflow: auto; }
    #preview p { margin: 0; padding: 0.7em 1.2em; background: #fff6d8; white-space: pre-wrap;
      font: 0.9rem/1.4 system-ui, sans-serif; overflow-wrap: anywhere; }
    #preview [role="alert"] { background: #8f1d1d; color: #fff; font-size: 1rem; padding: 1.2em; }`;
  status().after(Object.assign(document.createElement("style"), { textContent: style }));

  const blocks = (page) => [...page.querySelector("main").children];
  const frame = (page) => page.querySelector("style").textContent + !page.querySelector(".sidebar");
  let served = blocks(document).map((block) => block.outerHTML);

  const update = (page) => {
    const [old, fresh] = [blocks(document), blocks(page)];
    const sources = fresh.map((block) => block.outerHTML);
    const shared = Math.min(old.length, fresh.length);
    let [head, tail] = [0, 0];
    while (head < shared && served[head] === sources[head]) head++;
    while (head + tail < shared && served.at(-1 - tail) === sources.at(-1 - tail)) tail++;
    const next = old[old.length - tail] ?? null;
    for (const block of fresh.slice(head, fresh.length - tail)) {
      document.querySelector("main").insertBefore(block, next);
    }
    old.slice(head, old.length - tail).forEach((block) => block.remove());
    served = sources;
    document.title = page.title;
    document.querySelector(".sidebar ol")?.replaceWith(page.querySelector(".sidebar ol"));
    status().replaceWith(page.getElementById("preview"));
  };

  for (;;) {
    const answer = await fetch(`/next/${status().dataset.version}`).catch(() => null);
    if (answer?.status === 200) {
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      if (frame(page) !== frame(document)) return location.reload();
      update(page);
    } else if (!answer?.ok) {
      status().innerHTML = "<p>The preview has stopped, so this page may be out of date.</p>";
      await new Promise((resume) => setTimeout(resume, 1000));
    }
  }
})();
