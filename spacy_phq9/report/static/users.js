// The view of users, assessments and single texts: the list's columns, and a page for each.

/** Each state's name and meaning, in order of precedence. */
const SELF_HARM = {
  shown: ["Shown", "Written about the present."],
  conditional: ["Conditional", "Tied to something that may happen."],
  past: ["Past", "Written as over."],
  denied: ["Denied", "Mentioned in order to deny it."],
  other: ["Set aside", "Matched, but read as something else. Check that this is right."],
};
const STATUS = { little_text: "Little text", no_text: "No text" };
/** How many statements of each state are in sight before the rest are unfolded. */
const UNFOLDED = 3;

function makeUserView() {
  const has = (field) => index.rows.some((row) => isPresent(row[field]));
  const states = ["shown", "conditional", "past", "denied"];
  const strongest = (row) => row.elsewhere ?? row.self_harm;
  const others = SYMPTOMS.filter((symptom) => symptom !== "self_harm");
  const number = (key, label) => ({
    key,
    label,
    style: ".number",
    descending: true,
    value: (row) => row[key],
    draw: (row) => (isPresent(row[key]) ? NUMBER.format(row[key]) : nothing("None")),
  });
  const several = index.noun !== "text";
  const columns = [
    index.noun === "assessment" && {
      key: "date",
      label: "Assessed",
      style: ".date",
      value: (row) => row.date,
      draw: (row) => (row.date ? formatDate(row.date) : "Never"),
    },
    has("total") && number("total", "PHQ-9 total"),
    {
      key: "self_harm",
      label: "Self-harm",
      descending: true,
      value: (row) => -[...states, "none"].indexOf(strongest(row)),
      draw: drawSelfHarmStates,
    },
    index.scored && {
      key: "score",
      label: "Score",
      descending: true,
      value: (row) => row.score,
      draw: (row) => (isPresent(row.score) ? drawScore(row.score) : nothing("No score")),
    },
    several && {
      ...number("posts", "Posts"),
      draw: (row) =>
        isUnassessed(row)
          ? nothing("Not counted")
          : [drawStatus(row), " ", NUMBER.format(row.posts)],
    },
    ...others.map(makeSymptomColumn),
  ];
  const filters = [
    {
      key: "self_harm",
      label: "Self-harm",
      options: [
        ["", "All"],
        ["any", "Any statement"],
        ...states.map((state) => [state, SELF_HARM[state][0]]),
        ["none", "None found"],
      ],
      test: (row, value) =>
        states.includes(value)
          ? [row.self_harm, row.elsewhere].includes(value)
          : (strongest(row) === "none") === (value === "none"),
    },
    {
      key: "symptom",
      label: "Symptom",
      options: [["", "All"], ...others.map((symptom) => [symptom, index.symptoms[symptom]])],
      test: (row, value) => row.symptoms[SYMPTOMS.indexOf(value)] > 0,
    },
    several && {
      key: "text",
      label: "Amount of text",
      options: [
        ["", "All"],
        ["enough", "Enough"],
        ["little", "Little or none"],
      ],
      test: (row, value) => !isUnassessed(row) && (row.status === "ok") === (value === "enough"),
    },
  ];
  const figures = [
    ["with a statement about self-harm", { self_harm: "any" }],
    ["of them with self-harm shown", { self_harm: "shown" }],
    several && ["with too little text to judge", { text: "little" }],
  ];
  return {
    columns: columns.filter(Boolean),
    filters: filters.filter(Boolean),
    figures: figures.filter(Boolean),
    group: several ? "Posts that show each symptom. Darker is a larger share." : "Symptoms shown",
    sort: "self_harm",
    about: index.scored ? "about-score" : "about-symptoms",
    drawPage: drawUserPage,
  };
}

function makeSymptomColumn(symptom) {
  const value = (row) => row.symptoms[SYMPTOMS.indexOf(symptom)];
  const draw = (row) => {
    if (!value(row)) return row.status === "no_text" ? nothing("No text") : h("span.nothing", 0);
    const level = [0, 0.1, 0.25, 0.5].filter((least) => value(row) / row.posts >= least).length;
    // A share of so little means nothing.
    return h(`span.count.heat-${row.status === "ok" && row.posts > 1 ? level : 1}`, value(row));
  };
  const label = index.symptoms[symptom];
  return { key: symptom, label, style: ".symptom", grouped: true, descending: true, value, draw };
}

function drawSelfHarmBadge(state) {
  if (state === "none") return h("span.nothing", "None found");
  return h(`span.badge.${state}`, SELF_HARM[state][0]);
}

/** An assessment's row also says what its user wrote outside its two weeks. */
function drawSelfHarmStates(row) {
  const { self_harm, elsewhere, status } = row;
  if (isUnassessed(row)) return drawSelfHarmBadge(elsewhere);
  const other = elsewhere && h("span.detail.alarm", `${SELF_HARM[elsewhere][0]} at another time`);
  return [status === "no_text" ? nothing("No text") : drawSelfHarmBadge(self_harm), other];
}

function drawStatus(row) {
  return row.status !== "ok" && !isUnassessed(row) && h("span.badge.little", STATUS[row.status]);
}

/** Such a user is among the assessments only for what they wrote about self-harm. */
function isUnassessed(row) {
  return index.noun === "assessment" && !row.date;
}

function drawUserPage(row, page) {
  if (isUnassessed(row)) {
    const notice = "This person has no assessment, so no score and no timeline.";
    const elements = [drawHeading(row, null, []), drawSelfHarm(row, page), h("p.notice", notice)];
    return { elements, update: () => null };
  }
  const posts = new Posts(row, page);
  const several = index.noun !== "text";
  const facts = [
    row.date && `Assessed ${formatDate(row.date)}`,
    isPresent(row.total) && `PHQ-9 total ${row.total}`,
    isPresent(row.score) && `Score ${row.score.toFixed(2)}`,
    several && count(row.posts, "post"),
    isPresent(page.words) && count(page.words, "word"),
  ];
  const timeline = page.windows.length
    ? drawTimeline(row, page)
    : h("p.lead", "There are no dated posts, so there is no timeline.");
  const elements = [
    drawHeading(row, several && drawStatus(row), facts),
    drawSelfHarm(row, page),
    several && row.status !== "ok" && h("p.notice", describeLittleText(row)),
    row.date && describeMissingAssessments(row),
    several && drawSection(".timeline", "Timeline", timeline, describeUndated(page)),
    several && row.status !== "no_text" && drawScoreSection(row, page),
    !several && fromTemplate("about-symptoms"),
    row.date && drawAssessments(row),
    posts.element,
  ];
  return { elements, update: (state) => posts.update(state) };
}

function describeLittleText(row) {
  const problem = row.status === "no_text" ? "There is no text" : "There is too little text";
  return `${problem} to judge from. Finding few symptoms here says nothing about this person.`;
}

function describeMissingAssessments(row) {
  const missing = row.assessments - findAssessments(row).length;
  const text =
    `This report leaves out ${missing} of this person's ${row.assessments} assessments, ` +
    "those that rank lowest. A report made with --user has room for them.";
  return missing > 0 && h("p.notice", text);
}

function describeUndated({ windows, undated }) {
  const some = windows.length > 0 && undated > 0;
  return some && h("p.detail", `The timeline leaves out ${count(undated, "post")} with no date.`);
}

function drawSelfHarm(row, page) {
  const found = page.statements.length ? "that counts was found" : "was found";
  const none =
    `No statement ${found}${row.date ? " in these two weeks" : ""}. The software misses some, ` +
    "most of all indirect ones, so this does not show that the person is safe.";
  const elsewhere = `The strongest and latest statements${row.date ? " from other times" : ""}:`;
  return drawSection(
    row.self_harm === "none" && !row.elsewhere ? ".self-harm" : ".self-harm.found",
    "Self-harm",
    row.self_harm === "none" && !isUnassessed(row) && h("p.lead", none),
    drawStatements(page.statements, ({ post }) => linkToPost(row, page.posts[post], post)),
    page.statements_notice && h("p.detail.remark", page.statements_notice),
    page.elsewhere.length > 0 && h("p.elsewhere", h("strong", elsewhere)),
    drawStatements(page.elsewhere, (post) => h("span", linkToPost(row, post))),
  );
}

function drawStatements(statements, drawSource) {
  const drawStatement = (statement) =>
    h(
      "li",
      drawQuote(statement.runs),
      h(
        "div.source",
        drawSource(statement),
        statement.reason && h("span.detail", capitalize(statement.reason)),
        drawCue(statement.cue),
      ),
    );
  return Object.entries(SELF_HARM).map(([state, [, meaning]]) => {
    const items = statements.filter((item) => item.state === state).map(drawStatement);
    const rest = items.splice(UNFOLDED);
    return (
      items.length > 0 &&
      h(
        "div.state",
        h("div", h("h3", drawSelfHarmBadge(state)), h("p.detail", meaning)),
        h(
          "div",
          h("ul", items),
          rest.length > 0 && h("details", h("summary", `${rest.length} more`), h("ul", rest)),
        ),
      )
    );
  });
}

function drawScoreSection(row, page) {
  const scored = isPresent(row.score);
  const effects = [...Object.values(page.effects ?? {}), ...page.top.map((top) => top.effect)];
  // Small effects get short bars, even if there is no large one beside them.
  const largest = Math.max(0.1, ...effects);
  const drawEffect = (effect) =>
    h("span.measure", h("span", formatEffect(effect)), drawBar(effect / largest));
  const symptoms = SYMPTOMS.map((symptom, i) => ({
    symptom,
    posts: row.symptoms[i],
    effect: page.effects?.[symptom],
  }))
    .sort((a, b) => !a.posts - !b.posts || (b.effect ?? 0) - (a.effect ?? 0) || b.posts - a.posts)
    .map(({ symptom, posts, effect }) => {
      const name = index.symptoms[symptom];
      const link = posts ? h("a", { href: address({ id: row.key, show: symptom }) }, name) : name;
      const measure = page.effects ? drawEffect(effect ?? 0) : drawBar(posts / (row.posts || 1));
      return h(
        posts ? "tr" : "tr.nothing",
        h("th", { scope: "row" }, link),
        h("td.number", posts),
        h("td", measure),
      );
    });
  const top = page.top.map((post) =>
    h(
      "tr",
      h("th", { scope: "row" }, linkToPost(row, post, post.place)),
      h("td", post.remark ? h("span.detail", post.remark) : drawQuote(post.runs)),
      h("td", drawEffect(post.effect)),
    ),
  );
  const last = page.effects ? "Effect" : "Share of posts";
  return drawSection(
    ".score",
    scored ? "Score, and what moved it" : "Symptoms",
    h(
      "div.overview",
      scored && h("div.headline", drawScore(row.score), h("p.detail", page.reading)),
      fromTemplate(scored ? "about-score" : "about-symptoms"),
    ),
    h(
      "div.pair",
      drawTable(".effects", ["Symptom", "Posts", last], symptoms),
      top.length > 0 &&
        drawTable(".effects.top", ["Post", "Its strongest evidence", "Effect"], top),
    ),
    effects.length > 0 && fromTemplate("about-effects"),
  );
}

function formatEffect(effect) {
  return effect
    .toFixed(3)
    .replace(/^-(0\.0+)$/, "$1")
    .replace("-", "−");
}

function drawAssessments(row) {
  const all = findAssessments(row);
  const rows = all.map((other) => {
    const date = formatDate(other.date);
    const link = other === row ? h("b", date) : h("a", { href: address({ id: other.key }) }, date);
    return h(
      "tr",
      h("th", { scope: "row" }, link),
      h("td", other.total ?? nothing("None")),
      h("td", isPresent(other.score) ? drawScore(other.score) : nothing("No score")),
      h("td", drawSelfHarmStates({ ...other, elsewhere: null })),
      h("td", other.posts, " ", drawStatus(other)),
    );
  });
  const headers = ["Assessed", "PHQ-9 total", "Score", "Self-harm", "Posts"];
  return (
    all.length > 1 &&
    drawSection("", "This person's assessments", drawTable(".plain", headers, rows))
  );
}
