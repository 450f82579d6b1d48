// Says which row a point is, and links the lists of cases to the plots and back. Uses tools.js.
const unpacked = new Map(); // By their packed form, which an enlarged copy shares.
const spotsOf = async (image) => {
  const source = image.previousElementSibling; // The form for phones, if it has one.
  const packed = (source && matchMedia(source.media).matches ? source : image).dataset.spots;
  if (!unpacked.has(packed)) {
    unpacked.set(packed, unpack(packed).then(({ classes, row, actual, predicted, x, y }) =>
      row.map((number, at) => (
        { row: number, actual: classes[actual[at]], predicted: classes[predicted[at]], x: x[at] / 10, y: y[at] / 10 }
      ))));
  }
  return unpacked.get(packed);
};
const plots = () => [...document.querySelectorAll("img[data-spots]")];
const nameOf = (element) => element.closest("[role=group]").ariaLabel;
const listed = (row) => [...document.querySelectorAll(`tr[data-row="${row}"]`)];
const linkTo = (element, text, onclick) => make("a", { href: `#${element.closest("[id]")?.id ?? ""}`, onclick }, text);

const tip = make("div", { className: "tip", role: "status" });
let pinned; // The ring that the tip stays beside, after a click.

const describe = ({ row, actual, predicted }) => {
  const links = listed(row).flatMap((line) => [" · ", linkTo(line, nameOf(line), (event) => toList(event, line))]);
  return make("p", {}, make("b", {}, `Row ${row.toLocaleString("en")}`), ...links,
    make("br"), "Class: ", make("bdi", {}, actual),
    make("br"), "Predicted in cross-validation: ", make("bdi", {}, predicted));
};

const placeTip = (ring) => {
  const { left, top, bottom } = ring.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(4, Math.min(left - tip.offsetWidth / 2, room))}px`;
  tip.style.top = `${top > tip.offsetHeight + 60 ? top - tip.offsetHeight - 6 : bottom + 6}px`;
};

const addRing = (image, { x, y }) =>
  image.closest(".plot").appendChild(make("span", { className: "ring", style: `left: ${x}%; top: ${y}%` }));

const clear = () => {
  pinned = undefined;
  tip.remove();
  document.querySelectorAll(".ring").forEach((ring) => ring.remove());
  document.querySelectorAll("tr.chosen").forEach((line) => line.classList.remove("chosen"));
};

// `spots` lie on one another. A pinned row is also marked in the lists and in every other plot.
const show = async (image, spots, pin) => {
  clear();
  if (!spots.length) return;
  const ring = addRing(image, spots[0]);
  const more = spots.length > 3 ? [`and ${spots.length - 3} more here`] : [];
  tip.replaceChildren(...spots.slice(0, 3).map(describe), ...more);
  tip.classList.toggle("pinned", pin);
  (image.closest("dialog, main") ?? document.body).append(tip);
  placeTip(ring);
  if (!pin) return;
  pinned = ring;
  listed(spots[0].row).forEach((line) => line.classList.add("chosen"));
  for (const plot of plots()) {
    const same = (await spotsOf(plot)).filter((spot) => spot.row === spots[0].row && spot !== spots[0]);
    if (pinned === ring) same.forEach((spot) => addRing(plot, spot));
  }
};

const nearest = (spots, image, { clientX, clientY }, reach) => {
  const { left, top, width, height } = image.getBoundingClientRect();
  const distances = spots.map(({ x, y }) =>
    Math.hypot(left + (x * width) / 100 - clientX, top + (y * height) / 100 - clientY));
  const least = distances.reduce((a, b) => Math.min(a, b), reach);
  const found = spots.filter((_, at) => distances[at] === least);
  return [...new Map(found.map((spot) => [spot.row, spot])).values()];
};

const point = async (event, pin) => {
  const image = event.target.closest("img[data-spots]");
  if (image) show(image, nearest(await spotsOf(image), image, event, pin ? 20 : 10), pin);
  else if (tip.isConnected && !event.target.closest(".tip, .tools, a")) clear();
};
addEventListener("pointermove", (event) => pinned || point(event, false));
// Safari sends no click from an image unless an element around it listens.
document.body.addEventListener("click", (event) => point(event, true));
addEventListener("resize", () => pinned && placeTip(pinned));
addEventListener("keydown", ({ key }) => key === "Escape" && clear());
addEventListener("scroll", () => (pinned ? placeTip(pinned) : tip.isConnected && clear()), { capture: true, passive: true });

// Going to the table or figure first lets Back return, and opens a closed tab.
const pause = () => new Promise((resume) => setTimeout(resume));
const follow = async (event) => {
  const { hash } = event.currentTarget;
  event.preventDefault();
  document.querySelector(".enlarged")?.close();
  await pause(); // For page.js to note the place.
  location.hash = hash;
  await pause();
};

const toList = async (event, line) => {
  await follow(event);
  tip.remove();
  line.scrollIntoView({ block: "center" });
  line.querySelector("a")?.focus();
};

const spotOf = async (image, row) => (await spotsOf(image)).find((spot) => spot.row === row);

const toPlot = async (event, image, row) => {
  await follow(event);
  await show(image, [await spotOf(image, row)], true);
  pinned?.scrollIntoView({ block: "nearest", inline: "center" });
  tip.querySelector("a")?.focus({ preventScroll: true });
};

// A row links to the plot of scores, or else to the first that draws it. A large file's may not.
forEvery("table.cases tbody tr", async (line) => {
  const cell = line.cells[0];
  const row = Number(cell.textContent.replaceAll(",", ""));
  line.dataset.row = row;
  for (const image of [...document.querySelectorAll("#fig-scores img[data-spots]"), ...plots()]) {
    if (!(await spotOf(image, row))) continue;
    const link = linkTo(image, cell.textContent, (event) => toPlot(event, image, row));
    link.title = `Show row ${cell.textContent} in ${nameOf(image)}`;
    return cell.replaceChildren(link);
  }
});
