// A user's posts, with the evidence marked in each and explained beside it.

class Posts {
  constructor(row, page) {
    this.row = row;
    this.page = page;
    const symptoms = Object.entries(index.symptoms);
    const options = [["", "All evidence"], ["excluded", "Matches not counted"], ...symptoms];
    const menu = drawMenu("show", "Show", options);
    this.select = menu.lastChild;
    this.select.addEventListener("input", () => {
      this.update({ ...this.state, show: this.select.value, post: null });
      history.replaceState(history.state, "", address(this.state));
    });
    this.status = h("p.status", { role: "status" });
    this.clear = h("a.clear", { href: address({ id: row.key, show: "all" }) }, "Show all");
    this.items = h("ol.posts");
    const toolbar = h(
      "div.toolbar",
      h("div.filters", menu),
      h("div.result", this.clear, this.status),
    );
    this.element = drawSection(
      ".evidence",
      "Evidence",
      page.notices.map((notice) => h("p.notice", notice)),
      page.posts.length
        ? [fromTemplate("mark-key"), toolbar, this.items]
        : h("p.lead", "There is no evidence to show. That does not mean that the person is well."),
    );
  }

  /** Show the posts that `state` asks for. If it asks for any, give the element to go to. */
  update(state) {
    this.state = state;
    const { from, to } = state;
    const show = [...SYMPTOMS, "excluded"].includes(state.show) ? state.show : "";
    // Self-harm is of interest whether it counts or not.
    const isWanted = ({ symptom, reason }) =>
      show === "excluded" ? reason : symptom === show && (!reason || show === "self_harm");
    const posts = this.page.posts.filter(
      (post) =>
        (!show || post.marks.some(isWanted)) &&
        (!from || !to || (post.date && from <= post.date && post.date <= to)),
    );
    const about = [count(posts.length, index.item)];
    if (show) about.push(show === "excluded" ? "Matches not counted" : index.symptoms[show]);
    if (from && to) about.push(formatRange(from, to));
    this.select.value = show;
    this.status.textContent = about.join(" · ");
    this.clear.hidden = about.length === 1;
    const items = posts.map(drawPost);
    const none = this.page.partial ? "This file quotes none of them." : "Nothing matches.";
    this.items.replaceChildren(...(items.length ? items : [h("li.none", none)]));

    const chosen = items[posts.indexOf(this.page.posts[state.post])];
    chosen?.classList.add("chosen");
    return chosen ?? (state.show || state.post ? this.element.firstChild : null);
  }
}

function drawPost(post) {
  return h(
    "li.post",
    { tabindex: -1 },
    h(
      "div.source",
      post.date && h("time", { datetime: post.date }, formatDate(post.date)),
      h("bdi.detail", post.id),
      post.extract && h("span.detail", "Extract"),
      post.unread && h("span.detail", "Not in the score"),
    ),
    drawQuote(post.runs),
    h("ol.marks", post.marks.map(drawMark)),
  );
}

function drawMark({ symptom, reason, cue, score }) {
  const verdict = reason ? `Not counted: ${reason}` : `Counted · ${score.toFixed(2)}`;
  return h(
    `li${reason ? ".excluded" : ""}${symptom === "self_harm" ? ".harm" : ""}`,
    h("b", index.symptoms[symptom]),
    " ",
    h("span.verdict", verdict),
    drawCue(cue),
  );
}

/** `place` is the post's position on the page, if it is there. */
function linkToPost(row, { id, date }, place) {
  const text = date ? formatDate(date) : `${capitalize(index.item)} ${id}`;
  return isPresent(place) ? h("a", { href: address({ id: row.key, post: place }) }, text) : text;
}
