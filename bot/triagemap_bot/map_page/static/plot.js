// Draw the units, as hexagons or as a graph, with all that is marked on them. Both layouts show the same view.

const CORNER = 1 / Math.sqrt(3);
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ruler = document.createElement("canvas").getContext("2d");

function hexagon([x, y], size) {
  const corners = d3.range(6).map((corner) => d3.pointRadial((corner * Math.PI) / 3, CORNER * size));
  return `M${corners.map(([dx, dy]) => [x + dx, y + dy]).join("L")}Z`;
}

function disc([x, y], size) {
  const path = d3.path();
  path.arc(x, y, 0.26 * size, 0, 2 * Math.PI);
  return `${path}`;
}

/** The sides of these units' hexagons that face another area or the map's edge. */
function borders(some) {
  return some.flatMap((unit) => {
    const [x, y] = units.grid[unit];
    const alike = neighbours[unit].filter((other) => units.area[other] === units.area[unit]).map((other) => units.grid[other]);
    return d3.range(6).flatMap((side) => {
      const [[dx, dy], ...ends] = [[0.5, 1], [0, CORNER], [1, CORNER]].map(([turn, far]) => d3.pointRadial(((side + turn) * Math.PI) / 3, far));
      if (alike.some(([ox, oy]) => Math.hypot(ox - x - dx, oy - y - dy) < 0.1)) return [];
      return `M${ends.map(([ex, ey]) => [x + ex, y + ey]).join("L")}`;
    });
  }).join("");
}

class Plot {
  constructor(layout) {
    this.isGraph = layout === "graph";
    this.places = units[layout];
    this.shape = (unit, size = 1) => (this.isGraph ? disc : hexagon)(this.places[unit], size);
    this.svg = d3.select(byId(layout)).append("svg").attr("tabindex", 0).attr("role", "application")
      .attr("aria-label", "The map. Arrow keys move between units, Enter opens one, and Escape closes it.");
    this.layers = {};
    this.drawnFrom = {};
    const addLayers = (...names) => names.forEach((name) => (this.layers[name] = this.svg.append("g")));
    addLayers("edge", "unit", "hit", "borders", "outline");
    this.names = this.svg.append("g").attr("aria-hidden", true);
    addLayers("fixes", "rank", "halo", "chosen", "cursor");
    if (this.isGraph) this.drawEdges();
    else this.paths("borders", [everyUnit], borders);
    this.cells = this.paths("unit", everyUnit, (unit) => this.shape(unit))
      .attr("data-unit", (unit) => unit)
      .on("pointerenter", (event, unit) => event.pointerType !== "touch" && this.point(unit))
      .on("pointerleave", () => this.point(null))
      .on("click", (_, unit) => this.choose(unit));
    this.svg.on("keydown", (event) => this.press(event)).on("blur", () => this.point(null));

    // Scrolling over the map scrolls the page, until the map is zoomed in.
    this.zoom = d3.zoom().scaleExtent([1, 6]).clickDistance(4).on("zoom", () => this.place())
      .filter((event) => (event.type === "wheel" ? event.ctrlKey : event.touches?.length > 1 || this.zoomed.k > 1));
    this.svg.call(this.zoom).on("dblclick.zoom", null);
  }

  get zoomed() {
    return d3.zoomTransform(this.svg.node());
  }

  paths(layer, data, shape) {
    return this.layers[layer].selectAll("path").data(data).join("path").attr("class", layer).attr("d", shape);
  }

  drawEdges() {
    const extent = d3.extent(units.edges, (edge) => edge[2]);
    const [colour, opacity] = [d3.scaleSequential(extent, d3.interpolateViridis), d3.scaleLinear(extent, [1, 0.35])];
    this.paths("edge", units.edges, ([a, b]) => `M${this.places[a]}L${this.places[b]}`)
      .attr("stroke", (edge) => colour(edge[2])).attr("opacity", (edge) => opacity(edge[2]));
  }

  /** True unless this part was last drawn from the same inputs. A click then repaints only its own marks. */
  isStale(part, ...inputs) {
    const last = this.drawnFrom[part];
    this.drawnFrom[part] = inputs;
    return !last || inputs.some((input, place) => input !== last[place]);
  }

  draw(view, colouring, rankedUnits) {
    this.view = view;
    const area = view.markedUnit === null ? view.area : units.area[view.markedUnit];
    const litArea = this.isGraph ? area : null;
    if (this.isStale("units", colouring, view.period, view.person, view.hits, litArea)) this.drawUnits(colouring, litArea);
    this.paths("rank", rankedUnits, (unit) => this.shape(unit, 0.88)).attr("opacity", (_, rank) => 1 - 0.075 * rank);
    this.paths("outline", area === null || this.isGraph ? [] : [unitsOfArea.get(area)], borders);
    for (const layer of ["halo", "chosen"]) this.paths(layer, view.markedUnit === null ? [] : [view.markedUnit], (unit) => this.shape(unit));
    for (const layer of ["fixes", "rank", "chosen"]) this.layers[layer].selectAll("path").attr("data-unit", (unit) => unit);
    this.place();
  }

  drawUnits(colouring, litArea) {
    const { person, hits, period: { byUnit } } = this.view;
    const fixes = byUnit.map((group) => (person === null ? 0 : d3.sum(group, (issue) => issues.fixers[issue].includes(person))));
    const [mostHits, mostFixes] = [d3.max(byUnit, (group) => group.length), d3.max(fixes)];
    const isFaded = (unit) => (person !== null ? !fixes[unit] : litArea !== null && units.area[unit] !== litArea);
    // Where colours or marks carry the meaning, names are short and stand on a backing.
    this.isBrief = !colouring.soft || this.isGraph || person !== null;
    this.svg.classed("soft", Boolean(colouring.soft)).classed("brief", this.isBrief);
    this.cells.style("fill", colouring.fill).classed("faded", isFaded);
    const hit = everyUnit.filter((unit) => hits && byUnit[unit].length && !isFaded(unit));
    this.paths("hit", hit, (unit) => this.shape(unit, 0.75 * Math.sqrt(byUnit[unit].length / mostHits)));
    const fixed = everyUnit.filter((unit) => fixes[unit]);
    this.paths("fixes", fixed, (unit) => disc(this.places[unit], 0.35 + 1.15 * Math.sqrt(fixes[unit] / mostFixes)));
  }

  /** Fits the map to the stage, under the zoom. */
  place() {
    const { width, height } = byId("stage").getBoundingClientRect();
    if (!this.isStale("place", width, height, this.zoomed, this.isBrief, this.view.names)) return;
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => d3.extent(this.places, (place) => place[axis]));
    const scale = Math.min(width / (right - left + 1.4), height / (bottom - top + 1.4), 130);
    const [x, y] = [(width - scale * (left + right)) / 2, (height - scale * (top + bottom)) / 2];
    this.zoom.extent([[0, 0], [width, height]]).translateExtent([[0, 0], [width, height]]);
    this.transform = this.zoomed.translate(x, y).scale(scale);
    for (const layer of Object.values(this.layers)) layer.attr("transform", this.transform);
    this.svg.style("touch-action", this.zoomed.k > 1 ? "none" : "pan-y");
    this.drawNames(width, height);
  }

  /** Larger areas are named first. Each takes the most central spot where its name covers no other. */
  drawNames(width, height) {
    const size = Math.max(9.5, Math.min(this.isBrief ? 12 : 15, this.transform.k * 0.36));
    const lineCount = this.isBrief || this.transform.k < 20 ? 1 : this.transform.k < 30 ? 2 : 3;
    const font = `600 ${size}px ${getComputedStyle(document.body).fontFamily}`;
    const boxes = [];
    const isFree = (box) => boxes.every((other) => Math.abs(other.x - box.x) * 2 > other.w + box.w || Math.abs(other.y - box.y) * 2 > other.h + box.h);
    ruler.font = font;
    for (const [area, members] of this.view.names ? d3.sort(unitsOfArea, ([, some]) => -some.length) : []) {
      const points = members.map((unit) => this.transform.apply(this.places[unit]));
      const middle = [0, 1].map((axis) => d3.mean(points, (point) => point[axis]));
      const offCentre = ([x, y]) => Math.hypot(x - middle[0], y - middle[1]);
      const spots = d3.sort(d3.min(points, offCentre) < 0.6 * this.transform.k ? [middle, ...points] : points, offCentre);
      const choices = d3.range(lineCount, 0, -1).flatMap((count) => {
        const lines = areas[area].split(", ").slice(0, count);
        const [w, h] = [d3.max(lines, (line) => ruler.measureText(line).width) + 6, lines.length * size * 1.12 + 3];
        return spots.slice(0, count > 1 ? 3 : undefined)
          .filter(([x, y]) => x > 0 && x < width && y > 0 && y < height)
          .map(([x, y]) => ({ lines, w, h, y, x: Math.max(w / 2, Math.min(x, width - w / 2)) }));
      });
      const box = choices.find(isFree);
      if (box) boxes.push(box);
    }
    this.names.attr("font-size", size).selectAll("g").remove();
    const names = this.names.selectAll("g").data(boxes).join("g").attr("class", "name")
      .attr("transform", (box) => `translate(${box.x},${box.y - box.h / 2})`);
    names.append("rect").attr("x", (box) => -box.w / 2).attr("width", (box) => box.w).attr("height", (box) => box.h).attr("rx", 4);
    names.selectAll("text").data((box) => box.lines).join("text").attr("y", (_, line) => (line * 1.12 + 1) * size).text((line) => line);
  }

  choose(unit) {
    go({ ...NOTHING_CHOSEN, unit });
  }

  point(unit) {
    this.pointed = unit;
    this.paths("cursor", unit === null ? [] : [unit], (one) => this.shape(one));
    showTooltip(unit, unit !== null && this.transform.apply(this.places[unit]), this.transform.k);
  }

  press(event) {
    const from = this.pointed ?? this.view.markedUnit ?? everyUnit.length >> 1;
    if (event.key in ARROWS) {
      const [dx, dy] = ARROWS[event.key];
      const step = (unit) => [0, 1].map((axis) => units.grid[unit][axis] - units.grid[from][axis]);
      const ahead = neighbours[from].filter((unit) => step(unit)[0] * dx + step(unit)[1] * dy > 0.6);
      const column = (unit) => Math.ceil(units.grid[unit][0]);
      const unit = d3.least(ahead, (other) => Math.abs(column(other) - column(from))) ?? from;
      if (this.zoomed.k > 1) this.svg.call(this.zoom.translateTo, ...this.zoomed.invert(this.transform.apply(this.places[unit])));
      this.point(unit);
    } else if (event.key === "Enter" || event.key === " ") this.choose(from);
    else return;
    event.preventDefault();
  }
}
