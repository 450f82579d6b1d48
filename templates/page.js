// The page reads well without this. It opens the contents and marks the section being read.
(() => {
  const menu = document.querySelector(".sidebar details");
  if (!menu) return;

  const wide = matchMedia("(min-width: 68rem)");
  const fit = () => (menu.open = wide.matches);
  wide.addEventListener("change", fit);
  fit();
  menu.addEventListener("click", (event) => event.target.closest("a") && fit());

  const heading = (link) => document.getElementById(decodeURIComponent(link.hash.slice(1)));
  let current;
  const mark = () => {
    const links = [...menu.querySelectorAll("a")];
    const passed = links.findLast((link) => heading(link).getBoundingClientRect().top < 100);
    if (passed === current) return;
    current?.removeAttribute("aria-current");
    current = passed;
    current?.setAttribute("aria-current", "location");
    if (current && wide.matches) {
      const sidebar = menu.parentElement;
      sidebar.scrollTop = current.offsetTop - sidebar.clientHeight / 2;
    }
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
})();

// Back returns to where a link was followed. Chromium would go to the link before that.
addEventListener("click", ({ target }) => {
  if (target.closest("a[href^='#']")) history.replaceState({ top: scrollY }, "");
});
addEventListener("popstate", ({ state }) => state && requestAnimationFrame(() => scrollTo(state)));

// Without this, the tabs of a set follow one another under their titles.
for (const set of document.querySelectorAll(".tabset:has(> .tab)")) {
  const tabs = [...set.children];
  const bar = Object.assign(document.createElement("div"), { className: "tabs" });
  const choose = (chosen) =>
    tabs.forEach((tab, at) => {
      tab.classList.toggle("chosen", tab === chosen);
      bar.children[at].setAttribute("aria-pressed", tab === chosen);
    });
  for (const tab of tabs) {
    const button = bar.appendChild(document.createElement("button"));
    button.textContent = tab.firstElementChild.textContent;
    button.addEventListener("click", () => choose(tab));
  }
  const follow = () => tabs.filter((tab) => tab.querySelector(":target")).forEach(choose);
  set.prepend(bar);
  choose(tabs[0]);
  addEventListener("hashchange", follow);
  follow();
}
