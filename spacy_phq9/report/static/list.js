// The sortable, filterable list. A view gives its columns, filters and figures.

const COLLATOR = new Intl.Collator("en", { numeric: true });

class List {
  constructor(view) {
    this.view = view;
    this.columns = [this.nameColumn(), ...view.columns, ...keptColumns()];
    this.drawn = new Map();
    this.headers = this.columns.map((column) => this.drawHeader(column));
    this.body = h("tbody");
    this.status = h("p.status", { role: "status" });
    this.clear = h("a.clear", { href: "#list" }, "Clear filters");
    this.form = this.drawForm();
    this.element = document.getElementById("list");
    this.element.append(...this.draw());
    this.update({});
  }

  nameColumn() {
    return {
      key: "name",
      label: index.noun === "assessment" ? "User" : capitalize(index.noun),
      value: (row) => row.key,
      draw: (row) => h("a", { href: address({ id: row.key }) }, h("bdi", row.name)),
    };
  }

  draw() {
    const { view, columns } = this;
    const grouped = columns.filter((column) => column.grouped).length;
    const before = columns.findIndex((column) => column.grouped);
    const group =
      grouped > 0 &&
      h(
        "tr.group",
        h("td", { colspan: before }),
        h("th", { colspan: grouped, scope: "colgroup" }, view.group),
      );
    const figures = view.figures.map(([label, state]) => {
      const number = NUMBER.format(this.filter(state).length);
      return h("li", h("a", { href: address(state) }, h("strong", number), " ", label));
    });
    const caption = h(
      "caption.spoken",
      `${capitalize(index.noun)}s. A column's button sorts by it.`,
    );
    return [
      h("div.heading", h("h1", { tabindex: -1 }, view.topic, count(index.rows.length, index.noun))),
      h("div.overview", h("ul.figures", figures), fromTemplate(view.about)),
      ...index.notices.map((notice) => h("p.notice", notice)),
      h("div.toolbar", this.form, h("div.result", this.clear, this.status)),
      h(
        "div.scroll",
        h("table.list", caption, h("thead", group, h("tr", this.headers)), this.body),
      ),
    ];
  }

  drawHeader(column) {
    const button = h("button", { type: "button" }, column.label);
    button.addEventListener("click", () => {
      const descending = this.sortedBy === column ? !this.descending : column.descending;
      this.change({ sort: column.key, order: descending ? "descending" : "ascending" });
    });
    return h(`th${column.style ?? ""}`, { scope: "col" }, button);
  }

  drawForm() {
    const search = h("input", { type: "search", name: "find", autocomplete: "off" });
    // A browser's spelling check may send what is typed to a server.
    search.spellcheck = false;
    const form = h(
      "form.filters",
      { role: "search" },
      h("label", h("span", "Find"), search),
      this.view.filters.map(({ key, label, options }) => drawMenu(key, label, options)),
    );
    form.addEventListener("input", ({ target }) => this.change({ [target.name]: target.value }));
    form.addEventListener("submit", (event) => event.preventDefault());
    return form;
  }

  drawRow(row) {
    if (!this.drawn.has(row)) {
      const cells = this.columns.map((column, i) =>
        i
          ? h(`td${column.style ?? ""}`, column.draw(row))
          : h("th", { scope: "row" }, column.draw(row)),
      );
      this.drawn.set(row, h("tr", cells));
    }
    return this.drawn.get(row);
  }

  change(changes) {
    this.update({ ...this.state, ...changes });
    history.replaceState(history.state, "", address(this.state));
  }

  filter(state) {
    const wanted = (state.find ?? "").trim().toLowerCase();
    const filters = this.view.filters.filter(({ key }) => state[key]);
    return index.rows.filter(
      (row) =>
        filters.every(({ key, test }) => test(row, state[key])) &&
        [row.key, ...Object.values(row.kept)].join("\n").toLowerCase().includes(wanted),
    );
  }

  /** Ties keep the file's order. A row with no value comes last in either direction. */
  sort(rows) {
    const sign = this.descending ? -1 : 1;
    return rows.sort((first, second) => {
      const [a, b] = [first, second].map(this.sortedBy.value);
      if (!isPresent(a) || !isPresent(b)) return isPresent(b) - isPresent(a);
      return sign * (typeof a === "number" ? a - b : COLLATOR.compare(a, b));
    });
  }

  update(state) {
    const find = (key) => this.columns.find((column) => column.key === key);
    this.state = state;
    this.sortedBy = find(state.sort) ?? find(this.view.sort);
    this.descending = state.order ? state.order === "descending" : this.sortedBy.descending;
    this.rows = this.sort(this.filter(state));

    const order = this.descending ? "descending" : "ascending";
    this.headers.forEach((header, i) => {
      header.ariaSort = this.columns[i] === this.sortedBy ? order : null;
    });
    const fields = [...this.form.elements];
    for (const field of fields) {
      // Setting it anyway would break off what an input method is composing.
      if (field.value !== (state[field.name] ?? "")) field.value = state[field.name] ?? "";
    }
    const active = fields.filter((field) => state[field.name]).map(describeField);
    const all = count(index.rows.length, index.noun);
    this.clear.hidden = !active.length;
    this.status.replaceChildren(
      active.length ? `${NUMBER.format(this.rows.length)} of ${all}` : all,
      h(
        "span.printed",
        active.map((filter) => ` · ${filter}`),
      ),
    );
    const none = h("tr", h("td.none", { colspan: this.columns.length }, "Nothing matches."));
    const rows = document.createDocumentFragment();
    for (const row of this.rows) rows.append(this.drawRow(row));
    this.body.replaceChildren(this.rows.length ? rows : none);
  }
}

function describeField(field) {
  const value = field.selectedOptions?.[0]?.text ?? field.value;
  return `${field.previousSibling.textContent}: ${value}`;
}

function keptColumns() {
  const names = new Set(index.rows.flatMap((row) => Object.keys(row.kept)));
  return [...names].map((name) => {
    const value = (row) => (Object.hasOwn(row.kept, name) ? row.kept[name] : null);
    return { key: `kept-${name}`, label: name, style: ".kept", value, draw: value };
  });
}
