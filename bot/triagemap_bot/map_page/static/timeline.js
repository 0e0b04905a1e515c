// The range of time: a chart to drag over, two dates to type, and an animation that walks through the history.

const PLAY_STEPS = 30;
const PLAY_STEP_MS = 600;

class Timeline {
  constructor() {
    this.svg = d3.select("#timeline");
    this.x = d3.scaleLinear([firstFiled, lastFiled + DAY], [0, 1]);
    [this.all, this.part] = ["all", "part"].map((name) => this.svg.append("path").attr("class", name));
    this.axis = this.svg.append("g").attr("transform", "translate(0,37)");
    this.brush = d3.brushX().on("end", ({ selection, sourceEvent }) => {
      if (sourceEvent) this.choose(selection?.map(this.x.invert));
    });
    this.brushed = this.svg.append("g");
    for (const end of ["from", "to"]) {
      Object.assign(byId(end), { min: isoDay(firstFiled), max: isoDay(lastFiled) });
      // A year that is being typed passes through 0002, 0020 and 0202.
      byId(end).onchange = ({ target }) => !target.value.startsWith("0") && go({ [end]: target.value }, true);
    }
    byId("all-time").onclick = () => this.choose();
    byId("play").onclick = () => (this.timer ? this.stop() : this.play());
  }

  choose(range) {
    this.stop();
    go({ from: range ? isoDay(range[0]) : null, to: range ? isoDay(range[1]) : null });
  }

  play() {
    const length = (lastFiled - firstFiled) / 10;
    const ends = d3.quantize(d3.interpolate(firstFiled + 2 * length, lastFiled), PLAY_STEPS);
    const advance = (colour, passing) => {
      const end = ends.shift();
      go({ from: isoDay(end - length), to: isoDay(end), ...colour }, passing);
      if (!ends.length) this.stop();
    };
    this.timer = setInterval(() => advance({}, true), PLAY_STEP_MS);
    byId("play").textContent = "Pause";
    advance(parameters().has("colour") ? {} : { colour: "growth" }, false);
  }

  stop() {
    this.timer = clearInterval(this.timer);
    byId("play").textContent = "Play";
  }

  /** Shows when the issues on show were filed. `part` is those of the chosen unit, area or person, if any. */
  draw({ period }, part) {
    const { width } = this.svg.node().getBoundingClientRect();
    if (!width) return;
    const count = Math.max(1, Math.floor(Math.min(width / 6, everyIssue.length / 3)));
    this.x.range([1, width - 1]);
    const bars = (some) => {
      const heights = new Array(count).fill(0);
      for (const issue of some) heights[Math.floor((this.x(issues.filed[issue]) / width) * count)]++;
      // An import of old issues would flatten every other bar.
      const [step, most] = [width / count, Math.min(d3.max(heights), 2.5 * d3.quantile(heights.filter(Boolean), 0.9)) || 1];
      return heights.map((height, bar) => `M${bar * step},37v${-35 * Math.min(height / most, 1)}h${step - 1}V37Z`).join("");
    };
    this.all.attr("d", part ? null : bars(everyIssue));
    this.part.attr("d", part ? bars(part) : null);
    this.axis.call(d3.axisBottom(d3.scaleUtc(this.x.domain().map(dateOf), this.x.range())).ticks(width / 70).tickSize(3));
    const isWhole = period.from === -Infinity && period.to === Infinity;
    const range = [period.from, period.to].map((hours) => this.x(Math.max(firstFiled, Math.min(hours, lastFiled + DAY))));
    this.brushed.call(this.brush.extent([[1, 0], [width - 1, 37]])).call(this.brush.move, isWhole ? null : range);
    for (const end in period.days) if (byId(end) !== document.activeElement) byId(end).value = isoDay(period.days[end]);
    byId("all-time").disabled = isWhole;
  }
}
