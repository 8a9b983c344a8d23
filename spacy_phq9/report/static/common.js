// What every view shares. page.py joins the scripts into one module, this one first.

const index = JSON.parse(document.getElementById("index").textContent);
const SYMPTOMS = Object.keys(index.symptoms);

/** Make an element from "tag.class". Strings become text nodes: nothing is parsed as markup. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (isPresent(value)) element.setAttribute(name, value);
    }
  }
  for (const child of children.flat(Infinity)) {
    if (isPresent(child)) element.append(child);
  }
  return element;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}

function fromTemplate(id) {
  return document.getElementById(id).content.cloneNode(true);
}

/** A view's address. All of its state is there, so that links and the back button work. */
function address(state) {
  const entries = Object.entries(state).filter(([, value]) => isPresent(value) && value !== "");
  return `#${new URLSearchParams(entries).toString() || "list"}`;
}

const NUMBER = new Intl.NumberFormat("en");

function count(number, noun) {
  return `${NUMBER.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function capitalize(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** "1 Mar" from "2024-03-01". No Date is made, so the reader's time zone cannot move the day. */
function formatDay(date) {
  return `${Number(date.slice(8, 10))} ${MONTHS[date.slice(5, 7) - 1]}`;
}

function formatDate(date) {
  return date ? `${formatDay(date)} ${date.slice(0, 4)}` : "No date";
}

function formatRange(first, last) {
  if (first === last) return formatDate(first);
  const sameYear = first.slice(0, 4) === last.slice(0, 4);
  return `${sameYear ? formatDay(first) : formatDate(first)} to ${formatDate(last)}`;
}

/** Words for a screen reader alone. */
function spoken(text) {
  return h("span.spoken", text);
}

function nothing(meaning) {
  return [h("span.nothing", { "aria-hidden": "true" }, "–"), spoken(meaning)];
}

function drawBar(share) {
  const bar = h("span.bar", { "aria-hidden": "true" });
  bar.style.setProperty("--share", Math.max(0, Math.min(1, share)));
  return bar;
}

function drawScore(score) {
  return h("span.measure", h("span", score.toFixed(2)), drawBar(score));
}

function drawSection(selector, title, ...children) {
  return h(`section${selector}`, h("h2", { tabindex: -1 }, title), children);
}

function drawTable(selector, headers, rows) {
  const cells = headers.map((header) => h("th", { scope: "col" }, header));
  return h(`table${selector}`, h("thead", h("tr", cells)), h("tbody", rows));
}

/** A labelled menu, from [value, text] pairs. */
function drawMenu(name, label, options) {
  const items = options.map(([value, text]) => h("option", { value }, text));
  return h("label", h("span", label), h("select", { name }, items));
}

function drawHeading(row, badge, facts) {
  const kept = Object.entries(row.kept).map(([name, value]) => `${name}: ${value}`);
  return h(
    "div.heading",
    h("div", h("h1", { tabindex: -1 }, h("bdi", row.name)), badge),
    h(
      "ul.facts",
      [...facts, ...kept].filter(Boolean).map((fact) => h("li", h("bdi", fact))),
    ),
  );
}

/**
 * Quoted text. Python has cut it into runs, so no offset is counted in UTF-16 units here.
 * A run is a string, or [text, kind, the numbers of the notes that end with it].
 */
function drawRuns(runs) {
  if (!runs) return h("span.withheld", "Quotation withheld");
  return runs.map((run) => {
    if (typeof run === "string") return run;
    const [text, kind, numbers] = run;
    const tag = ["cue", "gap"].includes(kind) ? "span" : "mark";
    const note = numbers && h("sup", spoken(" note "), numbers.join(","));
    return [h(`${tag}.${kind.replace(" ", ".")}`, text), note];
  });
}

function drawQuote(runs) {
  return h("blockquote", { dir: "auto" }, drawRuns(runs));
}

function drawCue(cue) {
  return cue ? h("span.detail", "Cue: “", h("bdi", cue), "”") : null;
}
