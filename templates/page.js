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
