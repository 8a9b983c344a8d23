// Show the view that the address names. A page is parsed and drawn only when it is opened.

const TITLE = document.title;
const view = index.noun === "note" ? makeNoteView() : makeUserView();
const list = new List(view);
const pageElement = document.getElementById("page");
const pageData = document.querySelectorAll("template.page");
/** The open page: its row, and the function that updates it. */
let current = null;

function drawNavigation(row) {
  const at = list.rows.indexOf(row);
  const step = (by, text) => {
    const other = at >= 0 && list.rows[at + by];
    return other ? h("a", { href: address({ id: other.key }) }, text) : h("span.nothing", text);
  };
  return h(
    "nav",
    { "aria-label": `${capitalize(index.noun)}s` },
    h("a.back", { href: address(list.state) }, `All ${index.noun}s`),
    at >= 0 && [
      step(-1, "Previous"),
      h("span", `${at + 1} of ${list.rows.length}`),
      step(1, "Next"),
    ],
  );
}

function openPage(key) {
  const at = index.rows.findIndex((row) => row.key === key);
  const row = index.rows[at];
  const { elements, update } = row
    ? view.drawPage(row, JSON.parse(pageData[at].content.textContent))
    : {
        elements: h(
          "div.heading",
          h("h1", { tabindex: -1 }, `This report has no such ${index.noun}`),
        ),
        update: () => null,
      };
  pageElement.replaceChildren(h("article", drawNavigation(row), elements));
  return { key, update };
}

/** Show the view, and give the element at which the reader should start. */
function show() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  delete state.list;
  const isPage = "id" in state;
  list.element.hidden = isPage;
  pageElement.hidden = !isPage;
  document.title = isPage ? `${state.id} · ${TITLE}` : TITLE;
  // For the foot of each printed page.
  document.documentElement.style.setProperty("--page-title", `"${CSS.escape(document.title)}"`);
  if (!isPage) {
    current = null;
    if (address(state) !== address(list.state)) list.update(state);
    return list.element.querySelector("h1");
  }
  if (current?.key !== state.id) current = openPage(state.id);
  return current.update(state) ?? pageElement.querySelector("h1");
}

/** Where the reader was when they left each entry of the history. */
const places = new Map();
let entry = null;

function navigate(event) {
  const link = document.activeElement;
  if (event) places.set(entry, { top: scrollY, link, href: link.getAttribute("href") });
  entry = history.state ?? Math.random();
  history.replaceState(entry, "");
  const start = show();
  const place = places.get(entry);
  if (place) {
    const links = [...(current ? pageElement : list.element).querySelectorAll("a")];
    const same = links.filter((other) => other.getAttribute("href") === place.href);
    (same.includes(place.link) ? place.link : (same[0] ?? start)).focus({ preventScroll: true });
    scrollTo(0, place.top);
  } else if (start.tagName === "H1") {
    if (event) start.focus({ preventScroll: true });
    scrollTo(0, 0);
  } else {
    start.focus({ preventScroll: true });
    start.scrollIntoView();
  }
}

history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
navigate();

// A link to the address that is already open fires no hashchange.
addEventListener("click", ({ target }) => {
  if (target.closest("a")?.href !== location.href) return;
  const start = show();
  start.focus({ preventScroll: true });
  start.scrollIntoView();
});

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), {
    once: true,
  });
});
