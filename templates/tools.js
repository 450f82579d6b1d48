// The buttons under tables and figures.
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

const unpack = async (url) => {
  const bytes = Uint8Array.from(atob(url.split(",")[1]), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
};

// Calls `prepare` once for each such element, also for those that a preview swaps in.
const forEvery = (selector, prepare) => {
  const seen = new WeakSet();
  const sweep = () => {
    for (const element of document.querySelectorAll(selector)) {
      if (!seen.has(element)) prepare(element);
      seen.add(element);
    }
  };
  addEventListener("DOMContentLoaded", () => {
    sweep();
    new MutationObserver(sweep).observe(document.querySelector("main") ?? document.body, { childList: true });
  });
};

const addButtons = (bar, actions) => {
  for (const [label, onclick] of Object.entries(actions)) {
    bar.append(make("button", { type: "button", ariaLabel: `${label}: ${bar.dataset.name}`, onclick }, label));
  }
};

const save = (bar, suffix, href) => {
  const stem = bar.closest("figure")?.id.replace(/^(tbl|fig)-/, "") || bar.dataset.name.toLowerCase();
  make("a", { href, download: `${stem}.${suffix}` }).click();
};

// Cells hold no tabs or line breaks. Some spreadsheets split a CSV file at semicolons.
const delimited = (rows, mark) => {
  const special = mark === "," ? /[",;]/ : /"/;
  const quoted = (cell) => (special.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return rows.map((row) => `${row.map(quoted).join(mark)}\r\n`).join("");
};

forEvery(".tools[data-cells]", async (bar) => {
  const rows = await unpack(bar.dataset.cells);
  const said = bar.appendChild(make("output"));
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(delimited(rows, "\t"));
      said.value = "Copied";
    } catch {
      said.value = "This browser does not allow copying here";
    }
    setTimeout(() => (said.value = ""), 4000);
  };
  // The byte order mark tells Excel that the file is UTF-8.
  const file = () => URL.createObjectURL(new Blob(["\ufeff", delimited(rows, ",")], { type: "text/csv" }));
  const what = "part" in bar.dataset ? " what is shown" : "";
  addButtons(bar, { [`Copy${what}`]: copy, "Save CSV": () => save(bar, "csv", file()) });
});

const asPng = async (src) => {
  const image = make("img", { src });
  await image.decode();
  const [width, height] = [image.naturalWidth, image.naturalHeight].map((pixels) => (pixels * 300) / 96);
  const canvas = make("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.toDataURL();
};

const enlarge = (picture, name) => {
  const bar = make("div", { className: "tools" });
  const dialog = make("dialog", { className: "enlarged", ariaLabel: name }, bar, picture.cloneNode(true));
  const image = dialog.querySelector("img");
  dialog.querySelectorAll("source, .ring").forEach((part) => part.remove());
  image.onload = () => dialog.style.setProperty("--shape", image.naturalWidth / image.naturalHeight);
  dialog.classList.toggle("fitted", innerWidth > 900);
  dialog.onclose = () => dialog.remove();
  bar.dataset.name = name;
  addButtons(bar, { "Fit or zoom": () => dialog.classList.toggle("fitted"), Close: () => dialog.close() });
  document.body.appendChild(dialog).showModal();
};

forEvery(".tools[data-figure]", (bar) => {
  const picture = bar.previousElementSibling;
  const image = picture.querySelector("img");
  const suffix = image.src.match(/image\/(\w+)/)[1];
  const more = bar.appendChild(make("span", { className: "more" }, "Scroll for more →"));
  new ResizeObserver(() => (more.hidden = picture.scrollWidth <= picture.clientWidth)).observe(picture);
  addButtons(bar, {
    Enlarge: () => enlarge(picture, bar.dataset.name),
    [`Save ${suffix.toUpperCase()}`]: () => save(bar, suffix, image.src),
    ...(suffix === "svg" && { "Save PNG": async () => save(bar, "png", await asPng(image.src)) }),
  });
});
