// The view of classified notes: the list's columns, and a page for each note.

function makeNoteView() {
  const distinct = (value) => [...new Set(index.rows.flatMap(value))].sort(COLLATOR.compare);
  const makeFilter = (key, label, values) => ({
    key,
    label,
    options: [["", "All"], ...distinct(values).map((value) => [value, capitalize(value)])],
    test: (row, value) => values(row).includes(value),
  });
  const severalTasks = distinct((row) => row.task).length > 1;
  const columns = [
    severalTasks && {
      key: "task",
      label: "Task",
      value: (row) => row.task,
      draw: (row) => row.task,
    },
    { key: "label", label: "Label", value: (row) => row.label, draw: drawLabel },
    {
      key: "score",
      label: "Score",
      descending: true,
      value: (row) => (row.keyword_found ? row.score : null),
      draw: (row) => (row.keyword_found ? drawScore(row.score) : nothing("No keyword")),
    },
    {
      key: "context",
      label: "Context",
      value: (row) => row.contexts.join() || null,
      draw: (row) => capitalize(row.contexts.join(", ")) || nothing("None"),
    },
    {
      key: "mentions",
      label: "Evidence",
      style: ".wide",
      descending: true,
      value: (row) => row.mentions,
      draw: (row) =>
        row.mentions
          ? [
              drawQuote(row.runs),
              row.mentions > 1 && h("span.detail", `and ${row.mentions - 1} more`),
            ]
          : h("span.nothing", "No keyword found"),
    },
  ];
  const filters = [
    severalTasks && makeFilter("task", "Task", (row) => [row.task]),
    makeFilter("label", "Label", (row) => [row.label]),
    makeFilter("context", "Context", (row) => row.contexts),
    makeFilter("keyword", "Keyword", (row) => [row.keyword_found ? "found" : "not found"]),
  ];
  return {
    columns: columns.filter(Boolean),
    filters: filters.filter(Boolean),
    figures: distinct((row) => row.label).map((label) => [`labelled “${label}”`, { label }]),
    topic: !severalTasks && `${capitalize(index.rows[0].task)}: `,
    sort: "name",
    about: "about-labels",
    drawPage: drawNotePage,
  };
}

function drawLabel(row) {
  return h(row.keyword_found ? "span.badge.label" : "span.badge.little", capitalize(row.label));
}

function drawNotePage(row, page) {
  const facts = [
    `Task: ${row.task}`,
    page.trained ? "Model trained on this task" : "Model not trained on this task",
  ];
  const scores = page.scores.map(([label, score]) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        label === row.label ? h("b", capitalize(label)) : capitalize(label),
      ),
      h("td", drawScore(score)),
    ),
  );
  const evidence = page.evidence.map(({ runs, context, cue, section, label }) =>
    h(
      "li.post",
      h("div.source", section ? h("bdi", section) : h("span.detail", "No section")),
      drawQuote(runs),
      h(
        "div.context",
        h("b", capitalize(context)),
        drawCue(cue),
        label && h("span.detail", `This sentence alone gives “${label}”`),
      ),
    ),
  );
  const none = "The note holds none of the task's keywords. That does not rule the condition out.";
  const elements = [
    drawHeading(row, drawLabel(row), facts),
    drawSection(
      ".evidence",
      "Evidence",
      page.notices.map((notice) => h("p.notice", notice)),
      evidence.length ? h("ol.posts", evidence) : h("p.lead", none),
    ),
    drawSection(
      ".score",
      "Scores",
      h(
        "div.overview",
        drawTable(".effects", ["Label", "Score"], scores),
        fromTemplate("about-labels"),
      ),
    ),
    page.prompts.length > 0 &&
      drawSection(
        ".prompts",
        "What the model read",
        page.prompts.map((prompt) => drawQuote([prompt])),
      ),
  ];
  return { elements, update: () => null };
}
