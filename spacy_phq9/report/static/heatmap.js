// The symptom-by-time heat map.

/** More columns than this are split into a table a year. */
const MAX_COLUMNS = 27;
/** With more columns than this, a cell has no room for the days written. */
const ROOMY_COLUMNS = 16;
/** A silence of this many weeks is one column. */
const MIN_GAP = 8;
const WEEK = 7 * 24 * 60 * 60 * 1000;
const OPEN_YEARS = 3;

function drawTimeline(row, { windows, read, timezone }) {
  const columns = row.date
    ? findAssessments(row).map((owner) => ({ ...owner.window, owner }))
    : joinGaps(windows);
  const years = new Map();
  for (const column of columns) {
    const year = column.start.slice(0, 4);
    years.set(year, [...(years.get(year) ?? []), column]);
  }
  const width = Math.max(...[...years.values()].map((year) => year.length));
  const maps =
    columns.length <= MAX_COLUMNS
      ? drawHeatMap(row, columns, columns.length, read)
      : [...years].map(([year, part], i) =>
          h(
            "details.year",
            { open: i >= years.size - OPEN_YEARS && "" },
            summarizeYear(year, part),
            drawHeatMap(row, part, width, read),
          ),
        );
  const key = fromTemplate("heat-key");
  const isStated = ({ self_harm }) => ["conditional", "past", "denied"].includes(self_harm);
  key.querySelector(".states").hidden = !columns.some(isStated);
  return [
    h(
      "p.lead",
      "The days on which each symptom was shown, out of the days written, ",
      row.date ? "in the two weeks before each assessment." : "two weeks at a time.",
      timezone !== "UTC" && ` Days are those of ${timezone}.`,
      h("span.on-screen", " Choose a cell to read its posts."),
    ),
    maps,
    key,
  ];
}

function findAssessments(row) {
  const all = index.rows.filter((other) => other.date && other.name === row.name);
  return all.sort((a, b) => a.date.localeCompare(b.date));
}

function joinGaps(windows) {
  const groups = [];
  for (const window of windows) {
    const last = groups.at(-1);
    if (!window.days && last && !last[0].days) last.push(window);
    else groups.push([window]);
  }
  return groups.flatMap((group) => {
    const [{ start }, { end }] = [group[0], group.at(-1)];
    const weeks = Math.round((Date.parse(end) - Date.parse(start)) / WEEK);
    return weeks < MIN_GAP ? group : { ...group[0], end, weeks };
  });
}

function summarizeYear(year, columns) {
  const sum = (value) => columns.reduce((total, column) => total + value(column), 0);
  const shown = SYMPTOMS.map((symptom, i) => {
    const days = sum((column) => column.shown[i]);
    const selector = symptom === "self_harm" ? "span.alarm" : "span";
    return days > 0 && h(selector, `${index.symptoms[symptom]} ${days}`, " ");
  });
  const written = h(
    "span",
    `${count(
      sum((column) => column.days),
      "day",
    )} written `,
  );
  return h("summary", h("strong", year, " "), written, shown);
}

/**
 * `width` is the number of columns to leave room for, so that the years' cells are alike.
 * `read` is the first and the last day that the model read, unless it read them all.
 */
function drawHeatMap(row, columns, width, read) {
  const drawRow = (selector, label, draw) =>
    h(
      selector,
      h("th", { scope: selector === "tr.dates" ? "col" : "row" }, label),
      columns.map(draw),
      width > columns.length && h("td", { colspan: width - columns.length }),
    );
  const drawDays = ({ days, weeks }) =>
    h("td", days || nothing(weeks ? `No posts for ${weeks} weeks` : "No posts"));
  const drawRead = ({ start, end }) =>
    start <= read[1] && read[0] <= end ? h("td.read", spoken("Yes")) : h("td", nothing("No"));
  const drawTotal = ({ owner }) => h("td", owner.total ?? nothing("None"));
  const drawDate = (column, i) => drawWindowHeader(row, column, columns[i - 1]);
  const symptoms = SYMPTOMS.map((symptom) =>
    drawRow(symptom === "self_harm" ? "tr.harm" : "tr", index.symptoms[symptom], (column) =>
      drawCell(column.owner ?? row, column, symptom),
    ),
  );
  const table = h(
    width > ROOMY_COLUMNS ? "table.heat.dense" : "table.heat",
    h("caption.spoken", `Days shown, ${formatRange(columns[0].start, columns.at(-1).end)}`),
    h("thead", drawRow("tr.dates", "Two weeks from", drawDate)),
    h(
      "tbody",
      drawRow("tr.written", "Days written", drawDays),
      symptoms,
      row.date ? drawRow("tr.written", "PHQ-9 total", drawTotal) : null,
      read && !row.date ? drawRow("tr", "In the score", drawRead) : null,
    ),
  );
  table.style.setProperty("--columns", width);
  addArrowKeys(table);
  return h("div.scroll", table);
}

function drawWindowHeader(row, { start, end, weeks, owner }, previous) {
  const year = start.slice(0, 4);
  const [day, month] = formatDay(start).split(" ");
  const lines = weeks
    ? [h("span", weeks), h("span", "wks")]
    : [h("span", day), " ", h("span", month)];
  return h(
    "th",
    { scope: "col", title: formatRange(start, end), "aria-current": owner === row && "true" },
    h(
      "div",
      { "aria-hidden": "true" },
      previous?.start.slice(0, 4) !== year && h("b", year),
      lines,
    ),
    spoken(formatRange(start, end)),
  );
}

function drawCell(row, column, symptom) {
  const { start, end, days, weeks, self_harm: state } = column;
  const shown = column.shown[SYMPTOMS.indexOf(symptom)];
  const link = (finding, ...content) => {
    const label = `${index.symptoms[symptom]}: ${finding}, ${formatRange(start, end)}`;
    const href = address({ id: row.key, show: symptom, from: start, to: end });
    return h("a", { href, title: label, "aria-label": label }, content);
  };
  if (!days) return h(weeks ? "td.empty.long" : "td.empty", spoken("No posts"));
  if (shown) {
    const level = [1, 2, 4, 7].filter((least) => shown >= least).length;
    const finding = `${shown} of ${count(days, "day")} written`;
    return h(`td.heat-${level}`, link(finding, h("b", shown), h("span", ` of ${days}`)));
  }
  if (symptom !== "self_harm" || state === "none") return h("td.zero", 0);
  return h("td.stated", link(state, h("b", state[0].toUpperCase())));
}

/** Make a table one stop for the Tab key, and let the arrow keys move among its links. */
function addArrowKeys(table) {
  const links = [...table.querySelectorAll("a")];
  const rove = (current) => links.forEach((link) => (link.tabIndex = link === current ? 0 : -1));
  const rowOf = (link) => link.closest("tr").rowIndex;
  const columnOf = (link) => link.parentElement.cellIndex;
  const nearest = (from, step) => {
    const distance = (link) =>
      MAX_COLUMNS * Math.abs(rowOf(link) - rowOf(from)) + Math.abs(columnOf(link) - columnOf(from));
    const ahead = links.filter((link) => (rowOf(link) - rowOf(from)) * step > 0);
    return ahead.sort((a, b) => distance(a) - distance(b))[0];
  };
  const moves = {
    ArrowLeft: (link) => links[links.indexOf(link) - 1],
    ArrowRight: (link) => links[links.indexOf(link) + 1],
    ArrowUp: (link) => nearest(link, -1),
    ArrowDown: (link) => nearest(link, 1),
    Home: () => links[0],
    End: () => links.at(-1),
  };
  rove(links[0]);
  table.addEventListener("focusin", ({ target }) => rove(target));
  table.addEventListener("keydown", (event) => {
    if (!moves[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    moves[event.key](event.target)?.focus();
  });
}
