// Wire the controls to the view, and draw the page whenever the view changes.

const plots = { grid: new Plot("grid"), graph: new Plot("graph") };
const timeline = new Timeline();
let view, colouring;

function render() {
  const earlier = view;
  view = readView(view);
  if (!colouring || view.colour !== earlier.colour || view.period !== earlier.period) {
    colouring = COLOURINGS[view.colour].paint(view.period);
  }
  const results = resultsFor(view);
  if (view.report) view.markedUnit ??= reportUnit();
  showControls(earlier);
  timeline.draw(view, issuesInFocus());
  plots[view.tab].draw(view, colouring, results.units);
  showPanel(earlier, results);
}

/** Of all time, the issues of the unit, area or person on show. */
function issuesInFocus() {
  if (view.unit !== null) return everyIssue.filter((issue) => issues.unit[issue] === view.unit);
  if (view.area !== null) return everyIssue.filter((issue) => areaOf(issue) === view.area);
  return view.person === null ? null : everyIssue.filter((issue) => issues.fixers[issue].includes(view.person));
}

function showControls(earlier) {
  for (const tab in plots) {
    byId(tab).hidden = tab !== view.tab;
    Object.assign(byId(`tab-${tab}`), { ariaSelected: tab === view.tab, tabIndex: tab === view.tab ? 0 : -1 });
  }
  byId("colour").value = view.colour;
  byId("person").value = people[view.person]?.name ?? "";
  byId("hits").checked = view.hits;
  byId("names").checked = view.names;
  if (view.query !== earlier?.query) byId("query").value = view.query;
  const remarks = [
    view.tab === "graph" && note("Lines are as long as units are unlike: short ones are purple, long ones yellow."),
    view.person !== null && swatch("var(--mark)", `Fixes by ${people[view.person].name}`),
    view.query && swatch("var(--mark)", "Best matches, fading by rank"),
  ];
  byId("legend").replaceChildren(...element("div", {}, colouring.legend, remarks).childNodes);
}

function showPanel(earlier, results) {
  const panel = byId("panel");
  const focused = panel.contains(document.activeElement) && document.activeElement;
  panel.replaceChildren(...element("div", {}, pageFor(view, results)).childNodes);
  if (focused) (focused.isConnected ? focused : panel).focus({ preventScroll: true });
  if (["unit", "area", "issue", "person", "query", "report"].some((part) => view[part] !== earlier?.[part])) {
    panel.scrollTop = 0;
    // On a narrow screen the panel lies under the map.
    if (earlier) panel.querySelector("h2").scrollIntoView({ block: "nearest" });
  }
}

function showTooltip(unit, point, unitWidth) {
  const tooltip = byId("tooltip");
  tooltip.hidden = unit === null;
  if (tooltip.hidden) return;
  const value = colouring.describe(unit);
  tooltip.replaceChildren(
    element("b", {}, isolated(areas[units.area[unit]])),
    element("p", {}, `${counted(view.period.byUnit[unit].length, "issue")} in unit ${unit}`),
    value ? element("p", {}, `${COLOURINGS[view.colour].title}: `, isolated(value)) : "",
    quiet(`Distance to neighbours: ${units.distance[unit].toFixed(3)}`),
  );
  const [stage, [x, y]] = [byId("stage"), point];
  const gap = unitWidth * 0.7;
  tooltip.style.left = `${Math.max(0, Math.min(x - tooltip.offsetWidth / 2, stage.clientWidth - tooltip.offsetWidth))}px`;
  tooltip.style.top = `${y > stage.clientHeight / 2 ? y - gap - tooltip.offsetHeight : y + gap}px`;
}

function fillControls() {
  if (content.tracker) document.title = byId("home").textContent = `Issue map of ${content.tracker}`;
  byId("summary").textContent = everyIssue.length
    ? `${counted(everyIssue.length, "issue")} in ${counted(areas.length, "area")}, ${day(firstFiled)} to ${day(lastFiled)}`
    : "Made by triagemap";
  byId("query").placeholder = byId("query").ariaLabel = content.live ? "Search by meaning" : "Search by words";
  byId("try").hidden = !content.live;
  byId("time").hidden = lastFiled - firstFiled < DAY;
  byId("colour").append(...Object.entries(COLOURINGS).map(([name, { title }]) => new Option(title, name)));
  const fixers = tally(everyIssue, issues.fixers).map(([person, count]) => new Option(`${people[person].name} (${number(count)})`, people[person].name));
  byId("person").append(new Option("Everyone", ""), ...fixers);
}

function listen() {
  for (const tab in plots) {
    const other = tab === "grid" ? "graph" : "grid";
    byId(`tab-${tab}`).onclick = () => go({ tab: tab === "grid" ? null : tab });
    byId(`tab-${tab}`).onkeydown = ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      byId(`tab-${other}`).click();
      byId(`tab-${other}`).focus();
    };
  }
  byId("colour").onchange = ({ target }) => go({ colour: target.value });
  byId("person").onchange = ({ target }) => go({ ...NOTHING_CHOSEN, q: null, report: null, person: target.value });
  for (const name of ["hits", "names"]) byId(name).onchange = ({ target }) => go({ [name]: target.checked ? "on" : "off" });
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    lastSearch = {};
    go({ ...NOTHING_CHOSEN, report: null, q: byId("query").value.trim() });
  };
  byId("query").oninput = ({ target }) => !target.value && view.query && go({ q: null });
  byId("try").onclick = () => {
    go({ ...NOTHING_CHOSEN, q: null, report: "on" });
    reportForm.elements.summary.focus();
  };
  for (const [id, factor] of [["zoom-in", 1.5], ["zoom-out", 1 / 1.5]]) {
    byId(id).onclick = () => plots[view.tab].svg.call(plots[view.tab].zoom.scaleBy, factor);
  }
  addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && !target.matches("input, select, textarea")) go(view.issue === null ? NOTHING_CHOSEN : { issue: null });
  });
  addEventListener("hashchange", render);
  new ResizeObserver(() => {
    timeline.draw(view, issuesInFocus());
    plots[view.tab].place();
  }).observe(byId("stage"));
  darkScheme.onchange = () => {
    colouring = null;
    render();
  };
}

fillControls();
render();
listen();
